package scene

import (
	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Pair is two steps to compare. They are one, if there is no other.
type Pair [2]Point

// Pair returns the steps of the scene's sides.
func (s *Scene) Pair() Pair {
	before, after := s.Sides[diff.Before], s.Sides[diff.After]
	if before.Module == nil {
		before = after
	}
	return Pair{before.Point, after.Point}
}

// Timeline returns a timeline that has both steps in order, and their numbers in it.
func (p Pair) Timeline() (t *timeline.Timeline, before, after int) {
	if p[diff.Before].Steps == p[diff.After].Steps && p[diff.Before].Step <= p[diff.After].Step {
		return p[diff.After].Steps, p[diff.Before].Step, p[diff.After].Step
	}
	var steps []timeline.Step
	for _, at := range p {
		steps = append(steps, timeline.Step{
			Pass: at.Steps.Step(at.Step).Pass, Changed: true,
			Source: &timeline.Source{File: at.Steps.Step(at.Steps.Origin(at.Step)).Source.File},
			Load:   func() (*ir.Module, error) { return at.Steps.At(at.Step) },
		})
	}
	return timeline.New(steps...), 0, 1
}
