package yul

import "strings"

// IsText reports whether data starts like Yul, or like what solc prints for
// --ir, --ir-optimized or --strict-assembly.
func IsText(data []byte) bool {
	const window = 1 << 20 // room for a licence, or for bytecode before the first banner
	if !mayStartYul(data) {
		return false
	}
	l := lexer{src: string(data[:min(len(data), window)])}
	if l.skipBanners(false) && l.at < len(l.src) {
		return true
	}
	first := l.scan()
	if first.text == "object" {
		return l.scan().kind == quoted
	}
	return first.text == "{" && l.startsBlock()
}

// startsBlock tells what follows a brace from JSON and from C. A block whose
// first statement is wrong passes, so that the reader can say where.
func (l *lexer) startsBlock() bool {
	const lookahead = 64
	t := l.scan()
	for t.text == "{" {
		t = l.scan()
	}
	if t.text == "}" || t.text == "let" {
		return true
	}
	next := l.scan()
	if t.kind == stray || next.text == ":" {
		return false
	}
	for i := 0; i < lookahead && next.text != ";"; i++ {
		next = l.scan()
		if next.text == ":=" {
			return true
		}
	}
	return next.text != ";" || t.kind == word && builtinNamed(t.text) != nil && t.text != "return"
}

// mayStartYul spares other formats the copy of their text.
func mayStartYul(data []byte) bool {
	for _, c := range data {
		if strings.IndexByte(" \t\r\n", c) < 0 {
			return strings.IndexByte("{/o=IOP", c) >= 0
		}
	}
	return false
}

// skipBanners moves to the next Yul. In solc's output that follows a banner
// which announces it, and whatever else there is, such as bytecode, is passed
// over. It reports whether the text is known by now to be such output.
func (l *lexer) skipBanners(inOutput bool) bool {
	announced := false
	for l.skipSpace(); l.at < len(l.src); l.skipSpace() {
		line := l.restOfLine()
		switch text := strings.TrimSpace(line); {
		case text == "IR:" || text == "Optimized IR:" || text == "Pretty printed source:":
			inOutput, announced = true, true
		case strings.HasPrefix(text, "======= "):
			inOutput, announced = true, false
		case !inOutput || announced && text[0] == '{' || strings.HasPrefix(text, `object "`):
			return inOutput
		default:
			announced = false
		}
		l.at += len(line)
	}
	return inOutput
}

// withoutBanners returns the text of a file that has been parsed. Of solc's
// output with one object, that is the object alone, which solc can read again.
func (p *parser) withoutBanners() string {
	top := p.tops[0]
	start := lexer{src: p.src}
	if len(p.tops) > 1 || int(start.scan().at) == top.from {
		return p.src
	}
	return p.src[top.from:top.to] + "\n"
}
