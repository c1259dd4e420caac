// Package stacklayout decides what the EVM's stack holds before each operation
// of a Yul function, and which SWAP, DUP, PUSH and POP get it there. It follows
// Solidity's StackLayoutGenerator, tie-breaks included, and changes no code.
//
// Needs flow backwards: what an operation must leave decides what it must find.
//
//	                 [i n]        3. what can be pushed or copied is dropped
//	    DUP2 DUP2    [i n n i]    2. its inputs, on whatever outlasts it
//	lt(i, n)         [i n <lt>]   1. wanted by the code that follows
//
// A branch combines the needs of its sides, and a loop is gone round until its
// backward jump supplies all that its start needs. Only then are the shuffles
// between neighbouring layouts worked out, and judged against the machine's reach.
package stacklayout

import (
	"fmt"
	"math"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/model/yul"
)

// The work that one function may take, counted in stack positions looked at.
// Combining is cubic in the height of the stack, and nested loops repeat it.
const (
	baseBudget  = 100_000_000
	placeBudget = 10_000 // more for each operation, label and exit
	stepCost    = 1000   // of crossing one of those, which makes a step
	searchCost  = 50     // of reopening a block
)

// lastStep is later than any step.
const lastStep = math.MaxInt

// A layouter lays out one function.
type layouter struct {
	*graph
	*shuffler
	at      *place // the one being worked on
	faults  []*fault
	aborted abort

	recorder *timeline.Recorder // nil if nobody is told of the steps
	steps    int                // told so far
}

// A version is the layout that a step gave to a place.
type version struct {
	step   int
	layout stack
}

// Run lays out the open function. A place that is too deep is a refusal, after
// which the steps go on.
func Run(r *timeline.Recorder) error {
	l, err := newLayouter(r.Module(), r.Func())
	if err != nil {
		return err
	}
	l.recorder = r
	return l.run()
}

func newLayouter(m *ir.Module, f *ir.Func) (*layouter, error) {
	program, err := programOf(m)
	if err != nil {
		return nil, err
	}
	fn := program.Function(f)
	if fn.Func != f {
		return nil, &timeline.Refused{Reason: "Another pass has rewritten " + f.Name +
			", and the stack is laid out only for Yul as it was written. Run stack-layout first."}
	}
	g := build(m, program, fn)
	return &layouter{graph: g, shuffler: newShuffler(g.slotTable, baseBudget+placeBudget*len(g.places)),
		at: g.places[0]}, nil
}

func programOf(m *ir.Module) (*yul.Program, error) {
	program, ok := m.Dialect.(*yul.Program)
	if !ok {
		return nil, &timeline.Refused{Reason: "Laying out the EVM's stack needs Yul, and this is " + m.Dialect.Name() +
			"."}
	}
	return program, nil
}

// layOut returns a function that has been laid out, perhaps with faults.
func layOut(m *ir.Module, f *ir.Func) (*layouter, error) {
	l, err := newLayouter(m, f)
	if err != nil {
		return nil, err
	}
	return l, l.run()
}

// An abort unwinds a layout that cannot go on.
type abort uint8

const (
	outOfBudget abort = iota + 1
	overflow
)

// run fails only if the layout is aborted.
func (l *layouter) run() (err error) {
	defer func() {
		p := recover()
		l.aborted, _ = p.(abort)
		if l.aborted == 0 && p != nil {
			panic(p)
		} else if p != nil {
			err = &timeline.Refused{Blocks: []ir.BlockID{l.at.block.source}, Reason: l.abortText()}
		}
	}()
	l.explainGraph()
	l.propagate()
	l.stitch()
	l.keepJunk()
	l.emit()
	l.explainResult()
	return nil
}

func (l *layouter) abortText() string {
	if l.aborted == overflow {
		return fmt.Sprintf(
			"In %s, on line %d, the stack would hold %d slots, which is more than the %d that the EVM has.",
			l.Func.Name, l.at.line, len(l.at.layout), maxHeight)
	}
	return fmt.Sprintf(
		"The layout of %s was given up on line %d, because its stack is so high, or its loops nest so deep, "+
			"that it takes more work than the limit.", l.Func.Name, l.at.line)
}

// set gives a place a layout, as of the step that is told next.
func (l *layouter) set(p *place, layout stack) {
	l.at, p.layout = p, layout
	if l.recorder != nil {
		p.past = append(p.past, version{l.steps + 1, layout})
	}
	if len(layout) > maxHeight {
		panic(overflow)
	}
}
