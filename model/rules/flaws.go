package rules

import "github.com/cfgstep/cfgstep/model/ir"

// flawReports words each kind of flaw. A fault takes the names of the block, the operand and the opcode, in that
// order.
var flawReports = [...]struct{ rule, brief, fault, hint string }{
	ir.Redefined: {definedOnce, "defined twice",
		"The id of %[2]s, in %[1]s, is defined more than once.", "Each definition needs an id of its own."},
	ir.UsedByGlobal: {defDominatesUse, "used by a global",
		"A global declaration uses %[2]s, which is defined in %[1]s, inside a function.",
		"A global may use only other globals."},
	ir.UsedOutsideBlock: {defDominatesUse, "used in another block",
		"%[1]s uses %[2]s, which may be used only in the block that defines it.", "Each block must make its own."},
	ir.OutsideBlock: {blockShape, "code outside a block",
		"An %[3]s stands outside every block, near %[1]s.", "Code belongs between a label and a terminator."},
	ir.InsideBlock: {blockShape, "misplaced parameter",
		"An %[3]s stands inside %[1]s.", "It belongs before the function's first label."},
	ir.Malformed: {blockShape, "incomplete instruction",
		"The operands of the %[3]s in %[1]s are incomplete.", ""},
	ir.NotAValue: {branchOperands, "not a value",
		"%[1]s uses %[2]s as a value, but that is a label or a type.", ""},
	ir.BadPhiType: {phiParents, "forbidden phi type",
		"A phi in %[1]s has type %[2]s, which no phi of this module may have.", ""},
	ir.BadCase: {branchOperands, "wrong case",
		"The switch in %[1]s lists %[2]s, which is not a constant of the selector's type.", ""},
	ir.BadAddress: {branchOperands, "wrong address",
		"The %[3]s in %[1]s branches to %[2]s, which is not a pointer.", ""},
	ir.BadBlockAddress: {targetInFunction, "wrong block address",
		"%[1]s takes the address of %[2]s, which is the entry or no block of this function.",
		"Only a block that a branch may go to has an address."},
	ir.NoReturnAfter: {blockShape, "no return after call",
		"A call in %[1]s must be followed at once by a return of its result, and is not.",
		"That holds for a musttail call and for llvm.experimental.deoptimize."},
}

// checkFlaws reports what the dialect finds.
func (c *checker) checkFlaws() {
	validator, ok := c.m.Dialect.(ir.Validator)
	if !ok {
		return
	}
	for _, flaw := range validator.Flaws(c.m, c.f) {
		report := flawReports[flaw.Kind]
		p := c.add(report.rule, flaw.Block, ir.NoBlock-1-ir.BlockID(flaw.Kind)) // one error for each block and kind
		if p == nil {
			continue
		}
		opcode := ""
		if flaw.Instr != nil && flaw.Instr.Op != nil {
			opcode = flaw.Instr.Op.String()
		}
		p.Line = int(flaw.Line)
		p.on(flaw.Block).in(flaw.Instr)
		p.say(report.brief, report.fault, c.name(flaw.Block), c.operand(flaw.Operand), opcode).advise(report.hint)
	}
}
