package stacklayout

const (
	graphPhase     = "graph"
	propagatePhase = "propagate"
	revisitPhase   = "revisit loops"
	stitchPhase    = "stitch"
	junkPhase      = "keep junk"
	emitPhase      = "emit"
)

// Phases holds a paragraph for a student on each phase, by its name.
var Phases = map[string]string{
	graphPhase: "The EVM has no registers: each operation takes its inputs off the top of a stack, and leaves its " +
		"outputs there. " +
		"So the code is first seen as calls and assignments on slots. A slot is a variable, a literal, a result " +
		"such as <add>, " +
		"the function's return address RET, or the label RET(f) to which a call comes back. Stacks are written " +
		"bottom first.",
	propagatePhase: "What the stack should hold depends on what is needed later, so the work goes backwards from " +
		"the exits. " +
		"Before an operation the stack needs its inputs, on top of whatever must outlast it. A block that branches " +
		"needs " +
		"one stack that serves both sides. A jump back to the start of a loop cannot know yet what is needed " +
		"there, and guesses nothing.",
	revisitPhase: "Once the start of a loop has a layout, the jump back to it may turn out to lack a slot. The " +
		"blocks of the loop " +
		"are then reopened, and carry that slot too. In nested loops this can make another jump lack it, so the work " +
		"repeats. Needs only grow, and so it settles: a fixed point, as in any backward data-flow analysis.",
	stitchPhase: "A conditional jump cannot shuffle on one edge only, so both of its targets start with the very " +
		"stack that it " +
		"leaves. A slot that only the other side needs is JUNK here: it takes up room, and nobody cares what it holds.",
	junkPhase: "Code that will never return or rejoin other code need not tidy the stack. There it can be cheaper " +
		"to leave dead " +
		"slots lying at the bottom than to swap them up and pop them. Each possible number is priced in gas, and " +
		"the cheapest wins.",
	emitPhase: "Every layout is now fixed, and what remains is to get from each to the next. SWAPn exchanges the " +
		"top with the slot " +
		"n below it, DUPn copies the nth from the top, and n is at most 16. A slot that is needed from further " +
		"down is " +
		"the error that Solidity calls stack too deep.",
}
