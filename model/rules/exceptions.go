package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// An ehInstr is an instruction that has a part in exception handling.
type ehInstr struct {
	ir.EH
	instr *ir.Instr
	block ir.BlockID
}

// An ehChecker checks the rules of exception handling.
//
// A catchswitch, a catchpad and a cleanuppad each name the pad that they are nested in, so together they form a tree.
// An unwind edge leaves zero or more pads on its way up that tree, and then enters exactly one. All edges that leave a
// pad must go to the same place.
type ehChecker struct {
	*checker
	all     []*ehInstr
	padOf   map[ir.BlockID]*ehInstr // the first pad in each block
	byToken map[ir.Operand]*ehInstr
	exits   map[*ehInstr]*ehInstr // by pad: where the edges that leave it go; nil is the caller
}

func (c *checker) checkExceptions() {
	dialect, ok := c.m.Dialect.(ir.Exceptions)
	if !ok {
		return
	}
	e := &ehChecker{checker: c}
	for b := range c.f.Blocks() {
		for _, in := range b.Instrs {
			if eh := dialect.EH(c.m, in); eh != (ir.EH{}) {
				e.all = append(e.all, &ehInstr{EH: eh, instr: in, block: b.ID})
			}
		}
	}
	if e.all == nil {
		return
	}
	e.indexPads()
	before := len(c.seen)
	for _, in := range e.all {
		e.checkPadPosition(in)
		e.checkScope(in)
	}
	for b := range c.f.Blocks() {
		e.checkPadEdges(b)
	}
	if len(c.seen) == before && !c.f.Partial { // the tree means nothing if its parts are wrong
		e.checkNesting()
	}
	e.checkPersonality(dialect.HasPersonality(c.f))
}

func (e *ehChecker) indexPads() {
	e.padOf = map[ir.BlockID]*ehInstr{}
	e.byToken = map[ir.Operand]*ehInstr{}
	for _, in := range slices.Backward(e.all) {
		if in.Kind.IsPad() {
			e.padOf[in.block] = in
			e.byToken[in.instr.Results[0].Operand()] = in
		}
	}
}

// report adds an error about one instruction. The format's first operands are its opcode and its block.
func (e *ehChecker) report(rule string, in *ehInstr, brief, format string, more ...string) {
	if p := e.add(rule, in.block, ir.NoBlock); p != nil {
		p.on(in.block).in(in.instr)
		p.say(brief, format, append([]string{in.instr.Op.String(), e.name(in.block)}, more...)...)
	}
}

func (e *ehChecker) checkPadPosition(pad *ehInstr) {
	if !pad.Kind.IsPad() {
		return
	}
	instrs := e.f.Block(pad.block).Instrs
	first := slices.IndexFunc(instrs, func(in *ir.Instr) bool { return in.Kind != ir.Phi && isCode(in) })
	switch {
	case instrs[first] != pad.instr:
		e.report(ehPadPosition, pad, "pad after code",
			"The %s in %s comes after other code. Only phis may precede it.")
	case pad.block == e.f.Entry() && !e.f.Partial:
		e.report(ehPadPosition, pad, "pad in the entry",
			"The %s is in the entry block %s, which no exception reaches.")
	}
}

// checkScope checks the kind of pad that an instruction's token stands for.
func (e *ehChecker) checkScope(in *ehInstr) {
	scope := ir.NoEH
	if pad := e.byToken[in.Scope]; pad != nil {
		scope = pad.Kind
	} else if e.f.Partial {
		return
	}
	var fits bool
	var wanted string
	switch in.Kind {
	case ir.CatchPad:
		fits, wanted = scope == ir.CatchSwitch, "a catchswitch"
	case ir.CatchRet:
		fits, wanted = scope == ir.CatchPad, "a catchpad"
	case ir.CleanupRet:
		fits, wanted = scope == ir.CleanupPad, "a cleanuppad"
	default:
		fits = in.Scope == ir.Operand{} || scope == ir.CatchPad || scope == ir.CleanupPad
		wanted = "a catchpad, a cleanuppad or none"
	}
	if !fits {
		e.report(ehOperands, in, "wrong pad token", "The token of the %s in %s must come from %s.", wanted)
	}
	if targets := len(in.instr.Targets); in.Kind == ir.CatchSwitch && (targets == 0 || targets == 1 && in.Unwinds) {
		e.report(ehOperands, in, "no handler", "The %s in %s lists no handler.")
	}
}

// checkPadEdges checks that the edges of b which carry an exception, and no others, go to pads of the right kind.
func (e *ehChecker) checkPadEdges(b *ir.Block) {
	term := b.Term()
	if term == nil {
		return
	}
	eh := e.m.EHOf(term)
	for i, to := range term.Targets {
		if !e.defined(to) {
			continue
		}
		fault := edgeFault(term, eh, eh.Unwinds && i == len(term.Targets)-1, e.padOf[to])
		if fault == "" {
			continue
		}
		if p := e.addEdge(ehEdges, to, ir.NoBlock, Edge{b.ID, to}); p != nil {
			p.say("wrong exception edge", fault, e.name(b.ID), e.name(to))
		}
	}
}

