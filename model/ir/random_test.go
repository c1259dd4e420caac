package ir_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// An outline is the slow and obvious form of a function: the order of its
// blocks, and the ids in each.
type outline struct {
	order  []ir.BlockID
	instrs map[ir.BlockID][]ir.InstrID
}

func outlineOf(f *ir.Func) outline {
	o := outline{instrs: map[ir.BlockID][]ir.InstrID{}}
	for b := range f.Blocks() {
		o.order = append(o.order, b.ID)
		for _, in := range b.Instrs {
			o.instrs[b.ID] = append(o.instrs[b.ID], in.ID)
		}
	}
	return o
}

func (o *outline) place(b, after ir.BlockID) {
	o.order = slices.Insert(o.order, slices.Index(o.order, after)+1, b)
}

func (o *outline) remove(b ir.BlockID) {
	o.order = slices.DeleteFunc(o.order, func(other ir.BlockID) bool { return other == b })
}

// randomEdit makes one edit of any kind, and checks it against an outline.
func randomEdit(t *testing.T, rng *rand.Rand, e *ir.Editor) {
	want := outlineOf(e.Func())
	b := want.order[rng.IntN(len(want.order))]
	other := want.order[rng.IntN(len(want.order))]
	after := other
	if after == b {
		after = ir.NoBlock
	}
	size := len(want.instrs[b])
	at := rng.IntN(size + 1)
	in := ir.Instr{Args: []ir.Operand{{N: rng.Uint32()}}}
	switch op := rng.IntN(10); {
	case op == 0:
		want.place(e.NewBlock("new", after), after)
	case op == 1:
		e.MoveBlock(b, after)
		want.remove(b)
		want.place(b, after)
	case op == 2 && len(want.order) > 1:
		e.RemoveBlock(b)
		want.remove(b)
	case op == 3:
		e.NewValue("v", ir.Global(rng.IntN(9)))
	case op == 4:
		e.Declare(ir.Decl{Instr: &in, Defines: e.NewGlobal("c", ir.NoGlobal, &in)})
	case op == 5 && at < size:
		e.Replace(b, at, in)
	case op == 6 && at < size:
		e.Remove(b, at)
		want.instrs[b] = slices.Delete(want.instrs[b], at, at+1)
	case op == 7 && at < size:
		id := want.instrs[b][at]
		want.instrs[b] = slices.Delete(want.instrs[b], at, at+1)
		to := rng.IntN(len(want.instrs[other]) + 1)
		want.instrs[other] = slices.Insert(want.instrs[other], to, id)
		e.Move(b, at, other, to)
	default:
		want.instrs[b] = slices.Insert(want.instrs[b], at, e.Func().Instrs)
		e.Insert(b, at, in)
	}
	checkOutline(t, e.Func(), want)
}

func checkOutline(t *testing.T, f *ir.Func, want outline) {
	got := outlineOf(f)
	if !slices.Equal(got.order, want.order) {
		t.Fatalf("the blocks are %v, want %v", got.order, want.order)
	}
	prev := ir.NoBlock
	for _, b := range want.order {
		if f.Prev(b) != prev {
			t.Fatalf("in %v, block %d is said to follow %d", want.order, b, f.Prev(b))
		}
		if !slices.Equal(got.instrs[b], want.instrs[b]) {
			t.Fatalf("block %d holds %v, want %v", b, got.instrs[b], want.instrs[b])
		}
		prev = b
	}
}

// A history is a module at each of some steps, and the edits between them.
type history struct {
	dumps     []string     // taken when each step ended
	snapshots []*ir.Module // nil where none was taken
	edits     [][]ir.Edit
}

func randomHistory(t *testing.T, seed uint64, m *ir.Module) history {
	rng := rand.New(rand.NewPCG(seed, 0))
	h := history{dumps: []string{dump(m)}, snapshots: []*ir.Module{m}}
	e := edit(m)
	for step := 1; step <= 10; step++ {
		if rng.IntN(3) == 0 {
			e.Open(rng.IntN(len(m.Funcs)))
		}
		for range rng.IntN(8) {
			randomEdit(t, rng, e)
		}
		h.edits = append(h.edits, e.Cut(step+1))
		h.dumps = append(h.dumps, dump(e.Module()))
		h.snapshots = append(h.snapshots, nil)
		if rng.IntN(2) == 0 {
			h.snapshots[step] = e.Snapshot()
		}
	}
	return h
}

func eachSeed(t *testing.T, check func(seed uint64)) {
	for seed := range uint64(peertest.Scale(40, 2000)) {
		check(seed)
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

// Each snapshot also starts two more histories, which must not see each other.
func TestNoEditChangesASnapshot(t *testing.T) {
	eachSeed(t, func(seed uint64) {
		all := []history{randomHistory(t, seed, twoFuncs())}
		for _, m := range all[0].snapshots[:4] {
			if m != nil {
				all = append(all, randomHistory(t, seed+1, m), randomHistory(t, seed+2, m))
			}
		}
		for _, h := range all {
			for step, m := range h.snapshots {
				if m != nil && dump(m) != h.dumps[step] {
					t.Errorf("step %d was\n%s\nand is now\n%s", step, h.dumps[step], dump(m))
				}
			}
		}
	})
}

// The replays run at once, as the explorer's do, for the race detector to judge.
func TestReplayFromAnySnapshotGivesEachLaterStep(t *testing.T) {
	eachSeed(t, func(seed uint64) {
		h := randomHistory(t, seed, twoFuncs())
		var replays sync.WaitGroup
		for from, m := range h.snapshots {
			for to := from; m != nil && to < len(h.dumps); to++ {
				replays.Go(func() {
					got := ir.Replay(m, h.edits[from:to]...)
					if dump(got) != h.dumps[to] || slices.ContainsFunc(got.Funcs, (*ir.Func).Draft) {
						t.Errorf("steps %d to %d gave a draft, or\n%s\nin place of\n%s", from, to, dump(got), h.dumps[to])
					}
				})
			}
		}
		replays.Wait()
	})
}

func TestAbandonUndoesTheOpenFunctionOnly(t *testing.T) {
	eachSeed(t, func(seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 1))
		m := twoFuncs()
		e := edit(m)
		editSome := func() {
			for range 12 {
				randomEdit(t, rng, e)
			}
		}
		editSome()
		kept := e.Cut(2)
		want := dump(e.Module())
		e.Open(rng.IntN(2))
		editSome()
		abandoned := e.Snapshot()
		wantAbandoned := dump(abandoned)
		e.Abandon()
		if got := dump(e.Module()); got != want {
			t.Errorf("Abandon left\n%s\nin place of\n%s", got, want)
		}
		editSome()
		if dump(ir.Replay(m, kept, e.Cut(3))) != dump(e.Module()) {
			t.Error("the edits around the abandoned ones do not replay")
		}
		if dump(abandoned) != wantAbandoned {
			t.Error("later edits changed a snapshot of the abandoned ones")
		}
	})
}
