package rules

import "slices"

// A Rule is one thing that control flow must obey.
type Rule struct {
	ID          string // stable, such as merge-unique
	Scope       string // the functions that it governs, in a few words
	Summary     string // one sentence
	Explanation string // a short paragraph for a student
}

// Structural reports whether r is one of the rules of structured control flow.
func (r Rule) Structural() bool { return r.Scope == whenStructured }

// All returns every rule.
func All() []Rule { return slices.Clone(table) }

// Lookup returns the rule with an id.
func Lookup(id string) (Rule, bool) {
	if i := slices.IndexFunc(table, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return table[i], true
	}
	return Rule{}, false
}

const (
	everywhere       = "all"
	inSPIRV          = "SPIR-V"
	inLLVM           = "LLVM IR"
	fromSPIRV16      = "SPIR-V 1.6"
	whenStructured   = "structured"
	whenReconverging = "maximal reconvergence"
)

const (
	blockShape                    = "block-shape"
	targetInFunction              = "target-in-function"
	entryNotTarget                = "entry-not-target"
	blockOrder                    = "block-order"
	defDominatesUse               = "def-dominates-use"
	definedOnce                   = "defined-once"
	masksPaired                   = "masks-paired"
	ehPadPosition                 = "eh-pad-position"
	ehEdges                       = "eh-edges"
	ehOperands                    = "eh-operands"
	ehNesting                     = "eh-nesting"
	phiPosition                   = "phi-position"
	phiParents                    = "phi-parents"
	variablePosition              = "variable-position"
	mergePosition                 = "merge-position"
	branchOperands                = "branch-operands"
	branchTargetsDiffer           = "branch-targets-differ"
	switchLiteralsUnique          = "switch-literals-unique"
	returnType                    = "return-type"
	mergeUnique                   = "merge-unique"
	continueNotMerge              = "continue-not-merge"
	loopControl                   = "loop-control"
	limits                        = "limits"
	backEdgeToLoop                = "back-edge-to-loop"
	oneBackEdge                   = "one-back-edge"
	headerDominatesMerge          = "header-dominates-merge"
	headerDominatesContinue       = "header-dominates-continue"
	continueDominatesBackEdge     = "continue-dominates-back-edge"
	backEdgePostDominatesContinue = "back-edge-post-dominates-continue"
	switchNeedsMerge              = "switch-needs-merge"
	branchNeedsMerge              = "branch-needs-merge"
	structuredExit                = "structured-exit"
	continueExit                  = "continue-exit"
	continueEntry                 = "continue-entry"
	nestedMergeInside             = "nested-merge-inside"
	enterAtHeader                 = "enter-at-header"
	switchDominatesCases          = "switch-dominates-cases"
	caseOneFallthrough            = "case-one-fallthrough"
	caseOnePredecessor            = "case-one-predecessor"
	fallthroughOrder              = "fallthrough-order"
	fallthroughDefaultOrder       = "fallthrough-default-order"
	caseLabelsAdjacent            = "case-labels-adjacent"
	reconvergeJoins               = "reconverge-joins"
	reconvergeTargetsDiffer       = "reconverge-targets-differ"
)

