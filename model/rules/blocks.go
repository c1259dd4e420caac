package rules

import (
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
)

// checkBlocks applies the rules that look at one block at a time.
func (c *checker) checkBlocks() {
	c.checkFunctionEnds()
	for b := range c.f.Blocks() {
		c.checkShape(b)
		c.checkPositions(b)
		for _, in := range b.Instrs {
			c.checkOperands(b.ID, in)
		}
	}
	if c.profile.CountsEdges {
		c.checkPhiCounts()
	}
	c.checkExceptions()
	c.checkMasks()
	c.checkFlaws()
}

// checkFunctionEnds checks that the blocks stand between the start and the end of a function.
func (c *checker) checkFunctionEnds() {
	entry := c.f.Entry()
	if entry == ir.NoBlock || !c.profile.Ordered || c.profile.Open || c.f.Partial {
		return
	}
	blocks := c.x.Graph().Blocks
	last := blocks[len(blocks)-1]
	if c.f.Global == ir.NoGlobal {
		if p := c.add(blockShape, ir.NoBlock, ir.NoBlock); p != nil {
			p.on(entry).say("outside a function", "%s is not in any function.", c.name(entry))
			p.advise("A block stands before the end of the function that it belongs to.")
		}
	} else if len(c.f.Tail) == 0 && c.term(last) != nil {
		if p := c.add(blockShape, last, last); p != nil {
			p.on(last).in(c.term(last))
			p.say("function has no end", "The function is never closed after its last block, %s.", c.name(last))
			p.advise("The file may be cut short.")
		}
	}
}

func isCode(in *ir.Instr) bool { return in.Effect != ir.Debug }

func (c *checker) checkShape(b *ir.Block) {
	stray := slices.IndexFunc(b.Stray, isCode)
	if stray < 0 && (b.Term() != nil || c.f.Partial) {
		return
	}
	switch p := c.add(blockShape, b.ID, ir.NoBlock); {
	case p == nil:
	case stray >= 0:
		p.on(b.ID).in(b.Stray[stray]).say("code after its end", "%s has code after its terminator.", c.name(b.ID))
		p.advise("Such code can never run, and needs a label if it should.")
	default:
		p.on(b.ID).say("no terminator", "%s has no terminator.", c.name(b.ID))
		p.advise("A block ends with a branch or a return.")
	}
}

// entryUncertain reports whether the block meant as the entry may not be the first.
func (c *checker) entryUncertain() bool {
	return c.f.Partial || len(c.x.Graph().Preds(c.f.Entry())) > 0
}

// checkPositions checks that phis and variables come first.
func (c *checker) checkPositions(b *ir.Block) {
	entry := c.f.Entry()
	variables := c.profile.Ordered && !c.entryUncertain()
	onlyPhis, onlyVariables := true, b.ID == entry
	for _, in := range b.Instrs {
		switch {
		case in.Kind == ir.Phi && b.ID == entry && !c.entryUncertain() && (len(in.Args) > 0 || !c.profile.PhiPerEdge):
			if p := c.add(phiPosition, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID).in(in)
				p.say("phi in the entry", "Phi %s is in the entry block %s, which has no predecessor to choose by.",
					c.result(in), c.name(b.ID))
				p.advise("The value can be used directly.")
			}
		case in.Kind == ir.Phi && !onlyPhis:
			if p := c.add(phiPosition, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID).in(in)
				p.say("phi after code", "Phi %s comes after other code in %s.", c.result(in), c.name(b.ID))
				p.advise("Phis come first in their block.", newFix(HoistPhis, b.ID, ir.NoBlock, b.ID))
			}
		case in.Effect == ir.Variable && variables && !onlyVariables:
			if p := c.add(variablePosition, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID).in(in)
				p.say("variable misplaced", "Variable %s in %s is not among the first instructions of the function.",
					c.result(in), c.name(b.ID))
				p.advise("Variables come first in the entry block.", newFix(HoistVariables, b.ID, ir.NoBlock, entry))
			}
		}
		if (onlyPhis || onlyVariables) && !c.mayPrecedePhi(in) {
			onlyPhis = false
			onlyVariables = onlyVariables && in.Effect == ir.Variable
		}
	}
}

