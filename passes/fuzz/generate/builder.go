package generate

import (
	"math/rand/v2"
	"slices"
)

// A builder writes the code of one function.
type builder struct {
	*function
	program *program
	rng     *rand.Rand
	varied  bool // blocks do more than record the path, and branch on more than the hash
	isTame  bool // no early exits and few odd loops, at which many loop passes give up
	// isKernel leaves the hash out of loops, which work only on cells, and often
	// count as the one before did. Passes may then fuse, split or interchange them.
	isKernel bool

	at         *block
	values     int
	used       [variableCount]bool
	inputs     [inputWords]*value
	lane       *value
	invariants []*value // conditions that the entry computes
	loops      []*loop  // around the block, the innermost last
	lastLoop   *loop    // that was begun
}

const (
	hashFactor = 0x9E3779B1
	stateCount = 4
)

func newBuilder(p *program, rng *rand.Rand) *builder {
	return &builder{function: new(function), program: p, rng: rng}
}

func (b *builder) oneIn(n int) bool { return b.rng.IntN(n) == 0 }

func (b *builder) below(n int) *value { return constant(uint32(b.rng.IntN(n))) }

func (b *builder) hasLanes() bool { return b.program.subgroup && !b.isHelper }

func (b *builder) emit(o op, args ...*value) *value { return b.emitWith(o, 0, args...) }

func (b *builder) emitWith(o op, n uint32, args ...*value) *value {
	b.values++
	v := &value{op: o, n: n, args: args, id: b.values}
	b.at.code = append(b.at.code, v)
	return v
}

func (b *builder) get(v variable) *value {
	b.used[v] = true
	return b.emitWith(opGet, uint32(v))
}

func (b *builder) set(v variable, x *value) {
	b.used[v] = true
	b.emitWith(opSet, uint32(v), x)
}

func (b *builder) compare(predicate int, x, y *value) *value {
	return b.emitWith(opCompare, uint32(predicate), x, y)
}

// place appends a block to the function, and goes on in it.
func (b *builder) place(next *block) {
	next.index = len(b.blocks)
	if len(b.loops) > 0 {
		next.outerHeader = b.loops[len(b.loops)-1].header
	}
	b.blocks = append(b.blocks, next)
	b.at = next
}

// leave ends the block.
func (b *builder) leave(operand *value, succs ...*block) {
	b.at.operand, b.at.succs = operand, succs
	for _, s := range succs {
		s.preds = append(s.preds, b.at)
	}
}

// begin places the entry, and reads the input.
func (b *builder) begin(entry *block) {
	b.place(entry)
	for i := range b.inputs {
		b.inputs[i] = b.emitWith(opInput, uint32(i))
	}
	first := b.inputs[0]
	if b.hasLanes() {
		b.lane = b.emit(opLane)
		first = b.emit(opAdd, first, b.emit(opMul, b.lane, constant(hashFactor)))
	}
	b.set(hash, first)
	b.mix(hash, constant(b.rng.Uint32()))
	if b.varied {
		modes := []*value{b.inputs[1], b.inputs[1]}
		if b.oneIn(2) { // spirv-opt unswitches only on what it knows to be uniform
			modes[1] = b.below(4)
		}
		for bit, mode := range modes {
			masked := b.emit(opAnd, mode, constant(1<<bit))
			b.invariants = append(b.invariants, b.compare(equal, masked, constant(0)))
		}
	}
}

// finish gives each variable a first value, right after the input is read.
func (b *builder) finish() {
	b.at = b.blocks[0]
	rest := slices.Clone(b.at.code[inputWords:])
	b.at.code = b.at.code[:inputWords]
	for v := range variableCount {
		switch {
		case !b.used[v] || v == hash:
		case v == saved || v == spare:
			b.set(v, b.inputs[v-saved])
		case v == state && !b.oneIn(3):
			b.set(v, b.emit(opAnd, b.inputs[0], constant(stateCount-1)))
		default:
			b.set(v, constant(0))
		}
	}
	b.at.code = slices.Concat(b.at.code, rest)
}

// ret ends the block with a return of the hash.
func (b *builder) ret() {
	result := b.get(hash)
	if b.hasLanes() {
		word := b.emit(opAdd, b.lane, constant(resultWord+lanes))
		b.emit(opStore, word, b.get(met))
		b.emit(opStore, b.emit(opAdd, b.lane, constant(resultWord)), result)
		result = nil
	}
	b.leave(result)
}

// mix folds x into a variable. No two values of x give the same result.
func (b *builder) mix(v variable, x *value) {
	b.set(v, b.emit(opMul, b.emit(opXor, b.get(v), x), constant(hashFactor)))
}

