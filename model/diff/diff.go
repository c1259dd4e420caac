// Package diff compares two modules by meaning. It matches their functions,
// globals, blocks, instructions and values, so that renumbering is no change,
// and says in words what did change. It accepts broken modules.
//
// The work has three stages, and each reads only the results of those before:
//
//	two modules ─match─► matching ─classify─► findings ─narrate─► sentences
//	                        └─► sections and rows, for a listing
//
// A matching pairs things one to one (content.go, ids.go, globals.go). Findings
// are the differences as typed data (findings.go). Only the narrator makes
// English of them (sentences.go), and only of those that a report keeps.
//
// Results are computed when first asked for, and are safe for concurrent use.
package diff

import (
	"slices"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Side is one of the two modules. It indexes every pair in this package.
type Side int

// The sides.
const (
	Before Side = iota
	After
)

var sides = [2]Side{Before, After}

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

// State says what became of a function, a block or an instruction.
type State uint8

// The states.
const (
	Same State = iota
	Changed
	Added
	Removed
	NotShown // one side is a fragment that leaves it out
)

// String returns the state in words.
func (s State) String() string {
	return [...]string{"same", "changed", "added", "removed", "not shown"}[s]
}

// onlyOn is the state of what one side has and the other lacks.
var onlyOn = [2]State{Removed, Added}

// Options say how to compare.
type Options struct {
	// SameIDs says that both modules are snapshots of one recorded timeline.
	// They are then matched by id, and what they share is skipped.
	SameIDs bool
	// Debug makes debug instructions and names count.
	Debug bool
}

// A Module is the comparison of two modules.
type Module struct {
	Modules [2]*ir.Module
	Options Options
	Funcs   []*Func // in After's order, then those that only Before has

	globals  *globals    // nil with SameIDs
	fragment [2]bool     // a side may leave out functions and globals
	declared [2][]string // the functions without a body that only one side has
	changes  func() []Change
}

// Compare pairs the functions and globals of two modules.
func Compare(before, after *ir.Module, opt Options) *Module {
	d := &Module{Modules: [2]*ir.Module{before, after}, Options: opt}
	if !opt.SameIDs {
		d.globals = matchGlobals(d.Modules)
		for s, m := range d.Modules {
			d.fragment[s] = slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool {
				return f.Partial || m.Dialect.Profile(m, f).Open
			})
		}
	}
	d.pairFuncs()
	d.changes = sync.OnceValue(func() []Change { return narrator{mod: d}.changes(d.classify()) })
	return d
}

func (d *Module) pairFuncs() {
	before, after := d.Modules[Before].Funcs, d.Modules[After].Funcs
	taken := make([]bool, len(before))
	for i, f := range after {
		if d.globals != nil {
			i = d.globals.funcBefore(f)
		}
		pair := [2]*ir.Func{After: f}
		if 0 <= i && i < len(before) {
			pair[Before], taken[i] = before[i], true
		}
		d.addFunc(pair)
	}
	for i, f := range before {
		if !taken[i] {
			d.addFunc([2]*ir.Func{Before: f})
		}
	}
}

// addFunc adds a comparison, unless it is of a mere declaration that came or went.
func (d *Module) addFunc(pair [2]*ir.Func) {
	for _, s := range sides {
		if pair[s.Other()] == nil && pair[s].Entry() == ir.NoBlock {
			d.declared[s] = append(d.declared[s], pair[s].Name)
			return
		}
	}
	d.Funcs = append(d.Funcs, newFunc(d, pair))
}

// Func returns the comparison of the function that a side shows as name, or nil.
func (d *Module) Func(s Side, name string) *Func {
	for _, f := range d.Funcs {
		if own := f.Funcs[s]; own != nil && own.Name == name {
			return f
		}
	}
	return nil
}

// Changes returns what changed outside the bodies of functions, most telling
// first. Types and constants that merely came or went are left out.
func (d *Module) Changes() []Change { return d.changes() }

// Changed reports whether anything differs, in a function or outside.
func (d *Module) Changed() bool {
	return len(d.Changes()) > 0 || slices.ContainsFunc(d.Funcs, (*Func).Changed)
}

// sameGlobal reports whether a global of Before and one of After are the same
// variable or function, or equal types or constants.
func (d *Module) sameGlobal(before, after ir.Global) bool {
	return d.globalID(Before, before) == d.globalID(After, after)
}

func (d *Module) globalID(s Side, g ir.Global) hash {
	if d.globals == nil {
		return hash(g)
	}
	return d.globals.ids[s][g]
}

// Shown returns the instructions of b that count, stray ones included. The
// caller must not change the slice.
func Shown(b *ir.Block, debug bool) []*ir.Instr {
	code := b.Instrs
	if len(b.Stray) > 0 {
		code = slices.Concat(code, b.Stray)
	}
	if !debug && slices.ContainsFunc(code, isDebug) {
		code = slices.DeleteFunc(slices.Clone(code), isDebug)
	}
	return code
}

func isDebug(in *ir.Instr) bool { return in.Effect == ir.Debug }