var table = []Rule{
	{blockShape, everywhere, "A block has one terminator, at its end.",
		"A block is straight-line code: it starts at a label and ends at the one instruction that says where " +
			"control goes " +
			"next. Without a terminator there is no next block. Code after the terminator belongs to no block, so " +
			"nothing could " +
			"ever run it."},
	{targetInFunction, everywhere, "Branches and merge declarations name blocks of their own function.",
		"Control moves between functions only by call and return. A label that is undefined, or that lies in " +
			"another " +
			"function, leaves an edge of the graph with nowhere to go. This usually follows from deleting a block " +
			"and forgetting " +
			"a branch to it."},
	{entryNotTarget, everywhere, "No branch goes to the first block.",
		"The first block runs once for each call, which makes it a safe place for variables and lets it dominate " +
			"everything " +
			"else. A loop at the very start of a function therefore needs an empty block in front of it."},
	{blockOrder, inSPIRV, "A block is written after the blocks that dominate it.",
		"Block A dominates block B if every path to B passes A. With dominators written first, a consumer that " +
			"reads the " +
			"file once has seen each definition before its uses. Only the order in the file is at fault, not the " +
			"graph."},
	{defDominatesUse, everywhere, "A value is defined on every path to each of its uses.",
		"In SSA form a value has one definition. If some path reaches a use without passing it, the use has no " +
			"value on that " +
			"path. A phi counts as using its operand at the end of the matching predecessor. A new edge, such as a " +
			"break, often " +
			"causes this; a phi where the paths join repairs it. " +
			"The result of an invoke exists only on the edge of its normal return."},
	{definedOnce, inSPIRV, "An id has one definition.",
		"Each use and each branch names its target by id. If two instructions or labels define one id, there is no " +
			"telling which is meant. This usually follows from copying a block without giving the copy new ids."},
	{phiPosition, everywhere, "Phis come first in their block, and not in the entry.",
		"A phi picks a value according to the edge by which its block was entered, and all phis of a block pick at " +
			"once, " +
			"before other code runs. The entry block is entered by no edge, so a phi there has nothing to pick by."},
	{phiParents, everywhere, "A phi has one value, of its own type, for each predecessor.",
		"Whichever edge leads into the block, the phi must know what to yield. Whoever adds, removes or splits an " +
			"edge must " +
			"update the phis at its end. A phi that still names the old predecessor is the classic trace of a pass " +
			"that forgot. " +
			"LLVM counts edges, so a switch with two cases for one block needs two equal entries."},
	{variablePosition, inSPIRV, "Variables come first in the entry block.",
		"A function's variables are all declared in one place, so a driver can lay out their storage before it " +
			"reads any " +
			"other code. A variable declared further down, for example by inlining, has to be moved up."},
	{mergePosition, everywhere,
		"A block has at most one merge declaration, directly before a terminator that suits it.",
		"A merge declaration annotates the branch that follows it. A loop merge goes with a plain or two-way " +
			"branch, and a " +
			"selection merge with a two-way branch or a switch. A block that starts both a loop and a selection " +
			"must be split in " +
			"two."},
	{branchOperands, everywhere, "A condition is a Boolean, a selector is an integer, and weights come in a pair.",
		"A branch makes one decision, so it takes one scalar: there is no branching on a vector, and no silent " +
			"conversion " +
			"from a number to a Boolean. Weights hint at how likely each side is, so there is one for each side or " +
			"none at all."},
	{branchTargetsDiffer, fromSPIRV16, "The two sides of a branch go to different blocks.",
		"A two-way branch with one target decides nothing, yet it leaves open whether invocations that disagree on " +
			"the " +
			"condition still run together afterwards. SPIR-V 1.6 removes the question by forbidding it."},
	{switchLiteralsUnique, everywhere, "A switch lists each value once.",
		"If a value is listed twice, the switch does not say which target it selects, and two drivers may choose " +
			"differently. It is an error in LLVM IR. spirv-val does not look for it, so in SPIR-V it is a warning."},
	{returnType, everywhere, "A return fits the function's result type.",
		"Callers rely on the function's type. A function that returns void returns no value, and any other returns " +
			"a value " +
			"of exactly its result type on every path."},
	{masksPaired, inLLVM,
		"Each amdgcn.if, else and loop decides its block's branch, and is ended once, where its lanes wait.",
		"An AMD GPU runs both sides of a divergent branch, with some lanes switched off. These marks save the mask of " +
			"those lanes, and amdgcn.else or amdgcn.end.cf switches them on again. If that is missing or misplaced, " +
			"they skip code that they should run. LLVM's verifier does not look for this."},
	{ehPadPosition, inLLVM, "An exception pad comes first in its block, after the phis, and not in the entry.",
		"A landingpad, catchswitch, catchpad or cleanuppad is where the unwinder hands control back to the " +
			"function, so no code can run before it. A catchswitch also ends its block, which therefore holds " +
			"nothing else but phis."},
	{ehEdges, inLLVM, "Unwind edges go to exception pads, and ordinary edges do not.",
		"A pad expects an exception, and any other block expects none. Only an invoke may unwind to a landingpad. " +
			"A catchpad is reached only from the handler list of its own catchswitch."},
	{ehOperands, inLLVM, "Exception handling has a personality, one exception type, and tokens of the right kind.",
		"The personality routine decides which pad runs, and every landingpad and resume of a function uses its " +
			"one type. A catchpad names its catchswitch, a catchret its catchpad, and a cleanupret its cleanuppad."},
	{ehNesting, inLLVM, "An unwind edge enters one pad, and all edges that leave a pad agree.",
		"Pads nest like the handlers of try statements. An exception may leave several at once, but it enters only " +
			"one, and never the one that it came from. The unwinder's tables hold a single next pad for each, so a " +
			"call in a cleanup must unwind to the same place as its cleanupret."},
	{mergeUnique, everywhere, "No block is the merge of two headers.",
		"Reaching a merge block closes one construct, as one closing brace does. When two nested constructs end at " +
			"the same " +
			"place, the inner one needs a block of its own, which may hold nothing but a branch to the outer merge."},
	{continueNotMerge, everywhere, "A loop's merge and its continue target differ.",
		"A branch to the continue target starts the next iteration, and a branch to the merge leaves the loop. If " +
			"they were " +
			"one block, a branch there would mean both."},
	{loopControl, everywhere, "A loop's hints do not contradict each other.",
		"DontUnroll cannot stand beside Unroll, PeelCount or PartialCount, which all ask for copies of the body. " +
			"IterationMultiple promises that the trip count is a multiple of a number, which cannot be zero."},
	{limits, inSPIRV, "A switch has at most 16,383 cases, and constructs nest at most 1,023 deep.",
		"These are the sizes that every consumer of SPIR-V must accept. A larger module may work with one driver " +
			"and fail " +
			"with another."},
	{backEdgeToLoop, whenStructured, "Every back edge goes to a loop header.",
		"A back edge closes a cycle, and every cycle must be declared by a loop merge in the block where it " +
			"starts. A cycle " +
			"that can be entered at two blocks is irreducible: it has no single start, so the graph itself must " +
			"change before " +
			"any declaration fits."},
	{oneBackEdge, whenStructured, "A loop header has exactly one back edge.",
		"The back edge is the one place where an iteration ends. Other paths that want the next iteration go to " +
			"the continue " +
			"target. Even a loop that never repeats needs its back edge, if only in a block that cannot run."},
	{headerDominatesMerge, whenStructured, "Every path to a merge block passes its header.",
		"The merge is where the invocations that parted at the header meet again. A path that gets there without " +
			"passing the " +
			"header would close a construct that it never opened."},
	{headerDominatesContinue, whenStructured, "Every path to a continue target passes its loop's header.",
		"The continue target is part of its loop, like the third clause of a for statement. It cannot be a block " +
			"that runs " +
			"before the loop or beside it."},
	{continueDominatesBackEdge, whenStructured, "Every path to the back edge passes the continue target.",
		"The continue target is where invocations gather before the next iteration. A path that reaches the back " +
			"edge some " +
			"other way would start that iteration without the others."},
	{backEdgePostDominatesContinue, whenStructured, "Every path from the continue target reaches the back edge.",
		"Once in the continue construct, control runs on to the block with the back edge, and only that block may " +
			"choose to " +
			"leave the loop. So there is no return and no early break on the way, and a header is its own continue " +
			"target only " +
			"if it is the whole loop."},
	{switchNeedsMerge, whenStructured, "A switch has a selection merge.",
		"Invocations may take different cases, and the module must say where they meet again. That block is also " +
			"the target " +
			"of a break from the switch."},
	{branchNeedsMerge, whenStructured,
		"A two-way branch has a selection merge, unless one side goes to a merge or a continue target.",
		"A branch that opens two new paths is an if statement, and must say where it ends. A conditional break or " +
			"continue " +
			"opens only one, so it needs no merge. spirv-val also lets a branch pass if an earlier branch or " +
			"switch has one of " +
			"the same targets; that is a warning."},
	{structuredExit, whenStructured, "An edge leaves a construct only as a structured statement could.",
		"An edge may go to the merge of its own selection, break from or continue the innermost loop, break from " +
			"the " +
			"innermost switch, or fall into the next case. Any other way out is a goto. To leave several " +
			"constructs, set a flag, " +
			"leave the innermost one, and test the flag at its merge."},
	{continueExit, whenStructured, "An edge out of a continue construct goes to the loop's header or its merge.",
		"The continue construct is the end of an iteration. All that is left to decide there is whether to go " +
			"round again or " +
			"to leave the loop."},
	{continueEntry, whenStructured, "Only a loop's own body branches to its continue target.",
		"A branch to the continue target is a continue statement, which has no meaning outside the loop. It would " +
			"also give " +
			"the cycle a second entrance."},
	{nestedMergeInside, whenStructured, "A construct that holds a header holds that header's merge too.",
		"Constructs nest like brackets, so the inner one closes first. The usual fault is a selection at the end " +
			"of a loop " +
			"body that uses the continue target as its merge. An empty block between the two repairs it."},
	{enterAtHeader, whenStructured, "A construct is entered only at its header.",
		"The header opens the construct, and fixes which invocations will meet at its merge. A jump into the " +
			"middle is a " +
			"goto into a nested statement. If the construct is a loop, it also makes the graph irreducible."},
	{switchDominatesCases, whenStructured, "Every path to a case passes its switch.",
		"A case is a part of its switch statement. So a switch cannot list an outside block, not even the merge or " +
			"continue " +
			"target of the loop around it. It lists a small block that branches there."},
	{caseOneFallthrough, whenStructured, "A case falls into at most one other case.",
		"Falling through means running on into the case that is written next, as in C. Only one case can be next."},
	{caseOnePredecessor, whenStructured, "At most one case falls into any case.",
		"Falling through means running on from the case that is written just before, as in C. Only one case can be " +
			"there. " +
			"Code that several cases share belongs after the merge, or is copied."},
	{fallthroughOrder, whenStructured, "A case is listed directly before the case that it falls into.",
		"The order of a switch's operands stands for the order of the cases in source code, so that a driver can " +
			"turn it " +
			"back into a switch statement. Reordering the operands repairs this and changes no behaviour. " +
			"spirv-val accepts a " +
			"target that is also listed earlier; that is a warning."},
	{fallthroughDefaultOrder, whenStructured,
		"A case that falls through the default into another is listed directly before that one.",
		"The default has no place in the list of cases, so it takes its place from the cases that fall into it and " +
			"out of " +
			"it. Those two must then be neighbours."},
	{caseLabelsAdjacent, whenStructured, "All listings of one case are next to each other.",
		"Several values that share a target are one case with several labels, which source code writes together. " +
			"spirv-val " +
			"does not look for this, so it is a warning."},
	{reconvergeJoins, whenReconverging, "Paths join only at a loop header, a merge, a continue target or a case.",
		"Maximal reconvergence defines exactly which invocations run together, and it does so by the declared " +
			"constructs. At " +
			"a join that nothing declares, it could not say whether the arriving groups become one."},
	{reconvergeTargetsDiffer, whenReconverging, "The two sides of a branch go to different blocks, in any version.",
		"Under maximal reconvergence a branch splits invocations by its condition. With one target for both sides, " +
			"they " +
			"would be apart and in the same block at once."},
}
