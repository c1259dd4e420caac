package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

var _ sem.Annotator = (*semantics)(nil)

// unrunPromises are the attributes that promise something which no run of one thread can break.
var unrunPromises = []string{"mustprogress", "nosync", "nocallback", "nocreateundeforpoison"}

func (s *semantics) Annotations(f *ir.Func) (a sem.Annotations) {
	var mode strings.Builder // what must stay as it is
	for _, attribute := range parseAttributes(s.factsOfFunc(f).text) {
		if slices.Contains(unrunPromises, attribute.name) {
			a.Promises = append(a.Promises, attribute.name)
		} else if attribute.name == "convergent" || strings.Contains(attribute.name, "denormal") {
			fmt.Fprint(&mode, attribute)
		}
	}
	a.Promises = append(a.Promises, mode.String())
	named := closure([]ir.Global{f.Global}, func(g ir.Global) []ir.Global {
		if g != f.Global && s.funcs[g] != nil {
			return nil
		}
		return s.uses(g)
	})
	a.NullIsNoObject = !s.factsOfFunc(f).nullIsValid
	noteType := func(g ir.Global) {
		if t := typeOf(s.m, g); t != nil && strings.Contains(t.text, "addrspace") {
			a.NullIsNoObject = false
		}
	}
	for _, v := range f.Values {
		noteType(v.Type)
	}
	for _, g := range named {
		noteType(s.m.Globals[g].Type)
		if defOf(s.m, g.Operand()).linkage == "extern_weak" {
			a.Unmodelled = "a symbol that may be null"
		}
	}
	return a
}

func (s *semantics) Remark(in *ir.Instr) sem.Remark {
	f := formOf(in)
	isAtomic := (f.name == "load" || f.name == "store") && strings.Contains(f.text, " atomic ")
	if f.name == "fence" || f.name == "cmpxchg" || f.name == "atomicrmw" || isAtomic {
		text, _, _ := strings.Cut(f.text, ", !")
		return sem.Remark{Text: text}
	}
	return sem.Remark{}
}
