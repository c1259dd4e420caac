package llvm

import (
	"fmt"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A printer spells instructions. With only m, d and f set, it keeps to one
// line and to the numbers of the user's file.
type printer struct {
	m     *ir.Module
	d     *dialect
	f     *ir.Func // nil outside a function
	out   []byte
	limit int // if not 0, constants stop soon after this many bytes

	multiline bool
	edits     map[ir.Global]*edited // the functions to renumber
	edit      *edited               // that of f, or nil
}

func (p *printer) put(s string) { p.out = append(p.out, s...) }

func (p *printer) instr(in *ir.Instr) {
	if len(in.Results) > 0 {
		p.value(in.Results[0])
		p.put(" = ")
	}
	f := formOf(in)
	switch {
	case in.Kind == ir.Phi:
		p.phi(in, f)
	case in.Kind.IsMerge():
		p.merge(in, f)
		return
	case in.Kind == ir.Switch:
		p.switchOn(in, f)
	case f != opaque && in.Kind == f.kind &&
		(in.Kind == ir.Plain || len(in.Args) == f.args && len(in.Targets) == f.edges):
		p.template(in, f)
		return
	default:
		p.terminator(in)
	}
	p.attachments(in, f)
}

// template fills in the holes of f.
func (p *printer) template(in *ir.Instr, f *form) {
	text := f.text
	from := 0
	arg := 0
	target := 0
	for i := range len(text) {
		if text[i] > targetHole {
			continue
		}
		p.put(text[from:i])
		from = i + 1
		switch {
		case p.limit > 0 && len(p.out) > p.limit:
			return
		case text[i] == targetHole && target < len(in.Targets):
			p.label(p.f, in.Targets[target])
			target++
		case text[i] == targetHole || arg >= len(in.Args):
			p.put(p.d.undefined())
		case f.name == "store" && len(in.Args) >= 2 && arg < 2:
			p.operand(in.Args[1-arg])
			arg++
		default:
			p.operand(in.Args[arg])
			arg++
		}
	}
	p.put(text[from:])
}

// attachments prints the metadata of f, without branch weights that no longer fit.
func (p *printer) attachments(in *ir.Instr, f *form) {
	if f.weights[1] == 0 || in.Kind == f.kind && len(in.Targets) == f.edges {
		p.put(f.text[f.attached:])
		return
	}
	p.put(f.text[f.attached:f.weights[0]])
	p.put(f.text[f.weights[1]:])
}

func (p *printer) terminator(in *ir.Instr) {
	switch {
	case in.Kind == ir.Jump:
		p.put("br label ")
		p.label(p.f, in.Targets[0])
	case in.Kind == ir.Branch:
		p.put("br ")
		p.typed(in.Args[0])
		for _, b := range in.Targets {
			p.put(", label ")
			p.label(p.f, b)
		}
	case in.Kind == ir.Return && len(in.Args) > 0:
		p.put("ret ")
		p.typed(in.Args[0])
	case in.Kind == ir.Return:
		p.put("ret void")
	default:
		p.put("unreachable")
	}
}

func (p *printer) phi(in *ir.Instr, f *form) {
	if t := p.f.Values[in.Results[0]].Type; f.kind == ir.Phi && f.typ.id == t {
		p.put(f.text[:f.attached])
	} else {
		p.put("phi ")
		p.typ(t)
	}
	separator := " [ "
	for i, pred := range in.Targets {
		for range p.edit.entries(in, pred) {
			p.put(separator)
			p.operand(in.Args[i])
			p.put(", ")
			p.label(p.f, pred)
			p.put(" ]")
			separator = ", [ "
		}
	}
}

func (p *printer) switchOn(in *ir.Instr, f *form) {
	if p.keepsIntrinsic(in, f) {
		p.switchIntrinsic(in, f)
		return
	}
	p.put("switch ")
	for i, b := range in.Targets {
		if i > 0 {
			p.newline("    ")
		}
		p.typed(in.Args[i])
		p.put(", label ")
		p.label(p.f, b)
		if i == 0 {
			p.put(" [")
		}
	}
	p.newline("  ")
	p.put("]")
}

// keepsIntrinsic reports whether a switch that was read from llvm.spv.switch
// is written so. One that has lost its merges is not, so that it can run.
func (p *printer) keepsIntrinsic(in *ir.Instr, f *form) bool {
	if f.kind != ir.Switch || f.open == "" {
		return false
	}
	return p.edit == nil ||
		p.edit.structured && len(f.typ.elems) > 1 && f.typ.elems[1].id == p.m.TypeOf(p.f, in.Args[0])
}

func (p *printer) switchIntrinsic(in *ir.Instr, f *form) {
	p.put(f.open)
	for i, b := range in.Targets {
		p.separate(i)
		p.typed(in.Args[i])
		p.put(", ")
		p.typedAddress(b)
	}
	p.put(f.close)
	p.newline("  ")
	p.put("indirectbr " + p.addressType(p.f) + " null, [")
	for i, b := range in.Targets {
		p.separate(i)
		p.put("label ")
		p.label(p.f, b)
	}
	p.put("]")
}

func (p *printer) merge(in *ir.Instr, f *form) {
	closing := ")"
	switch {
	case f.kind == in.Kind:
		p.put(f.open)
		closing = f.close
	case in.Kind == ir.LoopMerge:
		p.put("call void (...) @" + loopMerge + "(")
	default:
		p.put("call void @" + p.selectionIntrinsic() + "(")
	}
	for i, b := range in.Targets {
		p.separate(i)
		p.typedAddress(b)
	}
	for _, control := range in.Args {
		p.out = fmt.Appendf(p.out, ", i32 %d", int32(control.N))
	}
	if len(in.Args) == 0 && (f.kind != in.Kind || f.args > 0) {
		p.put(", i32 0")
	}
	p.put(closing)
}

func (p *printer) selectionIntrinsic() string {
	return selectionMerge + ".p" + strconv.FormatUint(p.d.info(p.f).space, 10)
}

func (p *printer) separate(i int) {
	if i > 0 {
		p.put(", ")
	}
}

func (p *printer) newline(indent string) {
	if p.multiline {
		p.put("\n")
		p.put(indent)
	} else {
		p.put(" ")
	}
}

func (p *printer) typ(g ir.Global) {
	if t := typeOf(p.m, g); t != nil {
		p.put(t.text)
	} else {
		p.put("void")
	}
}

func (p *printer) typed(o ir.Operand) {
	if o.Kind == ir.LabelRef {
		p.typedAddress(ir.BlockID(o.N))
		return
	}
	p.typ(p.m.TypeOf(p.f, o))
	p.put(" ")
	p.operand(o)
}

func (p *printer) operand(o ir.Operand) {
	switch o.Kind {
	case ir.Mention:
		if p.edit != nil && !p.edit.defined[o.N] {
			p.put(p.d.undefined())
			return
		}
		p.value(ir.Value(o.N))
	case ir.LocalRef:
		p.value(ir.Value(o.N))
	case ir.GlobalRef:
		p.global(ir.Global(o.N))
	case ir.LabelRef:
		p.address(p.f, ir.BlockID(o.N))
	case ir.Literal:
		p.out = strconv.AppendUint(p.out, uint64(o.N), 10)
	}
}

func (p *printer) value(v ir.Value) {
	s := p.f.Values[v]
	if p.edit != nil && s.Name == "" {
		s.Num = p.edit.values[v]
	}
	p.out = appendSymbol(append(p.out, '%'), s)
}

func (p *printer) label(f *ir.Func, b ir.BlockID) {
	p.out = appendSymbol(append(p.out, '%'), p.labelSymbol(f, b))
}

func (p *printer) labelSymbol(f *ir.Func, b ir.BlockID) ir.Symbol {
	s := f.Labels[b]
	if s.Name == "" && p.edits[f.Global] != nil {
		s.Num = p.edits[f.Global].labels[b]
	}
	return s
}

func (p *printer) global(g ir.Global) {
	def := &p.m.Globals[g]
	switch f := formOf(def.Def); {
	case f.class != constantDef && f.class != typeDef:
		p.out = appendSymbol(append(p.out, '@'), def.Symbol)
	case f.name == "blockaddress" && f.block != ir.NoBlock && p.edits[ir.Global(def.Def.Args[0].N)] != nil:
		p.address(p.edits[ir.Global(def.Def.Args[0].N)].f, f.block)
	default:
		p.template(def.Def, f)
	}
}

// addressType returns the type of the address of a block of f.
func (p *printer) addressType(f *ir.Func) string {
	return p.d.addressOf(&typ{text: "i8"}, p.d.info(f).space).text
}

func (p *printer) typedAddress(b ir.BlockID) {
	p.put(p.addressType(p.f))
	p.put(" ")
	p.address(p.f, b)
}

// address prints the address of a block. That of a deleted block is 1, as in LLVM.
func (p *printer) address(f *ir.Func, b ir.BlockID) {
	if p.edits[f.Global] != nil && f.Block(b) == nil {
		p.put("inttoptr (i32 1 to " + p.addressType(f) + ")")
		return
	}
	p.put("blockaddress(")
	p.global(f.Global)
	p.put(", ")
	p.label(f, b)
	p.put(")")
}