func (c *checker) mayPrecedePhi(in *ir.Instr) bool {
	if isCode(in) {
		return in.Kind == ir.Phi
	}
	validator, ok := c.m.Dialect.(ir.Validator)
	return !ok || validator.MayPrecedePhi(c.m, in)
}

func (c *checker) result(in *ir.Instr) string {
	if len(in.Results) == 0 {
		return "without a name"
	}
	return c.operand(in.Results[0].Operand())
}

// checkTargets checks the labels that b's terminator names, and notes if it is wrong.
func (c *checker) checkTargets(b *ir.Block) {
	term := b.Term()
	if term == nil {
		c.badTerm[b.ID] = true
		return
	}
	for _, t := range term.Targets {
		if !c.defined(t) {
			c.badTerm[b.ID] = c.badTerm[b.ID] || !c.f.Partial
			c.missingLabel(b.ID, term, t, "branches to")
		} else if t == c.f.Entry() && !c.profile.FreeEntry && !c.f.Partial {
			c.badTerm[b.ID] = true
			if p := c.addEdge(entryNotTarget, t, ir.NoBlock, Edge{b.ID, t}); p != nil {
				p.say("targets the entry", "%s branches to %s, the function's first block.", c.name(b.ID), c.name(t))
				p.advise("The entry must be a block that nothing branches to.")
			}
		}
	}
	if term.Kind == ir.Branch && term.Targets[0] == term.Targets[1] && c.defined(term.Targets[0]) {
		c.checkEqualTargets(Edge{b.ID, term.Targets[0]})
	}
}

func (c *checker) checkEqualTargets(e Edge) {
	rule, why := branchTargetsDiffer, "SPIR-V 1.6"
	if !c.profile.DistinctTargets {
		if !c.profile.Reconverges {
			return
		}
		rule, why = reconvergeTargetsDiffer, "maximal reconvergence"
	}
	c.badTerm[e.From] = true
	if p := c.addEdge(rule, e.From, ir.NoBlock, e); p != nil {
		p.say("same target twice", "Both sides of the branch in %s go to %s, which %s forbids.",
			c.name(e.From), c.name(e.To), why)
		p.advise("", newFix(MakeJump, e.From, ir.NoBlock, e.To))
	}
}

func (c *checker) missingLabel(b ir.BlockID, in *ir.Instr, label ir.BlockID, verb string) {
	if c.f.Partial || label == ir.NoBlock { // a gap
		return
	}
	if p := c.add(targetInFunction, label, ir.NoBlock); p != nil {
		p.on(b).in(in)
		p.say("undefined label", "%s %s %s, which is not a block of this function.", c.name(b), verb, c.name(label))
	}
}

// checkDeclarations checks the merge declarations of b, and notes what they claim.
func (c *checker) checkDeclarations(b *ir.Block) {
	count := 0
	for i, decl := range b.Merges() {
		count++
		if count == 1 {
			c.checkMergePosition(b, i)
		}
		for role, t := range decl.Targets {
			if !c.defined(t) {
				c.missingLabel(b.ID, decl, t, [...]string{"declares the merge", "declares the continue target"}[role])
			} else if role == mergeRole {
				c.claimMerge(b.ID, decl)
			} else if t != decl.Targets[0] {
				c.continueOf[t] = b.ID
			} else if p := c.add(continueNotMerge, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID, t).in(decl).suspectHeaders(b.ID)
				p.say("merge is continue", "Loop %s names %s as both its merge and its continue target.",
					c.name(b.ID), c.name(t))
				p.advise("A continue target leads back to the header, and a merge leads on past the loop.")
			}
		}
	}
}

