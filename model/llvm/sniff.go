package llvm

import (
	"bytes"
	"strings"
)

// IsBitcode reports whether data is LLVM bitcode, bare or in its wrapper.
func IsBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

// IsText reports whether data, after any comments, starts as LLVM IR does.
func IsText(data []byte) bool {
	const window = 1 << 20
	l := lexer{src: string(data[:min(len(data), window)])}
	var t [3]token
	for i := range t {
		l.next()
		t[i] = l.tok
	}
	switch first := t[0]; first.kind {
	case tEnd:
		return strings.HasPrefix(l.src, "; ModuleID = ")
	case tGlobal, tMeta:
		return t[1].kind == '='
	case tLocal:
		return t[1].kind == '=' && (t[2].text == "type" || opcodes[t[2].text] != unknownOp)
	case tLabel:
		return t[1].kind == tLocal && t[2].kind == '=' || startsInstr(t[1], t[2])
	case tWord:
		switch first.text {
		case "define", "declare":
			line, _, named := strings.Cut(l.src[first.pos:], "@") // an attribute such as range(...) may come first
			return named && strings.Count(line, "(") == strings.Count(line, ")") && strings.Count(line, "\n") < 3
		case "target", "module":
			return t[1].text == "triple" || t[1].text == "datalayout" || t[1].text == "asm"
		case "attributes":
			return t[1].kind == tHash
		case "source_filename":
			return t[1].kind == '='
		}
		return t[2].text == "comdat" || startsInstr(first, t[1])
	}
	return false
}

// startsInstr tells an instruction from prose that starts with store or call.
func startsInstr(op, after token) bool {
	return opcodes[op.text] != unknownOp && after.kind == tWord && isTypeWord(after.text)
}
