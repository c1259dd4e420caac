package analyses

// Phases explains each phase of the four passes to a student. Rounds are numbered, and share one paragraph.
var Phases = map[string]string{
	"start": "A block dominates another if every path from the entry to that one passes it. The sets start too " +
		"large, and a block is struck out of one only when a path is found that avoids it.",
	"round": "A block is dominated by itself, and by whatever dominates all its predecessors. A round applies that " +
		"rule to each block, with a step for each set that changes. It goes in reverse post-order, so only the " +
		"source of an edge that closes a cycle comes too late. A reducible graph needs one round, and one to confirm it.",
	"tree": "The dominators of a block form a chain, and the nearest is its immediate dominator. " +
		"So one tree holds all the sets: a block's dominators are its ancestors and itself.",
	"frontiers": "The dominance frontier of a block holds the joins where a path through it meets one that need not " +
		"pass it. From each predecessor of a join, climb the tree up to the join's immediate dominator: " +
		"each block below that one has the join in its frontier.",

	"back edges": "A back edge leads to a block that dominates its source. That block is the header of a loop, and " +
		"the source is a latch. A cycle without a back edge has several entries, and is no natural loop.",
	"natural loops": "The natural loop of a header holds each block that can reach one of its latches without " +
		"passing the header. It is found by walking edges backwards. Inner loops are found first, and join whole.",

	"collapse": "T1 removes an edge from a node to itself. T2 merges a node into its only predecessor. " +
		"A node is named after the block at which it is entered. Any order of the rules leaves the same graph.",
	"verdict": "A graph is reducible if the two rules leave one node. Otherwise it has a cycle with several " +
		"entries, which loops, ifs and labelled breaks cannot express without a copy or a flag.",

	"place blocks": "Each block is placed by its parent in the dominator tree: inside that block's if or switch, " +
		"after it, or after the loop that holds it. An edge forwards is then a break, and an edge backwards a " +
		"continue. Nothing is copied and no flag is needed, but the language must have labelled breaks.",
}
