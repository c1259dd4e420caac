package scene

import (
	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/passes/cost"
)

// weigh finds how far apart two pipelines' versions of the function are, and
// what each has cost, if either was made by a pass of ours.
func (s *Scene) weigh() {
	if !s.Against || s.Change == nil {
		return
	}
	s.Relation = align.Relate(s.Change)
	isRecorded := func(side diff.Side) bool { return s.Sides[side].Steps.Step(s.Sides[side].Step).Source == nil }
	if !s.Paired() || !isRecorded(align.Own) && !isRecorded(align.Other) {
		return
	}
	var costs [2]cost.Cost
	for i, side := range s.Sides {
		c, found, err := cost.Of(side.Steps, side.Step, side.Func.Name)
		if !found || err != nil {
			return
		}
		costs[i] = c
	}
	s.Costs = &costs
}
