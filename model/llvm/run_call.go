package llvm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

func (l lowering) call(in *ir.Instr) sem.Value {
	b, target, name := l.b, l.args[0], callee(l.m, l.args)
	declared := defOf(l.m, target)
	if l.args = l.args[1 : 1+len(l.f.params)]; l.t == nil && !l.f.typ.elems[0].is(voidType) {
		l.t = l.f.typ.elems[0]
	}
	g, isGlobal := target.Global()
	switch f := l.funcs[g]; {
	case isGlobal && f != nil:
		if declared.typ != nil && declared.typ.variadic {
			l.args = l.args[:len(f.Params)]
		} else if declared.typ != nil && declared.typ != l.f.typ {
			sem.Refuse("%s has another type", f.Name)
		}
		return b.Call(f, l.passed(), l.result())
	case declared.name == "asm":
		return l.opaque(sem.Opaque{Name: "inline assembly", Event: true, Removable: !strings.Contains(declared.text, "sideeffect")})
	case !isGlobal || declared.name != "declare" && l.m.Globals[g].Def != nil:
		return b.CallAddress(b.Operand(target)[0], l.passed(), l.result())
	}
	if stem, ok := strings.CutPrefix(name, "llvm."); ok {
		if v, ok := l.intrinsic(stem); ok {
			return v
		}
	} else if v, ok := l.library(name); ok {
		return v
	}
	return l.external(in, l.m.Globals[g], declared)
}

// passed returns the arguments, with a copy of each that is passed by value.
func (l lowering) passed() (v sem.Value) {
	for i := range l.args {
		arg := l.arg(i)
		if t := l.f.params[i].byval; t != nil {
			size := l.b.Const(sem.I64, uint64(l.shape(t).size))
			arg = sem.Value{l.b.Allocate(size)}
			l.b.Copy(arg[0], l.at(i), size)
		}
		v = append(v, arg...)
	}
	return v
}

var (
	readOnly = regexp.MustCompile(`memory\(((\w+: )?(read|none)(, )?)+\)|\) .*\breadonly\b`)

	// knownToCompilers matches the library functions whose calls a pass may drop or rewrite.
	knownToCompilers = regexp.MustCompile(`^(llvm\.|_Z[nd][wal]|__cxa_|__\w+_chk$|(str|stp|mem|wcs|bcmp|bcopy|bzero|ato|is|to|ffs|fls)[a-z]*$|` +
		`v?(f|s|sn)?i?printf$|f?put[a-z_]+$|fwrite|\w*alloc$|l*(round|rint)[fl]?$|(a?(sin|cos|tan)h?|exp|log|pow|sqrt|erf|cabs|mod|frexp|ldexp|rem|fdim)\w{0,6}$)`)
)

// external lowers a call to a function without a body, which is uninterpreted.
func (l lowering) external(in *ir.Instr, g ir.GlobalDef, declared *form) sem.Value {
	own, ownText := l.attributes(l.f)
	all, text := l.attributes(declared)
	all |= own
	op := sem.Opaque{Name: spell('@', g.Symbol), Event: all&noMemory == 0 && !readOnly.MatchString(text) && !readOnly.MatchString(ownText)}
	hidden := slices.ContainsFunc(slices.Concat(l.f.groups, declared.groups), func(name string) bool { return l.groups[name] == nil })
	if op.Removable = hidden || knownToCompilers.MatchString(g.Name); g.Def == nil {
		l.b.Rely(sem.Approximation{Kind: sem.NotShown, Subject: op.Name})
	}
	if in.Effect == ir.Convergent && (len(in.Args) > 1+len(l.args) || strings.HasPrefix(g.Name, "llvm.") || strings.HasPrefix(g.Name, "dx.op.")) {
		l.b.Converge(op.Name, l.b.Operands(l.args))
	}
	code := l.b.Block().Instrs
	if next := slices.Index(code[max(len(code)-2, 0):], in); all&noReturn != 0 || next == 0 && len(code) > 1 && code[len(code)-1].Kind == ir.Unreachable && g.Name != "" && op.Event {
		l.b.Halt(op.Name, l.b.Operands(l.args), false)
		return sem.Map(l.result(), l.b.Undef)
	}
	return l.opaque(op)
}

// library lowers a call to one of the functions of C that we know exactly.
func (l lowering) library(name string) (sem.Value, bool) {
	b := l.b
	if slices.ContainsFunc(l.args, func(o ir.Operand) bool { return len(b.Operand(o)) != 1 }) {
		return nil, false
	}
	for _, bare := range []string{name, strings.TrimSuffix(name, "f")} {
		if t := l.t; sem.IsMath(bare, len(l.args)) && t.is(floatType) && t.n <= 64 && l.typeAt(0) == t {
			return l.math(bare), true
		}
	}
	switch fmt.Sprint(name, "/", len(l.args)) {
	case "malloc/1", "_Znwm/1", "_Znam/1":
		return sem.Value{b.AllocateHeap(l.at(0), false)}, true
	case "calloc/2":
		return sem.Value{b.AllocateHeap(b.Op(sem.Mul, l.at(0), l.at(1)), true)}, true
	case "free/1", "_ZdlPv/1", "_ZdaPv/1", "_ZdlPvm/2":
		b.Free(l.at(0))
		return nil, true
	case "memcpy/3", "memmove/3":
		b.Copy(l.at(0), l.at(1), l.at(2))
		return l.arg(0), true
	case "memset/3":
		b.Set(l.at(0), l.at(1), l.at(2))
		return l.arg(0), true
	case "abs/1", "labs/1", "llabs/1":
		return sem.Value{absolute(b, l.at(0), b.Const(sem.Bool, 1))}, true
	case "strlen/1", "puts/1", "putchar/1":
		return b.Host(name, "", b.Operands(l.args), l.result()), true
	}
	if name == "printf" && len(l.args) > 0 {
		return b.Host(name, "", b.Operands(l.args), l.result()), true
	}
	return nil, false
}
