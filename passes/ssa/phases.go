package ssa

// Phases explains each phase of Promote, Demote and Eliminate to a student.
var Phases = map[string]string{
	"choose variables": "A variable can become plain values only if every read and write of it is in sight. " +
		"One whose address is passed on, or that is used in parts, stays in memory.",
	"place phis": "Where a path through a store meets a path that avoids it, the variable has one of two values, and a phi picks between them. " +
		"Those blocks are the store's dominance frontier. A phi is a new store in its turn. None is placed where the variable is never read again.",
	"fill phis": "A phi has an entry for each edge into its block: the value that the variable has at the end of that predecessor.",
	"replace loads": "With the phis in place, one store or phi is the last on every path to a load. " +
		"It is the nearest one among the load's dominators, and its value replaces the load.",
	"delete variables": "A variable that nothing loads has no effect, and nor have the stores to it.",

	"phis": "A phi becomes a variable that each predecessor sets and its own block loads. " +
		"Each has a variable to itself, so phis that exchange their values stay right.",
	"values": "A value may be used only in blocks that its definition dominates. Once it goes through a variable, " +
		"no edge that is added or moved can break that rule.",

	"unreachable blocks": "A block that no path reaches never runs. It is deleted, unless a merge declaration needs it.",
	"mark": "Stores that can be seen, calls, branches and returns are live. So is whatever a live instruction uses, " +
		"and every store to a variable that a live load reads. The rest is dead, even if dead instructions use each other.",
	"sweep": "Dead instructions are deleted, each after those that use it. Those of a cycle can only go together.",
}
