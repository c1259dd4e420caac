package fission

// Phases explains each phase of the pass to a student.
var Phases = map[string]string{
	"measure": "A value is live from its definition to its last use, and needs a register for that long. " +
		"A loop's register pressure is the most values that are live at once in it. Two smaller loops may each " +
		"need fewer.",
	"control set": "Both loops must take the same branches, so each gets the counter and all else that the " +
		"branches depend on. " +
		"That code will run twice, so it must not touch memory.",
	"group": "A value cannot pass from an iteration of one loop to the same iteration of another. " +
		"So instructions that use each other's results form a group, which stays in one loop.",
	"cut": "The groups keep their order, and a cut says how many go to the first loop. The most even cut is tried " +
		"first.",
	"check dependences": "After the split, every iteration of the first loop runs before any of the second. " +
		"That is wrong if the second half used to touch a cell before the first half did, and one of them writes it. " +
		"The tests compare indices: ZIV for those that never change, SIV for those that follow the counter, and " +
		"GCD for the rest.",
	"clone": "The whole loop is copied, and the copy is put in front. Until both are pruned, the program does " +
		"everything twice.",
	"prune": "Each loop loses the groups that belong to the other.",
}
