package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

var ehKinds = map[string]ir.EHKind{
	"invoke": ir.Invoke, "resume": ir.Resume, "catchret": ir.CatchRet, "cleanupret": ir.CleanupRet,
	"landingpad": ir.LandingPad, "catchswitch": ir.CatchSwitch, "catchpad": ir.CatchPad, "cleanuppad": ir.CleanupPad,
}

func (*dialect) EH(m *ir.Module, in *ir.Instr) ir.EH {
	f := formOf(in)
	if f.class != exceptionOp && f.class != callOp || in.Kind != f.kind {
		return ir.EH{}
	}
	eh := ir.EH{Kind: ehKinds[f.name]}
	switch eh.Kind {
	case ir.NoEH, ir.Invoke:
		eh.NeverThrows = eh.Kind == ir.Invoke && strings.HasPrefix(callee(m, in.Args), "llvm.")
		if before, _, found := strings.Cut(f.text, `"funclet"`); found {
			if i := strings.Count(before, string(argHole)); i < len(in.Args) {
				eh.Scope = in.Args[i]
			}
		}
	case ir.CatchRet, ir.CleanupRet, ir.CatchSwitch, ir.CatchPad, ir.CleanupPad:
		if defOf(m, in.Args[0]).name != "none" {
			eh.Scope = in.Args[0]
		}
	}
	switch eh.Kind {
	case ir.Invoke, ir.CleanupRet, ir.CatchSwitch: // each ends in a label, or in "to caller"
		eh.Unwinds = strings.HasSuffix(strings.TrimRight(f.text[:f.attached], " ,"), string(targetHole))
	}
	return eh
}

func (*dialect) HasPersonality(f *ir.Func) bool {
	return len(f.Head) == 0 || hasWord(formOf(f.Head[0]), "personality")
}

func hasWord(f *form, word string) bool {
	for l := (lexer{src: f.text}); l.next() != tEnd; {
		if l.tok.kind == tWord && l.tok.text == word {
			return true
		}
	}
	return false
}

func (*dialect) MayPrecedePhi(*ir.Module, *ir.Instr) bool { return false }

func (d *dialect) Flaws(m *ir.Module, f *ir.Func) (flaws []ir.Flaw) {
	asRead := d.info(f).read == f && !f.Partial // the writer replaces the address of a block that a pass deleted
	for b := range f.Blocks() {
		for i, in := range b.Instrs {
			add := func(kind ir.FlawKind, o ir.Operand) {
				flaws = append(flaws, ir.Flaw{Kind: kind, Block: b.ID, Instr: in, Operand: o})
			}
			switch form := formOf(in); {
			case in.Kind == ir.Phi:
				if t := f.Values[in.Results[0]].Type; typeOf(m, t).is(tokenType) {
					add(ir.BadPhiType, t.Operand())
				}
			case in.Kind == ir.Switch && form.open == "":
				if o, found := badCase(m, f, in); found {
					add(ir.BadCase, o)
				}
			case in.Kind == ir.Indirect && form.name == "indirectbr":
				if t := typeOf(m, m.TypeOf(f, in.Args[0])); t != nil && !t.is(pointerType) {
					add(ir.BadAddress, in.Args[0])
				}
			case form.name == "landingpad":
				if len(in.Args) == 0 && !hasWord(form, "cleanup") {
					add(ir.Malformed, ir.Operand{})
				}
			case form.name == "call" && mustReturn(m, in):
				if b.Term() != nil && !returnsAtOnce(m, in, b.Instrs[i+1:]) {
					add(ir.NoReturnAfter, ir.Operand{})
				}
			}
			for _, o := range in.Args {
				if to := ir.BlockID(o.N); o.Kind == ir.LabelRef && asRead && (to == f.Entry() || f.Block(to) == nil) {
					add(ir.BadBlockAddress, o)
				}
			}
		}
	}
	return flaws
}

// badCase returns a case of a switch that is no integer constant of the selector's type.
func badCase(m *ir.Module, f *ir.Func, in *ir.Instr) (ir.Operand, bool) {
	want := m.TypeOf(f, in.Args[0])
	for _, o := range in.Args[1:] {
		name := defOf(m, o).name
		if o.Kind != ir.GlobalRef || name == "undef" || name == "poison" ||
			want != ir.NoGlobal && m.TypeOf(f, o) != want {
			return o, true
		}
	}
	return ir.Operand{}, false
}

func mustReturn(m *ir.Module, call *ir.Instr) bool {
	return strings.HasPrefix(formOf(call).text, "musttail") ||
		strings.HasPrefix(callee(m, call.Args), "llvm.experimental.deoptimize")
}

// returnsAtOnce reports whether the rest of a call's block returns its result, and at most casts it first.
func returnsAtOnce(m *ir.Module, call *ir.Instr, rest []*ir.Instr) bool {
	rest = slices.DeleteFunc(slices.Clone(rest), func(in *ir.Instr) bool { return in.Effect == ir.Debug })
	takes := func(in, def *ir.Instr) bool { return len(def.Results) == 1 && in.Args[0] == def.Results[0].Operand() }
	if formOf(rest[0]).name == "bitcast" && takes(rest[0], call) {
		call, rest = rest[0], rest[1:]
	}
	ret := rest[0]
	if ret.Kind != ir.Return {
		return false
	}
	if len(ret.Args) == 0 || takes(ret, call) {
		return true
	}
	name := defOf(m, ret.Args[0]).name
	return name == "undef" || name == "poison"
}
