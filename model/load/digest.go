package load

import (
	"bytes"
	"hash/maphash"
	"iter"
)

// A digest stands for some lines of a dump.
type digest uint64

var digestSeed = maphash.MakeSeed()

// A precision says whether a digest heeds the numbers of values and blocks, which
// any edit may shift. It never heeds those of metadata and attribute groups,
// which each dump assigns afresh.
type precision bool

const exact, loose precision = true, false

// lineDigests yields a digest of each line that matters.
func lineDigests(text []byte, p precision) iter.Seq[digest] {
	return func(yield func(digest) bool) {
		var kept []byte
		for line := range bytes.Lines(text) {
			if line[0] != ' ' && line[0] != ';' {
				line, _, _ = bytes.Cut(line, []byte("; preds = "))
				if slot, rest, ok := bytes.Cut(line, []byte("B\t")); ok && len(bytes.Trim(slot, "0123456789")) == 0 {
					line = rest // machine IR has slot indexes only while some pass needs them
				}
			}
			line = bytes.TrimSpace(line)
			isComment := hasPrefix(line, ";") && !hasPrefix(line, attrsStart)
			if len(line) == 0 || isComment || isMachineStart(line) {
				continue
			}
			kept = kept[:0]
			dropping := p == loose // a label has no sign
			for _, c := range line {
				if dropping && isDigit(c) {
					continue
				}
				kept = append(kept, c)
				dropping = c == '!' || c == '#' || c == '%' && p == loose
			}
			if !yield(digest(maphash.Bytes(digestSeed, kept))) {
				return
			}
		}
	}
}

func (d digest) then(next digest) digest { return d*0x100000001b3 + next }

func digestOf(text []byte, p precision) (d digest) {
	for line := range lineDigests(text, p) {
		d = d.then(line)
	}
	return d
}

// sameCode reports whether two dumps of a function show the same code.
func sameCode(a, b code) bool {
	return a.form == b.form &&
		(bytes.Equal(a.text, b.text) || digestOf(a.text, exact) == digestOf(b.text, exact))
}

// blocksOf yields the text of each block of a function or a loop.
func blocksOf(c code) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		block := c.text
		for rest := block; len(rest) > 0; {
			line, next := cutLine(rest)
			switch {
			case hasPrefix(line, "  "):
			case hasPrefix(line, "define "):
				block = next
			case hasPrefix(line, "}") || isLabel(line):
				if !yield(before(block, rest)) || line[0] == '}' {
					return
				}
				block = rest
			}
			rest = next
		}
		yield(block)
	}
}

// hasAllBlocks reports whether a function has every block of a loop.
func hasAllBlocks(function, loop code) bool {
	known := map[digest]bool{0: true}
	for block := range blocksOf(function) {
		known[digestOf(block, exact)] = true
	}
	for block := range blocksOf(loop) {
		if !known[digestOf(block, exact)] {
			return false
		}
	}
	return true
}

// isSameLoop reports whether two dumps of a loop have the same header or preheader.
func isSameLoop(a, b code) bool {
	label := func(c code, heading string) string {
		rest, _ := afterLine(c.text, heading)
		name, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(":"))
		return string(name)
	}
	preheader := label(a, "; Preheader:")
	return label(a, "; Loop:") == label(b, "; Loop:") || preheader != "" && preheader == label(b, "; Preheader:")
}
