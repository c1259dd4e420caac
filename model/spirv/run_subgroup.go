package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// reductions names the ways to combine two scalars as opcodes do.
var reductions = []struct {
	name string
	how  sem.Combiner
}{
	{"IAdd", sem.Sum}, {"FAdd", sem.Sum}, {"ISub", sem.Difference}, {"IMul", sem.Product}, {"FMul", sem.Product},
	{"SMin", sem.SignedMin}, {"UMin", sem.Min}, {"FMin", sem.Min},
	{"SMax", sem.SignedMax}, {"UMax", sem.Max}, {"FMax", sem.Max},
	{"And", sem.Conjunction}, {"Or", sem.Disjunction}, {"Xor", sem.Parity},
}

// combinerIn returns the combiner that a mnemonic names.
func combinerIn(mnemonic string) (sem.Combiner, bool) {
	for _, r := range reductions {
		if strings.Contains(mnemonic, r.name) {
			return r.how, true
		}
	}
	return 0, false
}

func combine(b *sem.Builder, mnemonic string, x, y reg) reg {
	how, ok := combinerIn(mnemonic)
	if !ok {
		sem.Refuse("it is not known")
	}
	return b.Combine(how, x, y)
}

// convergent lowers an instruction that depends on which lanes run it together.
func (l lowering) convergent() sem.Value {
	b := l.b
	name, isSubgroup := strings.CutPrefix(l.op.name, "OpGroupNonUniform")
	exact := l
	if isSubgroup && l.op.code != opGroupNonUniformQuadAllKHR && l.op.code != opGroupNonUniformQuadAnyKHR {
		exact.args = l.args[1:] // the scope
	} else if name, isSubgroup = strings.CutPrefix(l.op.name, "OpSubgroup"); isSubgroup {
		name = strings.NewReplacer("KHR", "", "FirstInvocation", "BroadcastFirst", "ReadInvocation", "Broadcast").Replace(name)
	}
	if isSubgroup {
		for _, family := range []func(string) sem.Value{exact.vote, exact.shuffle, exact.ballotBits, exact.reduce} {
			if v := family(name); v != nil {
				return v
			}
		}
	}
	b.Converge(l.op.name, l.values())
	return l.opaque(l.op.name)
}

func (l lowering) vote(name string) sem.Value {
	b := l.b
	switch name {
	case "Elect":
		return sem.Value{b.Compare(equal, b.Converge(l.op.name, nil).First(), b.SubgroupLane())}
	case "All":
		return b.Converge(l.op.name, l.arg(0)).Reduce(sem.Conjunction)
	case "Any":
		return b.Converge(l.op.name, l.arg(0)).Reduce(sem.Disjunction)
	case "AllEqual":
		return sem.Value{b.Converge(l.op.name, l.arg(0)).AllEqual()}
	case "Ballot":
		zero := b.Zero(sem.I32)
		return sem.Value{b.Converge(l.op.name, l.arg(0)).Ballot(), zero, zero, zero}
	case "BroadcastFirst":
		g := b.Converge(l.op.name, l.arg(0))
		return g.From(g.First())
	}
	return nil
}

func (l lowering) shuffle(name string) sem.Value {
	if !slices.Contains([]string{"Broadcast", "Shuffle", "ShuffleXor", "ShuffleUp", "ShuffleDown", "QuadBroadcast", "QuadSwap"}, name) {
		return nil
	}
	b := l.b
	own, lane := b.SubgroupLane(), b.Convert(l.at(1), sem.I32, false)
	switch name {
	case "ShuffleXor":
		lane = b.Op(sem.Xor, own, lane)
	case "ShuffleUp":
		lane = b.Op(sem.Sub, own, lane)
	case "ShuffleDown":
		lane = b.Op(sem.Add, own, lane)
		if delta, known := b.Known(l.at(1)); known && delta < sem.SubgroupSize { // the last lanes of any subgroup get nothing
			return b.Converge(l.op.name, l.arg(0)).From(lane)
		}
	case "QuadBroadcast":
		lane = b.Op(sem.Or, b.Op(sem.And, own, b.Like(own, -4)), lane)
	case "QuadSwap":
		lane = b.Op(sem.Xor, own, b.Op(sem.Add, lane, b.Like(own, 1)))
	}
	return b.Converge(l.op.name, l.arg(0)).Shuffle(lane)
}

// ballotBits lowers the instructions that read a ballot, for which no lanes meet.
func (l lowering) ballotBits(name string) sem.Value {
	b := l.b
	ballot := func(i int) reg { return b.Op(sem.And, l.at(i), b.Const(sem.I32, 1<<sem.SubgroupSize-1)) }
	var r reg
	switch name {
	case "InverseBallot":
		r = b.Op(sem.LShr, ballot(0), b.SubgroupLane())
	case "BallotBitExtract":
		r = b.Op(sem.LShr, ballot(0), b.Convert(l.at(1), sem.I32, false))
	case "BallotBitCount":
		r = b.Op(sem.And, ballot(1), l.among())
		r = b.Op(sem.OnesCount, r, r)
	case "BallotFindLSB", "BallotFindMSB":
		if r = ballot(0); name == "BallotFindLSB" {
			r = b.Op(sem.And, r, b.Negate(r))
		}
		r = b.UndefIf(b.Compare(equal, r, b.Like(r, 0)), highestBit(b, r))
	default:
		return nil
	}
	return sem.Value{b.Convert(r, l.scalarType(), false)}
}

// among returns the mask of the lanes that a group operation takes in.
func (l lowering) among() reg {
	b := l.b
	one := b.Const(sem.I32, 1)
	switch l.args[0].N {
	case groupExclusive:
		return b.Below()
	case groupInclusive:
		return b.Op(sem.Or, b.Op(sem.Shl, b.Below(), one), one)
	case groupClustered:
		size := b.Convert(l.at(2), sem.I32, false)
		return b.Op(sem.Shl, b.Op(sem.Sub, b.Op(sem.Shl, one, size), one), b.Op(sem.And, b.SubgroupLane(), b.Negate(size)))
	}
	return b.Like(one, -1)
}

func (l lowering) reduce(name string) sem.Value {
	how, ok := combinerIn(name)
	if !ok || len(l.args) < 2 || l.args[0].Kind != ir.Literal || l.args[0].N > groupClustered {
		return nil
	}
	return l.b.Converge(l.op.name, l.arg(1)).ReduceAmong(how, l.among())
}
