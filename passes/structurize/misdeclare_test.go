package structurize_test

import (
	"math/rand/v2"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// Declarations that are wrong in any way must never lead the pass astray.
func TestRandomDeclarations(t *testing.T) {
	first := uint64(peertest.Scale(1000, 0)) // seed 1355 declares a continue construct that would hold a dead end
	for seed := first; seed < uint64(peertest.Scale(1400, 50000)); seed++ {
		p := peertest.RandomProgram(seed, []int{8, 16, 30}[seed%3])
		ok := t.Run("", func(t *testing.T) {
			_, m := structured(t, read(t, p.Shader(), "spv1.3"))
			structured(t, m, misdeclare(seed))
		})
		if !ok {
			t.Fatalf("seed %d: %v", seed, p)
		}
	}
}

// misdeclare drops, retargets and adds merge declarations at random.
func misdeclare(seed uint64) timeline.Pass {
	rng := rand.New(rand.NewPCG(seed, 1))
	return func(r *timeline.Recorder) error {
		all := flow.New(r.Func()).Blocks
		pick := func() ir.BlockID { return all[rng.IntN(len(all))] }
		for _, b := range all {
			for at, decl := range r.Block(b).Merges() {
				if rng.IntN(8) == 0 {
					r.Remove(b, at)
				} else if wrong := decl.Copy(); rng.IntN(3) == 0 {
					wrong.Targets[rng.IntN(len(wrong.Targets))] = pick()
					r.Replace(b, at, wrong)
				}
				break
			}
			switch rng.IntN(12) {
			case 0:
				r.Insert(b, r.Block(b).BodyEnd(), ir.Instr{Kind: ir.SelectionMerge, Targets: []ir.BlockID{pick()}})
			case 1:
				r.Insert(b, r.Block(b).BodyEnd(), ir.Instr{Kind: ir.LoopMerge, Targets: []ir.BlockID{pick(), pick()}})
			}
		}
		r.Step("Misdeclare.")
		return nil
	}
}
