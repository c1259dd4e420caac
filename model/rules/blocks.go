package rules

import (
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
)

// checkBlocks applies the rules that look at one block at a time.
func (c *checker) checkBlocks() {
	entry := c.f.Entry()
	whole := entry != ir.NoBlock && c.profile.Ordered && !c.profile.Open && !c.f.Partial
	if whole && c.f.Global == ir.NoGlobal {
		if p := c.add(blockShape, ir.NoBlock, ir.NoBlock); p != nil {
			p.on(entry).say("outside a function", "%s is not in any function. Move it before the end of the function that it belongs to.", c.name(entry))
		}
	}
	if blocks := c.x.Graph().Blocks; whole && len(c.f.Tail) == 0 && c.f.Global != ir.NoGlobal && c.term(blocks[len(blocks)-1]) != nil {
		last := blocks[len(blocks)-1]
		if p := c.add(blockShape, last, last); p != nil {
			p.on(last).in(c.term(last)).say("function has no end",
				"The function is never closed after its last block, %s. Add its end, unless the file is cut short.", c.name(last))
		}
	}
	for b := range c.f.Blocks() {
		c.checkShape(b)
		c.checkPositions(b)
		for _, in := range b.Instrs {
			c.checkOperands(b.ID, in)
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
		p.on(b.ID).in(b.Stray[stray]).say("code after its end",
			"%s has code after its terminator. Delete that code, or start a new block for it with a label.", c.name(b.ID))
	default:
		p.on(b.ID).say("no terminator", "%s has no terminator. End it with a branch or a return.", c.name(b.ID))
	}
}

// entryInDoubt reports whether the block meant as the entry may not be the first.
func (c *checker) entryInDoubt() bool {
	return c.f.Partial || len(c.x.Graph().Preds(c.f.Entry())) > 0
}

// checkPositions checks that phis and variables come first.
func (c *checker) checkPositions(b *ir.Block) {
	entry := c.f.Entry()
	variables := c.profile.Ordered && !c.entryInDoubt()
	onlyPhis, onlyVariables := true, b.ID == entry
	for _, in := range b.Instrs {
		switch {
		case in.Kind == ir.Phi && b.ID == entry && !c.entryInDoubt():
			if p := c.add(phiPosition, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID).in(in).say("phi in the entry",
					"Phi %s is in the entry block %s, which has no predecessor to choose by. Use the value directly.", c.result(in), c.name(b.ID))
			}
		case in.Kind == ir.Phi && !onlyPhis:
			if p := c.add(phiPosition, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID).in(in).say("phi after code",
					"Phi %s comes after other code in %s. Move it to the start of the block.", c.result(in), c.name(b.ID))
			}
		case in.Effect == ir.Variable && variables && !onlyVariables:
			if p := c.add(variablePosition, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID).in(in).say("variable misplaced",
					"Variable %s in %s is not among the first instructions of the function. Move it to the start of %s.",
					c.result(in), c.name(b.ID), c.name(entry))
			}
		}
		if isCode(in) && in.Kind != ir.Phi {
			onlyPhis, onlyVariables = false, onlyVariables && in.Effect == ir.Variable
		}
	}
}

func (c *checker) result(in *ir.Instr) string {
	if len(in.Results) == 0 {
		return "without a name"
	}
	return c.operand(in.Results[0].Operand())
}

