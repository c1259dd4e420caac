package structurize

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// Strip removes every merge declaration of the open function, one a step. No
// edge changes, so each invocation computes what it did before.
func Strip(r *timeline.Recorder) error {
	r.Phase("strip")
	for b := range r.Func().Blocks() {
		for _, kind := range []ir.Kind{ir.LoopMerge, ir.SelectionMerge} {
			for at, decl := r.Block(b.ID).Find(kind); decl != nil; at, decl = r.Block(b.ID).Find(kind) {
				r.Remove(b.ID, at)
				f := r.Func()
				r.Step(fmt.Sprintf("%s no longer declares that it merges at %s.",
					phrase.Mark(f.Label(b.ID)), phrase.Mark(f.Label(decl.Targets[0]))), b.ID)
			}
		}
	}
	return nil
}
