package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
)

// reductions names the ways to combine two scalars as opcodes do.
var reductions = []struct {
	name string
	how  interp.Combiner
}{
	{"IAdd", interp.Sum}, {"FAdd", interp.Sum}, {"ISub", interp.Difference}, {"IMul", interp.Product}, {"FMul", interp.Product},
	{"SMin", interp.SignedMin}, {"UMin", interp.Min}, {"FMin", interp.Min},
	{"SMax", interp.SignedMax}, {"UMax", interp.Max}, {"FMax", interp.Max},
	{"And", interp.Conjunction}, {"Or", interp.Disjunction}, {"Xor", interp.Parity},
}

// combinerIn returns the combiner that a mnemonic names.
func combinerIn(mnemonic string) (interp.Combiner, bool) {
	for _, r := range reductions {
		if strings.Contains(mnemonic, r.name) {
			return r.how, true
		}
	}
	return 0, false
}

func combine(b *interp.Builder, mnemonic string, x, y reg) reg {
	how, ok := combinerIn(mnemonic)
	if !ok {
		interp.Refuse("it is not known")
	}
	return b.Combine(how, x, y)
}

// convergent lowers an instruction that depends on which lanes run it together.
func (l lowering) convergent() interp.Value {
	b := l.b
	name, isSubgroup := strings.CutPrefix(l.op.name, "OpGroupNonUniform")
	exact := l
	if isSubgroup && l.op.code != opGroupNonUniformQuadAllKHR && l.op.code != opGroupNonUniformQuadAnyKHR {
		exact.args = l.args[1:] // the scope
	} else if name, isSubgroup = strings.CutPrefix(l.op.name, "OpSubgroup"); isSubgroup {
		name = strings.NewReplacer("KHR", "", "FirstInvocation", "BroadcastFirst", "ReadInvocation", "Broadcast").Replace(name)
	}
	if isSubgroup {
		for _, family := range []func(string) interp.Value{exact.vote, exact.shuffle, exact.ballotBits, exact.reduce} {
			if v := family(name); v != nil {
				return v
			}
		}
	}
	b.Meet(l.op.name, l.values())
	return l.opaque(l.op.name)
}

func (l lowering) vote(name string) interp.Value {
	b := l.b
	switch name {
	case "Elect":
		return interp.Value{b.Compare(equal, b.Meet(l.op.name, nil).First(), b.SubgroupLane())}
	case "All":
		return b.Meet(l.op.name, l.arg(0)).Reduce(interp.Conjunction)
	case "Any":
		return b.Meet(l.op.name, l.arg(0)).Reduce(interp.Disjunction)
	case "AllEqual":
		return interp.Value{b.Meet(l.op.name, l.arg(0)).AllEqual()}
	case "Ballot":
		zero := b.Zero(interp.I32)
		return interp.Value{b.Meet(l.op.name, l.arg(0)).Ballot(), zero, zero, zero}
	case "BroadcastFirst":
		g := b.Meet(l.op.name, l.arg(0))
		return g.From(g.First())
	}
	return nil
}

func (l lowering) shuffle(name string) interp.Value {
	if !slices.Contains([]string{"Broadcast", "Shuffle", "ShuffleXor", "ShuffleUp", "ShuffleDown", "QuadBroadcast", "QuadSwap"}, name) {
		return nil
	}
	b := l.b
	own, lane := b.SubgroupLane(), b.Convert(l.at(1), interp.I32, false)
	switch name {
	case "ShuffleXor":
		lane = b.Op(interp.Xor, own, lane)
	case "ShuffleUp":
		lane = b.Op(interp.Sub, own, lane)
	case "ShuffleDown":
		lane = b.Op(interp.Add, own, lane)
	case "QuadBroadcast":
		lane = b.Op(interp.Or, b.Op(interp.And, own, b.Like(own, -4)), lane)
	case "QuadSwap":
		lane = b.Op(interp.Xor, own, b.Op(interp.Add, lane, b.Like(own, 1)))
	}
	return b.Meet(l.op.name, l.arg(0)).From(lane)
}

// ballotBits lowers the instructions that read a ballot, for which no lanes meet.
func (l lowering) ballotBits(name string) interp.Value {
	b := l.b
	ballot := func(i int) reg { return b.Op(interp.And, l.at(i), b.Const(interp.I32, 1<<interp.SubgroupSize-1)) }
	var r reg
	switch name {
	case "InverseBallot":
		r = b.Op(interp.LShr, ballot(0), b.SubgroupLane())
	case "BallotBitExtract":
		r = b.Op(interp.LShr, ballot(0), b.Convert(l.at(1), interp.I32, false))
	case "BallotBitCount":
		r = b.Op(interp.And, ballot(1), l.among())
		r = b.Op(interp.OnesCount, r, r)
	case "BallotFindLSB", "BallotFindMSB":
		if r = ballot(0); name == "BallotFindLSB" {
			r = b.Op(interp.And, r, b.Negate(r))
		}
		r = b.UndefIf(b.Compare(equal, r, b.Like(r, 0)), highestBit(b, r))
	default:
		return nil
	}
	return interp.Value{b.Convert(r, l.scalarType(), false)}
}

// among returns the mask of the lanes that a group operation takes in.
func (l lowering) among() reg {
	b := l.b
	one := b.Const(interp.I32, 1)
	switch l.args[0].N {
	case groupExclusive:
		return b.Below()
	case groupInclusive:
		return b.Op(interp.Or, b.Op(interp.Shl, b.Below(), one), one)
	case groupClustered:
		size := b.Convert(l.at(2), interp.I32, false)
		return b.Op(interp.Shl, b.Op(interp.Sub, b.Op(interp.Shl, one, size), one), b.Op(interp.And, b.SubgroupLane(), b.Negate(size)))
	}
	return b.Like(one, -1)
}

func (l lowering) reduce(name string) interp.Value {
	how, ok := combinerIn(name)
	if !ok || len(l.args) < 2 || l.args[0].Kind != ir.Literal || l.args[0].N > groupClustered {
		return nil
	}
	return l.b.Meet(l.op.name, l.arg(1)).ReduceAmong(how, l.among())
}
