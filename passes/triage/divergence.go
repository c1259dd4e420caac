package triage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A laneFollower follows one lane through two traces.
//
// It cuts each trace at the blocks that both programs have. As long as those
// come in the same order, the stretches between them do the same work, and an
// instruction that both stretches ran must give the same value.
type laneFollower struct {
	runs   [2]*interp.Trace
	d      *diff.Module
	shared map[*ir.Func]*diff.Func // the functions that both runs enter
	lane   int
	visits [2][]int // those of the lane
	sites  [2]site  // at which follow found the lane to differ
}

// A site is an instruction of one program. The zero site is none.
type site struct {
	f  *ir.Func
	in *ir.Instr
}

// firstDivergence returns the first visits at which two runs differ, says how, and
// gives the instruction of each program at which they do.
func firstDivergence(d *diff.Module, runs [2]*interp.Trace) (at [2]int, text string, sites [2]site) {
	p := laneFollower{runs: runs, d: d, shared: map[*ir.Func]*diff.Func{}}
	entered, byLane := map[*ir.Func]bool{}, [][2][]int{}
	for side, run := range runs {
		for i, v := range run.Visits {
			entered[v.Func] = true
			for _, lane := range v.Lanes {
				byLane = append(byLane, make([][2][]int, max(lane+1-len(byLane), 0))...)
				byLane[lane][side] = append(byLane[lane][side], i)
			}
		}
	}
	for _, f := range d.Funcs {
		if entered[f.Funcs[0]] && entered[f.Funcs[1]] {
			p.shared[f.Funcs[0]], p.shared[f.Funcs[1]] = f, f
		}
	}
	at = [2]int{-1, -1}
	for p.lane, p.visits = range byLane {
		here, words := p.follow()
		if words == "" || text != "" && here[1] >= at[1] {
			continue
		}
		at, text = here, words+"."
		sites = p.sites
		if len(byLane) > 1 {
			text = fmt.Sprintf("%s, for lane %d.", words, p.lane)
		}
	}
	return at, text, sites
}

func (p *laneFollower) visit(side, i int) *interp.Visit { return &p.runs[side].Visits[i] }

// stretch takes from a side's visits those up to the next block that both programs have.
func (p *laneFollower) stretch(side int) []int {
	visits, n := p.visits[side], 1
	for ; n < len(visits); n++ {
		v := p.visit(side, visits[n])
		change := p.shared[v.Func]
		if !v.Resumed && change != nil && change.Block(diff.Side(side), v.Block) != ir.NoBlock {
			break
		}
	}
	p.visits[side] = visits[n:]
	return visits[:n]
}

func (p *laneFollower) follow() (at [2]int, text string) {
	for len(p.visits[0]) > 0 && len(p.visits[1]) > 0 {
		stretches := [2][]int{p.stretch(0), p.stretch(1)}
		at, text = p.values(stretches)
		if text != "" {
			return at, text
		}
		var next [2]*interp.Visit
		for side, visits := range p.visits {
			at[side] = len(p.runs[side].Visits)
			if len(visits) > 0 {
				at[side], next[side] = visits[0], p.visit(side, visits[0])
			} else if p.runs[side].Cut {
				return at, ""
			}
		}
		if next[0] == nil && next[1] == nil {
			break
		}
		if next[0] == nil || next[1] == nil || p.shared[next[0].Func] != p.shared[next[1].Func] ||
			p.shared[next[0].Func].Block(diff.Before, next[0].Block) != next[1].Block {
			for side, stretch := range stretches {
				v := p.visit(side, stretch[0])
				p.sites[side] = site{v.Func, v.Func.Block(v.Block).Term()}
			}
			from := p.visit(0, stretches[0][0])
			return at, fmt.Sprintf("After %s, control went %s and now goes %s",
				from.Func.Label(from.Block), destination(from, next[0]), destination(from, next[1]))
		}
	}
	return at, ""
}

func destination(from, v *interp.Visit) string {
	switch {
	case v == nil:
		return "no further"
	case v.Depth != from.Depth:
		return "to " + v.Func.Label(v.Block) + " of " + v.Func.Name
	}
	return "to " + v.Func.Label(v.Block)
}

// values finds the first instruction of a stretch whose counterpart gave another value.
func (p *laneFollower) values(stretches [2][]int) (at [2]int, text string) {
	type visitDatum struct {
		interp.Datum
		visit int
	}
	data := func(side, i int) []interp.Datum {
		return p.visit(side, i).Data(slices.Index(p.visit(side, i).Lanes, p.lane))
	}
	earlier := map[*ir.Instr][]visitDatum{}
	for _, i := range stretches[0] {
		for _, d := range data(0, i) {
			earlier[d.Instr] = append(earlier[d.Instr], visitDatum{d, i})
		}
	}
	for _, i := range stretches[1] {
		v := p.visit(1, i)
		if p.shared[v.Func] == nil {
			continue
		}
		for _, d := range data(1, i) {
			was, _ := p.shared[v.Func].Instr(diff.After, v.Block, d.Instr.ID)
			old := earlier[was.Instr]
			if len(old) == 0 || !p.areComparable(v.Func, was.Instr, d.Instr) {
				continue
			}
			earlier[was.Instr] = old[1:]
			if !old[0].RefinedBy(d) {
				m := p.d.Modules[1]
				code := cmp.Or(m.Brief(v.Func, d.Instr), m.Dialect.Text(m, v.Func, d.Instr))
				p.sites = [2]site{{p.visit(0, old[0].visit).Func, was.Instr}, {v.Func, d.Instr}}
				present, past := verbs(d.Instr)
				return [2]int{old[0].visit, i}, fmt.Sprintf("In %s, `%.120s` %s %s, where it %s %s",
					v.Func.Label(v.Block), code, present, d, past, old[0].Datum)
			}
		}
	}
	return at, ""
}

// areComparable reports whether the values of two matched instructions should
// agree. A pass may invert a condition and swap the targets to make up for it,
// so conditions are judged by the path alone.
func (p *laneFollower) areComparable(f *ir.Func, before, after *ir.Instr) bool {
	m := p.d.Modules[1]
	if after.Kind != ir.Plain {
		return after.Kind == before.Kind && (after.Kind == ir.Phi || after.Kind == ir.Return)
	}
	return len(after.Results) == 0 || m.Dialect.Type(m, f.Values[after.Results[0]].Type).Class != ir.BoolType
}

func verbs(in *ir.Instr) (present, past string) {
	if in.Effect == ir.Store {
		return "stores", "stored"
	}
	return "gives", "gave"
}
