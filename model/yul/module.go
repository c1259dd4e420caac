package yul

import (
	"slices"
	"strconv"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A module is one that is being read.
type module struct {
	*ir.Module
	literals map[string]ir.Global // by spelling
	outdated map[ir.Symbol]bool
}

// assemble makes the module of objects that have been resolved.
func assemble(objects []*object, src string) *ir.Module {
	p := &Program{funcs: map[ir.Global]*Function{}, outdated: map[ir.Symbol]bool{}}
	p.marks = sync.OnceValue(func() []mark { return readMarks(src) })
	m := &module{&ir.Module{Dialect: p, Globals: make([]ir.GlobalDef, wordType), Bound: 1}, map[string]ir.Global{},
		p.outdated}
	m.global("word", ir.NoGlobal, Keyword("type"))
	m.global("address", ir.NoGlobal, Keyword("address type"))
	names := funcNames(objects)
	for _, o := range objects {
		p.Objects = append(p.Objects, o.Object)
		o.Grouped = isGrouped(o.defs[0].body)
		for _, d := range o.defs {
			d.Func = &ir.Func{Name: names[d], Global: m.global(d.name.text, ir.NoGlobal, Keyword("function"))}
			d.Index, p.funcs[d.Func.Global] = len(m.Funcs), d.Function
			m.Funcs = append(m.Funcs, d.Func)
		}
		for _, d := range o.defs {
			lower(m, d)
		}
		p.markCalls(o.Object)
	}
	return m.Module
}

func isGrouped(code []*stmt) bool {
	isCode := func(s *stmt) bool { return s.text != "function" }
	return len(code) > 0 && code[0].text == "{" && !slices.ContainsFunc(code[1:], isCode)
}

// funcNames gives each function a name of its own. Where objects share a name
// it becomes Object.name, and where that is not enough, name#2.
func funcNames(objects []*object) map[*definition]string {
	firstIn, shared := map[string]*object{}, map[string]bool{}
	for _, o := range objects {
		for _, d := range o.defs {
			if firstIn[d.name.text] == nil {
				firstIn[d.name.text] = o
			}
			shared[d.name.text] = firstIn[d.name.text] != o
		}
	}
	names, taken := map[*definition]string{}, numbering{}
	for _, o := range objects {
		for _, d := range o.defs {
			name := d.name.text
			if shared[name] && !d.IsCode() {
				name = o.Name + "." + name
			}
			names[d] = taken.unique(name)
		}
	}
	return names
}

// A numbering counts the uses of each name.
type numbering map[string]int

func (n numbering) unique(base string) string {
	name := base
	for n[name] > 0 {
		n[base]++
		name = base + "#" + strconv.Itoa(n[base])
	}
	n[name] = 1
	return name
}

func (m *module) symbol(name string, t ir.Global) ir.Symbol {
	m.Bound++
	return ir.Symbol{Name: name, Num: m.Bound - 1, Type: t}
}

func (m *module) global(name string, t ir.Global, op ir.Op) ir.Global {
	m.Globals = append(m.Globals, ir.GlobalDef{Symbol: m.symbol(name, t), Def: &ir.Instr{Op: op}})
	return ir.Global(len(m.Globals) - 1)
}

func (m *module) constant(l *Literal) ir.Operand {
	g := m.literals[l.text]
	if g == ir.NoGlobal {
		g = m.global("", wordType, l)
		m.literals[l.text] = g
	}
	return g.Operand()
}

var zero = &Literal{text: "0"}