func (c *checker) claimMerge(h ir.BlockID, decl *ir.Instr) {
	merge := decl.Targets[0]
	if merge == h && decl.Kind == ir.LoopMerge {
		if p := c.add(headerDominatesMerge, h, ir.NoBlock); p != nil {
			p.on(h).in(decl).suspectHeaders(h).say("its own merge", "Loop %s names itself as its merge.", c.name(h))
			p.advise("The merge is the block that follows the loop.")
		}
		return
	}
	first := c.mergeOf[merge]
	if first == ir.NoBlock {
		c.mergeOf[merge] = h
		return
	}
	if first == h { // reported as several declarations in one block
		return
	}
	if p := c.add(mergeUnique, h, merge); p != nil {
		p.on(h, first, merge).in(decl).suspectHeaders(h, first)
		p.say("shares its merge", "%s and %s both declare %s as their merge.", c.name(first), c.name(h), c.name(merge))
		p.advise("Each header needs a merge block of its own.", newFix(AddMergeBlock, h, merge, ir.NoBlock),
			newFix(AddMergeBlock, first, merge, ir.NoBlock))
	}
}

// checkMergePosition checks the first declaration of b, which is at index i.
func (c *checker) checkMergePosition(b *ir.Block, i int) {
	decl, term := b.Instrs[i], b.Term()
	if term == nil {
		return
	}
	between := b.Instrs[i+1 : len(b.Instrs)-1]
	var brief, format, hint string
	var candidates []Fix
	switch {
	case slices.ContainsFunc(between, isDeclaration):
		brief, format = "several merges", "%s holds more than one merge declaration."
		hint = "Each declaration needs a block of its own, the outermost first."
	case decl.Kind == ir.LoopMerge && term.Kind != ir.Jump && term.Kind != ir.Branch:
		brief, format = "misplaced merge", "%s declares a loop, so it must end in a plain or two-way branch."
		hint = "Any other terminator needs a block of its own inside the loop."
	case decl.Kind == ir.SelectionMerge && term.Kind != ir.Branch && term.Kind != ir.Switch:
		brief, format = "misplaced merge", "%s declares a selection but ends in neither a two-way branch nor a switch."
		hint = "A selection merge belongs in the block that branches."
		candidates = []Fix{newFix(DropDeclaration, b.ID, ir.NoBlock, ir.NoBlock)}
	case len(between) > 0 && c.profile.Ordered, slices.ContainsFunc(between, isCode):
		if p := c.add(mergePosition, b.ID, b.ID); p != nil {
			p.on(b.ID).in(decl)
			p.say("code after merge", "%s has code between its merge declaration and its terminator.", c.name(b.ID))
			p.advise("Nothing may stand between the two.", newFix(SinkDeclaration, b.ID, ir.NoBlock, ir.NoBlock))
		}
		return
	default:
		return
	}
	if p := c.add(mergePosition, b.ID, ir.NoBlock); p != nil {
		p.on(b.ID).in(decl).suspectHeaders(b.ID).say(brief, format, c.name(b.ID))
		p.advise(hint, candidates...)
	}
}

// checkJoins applies the rule of maximal reconvergence.
func (c *checker) checkJoins() {
	g := c.x.Graph()
	mayJoin := make([]bool, g.Len())
	for b := range c.f.Blocks() {
		if _, loop := b.Find(ir.LoopMerge); loop != nil {
			mayJoin[b.ID] = true
		}
		if term := b.Term(); term != nil && term.Kind == ir.Switch {
			for _, t := range g.Succs(b.ID) {
				mayJoin[t] = true
			}
		}
	}
	for _, b := range g.Blocks {
		preds := g.Preds(b)
		if len(preds) < 2 || mayJoin[b] || c.isDeclaredTarget(b) {
			continue
		}
		if p := c.add(reconvergeJoins, b, ir.NoBlock); p != nil {
			for _, from := range preds {
				p.Edges = append(p.Edges, Edge{from, b})
			}
			p.on(b).on(preds...)
			p.say("undeclared join",
				"%s has %s predecessors, %s, but under maximal reconvergence paths join only at a loop header, "+
					"merge, continue target or case.", c.name(b), strconv.Itoa(len(preds)), c.names(preds))
			p.advise("Any other shared code needs a copy for each path.")
		}
	}
}
