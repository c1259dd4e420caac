package spirv

import (
	"fmt"
	"slices"
	"strconv"
	"unicode"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A printer writes the instruction that its encoder holds as assembly.
type printer struct {
	*encoder
	spelling *spelling
	out      []byte
	oneLine  bool // strings are for reading, not for assembling
}

func newPrinter(m *ir.Module) *printer {
	return &printer{encoder: newEncoder(m), spelling: dialectOf(m).spelling()}
}

func (*dialect) Text(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	p := newPrinter(m)
	p.oneLine, p.out = true, make([]byte, 0, 64)
	p.encode(f, in)
	p.instruction()
	return string(p.out)
}

func (p *printer) text(s string) { p.out = append(p.out, s...) }

func (p *printer) instruction() {
	fields, fits := p.split(p.op, p.words[p.leading:], p.number.words())
	if !fits || p.op.class == classUnknown || p.op.result && p.leading == 0 {
		p.unknown()
		return
	}
	if p.leading > 0 {
		p.symbol(p.symbols[p.leading-1])
		p.text(" = ")
	}
	p.text(p.op.name)
	if p.leading > 1 {
		p.text(" ")
		p.symbol(p.symbols[0])
	}
	for _, f := range fields {
		at, end := p.leading+f.at, p.leading+f.end
		mark := len(p.out)
		p.text(" ")
		if !p.field(f.kind, at, end) {
			p.out = p.out[:mark]
			p.raw(at)
			return
		}
	}
}

// unknown writes an instruction that the grammar cannot express.
func (p *printer) unknown() {
	p.out = fmt.Appendf(p.out, "OpUnknown(%d, %d)", p.op.code, len(p.words)+1)
	p.raw(0)
	if p.op.class != classUnknown {
		p.text(" ; " + p.op.name)
	}
}

// raw writes the words from an index on as immediates, but for known ids.
func (p *printer) raw(from int) {
	for i := from; i < len(p.words); i++ {
		if s := p.symbols[i]; s != nil && (i > from || from == 0) {
			p.text(" ")
			p.symbol(s)
		} else {
			p.out = strconv.AppendUint(append(p.out, " !"...), uint64(p.words[i]), 10)
		}
	}
}

// field writes one operand, and reports whether its usual syntax can.
func (p *printer) field(k kind, at, end int) bool {
	words := p.words[at:end]
	switch k {
	case kindID:
		if p.symbols[at] == nil {
			return false
		}
		p.symbol(p.symbols[at])
	case kindWord:
		p.out = strconv.AppendUint(p.out, uint64(words[0]), 10)
	case kindFloat:
		p.out = float32Type.appendText(p.out, uint64(words[0]))
	case kindNumber, kindCase:
		v, exact := p.number.value(words)
		if exact {
			p.out = p.number.appendText(p.out, v)
		}
		return exact
	case kindString:
		p.quote(decodeString(words))
	case kindExtInst:
		if set := p.sets[p.words[at-1]]; set.numbered(words[0]) != nil && set.assemblesByName() {
			p.text(set.numbered(words[0]).name)
		} else {
			p.out = strconv.AppendUint(p.out, uint64(words[0]), 10)
		}
	case kindOpcode:
		p.text(opTable[words[0]].name[len("Op"):])
	case kindRaw:
		return false
	default:
		p.parts, _ = k.enum().parts(p.parts[:0], words[0])
		for i, part := range p.parts {
			if i > 0 {
				p.text("|")
			}
			p.text(part.name)
		}
	}
	return true
}

func (p *printer) symbol(s *ir.Symbol) {
	name := s.Name
	if s.Num < p.d.bound || p.spelling.complete {
		name = p.spelling.names.get(s.Num)
	} else if p.spelling.taken.has(name) {
		name = ""
	}
	p.text("%")
	if name != "" {
		p.text(name)
	} else {
		p.out = strconv.AppendUint(p.out, uint64(s.Num), 10)
	}
}

func (p *printer) quote(s string) {
	if p.oneLine && slices.ContainsFunc([]rune(s), unicode.IsControl) {
		p.out = strconv.AppendQuote(p.out, s)
		return
	}
	p.text(`"`)
	for _, c := range []byte(s) {
		if c == '"' || c == '\\' {
			p.text(`\`)
		}
		p.out = append(p.out, c)
	}
	p.text(`"`)
}
