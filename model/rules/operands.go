package rules

import (
	"math/bits"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The universal limits of SPIR-V.
const (
	mostCases   = 16383
	deepestNest = 1023
)

// The loop controls that rules mention. From dependencyLength up to
// partialCount, each bit that is set takes one more literal.
const (
	unroll            = 0x1
	dontUnroll        = 0x2
	dependencyLength  = 0x8
	iterationMultiple = 0x40
	peelCount         = 0x80
	partialCount      = 0x100
)

// checkOperands checks the types and literals of a control instruction.
func (c *checker) checkOperands(b ir.BlockID, in *ir.Instr) {
	switch in.Kind {
	case ir.Phi:
		c.checkPhiTypes(b, in)
	case ir.LoopMerge:
		c.checkLoopControl(b, in)
	case ir.Branch:
		c.checkClass(b, in, ir.BoolType, "condition", "a Boolean")
		if weights := len(in.Args) - 1; weights > 0 && weights != 2 {
			if p := c.add(branchOperands, b, b); p != nil {
				p.on(b).in(in)
				p.say("wrong weights", "The branch in %s needs two weights or none, and has %s.",
					c.name(b), strconv.Itoa(weights))
			}
		}
	case ir.Switch:
		c.checkClass(b, in, ir.IntType, "selector", "an integer")
		c.checkLiterals(b, in)
	case ir.Return:
		c.checkReturn(b, in)
	}
}

// knows reports whether the module says what type t is.
func (c *checker) knows(t ir.Global) bool {
	return t != ir.NoGlobal && c.m.Globals[t].Def != nil
}

// differ reports whether an operand certainly does not have type t.
func (c *checker) differ(o ir.Operand, t ir.Global) bool {
	has := c.m.TypeOf(c.f, o)
	return has != t && c.knows(has) && c.knows(t)
}

func (c *checker) checkClass(b ir.BlockID, in *ir.Instr, want ir.TypeClass, role, wanted string) {
	if len(in.Args) == 0 {
		return
	}
	t := c.m.TypeOf(c.f, in.Args[0])
	if !c.knows(t) {
		return
	}
	// A one-bit integer serves as a selector where Booleans are integers.
	class := c.m.Dialect.Type(c.m, t).Class
	if class == want || class == ir.AnyType || class == ir.BoolType && !c.profile.Ordered {
		return
	}
	if p := c.add(branchOperands, b, ir.NoBlock); p != nil {
		p.on(b).in(in).say("wrong "+role, "The %s %s in %s has type %s. It must be %s scalar.",
			role, c.operand(in.Args[0]), c.name(b), c.typeName(t), wanted)
	}
}

func (c *checker) checkLiterals(b ir.BlockID, in *ir.Instr) {
	if cases := len(in.Targets) - 1; cases > mostCases && (c.profile.Ordered || c.profile.Structured) {
		if p := c.add(limits, b, b); p != nil {
			p.on(b).in(in)
			p.say("too many cases", "The switch in %s has %s cases, and SPIR-V allows %s.",
				c.name(b), strconv.Itoa(cases), strconv.Itoa(mostCases))
			p.advise("A second switch can take the rest.")
		}
	}
	report := c.warn
	if c.profile.UniqueCases {
		report = c.add
	}
	listed := make(map[caseValue]ir.BlockID, len(in.Targets))
	for i := 1; i < min(len(in.Args), len(in.Targets)); i++ {
		value := c.caseValue(in.Args[i])
		if first, twice := listed[value]; twice {
			if p := report(switchLiteralsUnique, b, ir.NoBlock); p != nil {
				p.on(b, first, in.Targets[i]).in(in)
				p.say("repeated case", "The switch in %s lists %s twice, for %s and for %s.",
					c.name(b), c.operand(in.Args[i]), c.name(first), c.name(in.Targets[i]))
			}
			return
		}
		listed[value] = in.Targets[i]
	}
}

// A caseValue identifies a case by its bits, or by its operand if it has more than 64.
type caseValue struct {
	bits uint64
	wide ir.Operand
}

func (c *checker) caseValue(o ir.Operand) caseValue {
	if value, ok := c.m.Dialect.Int(c.m, o); ok {
		return caseValue{bits: value}
	}
	return caseValue{wide: o}
}

func (c *checker) checkReturn(b ir.BlockID, in *ir.Instr) {
	want := c.f.Result
	if !c.knows(want) {
		return
	}
	var returns string
	switch void := c.m.Dialect.Type(c.m, want).Class == ir.VoidType; {
	case len(in.Args) == 0 && !void:
		returns = "nothing"
	case len(in.Args) > 0 && void:
		returns = c.operand(in.Args[0])
	case len(in.Args) > 0 && c.differ(in.Args[0], want):
		returns = c.operand(in.Args[0]) + ", of type " + c.typeName(c.m.TypeOf(c.f, in.Args[0]))
	default:
		return
	}
	if p := c.add(returnType, b, ir.NoBlock); p != nil {
		p.on(b).in(in)
		p.say("wrong return", "%s returns %s, but the function's result type is %s.",
			c.name(b), returns, c.typeName(want))
	}
}

func (c *checker) checkPhiTypes(b ir.BlockID, phi *ir.Instr) {
	if len(phi.Results) == 0 {
		return
	}
	want := c.f.Values[phi.Results[0]].Type
	for i, arg := range phi.Args {
		if !c.differ(arg, want) {
			continue
		}
		if p := c.add(phiParents, b, b); p != nil {
			p.on(b, phi.Targets[i]).in(phi)
			p.say("wrong phi type", "Phi %s in %s has type %s, but its value from %s, %s, has type %s.",
				c.result(phi), c.name(b), c.typeName(want), c.name(phi.Targets[i]), c.operand(arg),
				c.typeName(c.m.TypeOf(c.f, arg)))
			p.advise("A phi converts nothing.")
		}
	}
}

func (c *checker) checkLoopControl(b ir.BlockID, in *ir.Instr) {
	if len(in.Args) == 0 || in.Args[0].Kind != ir.Literal {
		return
	}
	mask := in.Args[0].N
	multiple := 1 + bits.OnesCount32(mask&(iterationMultiple-dependencyLength))
	var fault string
	switch {
	case mask&dontUnroll != 0 && mask&(unroll|peelCount|partialCount) != 0:
		fault = "combines DontUnroll with Unroll, PeelCount or PartialCount."
	case mask&iterationMultiple != 0 && multiple < len(in.Args) && in.Args[multiple] == ir.Operand{Kind: ir.Literal}:
		fault = "has an IterationMultiple of 0. It must be at least 1."
	default:
		return
	}
	if p := c.add(loopControl, b, ir.NoBlock); p != nil {
		p.on(b).in(in).say("bad loop control", "Loop %s %s", c.name(b), fault)
	}
}