// checkTargets checks the labels that b's terminator names, and notes whether
// to doubt it.
func (c *checker) checkTargets(b *ir.Block) {
	term := b.Term()
	if term == nil {
		c.doubted[b.ID] = true
		return
	}
	for _, t := range term.Targets {
		if !c.defined(t) {
			c.doubted[b.ID] = c.doubted[b.ID] || !c.f.Partial
			c.missingLabel(b.ID, term, t, "branches to")
		} else if t == c.f.Entry() && !c.profile.FreeEntry && !c.f.Partial {
			c.doubted[b.ID] = true
			if p := c.addEdge(entryNotTarget, t, ir.NoBlock, Edge{b.ID, t}); p != nil {
				p.say("targets the entry", "%s branches to %s, the function's first block. Write the real entry first, or add a block to be it.",
					c.name(b.ID), c.name(t))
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
		if rule, why = reconvergeTargetsDiffer, "maximal reconvergence"; !c.profile.Reconverges {
			return
		}
	}
	c.doubted[e.From] = true
	if p := c.addEdge(rule, e.From, ir.NoBlock, e); p != nil {
		p.say("same target twice", "Both sides of the branch in %s go to %s, which %s forbids. Make it a plain branch.",
			c.name(e.From), c.name(e.To), why)
	}
}

func (c *checker) missingLabel(b ir.BlockID, in *ir.Instr, label ir.BlockID, verb string) {
	if c.f.Partial || label == ir.NoBlock { // a trial's cut
		return
	}
	if p := c.add(targetInFunction, label, ir.NoBlock); p != nil {
		p.on(b).in(in).say("undefined label", "%s %s %s, which is not a block of this function. Add that block, or name another.",
			c.name(b), verb, c.name(label))
	}
}

// checkDeclarations checks the merge declarations of b, and notes what they claim.
func (c *checker) checkDeclarations(b *ir.Block) {
	count := 0
	for i, decl := range b.Merges() {
		if count++; count == 1 {
			c.checkMergePosition(b, i)
		}
		for role, t := range decl.Targets {
			if !c.defined(t) {
				c.missingLabel(b.ID, decl, t, [...]string{"declares the merge", "declares the continue target"}[role])
			} else if role == 0 {
				c.claimMerge(b.ID, decl)
			} else if t != decl.Targets[0] {
				c.continueOf[t] = b.ID
			} else if p := c.add(continueNotMerge, b.ID, ir.NoBlock); p != nil {
				p.on(b.ID, t).in(decl).doubt(b.ID).say("merge is continue",
					"Loop %s names %s as both its merge and its continue target. The continue target should lead back to %[1]s, and the merge on past the loop.",
					c.name(b.ID), c.name(t))
			}
		}
	}
}

func (c *checker) claimMerge(h ir.BlockID, decl *ir.Instr) {
	merge := decl.Targets[0]
	if merge == h && decl.Kind == ir.LoopMerge {
		if p := c.add(headerDominatesMerge, h, ir.NoBlock); p != nil {
			p.on(h).in(decl).doubt(h).say("its own merge", "Loop %s names itself as its merge. Name the block that follows the loop.", c.name(h))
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
		p.on(h, first, merge).in(decl).doubt(h, first).say("shares its merge",
			"%s and %s both declare %s as their merge. Give %[2]s a merge block of its own that branches to %[3]s.",
			c.name(first), c.name(h), c.name(merge))
	}
}

// checkMergePosition checks the first declaration of b, which is at index i.
func (c *checker) checkMergePosition(b *ir.Block, i int) {
	decl, term := b.Instrs[i], b.Term()
	if term == nil {
		return
	}
	between := b.Instrs[i+1 : len(b.Instrs)-1]
	var brief, format string
	switch {
	case slices.ContainsFunc(between, func(in *ir.Instr) bool { return in.Kind.IsMerge() }):
		brief, format = "several merges", "%s holds more than one merge declaration. Split it, so that each declaration has a block of its own, the outermost first."
	case decl.Kind == ir.LoopMerge && term.Kind != ir.Jump && term.Kind != ir.Branch:
		brief, format = "misplaced merge", "%s declares a loop, so it must end in a plain or two-way branch. Move its terminator to a new block inside the loop."
	case decl.Kind == ir.SelectionMerge && term.Kind != ir.Branch && term.Kind != ir.Switch:
		brief, format = "misplaced merge", "%s declares a selection but ends in neither a two-way branch nor a switch. Delete the declaration, or move it to the block that branches."
	case len(between) > 0 && c.profile.Ordered, slices.ContainsFunc(between, isCode):
		if p := c.add(mergePosition, b.ID, b.ID); p != nil {
			p.on(b.ID).in(decl).say("code after merge",
				"%s has code between its merge declaration and its terminator. Move the declaration down, to just before the terminator.", c.name(b.ID))
		}
		return
	default:
		return
	}
	if p := c.add(mergePosition, b.ID, ir.NoBlock); p != nil {
		p.on(b.ID).in(decl).doubt(b.ID).say(brief, format, c.name(b.ID))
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
		if len(preds) < 2 || mayJoin[b] || c.claimed(b) {
			continue
		}
		if p := c.add(reconvergeJoins, b, ir.NoBlock); p != nil {
			for _, from := range preds {
				p.Edges = append(p.Edges, Edge{from, b})
			}
			p.on(b).on(preds...).say("undeclared join",
				"%s has %s predecessors, %s, but under maximal reconvergence paths join only at a loop header, merge, continue target or case. Declare it as a merge, or copy it for each path.",
				c.name(b), strconv.Itoa(len(preds)), c.names(preds))
		}
	}
}
