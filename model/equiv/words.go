package equiv

import (
	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file is the guided search for the words of a contract. Such an input has
// 256 bits, and a probe names the lowest 64 as its source.

// isOnWord reports whether the attempt compares words, and changes one.
func (a *attempt) isOnWord() bool { return a.probe.Words != nil && a.src.Scalar == sem.I64 }

func (a *attempt) limb(i int) interp.Source {
	src := a.src
	src.Offset = 8 * int64(i)
	return src
}

// word returns the input that the attempt changes.
func (a *attempt) word() *uint256.Int {
	v := new(uint256.Int)
	for i := range v {
		v[i] = a.from.run.Input.Get(a.limb(i))
	}
	return v
}

// tryWord runs with the input set to v, and returns what the comparison then saw, or nil.
func (a *attempt) tryWord(v *uint256.Int) *[2]uint256.Int {
	p, _ := a.tryChange(func(in *interp.Input) {
		for i, bits := range v {
			in.Set(a.limb(i), bits)
		}
	})
	return p.Words
}

// hitWord tries v, and if that makes the operands equal, its neighbours.
func (a *attempt) hitWord(v *uint256.Int) bool {
	seen := a.tryWord(v)
	if seen == nil || seen[0] != seen[1] {
		return a.done()
	}
	a.tryWord(new(uint256.Int).AddUint64(v, 1))
	a.tryWord(new(uint256.Int).SubUint64(v, 1))
	return true
}

// solveWord tries the values that would do if an operand were the input plus a constant, or some of its bits.
func (a *attempt) solveWord() bool {
	v, x, y := a.word(), &a.probe.Words[0], &a.probe.Words[1]
	gap, flips := new(uint256.Int).Sub(y, x), new(uint256.Int).Xor(x, y)
	if v.Eq(y) {
		gap.Neg(gap)
	}
	return a.hitWord(new(uint256.Int).Add(v, gap)) || a.hitWord(new(uint256.Int).Sub(v, gap)) ||
		a.hitWord(flips.Xor(flips, v))
}

// findField takes an operand to be some bytes of the input, as a variable of a packed slot is, and tries each place.
func (a *attempt) findField() bool {
	v, x, y := a.word(), &a.probe.Words[0], &a.probe.Words[1]
	flips := new(uint256.Int).Xor(x, y)
	if flips.IsZero() {
		flips.SetOne()
	}
	for !flips.Lsh(flips, 8).IsZero() && !a.done() {
		seen := a.tryWord(new(uint256.Int).Xor(v, flips))
		if seen != nil && seen[0].Eq(&seen[1]) != x.Eq(y) {
			return true
		}
	}
	return false
}
