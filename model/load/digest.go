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
		for line, rest := nextCode(text); len(line) > 0; line, rest = nextCode(rest) {
			kept = withoutNumbers(kept[:0], line, p)
			if !yield(digest(maphash.Bytes(digestSeed, kept))) {
				return
			}
		}
	}
}

// nextCode returns the code of the first line that has any, and the text after that line.
func nextCode(text []byte) (line, rest []byte) {
	for rest = text; len(rest) > 0; {
		line, rest = cutLine(rest)
		if !hasPrefix(line, " ") && !hasPrefix(line, ";") {
			line, _, _ = bytes.Cut(line, []byte("; preds = "))
			if slot, code, ok := bytes.Cut(line, []byte("B\t")); ok && len(bytes.Trim(slot, "0123456789")) == 0 {
				line = code // machine IR has slot indexes only while some pass needs them
			}
		}
		line = bytes.TrimSpace(line)
		isComment := hasPrefix(line, ";") && !hasPrefix(line, attrsStart)
		if len(line) > 0 && !isComment && !isMachineStart(line) {
			return line, rest
		}
	}
	return nil, nil
}

// withoutNumbers appends a line to kept, less the numbers that p does not heed.
func withoutNumbers(kept, line []byte, p precision) []byte {
	dropping := p == loose // a label has no sign
	for _, c := range line {
		if dropping && isDigit(c) {
			continue
		}
		kept = append(kept, c)
		dropping = c == '!' || c == '#' || c == '%' && p == loose
	}
	return kept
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
	return a.form == b.form && (bytes.Equal(a.text, b.text) || sameLines(a.text, b.text))
}

// sameLines reports whether two texts have the same exact digest. It stops at the first difference.
func sameLines(a, b []byte) bool {
	var keptA, keptB []byte
	for len(a)+len(b) > 0 {
		var x, y []byte
		x, a = nextCode(a)
		y, b = nextCode(b)
		if bytes.Equal(x, y) {
			continue
		}
		keptA = withoutNumbers(keptA[:0], x, exact)
		keptB = withoutNumbers(keptB[:0], y, exact)
		if !bytes.Equal(keptA, keptB) {
			return false
		}
	}
	return true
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
