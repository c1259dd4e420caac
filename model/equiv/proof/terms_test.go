package proof_test

import (
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cfgstep/cfgstep/model/equiv/proof"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// A sample is a term, and the value that the interpreter's arithmetic gives it.
type sample struct {
	term  smt.Term
	value *big.Int
}

// A sampler makes random terms, over variables that have fixed values.
type sampler struct {
	*smt.Context
	rng      *rand.Rand
	pool     []sample
	bindings []smt.Term
}

func (s *sampler) leaf(width int) sample {
	n := big.NewInt(int64(s.rng.IntN(7) - 3))
	switch s.rng.IntN(4) {
	case 0:
		n.Mul(n.SetUint64(s.rng.Uint64()), new(big.Int).SetUint64(s.rng.Uint64()))
	case 1:
		n.Add(n.Quo(n, big.NewInt(2)), new(big.Int).Lsh(big.NewInt(1), uint(width-1-s.rng.IntN(2)*s.rng.IntN(width))))
	}
	n.Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	made := sample{s.Big(width, n), n}
	if s.rng.IntN(2) == 0 {
		made.term = s.Var(width, false)
		s.bindings = append(s.bindings, s.Eq(made.term, s.Big(width, n)))
		s.pool = append(s.pool, made)
	}
	return made
}

func (s *sampler) operand(width int) sample {
	for range min(len(s.pool), 4) {
		if old := s.pool[len(s.pool)-1-s.rng.IntN(min(len(s.pool), 5))]; s.Width(old.term) == width {
			return old
		}
	}
	return s.leaf(width)
}

// grow adds one operation, and its poison.
func (s *sampler) grow(widths []int) {
	ops := []sem.Op{sem.OpCompare, sem.OpCompare, sem.OpZeroExtend, sem.OpSignExtend, sem.OpSelect, sem.OpOffset}
	for op := sem.Add; op <= sem.Reverse; op++ {
		ops = append(ops, op)
	}
	width := widths[s.rng.IntN(len(widths))]
	x, y := s.operand(width), s.operand(width)
	const limbs = 2
	in := sem.Instr{Op: ops[s.rng.IntN(len(ops))], Width: uint16(width), B: limbs, Dst: 2 * limbs}
	switch in.Op {
	case sem.OpSelect:
		cond := s.operand(1)
		picked := []*big.Int{y.value, x.value}[cond.value.Bit(0)]
		s.pool = append(s.pool, sample{s.Ite(cond.term, x.term, y.term), picked})
		return
	case sem.OpCompare:
		in.Flags = uint8(s.rng.IntN(8)) | uint8(s.rng.IntN(2))*uint8(sem.Signed)
	case sem.OpZeroExtend, sem.OpSignExtend:
		in.Aux = int32(widths[s.rng.IntN(len(widths))])
	case sem.Add, sem.Sub, sem.Mul, sem.Shl, sem.OpOffset:
		in.Flags = uint8(s.rng.IntN(4))
	}
	result := proof.ResultWidth(&in)
	in.Wide = max(width, result) > 64
	tooFar := in.Op == sem.Shl && y.value.Cmp(big.NewInt(int64(width))) >= 0 // each language has its own rule for that
	if in.Op == sem.Pow || in.Op == sem.OpOffset && width != 64 || tooFar && in.Flags != 0 {
		return
	}
	cells := make([]sem.Cell, 3*limbs)
	sem.SetBig(sem.CellsAt(cells, in.A, width), x.value, width)
	sem.SetBig(sem.CellsAt(cells, in.B, width), y.value, width)
	in.Eval(cells, new(sem.Arithmetic))
	bits, poison := proof.Exact(s.Context, &in, x.term, y.term)
	if in.Flags != 0 && in.Op != sem.OpCompare {
		s.pool = append(s.pool, sample{poison, big.NewInt(int64(cells[in.Dst].Flags & sem.Poison))})
	}
	s.pool = append(s.pool, sample{bits, sem.BigOf(sem.CellsAt(cells, in.Dst, result))})
}

func randomTerms(seed uint64, claims *[]smt.Claim) *sampler {
	s := &sampler{Context: smt.New(), rng: rand.New(rand.NewPCG(seed, 0))}
	s.Record(claims)
	widths := [][]int{{1, 2, 3}, {1, 4, 4}, {8}, {1, 5, 8}, {1, 7, 16}, {1, 32, 64}, {1, 64, 65, 100}}[seed%7]
	for range 12 {
		s.grow(widths)
	}
	return s
}

func TestSimplifiedTermsHaveTheInterpretersValues(t *testing.T) {
	for seed := range uint64(peertest.Scale(5000, 200_000)) {
		s := randomTerms(seed, nil)
		facts := s.NewFacts()
		for _, binding := range s.bindings {
			facts.Assume(binding)
		}
		for i, made := range s.pool {
			if facts.Reduce(made.term) != s.Big(s.Width(made.term), made.value) {
				t.Fatalf("seed %d: term %d is not %v", seed, i, made.value)
			}
		}
	}
}

func TestCircuitsHaveTheInterpretersValues(t *testing.T) {
	solved := 0
	for seed := range uint64(peertest.Scale(350, 10_000)) {
		s := randomTerms(seed, nil)
		query, results := s.bindings, map[smt.Term]*big.Int{}
		for _, made := range s.pool {
			result := s.Var(s.Width(made.term), false)
			query = append(query, s.Eq(result, made.term))
			results[result] = made.value
		}
		answer, model := s.Solve(query, &smt.Budget{Gates: 100_000, Time: time.Minute})
		if answer == smt.TooHard {
			continue
		}
		solved++
		for result, want := range results {
			if answer != smt.Satisfiable || model[result].Cmp(want) != 0 {
				t.Fatalf("seed %d: the circuit gives %v, not %v", seed, model[result], want)
			}
		}
	}
	if solved < 250 {
		t.Errorf("only %d circuits were small enough", solved)
	}
}

func TestZ3AgreesWithTheSimplifier(t *testing.T) {
	var claims []smt.Claim
	for seed := range uint64(peertest.Scale(60, 2000)) {
		if seed%7 < 3 {
			randomTerms(seed, &claims)
		}
	}
	recheck(t, claims)
}
