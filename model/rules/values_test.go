package rules_test

import (
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// valueMistakes break phis, dominance and the order of instructions, and leave the edges alone.
var valueMistakes = []func(*mutator) bool{
	(*mutator).renamePhiParent, (*mutator).useOtherValue, (*mutator).moveInstruction, (*mutator).repeatInstruction,
}

func (mu *mutator) renamePhiParent() bool {
	return mu.retarget(func(k ir.Kind) bool { return k == ir.Phi }, "phi")
}

// anyInstruction picks an instruction that is no terminator. Its index is -1 if the block has none.
func (mu *mutator) anyInstruction() (ir.BlockID, int) {
	b := mu.anyBlock()
	if n := len(mu.Block(b).Instrs) - 1; n > 0 {
		return b, mu.rng.IntN(n)
	}
	return b, -1
}

// useOtherValue replaces an integer operand by another value of its type.
func (mu *mutator) useOtherValue() bool {
	b, at := mu.anyInstruction()
	if at < 0 {
		return false
	}
	m, f := mu.Module(), mu.Func()
	in := mu.Block(b).Instrs[at].Copy()
	other := ir.Value(mu.rng.IntN(len(f.Values)))
	t := f.Values[other].Type
	i := slices.IndexFunc(in.Args, func(o ir.Operand) bool { return o.Kind == ir.LocalRef && m.TypeOf(f, o) == t })
	if i < 0 || m.Dialect.Type(m, t).Class != ir.IntType {
		return false
	}
	in.Args[i] = other.Operand()
	mu.Replace(b, at, in)
	return mu.note("use "+f.Values[other].String()+" in", b)
}

func (mu *mutator) moveInstruction() bool {
	b, at := mu.anyInstruction()
	if at < 0 {
		return false
	}
	to := pickOne(mu.rng, []ir.BlockID{b, mu.near(b)})
	mu.Move(b, at, to, mu.rng.IntN(max(len(mu.Block(to).Instrs)-1, 1)))
	return mu.note("move an instruction", b, to)
}

func (mu *mutator) repeatInstruction() bool {
	b, at := mu.anyInstruction()
	if at < 0 {
		return false
	}
	mu.Insert(b, at, *mu.Block(b).Instrs[at])
	return mu.note("repeat an instruction of", b)
}

// TestValueMutationsAgainstValidator checks each mutant as it is read from a file, where a repeated id shows.
func TestValueMutationsAgainstValidator(t *testing.T) {
	originals := generated(t)
	for seed := range peertest.Scale(100, 2000) {
		o := originals[seed%len(originals)]
		mu := mutate(o.module, seed)
		for range 100 {
			if pickOne(mu.rng, valueMistakes)(mu) {
				break
			}
		}
		binary, err := o.module.Dialect.Write(mu.Snapshot(), ".spv")
		if err != nil {
			t.Fatal(err)
		}
		mu.Editor = ir.NewEditor(read(t, binary, o.env))
		agree(t, o, mu)
	}
}
