package structurize

// Phases explains each phase of Run and Strip to a student.
var Phases = map[string]string{
	"prepare": "The later phases reason about paths from the entry. So blocks that no path reaches are dropped, " +
		"the entry stops being a branch target, and a branch whose sides agree becomes a jump.",
	"single entries": "A loop needs a header that every way into it passes. A cycle that can be entered at " +
		"several blocks, called irreducible, has none. It gets a new one: each edge into the cycle records which " +
		"block it wanted, and the header reads that and goes there. No code is copied.",
	"continue blocks": "A loop may have only one edge back to its header, from its continue construct. Where " +
		"several blocks branch back, or the one that does cannot serve, they are led through a new block first.",
	"old merges": "A declaration that does not fit the structure being built would contradict the new ones, so it " +
		"is removed. Declarations do not change what a program computes.",
	"split headers": "A block can declare only one construct. A loop header that also opens a selection or a " +
		"switch is split in two: the first heads the loop, and the second makes the choice.",
	"loop merges": "Each loop declares two blocks. The merge block is where execution goes on after the loop, and " +
		"an edge to it is a break. The continue target leads back to the header, and an edge to it is a continue. " +
		"No other edge may leave the loop.",
	"selection merges": "Each branch that really makes a choice declares a merge block, where its sides meet " +
		"again. A GPU runs the sides one after the other for different lanes, and needs to know where to bring the " +
		"lanes together.",
	"separate cases": "A case of a switch may be entered only from the switch, or by falling through from one " +
		"other case. A target that is reached in other ways too gets a block of its own to be the case.",
	"leave SSA": "A phi picks its value by the edge that was taken. Once several edges are led through one block, " +
		"that is lost. So each predecessor stores its value in a variable, and the phi becomes a load.",
	"repair exits": "An edge may leave a construct only for its merge block, or as a break or continue of the " +
		"innermost loop. Any other exit stores where it was going, and takes the legal way out. A guard there tests " +
		"the variable and sends it on.",
	"merge blocks": "A block can be the merge block of only one construct, and must be reached through that " +
		"construct's header. A construct that has no such block gets an empty one, which passes straight on.",
	"repair values": "A value may be used only where its definition dominates. New guards add paths that never " +
		"run but that avoid some definitions. Those values now go through a variable, or are computed again if no " +
		"variable can hold them.",
	"order": "SPIR-V also cares how things are written down: a block must come after its dominators, and a case " +
		"that falls through must be listed just before its target. No edge changes.",
	"strip": "Merge declarations say how the graph is structured, but do not change what it computes. Without " +
		"them the shader is the bare graph that a structurizer starts from.",
}
