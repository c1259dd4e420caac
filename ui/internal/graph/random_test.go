package graph

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
)

// filler is a language whose instructions are text of some length.
type filler struct{ ir.Dialect }

func (filler) Brief(_ *ir.Module, _ *ir.Func, in *ir.Instr) string {
	return "x" + strings.Repeat("循", int(in.ID%3)) + strings.Repeat(" + y", int(in.ID/3))
}

var fillerModule = &ir.Module{Dialect: filler{}}

// function returns a function whose blocks are named b0, b1 and so on.
func function(labels, blocks int, code func(b int) []*ir.Instr) *flow.Facts {
	f := &ir.Func{Name: "f"}
	for b := range labels {
		f.AddLabel(ir.Symbol{Name: fmt.Sprint("b", b)})
	}
	for b := range blocks {
		f.Append(&ir.Block{ID: ir.BlockID(b), Instrs: code(b)})
	}
	return flow.Analyze(f)
}

func instr(kind ir.Kind, targets ...int) *ir.Instr {
	in := &ir.Instr{Kind: kind}
	for i, t := range targets {
		in.Targets, in.Args = append(in.Targets, ir.BlockID(t)), append(in.Args, ir.Operand{N: uint32(i)})
	}
	return in
}

// randomFunction has any edges and any declarations. One label has no block.
func randomFunction(r *rand.Rand) *flow.Facts {
	n := 1 + r.IntN(1+r.IntN(40))
	wild, declared := r.Float64()*r.Float64(), r.Float64()
	return function(n+1, n, func(b int) []*ir.Instr {
		targets := func(count int) (some []int) {
			for range count {
				to := min(b+1+r.IntN(2+count), n-r.IntN(2))
				if r.Float64() < wild {
					to = r.IntN(n + 1)
				}
				some = append(some, to)
			}
			return some
		}
		var code []*ir.Instr
		for range r.IntN(7) {
			code = append(code, &ir.Instr{ID: ir.InstrID(r.IntN(24))})
		}
		for range 2 {
			if r.Float64() < declared/3 {
				code = append(code, []*ir.Instr{instr(ir.SelectionMerge, targets(4)[0]), instr(ir.LoopMerge, targets(4)[:2]...)}[r.IntN(2)])
			}
		}
		switch k := r.IntN(20); {
		case k < 6:
			return append(code, instr(ir.Jump, targets(1)...))
		case k < 14:
			return append(code, instr(ir.Branch, targets(2)...))
		case k < 17:
			return append(code, instr(ir.Switch, targets(1+r.IntN(8))...))
		case k < 19:
			return append(code, instr(ir.Return))
		}
		return code
	})
}

// randomLayout draws a random function with random options and problems.
func randomLayout(r *rand.Rand) (*flow.Facts, *Layout) {
	x := randomFunction(r)
	x.Func.Instrs = ir.InstrID(r.IntN(2 * lazyInstrs))
	o := Options{Detail: Detail(r.IntN(3)), Width: r.IntN(100), Folded: map[ir.BlockID]bool{}, Marks: map[ir.BlockID]Mark{}}
	var problems []rules.Problem
	folding := r.IntN(2) == 0
	for b := range x.Func.Blocks() {
		switch r.IntN(12) {
		case 0, 1:
			o.Folded[FoldHead(x, b.ID)] = folding
		case 2:
			o.Marks[b.ID] = Mark(r.IntN(4))
		case 3:
			p := rules.Problem{Severity: rules.Severity(r.IntN(2)), Blocks: []ir.BlockID{b.ID}, Brief: "is wrong"}
			for _, to := range b.Targets()[:r.IntN(len(b.Targets())+1)] {
				p.Edges = append(p.Edges, rules.Edge{From: b.ID, To: to})
			}
			problems = append(problems, p)
		}
	}
	return x, Build(fillerModule, x, problems, o)
}
