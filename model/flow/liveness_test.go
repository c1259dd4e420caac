package flow_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

func TestLivenessAgreesWithIteration(t *testing.T) {
	for seed := range uint64(peertest.Scale(300, 10000)) {
		succs, rng := peertest.RandomProgram(seed, 30).Succs, rand.New(rand.NewPCG(seed, 1))
		preds := make([][]ir.BlockID, len(succs))
		for b, list := range succs {
			for _, s := range list {
				preds[s] = append(preds[s], ir.BlockID(b))
			}
		}
		live := flow.NewLiveness(func(b ir.BlockID) []ir.BlockID { return preds[b] })
		for range 3 {
			var reads, all []ir.BlockID
			want, writes := make([]bool, len(succs)), make([]bool, len(succs))
			for b := range succs {
				if want[b], writes[b] = rng.IntN(6) == 0, rng.IntN(4) == 0; want[b] {
					reads = append(reads, ir.BlockID(b))
				}
			}
			for range succs {
				for b, list := range succs {
					want[b] = want[b] || !writes[b] && slices.ContainsFunc(list, func(s int) bool { return want[s] })
				}
			}
			got := slices.Sorted(slices.Values(live.LiveIn(reads, func(b ir.BlockID) bool { return writes[b] })))
			for b := range ir.BlockID(len(succs)) {
				if live.Has(b) != want[b] {
					t.Fatalf("seed %d: Has(%d) is not %t", seed, b, want[b])
				}
				if want[b] {
					all = append(all, b)
				}
			}
			if !slices.Equal(got, all) {
				t.Fatalf("seed %d: live in %d, want %d", seed, got, all)
			}
		}
	}
}
