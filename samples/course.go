package samples

var course = []Sample{
	{
		Name: "diamond", file: "diamond.spvasm", Passes: "structurize",
		Title: "An if and its else",
		Lesson: "SPIR-V wants every branch to declare where its sides meet again. " +
			"Here that is the first block that both sides reach, and one declaration is all it takes.",
	},
	{
		Name: "loop", file: "loop.spvasm", Passes: "structurize",
		Title: "A loop with break and continue",
		Lesson: "A loop declares two blocks: its merge, and its continue target. " +
			"Once it has, watch two plain edges turn into break and continue, which need no construct of their own.",
	},
	{
		Name: "short-circuit", file: "short_circuit.spvasm", Passes: "structurize",
		Title: "if (a && b) … else …",
		Lesson: "Both tests lead to the same else block, so it fits inside neither. " +
			"Watch it move behind a test of a new variable, without being copied.",
	},
	{
		Name: "switch", file: "switch.spvasm", Passes: "structurize",
		Title: "A switch with fall-through",
		Lesson: "One case may fall into another, but only into the one listed next. " +
			"No edge has to change here: watch the order of the cases.",
	},
	{
		Name: "two-level-break", file: "two_level_break.spvasm", Passes: "structurize",
		Title: "A jump out of two loops",
		Lesson: "A break leaves one loop only. " +
			"Watch found store where it is going and break, and the inner loop's new merge block pass it on.",
	},
	{
		Name: "irreducible", file: "irreducible.spvasm", Passes: "structurize",
		Title: "A cycle with two entries",
		Lesson: "No block of this cycle can be its header, since each can be bypassed. " +
			"Watch a new header take every edge into ping and pong, and a variable remember which was meant.",
	},
}
