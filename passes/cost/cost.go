// Package cost says what a way of restructuring a function has cost.
package cost

import (
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/pseudo"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Cost describes one function at one step of a timeline.
type Cost struct {
	Blocks int // that it has
	Copies int // of blocks, that passes have made up to that step
	Flags  int // the variables that they have added to steer control
	Depth  int // of the deepest statement in its nested code; 0 if nothing nests
	Breaks int // the breaks and continues in that code that need a label
	Gotos  int // in that code
}

// Of returns the cost of a function at a step. It reports false if the function has no body there.
func Of(t *timeline.Timeline, step int, function string) (c Cost, found bool, err error) {
	m, err := t.At(step)
	if err != nil {
		return c, false, err
	}
	i := m.FuncNamed(function)
	if i < 0 {
		return c, false, nil
	}
	x := flow.Analyze(m.Funcs[i])
	c.Blocks = len(x.Graph().Blocks)
	for n := range step + 1 {
		if s := t.Step(n); s.Func == function {
			c.Copies += s.Copies
			c.Flags += s.Flags
		}
	}
	for _, line := range pseudo.Build(m, x, pseudo.Options{}).Lines {
		c.Depth = max(c.Depth, int(line.Indent))
		switch {
		case line.Kind == pseudo.Goto:
			c.Gotos++
		case line.Name != "" && (line.Kind == pseudo.Break || line.Kind == pseudo.Continue):
			c.Breaks++
		}
	}
	return c, c.Blocks > 0, nil
}
