package load

import (
	"bytes"
	"fmt"
)

// maxTitle is the most lines of prose that may precede a program without a fence.
const maxTitle = 20

// A find is the part of a file that can be read. It is a log, source code or
// a program in some language.
type find struct {
	excerpt
	log, source bool
	language    *language
	caveat      string // says what was left out
}

// locate finds what to read: all of data, a block in Markdown fences, or what
// follows a title.
func locate(data []byte) (find, bool) {
	all, ok := classify(excerpt{text: data})
	if all.language == nil {
		if block, ok := bestFenced(data); ok {
			return block, true
		}
	}
	if ok {
		return all, true
	}
	rest := excerpt{text: data}
	for rest.skip < maxTitle && len(rest.text) > 0 {
		_, rest.text = cutLine(rest.text)
		rest.skip++
		if l := languageOf(rest.text); l != nil {
			return find{excerpt: rest, language: l, caveat: fmt.Sprintf("The text before line %d was taken for a title, and not read.", rest.skip+1)}, true
		}
	}
	return find{}, false
}

func classify(e excerpt) (find, bool) {
	f := find{excerpt: e, log: isLog(e.text)}
	if !f.log {
		f.language = languageOf(e.text)
		f.source = f.language == nil && isSource(e.text)
	}
	return f, f.log || f.source || f.language != nil
}

// bestFenced returns the longest fenced block in a known format. A report often
// has the source beside the compiler's output, so source code comes last.
func bestFenced(data []byte) (best find, ok bool) {
	blocks := fenced(data)
	for _, block := range blocks {
		f, known := classify(block)
		if known && (!ok || best.source && !f.source || best.source == f.source && len(f.text) > len(best.text)) {
			best, ok = f, true
		}
	}
	if len(blocks) > 1 {
		best.caveat = fmt.Sprintf("Of the %d fenced blocks, only the one at line %d was read.", len(blocks), best.skip)
	}
	return best, ok
}

// fenced returns the contents of Markdown's fenced code blocks.
func fenced(data []byte) []excerpt {
	if !contains(data, "```") && !contains(data, "~~~") {
		return nil
	}
	var blocks []excerpt
	var fence []byte // that opened the last block, until it is closed
	for rest := (excerpt{text: data}); len(rest.text) > 0; {
		line, next := cutLine(rest.text)
		line = bytes.TrimSpace(line)
		switch {
		case fence == nil && (hasPrefix(line, "```") || hasPrefix(line, "~~~")):
			info := bytes.TrimLeft(line, string(line[:1]))
			if !contains(info, "`") {
				fence, blocks = line[:len(line)-len(info)], append(blocks, excerpt{next, rest.skip + 1})
			}
		case fence != nil && bytes.HasPrefix(line, fence):
			last := &blocks[len(blocks)-1]
			fence, last.text = nil, before(last.text, rest.text)
		}
		rest = excerpt{next, rest.skip + 1}
	}
	return blocks
}
