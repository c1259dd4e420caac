package gotoelim

import (
	"slices"
	"sync"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/pseudo"
)

// A viewer gives any version as blocks or as text, once the pass has ended.
// It is safe for concurrent use.
type viewer struct {
	*lowering
	result    func() *ir.Module // the program after the last step
	firstStep int               // the step of version 0

	restLowered sync.Once
	module      *ir.Module   // result, with the symbols of every version
	fn          int          // the function's index in it
	texts       []string     // by instruction of input
	folded      *pseudo.Code // of input
}

// lowerRest makes the instructions that the result did not need. It adds no global, since
// a later function's steps would give the same ids to others.
func (v *viewer) lowerRest() {
	e := ir.NewEditor(v.result())
	v.fn = e.Module().FuncNamed(v.input.Name)
	e.Open(v.fn)
	scratch := e.NewBlock("bin", v.head.block)
	put := func(in ir.Instr) *ir.Instr { return e.Append(scratch, in) }
	for _, s := range v.stmts {
		p := &v.lowered[s.id]
		if !p.compiled {
			v.compile(s, e.Build(), put)
		}
		if p.term == nil {
			p.block = e.NewBlock(v.blockName(s), scratch)
			p.term = put(ir.Instr{})
		}
		if p.decl == nil && s.opens() {
			p.decl = put(ir.Instr{})
		}
		for i, in := range p.code {
			born := s.born
			if n := slices.IndexFunc(p.tests, func(t test) bool { return i < t.code }); n > 0 {
				born = s.widened[n-1].born
			}
			p.code[i] = v.stamp(*in, in, born)
		}
	}
	for _, f := range v.flags {
		pair, ok := v.prologue[f]
		if !ok {
			pair = [2]*ir.Instr{put(f.variable), put(clearing(e.Build(), f))}
		}
		v.prologue[f] = [2]*ir.Instr{v.stamp(*pair[0], pair[0], f.born), v.stamp(*pair[1], pair[1], f.born)}
	}
	v.module = e.Snapshot()
	v.folded = pseudo.Build(v.module, flow.Analyze(v.input), pseudo.Options{Fold: true, Addresses: true})
	v.texts = make([]string, v.input.Instrs)
	for b := range v.input.Blocks() {
		for _, in := range b.Instrs {
			if in.Effect != ir.Debug {
				v.texts[in.ID] = v.module.Brief(v.input, in)
			}
		}
	}
}

// stamp returns in with the id of another, as made in a version.
func (v *viewer) stamp(in ir.Instr, as *ir.Instr, born version) *ir.Instr {
	in.ID = as.ID
	in.Step = int32(v.firstStep + int(born))
	return &in
}

// program returns the module with the function as it is in a version.
func (v *viewer) program(n version) *ir.Module {
	v.restLowered.Do(v.lowerRest)
	m, all := *v.module, v.module.Funcs[v.fn]
	f := &ir.Func{Name: all.Name, Global: all.Global, Result: all.Result, Params: all.Params,
		Values: all.Values, Head: all.Head, Tail: all.Tail, Instrs: all.Instrs}
	for _, label := range all.Labels {
		f.AddLabel(label)
	}
	at := v.layOut(n, exits(v.input))
	for _, r := range at.blocks {
		f.Append(v.block(at, r))
	}
	m.Funcs = slices.Clone(m.Funcs)
	m.Funcs[v.fn] = f
	return &m
}

func (v *viewer) block(at *layout, r *basicBlock) *ir.Block {
	own := &v.lowered[r.owner.id]
	b := &ir.Block{ID: own.block, Step: int32(v.firstStep + int(r.owner.born))}
	term := v.stamp(v.terminator(at, r), own.term, r.owner.born)
	for _, s := range r.stmts {
		switch p := &v.lowered[s.id]; s.kind {
		case codeStmt:
			old := v.input.Block(s.block)
			b.Line = old.Line
			b.Step = old.Step
			b.Stray = old.Stray
			term.Line, term.Step = own.term.Line, own.term.Step
			b.Instrs = append(b.Instrs, old.Instrs[:len(old.Instrs)-1]...)
		case ifStmt:
			b.Instrs = append(b.Instrs, p.code[:p.tests[len(s.widenings(at.version))].code]...)
		default:
			b.Instrs = append(b.Instrs, p.code...)
		}
	}
	if r.owner == v.head {
		var variables, stores []*ir.Instr
		for _, f := range v.flagsAt(at.version) {
			variables = append(variables, v.prologue[f][0])
			stores = append(stores, v.prologue[f][1])
		}
		b.Instrs = slices.Insert(b.Instrs, v.input.Block(b.ID).BodyStart(), append(variables, stores...)...)
	}
	if r.header != nil {
		b.Instrs = append(b.Instrs, v.stamp(v.declaration(at, r), v.lowered[r.header.id].decl, r.header.born))
	}
	b.Instrs = append(b.Instrs, term)
	return b
}
