package gotoelim

// The phases whose steps count the gotos that are left.
const (
	firstTree = "first tree"
	moveGotos = "move gotos"
)

// Phases explains each phase of Run to a student.
var Phases = map[string]string{
	"prepare": "Only blocks that can run become statements, so those that no path reaches are dropped. The first " +
		"block declares the flags, so it stops being a branch target.",
	"remove phis": "A phi picks its value by the edge that was taken, and a tree of statements has no edges. So " +
		"each predecessor stores its value in a variable, and the phi becomes a load.",
	"switches": "The tree knows only two-way tests. A switch becomes a chain of them, one for each target, and a " +
		"branch whose sides agree becomes a jump.",
	"keep values": "A value may be used only where every path has passed its definition. The tests of flags will " +
		"add paths that never run, but that go round some definitions. Those values go through a variable, or are " +
		"computed again if no variable can hold them.",
	firstTree: "The blocks are written one under another, with a goto for every other edge. A jump forward " +
		"over whole statements is an if, and a jump back over whole statements is a do … while. A jump that crosses " +
		"one of those stays a goto. It gets a flag, which is true only from the jump until its label clears it.",
	moveGotos: "Each goto travels to its label, one level a step, while its flag remembers whether the jump " +
		"was taken. Out: it leaves an if or a loop. Lift: if the label is nested above it, a new loop carries it to " +
		"the top. In: it enters the statement that holds the label. Close: beside its label, an if or a loop " +
		"replaces it. Code that it passes runs only if the flag is false. Nothing is copied. Until its last move, a " +
		"goto may show as a problem: it is the kind of edge that the rules of structure forbid.",
	"tidy": "The moves are always right but seldom pretty. A flag that is tested at once is replaced by its " +
		"value. A test that only repeats the if before it becomes an else, or a break inside that if. Flags and ifs " +
		"with no use left are deleted.",
	"lower": "Each if becomes a branch with a selection merge, and each do … while a loop with a merge block and " +
		"a continue target. A tree has no other kind of edge, so the result obeys the rules of structured control " +
		"flow.",
}
