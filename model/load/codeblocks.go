package load

import (
	"bytes"
	"html"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// A codeBlock is the contents of one of Markdown's code blocks.
type codeBlock struct {
	excerpt
	tag string // the first word after the opening fence, in lower case
}

var preTag = lazy.Regexp(`<pre\b[^>]*>(<code\b[^>]*>)?$`)

// codeBlocks returns the blocks of data that stand in fences or in <pre>. Programs
// and logs indent lines too, so an indented block counts only beside one of
// those, in a file that is named as Markdown.
func codeBlocks(data []byte, extension string) []codeBlock {
	if !contains(data, "```") && !contains(data, "~~~") && !contains(data, "<pre") {
		return nil
	}
	var blocks []codeBlock
	isMarkdown := extension == ".md" || extension == ".markdown"
	hasMarks, afterBlank := false, true
	for rest := (excerpt{text: data}); len(rest.text) > 0; {
		line, next := cutLine(rest.text)
		body := excerpt{next, rest.skip + 1}
		var block codeBlock
		switch fence, tag := openingFence(line); {
		case fence != nil:
			block, rest = fencedBlock(body, fence, isQuoted(line))
			block.tag = tag
			hasMarks = true
		case bytes.HasSuffix(line, []byte(">")) && preTag().Match(line):
			block, rest = preBlock(body)
			hasMarks = true
		case isMarkdown && afterBlank && isIndented(line):
			block.excerpt, rest = cutAtLine(rest, endsIndentedBlock)
		default:
			rest = body
		}
		if block.text != nil {
			blocks = append(blocks, block.documents()...)
		}
		afterBlank = isBlank(line)
	}
	if !hasMarks {
		return nil
	}
	return blocks
}

var hereDocument = lazy.Regexp(`^[^;#]*\s<<-?\s*['"]?([A-Z][A-Z_0-9]*)['"]?(\s+[>|].*)?$`)

// documents returns the here-documents of a block that is a shell script, as
// in the report of triage. If it has none, it returns the block.
func (b codeBlock) documents() (documents []codeBlock) {
	for rest := b.excerpt; contains(rest.text, "<<"); {
		_, rest = cutAtLine(rest, func(line []byte) bool { return contains(line, "<<") })
		line, next := cutLine(rest.text)
		rest = excerpt{next, rest.skip + 1}
		found := hereDocument().FindSubmatch(line)
		if found == nil {
			continue
		}
		document, after := cutAtLine(rest, func(line []byte) bool { return bytes.Equal(bytes.TrimSpace(line), found[1]) })
		if len(after.text) == 0 { // nothing closes it, so that was a shift
			break
		}
		documents = append(documents, codeBlock{excerpt: document})
		rest = after
	}
	if documents == nil {
		return []codeBlock{b}
	}
	return documents
}

// openingFence returns the fence that a line starts with, or nil, and its tag.
func openingFence(line []byte) (fence []byte, tag string) {
	line = withoutMargin(line)
	if !hasPrefix(line, "```") && !hasPrefix(line, "~~~") {
		return nil, ""
	}
	info := bytes.TrimLeft(line, string(line[:1]))
	if bytes.ContainsAny(info, "`~^") { // inline code, or a compiler's underline
		return nil, ""
	}
	tag, _, _ = strings.Cut(strings.ToLower(string(bytes.TrimSpace(info))), " ")
	return before(line, info), tag
}

// fencedBlock reads up to the closing fence, or without one, to the end.
func fencedBlock(body excerpt, fence []byte, inQuote bool) (block codeBlock, rest excerpt) {
	block.excerpt, rest = cutAtLine(body, func(line []byte) bool {
		return bytes.HasPrefix(withoutMargin(line), fence) && !contains(line, "^")
	})
	if inQuote {
		block.text = quotation().ReplaceAll(block.text, nil)
	}
	return block, excerpt{afterFirstLine(rest.text), rest.skip + 1}
}

func preBlock(body excerpt) (block codeBlock, rest excerpt) {
	text, _, _ := bytes.Cut(body.text, []byte("</pre>"))
	_, rest = body.split(body.text[len(text):])
	code := html.UnescapeString(strings.TrimSuffix(string(text), "</code>"))
	return codeBlock{excerpt: excerpt{[]byte(code), body.skip}}, rest
}

// cutAtLine parts e before the first line that isEnd accepts.
func cutAtLine(e excerpt, isEnd func(line []byte) bool) (head, tail excerpt) {
	rest := e.text
	for len(rest) > 0 {
		line, next := cutLine(rest)
		if isEnd(line) {
			break
		}
		rest = next
	}
	return e.split(rest)
}

func endsIndentedBlock(line []byte) bool {
	fence, _ := openingFence(line) // in an item of a list
	return fence != nil || !isBlank(line) && !isIndented(line)
}

func isIndented(line []byte) bool {
	return !isBlank(line) && (hasPrefix(line, "    ") || hasPrefix(line, "\t"))
}

func isQuoted(line []byte) bool { return hasPrefix(line, ">") }

func withoutMargin(line []byte) []byte { return bytes.TrimLeft(line, "> \t") }