// edgeFault says what is wrong with an edge to a block that starts with a pad, or with none. It returns a format that
// takes the edge's two ends, or the empty string.
func edgeFault(term *ir.Instr, eh ir.EH, unwinds bool, pad *ehInstr) string {
	switch {
	case unwinds && pad == nil:
		return "%s unwinds to %s, which does not start with an exception pad."
	case unwinds && pad.Kind == ir.CatchPad:
		return "%s unwinds to the catchpad in %s, which only the handler list of its catchswitch may lead to."
	case unwinds && pad.Kind == ir.LandingPad && eh.Kind != ir.Invoke:
		return "%s unwinds to the landingpad in %s, which only an invoke may do."
	case unwinds:
	case eh.Kind == ir.CatchSwitch:
		if pad == nil || pad.Kind != ir.CatchPad || pad.Scope != term.Results[0].Operand() {
			return "The catchswitch in %s lists %s, which does not start with a catchpad within that catchswitch."
		}
	case pad != nil:
		return "%s branches to %s, which starts with an exception pad. Only an exception may lead there."
	}
	return ""
}

// checkPersonality checks that pads have a personality routine, and agree on the type of its exceptions.
func (e *ehChecker) checkPersonality(has bool) {
	want := ir.NoGlobal
	for _, in := range e.all {
		if !has && (in.Kind.IsPad() || in.Kind == ir.Resume) {
			e.report(ehOperands, in, "no personality",
				"The %s in %s needs a personality, and the function names none.")
			return
		}
		var t ir.Global
		switch in.Kind {
		case ir.LandingPad:
			t = e.f.Values[in.instr.Results[0]].Type
		case ir.Resume:
			t = e.m.TypeOf(e.f, in.instr.Args[0])
		}
		if want == ir.NoGlobal {
			want = t
		} else if t != ir.NoGlobal && t != want {
			e.report(ehOperands, in, "wrong exception type",
				"The %s in %s has type %s, but an earlier landingpad or resume has %s.", e.typeName(t), e.typeName(want))
		}
	}
}

func (e *ehChecker) parent(pad *ehInstr) *ehInstr {
	if pad == nil {
		return nil
	}
	return e.byToken[pad.Scope]
}

func (e *ehChecker) checkNesting() {
	if pad := e.onCycle(e.parent); pad != nil {
		e.report(ehNesting, pad, "nested in itself", "The %s in %s is nested within itself.")
		return
	}
	e.exits = map[*ehInstr]*ehInstr{}
	for _, in := range e.all { // a catchswitch fixes where its handlers unwind to, so those come first
		if in.Kind == ir.CatchSwitch {
			e.exits[in] = e.unwindPad(in)
		}
	}
	for _, in := range e.all {
		// A catchswitch has no other way to say that it never unwinds, so "to caller" binds no pad around it.
		if in.Unwinds && !in.NeverThrows || in.Kind == ir.CleanupRet {
			e.checkUnwind(in)
		}
	}
	if pad := e.onCycle(func(pad *ehInstr) *ehInstr { return e.exits[pad] }); pad != nil {
		e.report(ehNesting, pad, "unwinds in a cycle", "The %s in %s is one of some pads that unwind to each other.")
	}
}

// unwindPad returns the pad that a terminator unwinds to, or nil for the caller.
func (e *ehChecker) unwindPad(term *ehInstr) *ehInstr {
	if !term.Unwinds {
		return nil
	}
	targets := term.instr.Targets
	return e.padOf[targets[len(targets)-1]]
}

// checkUnwind follows an unwind edge up through the pads that it leaves.
func (e *ehChecker) checkUnwind(term *ehInstr) {
	to := e.unwindPad(term)
	if term.Unwinds && (to == nil || to.Kind == ir.LandingPad) {
		return
	}
	from, outer := e.parent(term), e.parent(to)
	if term.Kind == ir.CleanupRet && from == outer {
		e.report(ehNesting, term, "stays in its cleanup", "The %s in %s unwinds to a pad inside its own cleanup.")
		return
	}
	for ; from != outer; from = e.parent(from) {
		earlier, known := e.exits[from]
		switch {
		case from == nil:
			e.report(ehNesting, term, "enters several pads",
				"The %s in %s unwinds to %s, which is nested in a pad that %[2]s is not in.", e.name(to.block))
		case from == to:
			e.report(ehNesting, term, "unwinds to itself",
				"The %s in %s unwinds to the pad in %s from inside that pad.", e.name(to.block))
		case known && earlier != to:
			e.report(ehNesting, term, "second unwind target",
				"The %s in %s leaves the pad in %s for %s, but another edge leaves it for %s.",
				e.name(from.block), e.padName(to), e.padName(earlier))
		case !known:
			e.exits[from] = to
			continue
		}
		return
	}
}

func (e *ehChecker) padName(pad *ehInstr) string {
	if pad == nil {
		return "the caller"
	}
	return e.name(pad.block)
}

// onCycle returns a pad from which next leads back to itself, or nil.
func (e *ehChecker) onCycle(next func(*ehInstr) *ehInstr) *ehInstr {
	reachedFrom := map[*ehInstr]*ehInstr{}
	for _, start := range e.all {
		pad := start
		for pad != nil && reachedFrom[pad] == nil {
			reachedFrom[pad] = start
			pad = next(pad)
		}
		if pad != nil && reachedFrom[pad] == start {
			return pad
		}
	}
	return nil
}
