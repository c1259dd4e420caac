package load

// A pass on regions, as StructurizeCFG is in llc, has a dump for each region of a
// function, inner ones first. Such a dump cannot be put back on its own: the pass
// also changed phis outside it, and that renumbered the values. But the last region
// is the whole function, without its first and last line, and with its blocks in
// depth-first order. So the dumps of one function become one section:
//
//	After X:  define … { a b c }      After X:  define … { a b c }
//	After S:  b Flow             ──►  After S:  define … { a b Flow c }
//	After S:  a c b Flow
//	After Y:  define … { a b Flow c }
//
// The first line comes from the dump before, and the order from the dump after.

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
)

// withRegionsJoined yields the sections of a log, with those of the regions of each function made one.
func (l *llvmLog) withRegionsJoined(all iter.Seq[section]) iter.Seq[section] {
	return func(yield func(section) bool) {
		var regions []section
		flush := func(next excerpt) bool {
			if s, ok := l.joined(regions, next); ok {
				regions = []section{s}
			}
			for _, s := range regions {
				if !yield(s) {
					return false
				}
			}
			regions = nil
			return true
		}
		for s := range all {
			isRegion := s.pass == regionPass && s.title != "" && !contains(s.body.text, "define ")
			if !isRegion || endsInWholeRegion(regions) {
				if !flush(s.body) {
					return
				}
			}
			if isRegion {
				regions = append(regions, s)
			} else if !yield(s) {
				return
			}
		}
		flush(excerpt{})
	}
}

// A regionBlock is one block in the dump of a region.
type regionBlock struct {
	excerpt
	label string // empty for an entry without a name
}

// blocksIn cuts the blocks from the start of a dump, and returns the text after them.
func blocksIn(dump excerpt) (blocks []regionBlock, after excerpt) {
	all, after := dump.split(afterBlocks(dump.text))
	start, label := all, ""
	end := func(rest []byte) {
		var block excerpt
		block, start = start.split(rest)
		if !isBlank(block.text) {
			blocks = append(blocks, regionBlock{block, label})
		}
	}
	for rest := all.text; len(rest) > 0; rest = afterFirstLine(rest) {
		if line, _ := cutLine(rest); !hasPrefix(line, " ") && isLabel(line) {
			end(rest)
			line, _, _ = bytes.Cut(line, []byte("; preds"))
			label = string(bytes.TrimSuffix(bytes.TrimSpace(line), []byte(":")))
		}
	}
	end(nil)
	return blocks, after
}

// endsInWholeRegion reports whether the last dump is the result for a region that no branch enters or leaves.
func endsInWholeRegion(regions []section) bool {
	if len(regions) == 0 || regions[len(regions)-1].timing != afterPass {
		return false
	}
	blocks, _ := blocksIn(regions[len(regions)-1].body)
	defined := map[string]bool{}
	for _, b := range blocks {
		defined[b.label] = true
	}
	for _, b := range blocks {
		code := bytes.TrimSpace(b.text)
		if !isTerminator(code[bytes.LastIndexByte(code, '\n')+1:]) {
			return false
		}
		for _, use := range branchTarget().FindAllSubmatch(b.text, -1) {
			if !defined[string(use[1])] {
				return false
			}
		}
	}
	return len(blocks) > 0 && !contains(blocks[0].text, "; preds = ")
}

// joined returns the one section for the regions of a function, if the log shows all that it takes.
func (l *llvmLog) joined(regions []section, next excerpt) (section, bool) {
	f := l.funcs[l.current]
	if !endsInWholeRegion(regions) || f == nil || f.last().form != whole || l.last.pass == regionPass {
		return section{}, false
	}
	s := regions[len(regions)-1]
	blocks, after := blocksIn(s.body)
	sortLike(blocks, cmp.Or(bodyOf(next, f.name), bodyOf(f.last().excerpt, f.name)))
	head := f.last().text
	body, _ := afterLine(head, "define ")
	var text []byte
	add := func(lines []byte, first, step int) {
		text = append(append(text, bytes.TrimRight(lines, "\r\n")...), '\n')
		for i := range countLines(bytes.TrimRight(lines, "\r\n")) + 1 {
			s.lines = append(s.lines, int32(first+i*step))
		}
	}
	add(before(head, body), s.line, 0)
	for _, b := range blocks {
		add(b.text, b.skip+1, 1)
	}
	add([]byte("}"), after.skip, 0)
	s.body = excerpt{append(text, after.text...), after.skip - len(s.lines)}
	s.funcs = []string{f.name}
	return s, true
}

// bodyOf returns the blocks of a function in a dump, or nil.
func bodyOf(dump excerpt, name string) *excerpt {
	for _, c := range splitDump(dump).funcs {
		if c.name == name && c.form == whole {
			body, _ := afterLine(c.text, "define ")
			return &excerpt{text: body}
		}
	}
	return nil
}

// sortLike puts blocks in the order that a body has. One that the body lacks stays after the block before it.
func sortLike(blocks []regionBlock, body *excerpt) {
	if body == nil {
		return
	}
	model, _ := blocksIn(*body)
	rank := map[string]int{}
	for i, b := range model {
		rank[b.label] = i
	}
	rank[blocks[0].label] = -1
	for i, b := range blocks {
		if _, known := rank[b.label]; !known {
			rank[b.label] = rank[blocks[i-1].label]
		}
	}
	slices.SortStableFunc(blocks, func(a, b regionBlock) int { return cmp.Compare(rank[a.label], rank[b.label]) })
}
