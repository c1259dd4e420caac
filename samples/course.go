package samples

var course = []Sample{
	// Graphs
	{
		Name: "graph", file: "gcd.ll",
		Title: "Blocks and edges",
		Lesson: "A box is a block: code that runs from top to bottom. An arrow is a jump, " +
			"and T and F say when a test takes it.",
		Try: "Move with the arrow keys, and find the two edges that lead back to `head`.",
	},

	// Dominators
	{
		Name: "dominators", file: "dominators.ll", Passes: "dominators",
		Title: "Dominators and their frontiers",
		Lesson: "A block dominates another if every path to that one passes it. " +
			"Watch `next` keep only what the sets of `good` and `bad` have in common, and then turn up in the frontier of both.",
		Try: "Press ] to step, and v for other views.",
	},
	{
		Name: "dominator-rounds", file: "two_entries.ll", Passes: "dominators",
		Title: "Dominators that take a second round",
		Lesson: "Round 1 comes to `send` before it knows anything of `receive`, and so believes that `dial` dominates `send`. " +
			"Watch round 2 put that right.",
	},

	// Loops
	{
		Name: "natural-loops", file: "search.ll", Passes: "loops",
		Title: "Back edges and natural loops",
		Lesson: "An edge to a block that dominates its source is a back edge, and makes a loop. " +
			"Watch each loop grow backwards from that edge, and `found` stay out, since it never leads back.",
	},

	// Reducibility
	{
		Name: "t1t2", file: "dominators.ll", Passes: "t1t2",
		Title: "A reducible graph collapses",
		Lesson: "A graph is reducible if two rules, T1 and T2, can shrink it to one node. " +
			"Watch the if collapse first, and then the loop around it.",
	},
	{
		Name: "split-nodes", file: "two_entries.ll", Passes: "t1t2,split-nodes,t1t2",
		Title: "An irreducible core, and the copy that removes it",
		Lesson: "The cycle of `send` and `receive` has two entries, so T1 and T2 get stuck. " +
			"Watch one copy leave it with a single entry, after which the graph collapses.",
	},

	// SSA form
	{
		Name: "mem2reg", file: "mem2reg.spvasm", Passes: "mem2reg", AsCode: true,
		Title: "From a variable to SSA form",
		Lesson: "In SSA form each value is set once, so a variable that is set twice becomes several values. " +
			"Watch `n` get a phi where its two stores meet, and each load turn into the value that reaches it.",
	},
	{
		Name: "phi-rounds", file: "phi_rounds.ll", Passes: "mem2reg", AsCode: true,
		Title: "A phi that needs another phi",
		Lesson: "A store needs a phi in each block of its dominance frontier, and a phi counts as a store. " +
			"Watch the store in `good` put a phi in `next`, and that phi put one in `head`.",
	},
	{
		Name: "reg2mem", file: "reg2mem.spvasm", Passes: "reg2mem", AsCode: true,
		Title: "From SSA form back to variables",
		Lesson: "A phi is a variable that each predecessor sets, and with none left, edges can be moved freely. " +
			"Watch `a` and `b` each get a variable of their own, so that setting one cannot spoil the other.",
	},
	{
		Name: "dce", file: "dce.spvasm", Passes: "dce", AsCode: true,
		Title: "Dead code, and a cycle that only needs itself",
		Lesson: "Code is live only if an effect or a branch depends on it, however many users it has. " +
			"Watch `spare` go piece by piece, and then `laps` and `lap` go together, " +
			"since each is the other's only user.",
	},
	{
		Name: "copy-prop", file: "copy_prop.spvasm", Passes: "copy-prop", AsCode: true,
		Title: "Stored values reach their loads",
		Lesson: "A load can be replaced when the last store to each of its components is known. " +
			"Watch the table forget `v.x` where the paths join, but keep `v.y`, which neither path changed.",
	},

	// Three ways to restructure
	{
		Name: "relooper", file: "search.ll", Passes: "relooper", AsCode: true,
		Title: "Nested code from the dominator tree",
		Lesson: "With labelled breaks, any reducible graph can be nested without a copy or a flag. " +
			"Watch each block take its place by its parent in the tree, and `found` break out of both loops.",
	},
	{
		Name: "goto-elim", file: "goto_elim.ll", Passes: "goto-elim", AsCode: true,
		Title: "A goto travels to its label",
		Lesson: "The goto in `retry` leaves one if and lands inside another, so no single if or loop can replace it. " +
			"Watch it move out, be lifted, move in and close, while a flag remembers that it was taken.",
	},
	{
		Name: "two-level-break", file: "two_level_break.spvasm", Passes: "structurize",
		Title: "A jump out of two loops",
		Lesson: "In SPIR-V a break leaves one loop only, for the block that the loop declares as its merge. " +
			"Watch `found` store where it is going and break, and the inner loop's new merge block pass it on.",
	},

	// SPIR-V's rules
	{
		Name: "diamond", file: "diamond.spvasm", Passes: "structurize",
		Title: "An if and its else",
		Lesson: "SPIR-V wants every branch to declare a merge: the block where the code goes on after it. " +
			"This if has none yet, hence the ✗. Watch one declaration mend it.",
	},
	{
		Name: "loop", file: "loop.spvasm", Passes: "structurize",
		Title: "A loop with break and continue",
		Lesson: "A loop declares two blocks: its merge, and its continue target. " +
			"Once it has, watch two plain edges turn into break and continue, which need no construct of their own.",
	},
	{
		Name: "short-circuit", file: "short_circuit.spvasm", Passes: "structurize",
		Title: "An if with two tests, a && b",
		Lesson: "Both tests lead to `outside`, so that block fits inside neither if. " +
			"Watch it move behind a test of a new variable, without being copied.",
	},
	{
		Name: "switch", file: "switch.spvasm", Passes: "structurize",
		Title: "A switch with fall-through",
		Lesson: "One case may fall into another, but only into the one listed next. " +
			"No edge has to change here: watch `three` move up the list, to just after `one`.",
	},
	{
		Name: "irreducible", file: "irreducible.spvasm", Passes: "structurize",
		Title: "A cycle with two entries",
		Lesson: "No block of this cycle can be its header, since each can be bypassed. " +
			"Watch a new header take every edge into `ping` and `pong`, and a variable remember which was meant.",
	},
	{
		Name: "simplify-cfg", file: "simplify_cfg.ll", Passes: "simplify-cfg",
		Title: "Clearing up a graph",
		Lesson: "Restructuring leaves switches with one case, and blocks that only jump. " +
			"Watch the switch become an if, and the branch in `escape` go once both its sides lead to one block.",
	},

	// Reconvergence
	{
		Name: "reconvergence", file: "ballot_in_loop.spvasm", Passes: "strip-merges,structurize",
		Title: "Which lanes meet",
		Lesson: "Four lanes run this loop together, and each reaches `vote` alone, in its own round. " +
			"Once the loop loses its merge, `vote` is after it, and all four meet there.",
		Try: "Press ] and V to see the lanes.",
	},

	// Real failures
	{
		Name: "llc-failure", file: "llc_early_returns.spvasm", Passes: "structurize",
		Title: "A real structurizer failure",
		Lesson: "llc 22 wrote this invalid shader for two ifs that return early: " +
			"one path reaches a merge block without passing its header. Watch structurize repair it.",
		Try: "First press 5 to see that path.",
	},
	{
		Name: "miscompile", file: "miscompile.log",
		Title:  "A real miscompile",
		Lesson: "All 44 passes of this spirv-opt -O leave a valid shader, but one changes its result.",
		Try:    "Press ! to find that pass, and then V to see where the two runs part.",
	},

	// Further passes
	{
		Name: "loop-fission", file: "loop_fission.spvasm", Passes: "loop-fission", AsCode: true,
		Title: "One loop becomes two",
		Lesson: "A split runs all of the first loop before the second, so it must not reorder accesses to a cell. " +
			"Watch the first cut fail, since `a[i + 1]` is read before it is overwritten, and the second succeed.",
	},
	{
		Name: "stack-loop", file: "stack_loop.yul", Passes: "stack-layout", AsCode: true,
		Title: "A backward analysis settles around a loop",
		Lesson: "What the EVM's stack must hold depends on what is needed later, so the work goes backwards, " +
			"and the jump back starts out knowing nothing. " +
			"Watch the loop being reopened until its body carries `n`, which it never uses.",
	},
	{
		Name: "stack-too-deep", file: "stack_too_deep.yul", Passes: "stack-layout", AsCode: true,
		Title: "Stack too deep",
		Lesson: "The EVM can copy only the top 16 slots of its stack. " +
			"Watch `q` lie under the sixteen parameters that are needed after it, one slot beyond the reach of DUP16.",
	},
}