// work writes the body of a block. Some stay empty, since passes treat those apart.
func (b *builder) work() {
	if b.isKernel {
		b.kernelWork()
		return
	}
	if b.varied && b.oneIn(8) {
		return
	}
	b.mix(hash, constant(b.rng.Uint32()))
	if b.hasLanes() && (!b.varied || b.oneIn(2)) {
		b.mix(met, b.emit(opSubgroupSum, b.emit(opAdd, b.emit(opMul, b.lane, b.lane), constant(1))))
	}
	if b.varied && len(b.loops) > 0 && b.oneIn(3) {
		b.mix(hash, b.get(b.loops[len(b.loops)-1].counter))
	}
	for b.varied && b.oneIn(2) {
		b.statement()
	}
}

// kernelWork stores values that tell the trips of a loop apart. It leaves most blocks between loops empty.
func (b *builder) kernelWork() {
	if len(b.loops) == 0 && !b.oneIn(6) {
		return
	}
	for range 1 + b.rng.IntN(2) {
		x := constant(b.rng.Uint32())
		for _, l := range b.loops {
			x = b.emit(opAdd, b.emit(opMul, x, constant(cellCount)), b.get(l.counter))
		}
		if !b.oneIn(3) {
			x = b.emit(opXor, x, b.emit(opMul, b.emit(opLoad, b.cell()), constant(hashFactor)))
		}
		b.emit(opStore, b.cell(), x)
	}
}

func (b *builder) statement() {
	hasCells := !b.program.subgroup && !b.isHelper
	switch kind := b.rng.IntN(12); {
	case kind < 3:
		b.set(state, b.below(stateCount))
	case kind == 3:
		b.set(saved, b.get(hash))
	case kind == 4:
		x, y := b.get(saved), b.get(spare)
		b.set(saved, y)
		b.set(spare, x)
	case kind == 5:
		b.mix(hash, b.get(b.anyCounter()))
	case kind == 6 && hasCells:
		b.emit(opStore, b.cell(), b.get(hash))
	case kind == 7 && hasCells:
		b.emit(opStore, b.cell(), b.emit(opAdd, b.emit(opLoad, b.cell()), constant(1)))
	case kind == 8 && hasCells:
		b.mix(hash, b.emit(opLoad, b.cell()))
	case kind > 8 && b.program.helper != nil && len(b.loops) < mostLoopDepth-1:
		b.set(hash, b.emit(opCall, b.get(hash), b.inputs[1]))
	default:
		b.mix(hash, b.get([]variable{state, saved, spare}[b.rng.IntN(3)]))
	}
}

// anyCounter returns the counter of a loop around the block, or of the last one that ended.
func (b *builder) anyCounter() variable {
	return counter + variable(b.rng.IntN(min(len(b.loops)+1, mostLoopDepth)))
}

// cell returns the index of a scratch word. In a loop it tends to follow the counter.
func (b *builder) cell() *value {
	if len(b.loops) == 0 || b.oneIn(4) {
		return constant(firstCell + uint32(b.rng.IntN(cellCount)))
	}
	l := b.loops[b.rng.IntN(len(b.loops))]
	slack := cellCount - int(l.highest-l.lowest)
	offset := firstCell - l.lowest + int32(b.rng.IntN(min(slack, 3)))
	return b.emit(opAdd, b.get(l.counter), constant(uint32(offset)))
}

// condition returns something to branch on.
func (b *builder) condition() *value {
	anyPredicate := b.rng.IntN(len(predicates))
	switch kind := b.rng.IntN(16); {
	case !b.varied:
	case kind < 2:
		return b.invariants[kind]
	case kind < 4:
		return b.compare(anyPredicate, b.get(state), b.below(stateCount))
	case kind < 8 && len(b.loops) > 0:
		l := b.loops[b.rng.IntN(len(b.loops))]
		operands := []*value{b.get(l.counter), constant(uint32(l.lowest + b.rng.Int32N(l.highest-l.lowest+1)))}
		side := b.rng.IntN(2)
		return b.compare(anyPredicate, operands[side], operands[1-side])
	}
	return b.compare(unsignedLess, b.get(hash), constant(uint32(3+b.rng.IntN(3))<<29))
}

// selector returns a small number to switch on.
func (b *builder) selector() *value {
	switch kind := b.rng.IntN(8); {
	case !b.varied:
	case kind < 3:
		return b.get(state)
	case kind == 3:
		return b.emit(opAnd, b.inputs[1], constant(7))
	case kind == 4 && len(b.loops) > 0:
		return b.get(b.loops[len(b.loops)-1].counter)
	}
	return b.emit(opShiftRight, b.get(hash), constant(29))
}

// leaveBySwitch ends the block with a switch, whose last successor is the default.
func (b *builder) leaveBySwitch(selector *value, succs []*block) {
	for i := range len(succs) - 1 {
		b.at.cases = append(b.at.cases, uint32(i))
	}
	b.leave(selector, succs...)
}
