package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A Fix is one small edit of a function, or a few. The Fix of a Problem has been tried: it removes that problem and
// adds no other. Unless it KeepsPaths, that says nothing about what the function then computes.
type Fix struct {
	Kind     FixKind
	Block    ir.BlockID // the block that is edited
	Old, New ir.BlockID // as the kind says, or else NoBlock
	Continue ir.BlockID // for DeclareLoop, or else NoBlock
	Then     *Fix       // a further edit without which this one does not work, or nil
}

// FixKind says which edit a Fix is.
type FixKind uint8

// The kinds of fix.
const (
	Retarget         FixKind = iota // Block branches to New instead of Old
	LeaveByMerge                    // the same, where New is the merge that the branch skipped
	MakeJump                        // Block's terminator becomes a jump to New
	SetMerge                        // Block declares the merge New instead of Old
	SetContinue                     // Block declares the continue target New instead of Old
	AddMergeBlock                   // Block gets a new merge, which branches to its present one, Old
	DeclareSelection                // Block gets a selection merge with merge New
	DeclareLoop                     // Block gets a loop merge with Continue, and merge New or a new unreachable block
	MoveDeclaration                 // Block's merge declaration moves to the end of New
	SinkDeclaration                 // Block's merge declaration moves down to its terminator
	DropDeclaration                 // Block's merge declaration is deleted
	MoveBlock                       // Block is written directly before New
	ListCaseAfter                   // Block's switch lists the case New directly after the case Old
	RenamePhiParent                 // Block's phis name New instead of Old
	DropPhiParent                   // Block's phis lose their entries for Old
	HoistPhis                       // Block's phis move to its start
	HoistVariables                  // Block's variables move to the start of the entry, New
	DeclareNewMerge                 // Block's merge is a new block on its paths to New, or a new unreachable one
	AddCaseBlocks                   // each case of Block's switch that is shared gets a new block, which branches to it
)

func newFix(kind FixKind, b, old, to ir.BlockID) Fix {
	return Fix{Kind: kind, Block: b, Old: old, New: to, Continue: ir.NoBlock}
}

// fixSentences take the names of Block, Old, New and Continue, in that order.
var fixSentences = [...]string{
	Retarget:         "%[1]s should probably branch to %[3]s instead of %[2]s.",
	LeaveByMerge:     "Branch to %[3]s, with a flag if the code there must be skipped.",
	MakeJump:         "End %[1]s with a plain branch to %[3]s.",
	SetMerge:         "%[1]s should probably declare %[3]s as its merge, instead of %[2]s.",
	SetContinue:      "%[1]s should probably declare %[3]s as its continue target, instead of %[2]s.",
	AddMergeBlock:    "Give %[1]s a merge block of its own that branches to %[2]s, and route its paths through it.",
	DeclareSelection: "Declare %[3]s as the merge of %[1]s.",
	DeclareLoop:      "If the loop is meant, give %[1]s a loop merge with merge %[3]s and continue target %[4]s.",
	MoveDeclaration:  "The merge declaration in %[1]s probably belongs in %[3]s.",
	SinkDeclaration:  "Move the declaration down, to just before the terminator of %[1]s.",
	DropDeclaration:  "Delete the merge declaration in %[1]s.",
	MoveBlock:        "Write %[1]s directly before %[3]s; no branch needs to change.",
	ListCaseAfter:    "List %[3]s directly after %[2]s; no branch needs to change.",
	RenamePhiParent:  "The phis of %[1]s should probably name %[3]s instead of %[2]s.",
	DropPhiParent:    "Delete the entries for %[2]s from the phis of %[1]s, unless the branch is what is wrong.",
	HoistPhis:        "Move the phis to the start of %[1]s.",
	HoistVariables:   "Move the variables of %[1]s to the start of %[3]s.",
	DeclareNewMerge:  "Give %[1]s a new merge block, on its paths to %[3]s.",
	AddCaseBlocks:    "Give each case of %[1]s a block of its own.",
}

// KeepsPaths reports whether the fix leaves every run passing the same code in the same order, with the same values.
func (fix Fix) KeepsPaths() bool {
	switch fix.Kind {
	case Retarget, LeaveByMerge, MakeJump, RenamePhiParent, DropPhiParent, HoistPhis, HoistVariables:
		return false
	}
	return fix.Then == nil || fix.Then.KeepsPaths()
}

// Sentence tells a user to make the edit in f.
func (fix Fix) Sentence(f *ir.Func) string {
	name := func(b ir.BlockID) string {
		if b == ir.NoBlock {
			return "at a new unreachable block"
		}
		return clip(f.Label(b))
	}
	format := fixSentences[fix.Kind]
	if fix.Kind == DeclareNewMerge && fix.New == ir.NoBlock {
		format = "Give %[1]s a new, unreachable merge block."
	}
	text := fmt.Sprintf(format, name(fix.Block), name(fix.Old), name(fix.New), name(fix.Continue))
	if fix.Then != nil {
		text += " " + fix.Then.Sentence(f)
	}
	return text
}

// Apply makes the edit in the open function of e, which must be the one that the fix was made for.
func (fix Fix) Apply(e *ir.Editor) {
	b := e.Block(fix.Block)
	declAt := slices.IndexFunc(b.Instrs, isDeclaration)
	switch fix.Kind {
	case Retarget, LeaveByMerge:
		replaceTarget(e, fix.Block, len(b.Instrs)-1, fix.Old, fix.New)
	case MakeJump:
		e.Replace(fix.Block, len(b.Instrs)-1, jump(fix.New))
	case SetMerge:
		setDeclared(e, fix.Block, declAt, mergeRole, fix.New)
	case SetContinue:
		setDeclared(e, fix.Block, declAt, continueRole, fix.New)
	case AddMergeBlock:
		fix.addMergeBlock(e, declAt)
	case DeclareNewMerge:
		fix.declareNewMerge(e, declAt)
	case AddCaseBlocks:
		fix.addCaseBlocks(e)
	case DeclareSelection:
		e.Insert(fix.Block, b.BodyEnd(), ir.Instr{Kind: ir.SelectionMerge, Targets: []ir.BlockID{fix.New}})
	case DeclareLoop:
		fix.declareLoop(e)
	case MoveDeclaration:
		e.Move(fix.Block, declAt, fix.New, e.Block(fix.New).BodyEnd())
	case SinkDeclaration:
		e.Move(fix.Block, declAt, fix.Block, b.BodyEnd()-1)
	case DropDeclaration:
		e.Remove(fix.Block, declAt)
	case MoveBlock:
		e.MoveBlock(fix.Block, e.Func().Prev(fix.New))
	case ListCaseAfter:
		fix.listCaseAfter(e)
	case RenamePhiParent, DropPhiParent:
		fix.editPhis(e)
	case HoistPhis:
		hoist(e, fix.Block, fix.Block, func(in *ir.Instr) bool { return in.Kind == ir.Phi })
	case HoistVariables:
		hoist(e, fix.Block, fix.New, func(in *ir.Instr) bool { return in.Effect == ir.Variable })
	}
	if fix.Then != nil {
		fix.Then.Apply(e)
	}
}

// The indices of a declaration's targets.
const (
	mergeRole = iota
	continueRole
)

func isDeclaration(in *ir.Instr) bool { return in.Kind.IsMerge() }

func jump(to ir.BlockID) ir.Instr { return ir.Instr{Kind: ir.Jump, Targets: []ir.BlockID{to}} }

// replaceTarget makes the instruction at an index of b name one block wherever it named another.
func replaceTarget(e *ir.Editor, b ir.BlockID, at int, old, to ir.BlockID) {
	in := e.Block(b).Instrs[at].Copy()
	for i, target := range in.Targets {
		if target == old {
			in.Targets[i] = to
		}
	}
	e.Replace(b, at, in)
}

// setDeclared changes one target of the declaration at an index of b.
func setDeclared(e *ir.Editor, b ir.BlockID, at, role int, to ir.BlockID) {
	decl := e.Block(b).Instrs[at].Copy()
	decl.Targets[role] = to
	e.Replace(b, at, decl)
}

func (fix Fix) addMergeBlock(e *ir.Editor, declAt int) {
	x := flow.Analyze(e.Func())
	inside := slices.DeleteFunc(slices.Clone(x.Graph().Preds(fix.Old)), func(from ir.BlockID) bool {
		return !x.StructuralDom().Dominates(fix.Block, from)
	})
	merge := e.NewBlock(e.Func().Label(fix.Block)+"_merge", e.Func().Prev(fix.Old))
	funnel(e, inside, merge, fix.Old)
	setDeclared(e, fix.Block, declAt, mergeRole, merge)
}

func (fix Fix) declareNewMerge(e *ir.Editor, declAt int) {
	g := flow.New(e.Func())
	dom := flow.Dominators(g)
	after := fix.Block
	for _, b := range g.Blocks {
		if dom.Dominates(fix.Block, b) {
			after = b
		}
	}
	var inside []ir.BlockID
	if fix.New != ir.NoBlock {
		nested := dom.Dominates(fix.Block, fix.New)
		inside = slices.DeleteFunc(slices.Clone(g.Preds(fix.New)), func(from ir.BlockID) bool {
			return !dom.Dominates(fix.Block, from) || nested && dom.Dominates(fix.New, from)
		})
		if nested {
			after = e.Func().Prev(fix.New)
		}
	}
	merge := e.NewBlock(e.Func().Label(fix.Block)+"_merge", after)
	if len(inside) == 0 {
		e.Append(merge, ir.Instr{Kind: ir.Unreachable})
	} else {
		funnel(e, inside, merge, fix.New)
	}
	if declAt < 0 {
		newFix(DeclareSelection, fix.Block, ir.NoBlock, merge).Apply(e)
	} else {
		setDeclared(e, fix.Block, declAt, mergeRole, merge)
	}
}

func (fix Fix) addCaseBlocks(e *ir.Editor) {
	for _, to := range sharedCases(flow.Analyze(e.Func()), fix.Block) {
		stub := e.NewBlock("to_"+e.Func().Label(to), fix.Block)
		funnel(e, []ir.BlockID{fix.Block}, stub, to)
	}
}

// sharedCases returns the targets of a switch in h that another block also branches to or declares.
func sharedCases(x *flow.Facts, h ir.BlockID) []ir.BlockID {
	if term := x.Func.Block(h).Term(); term == nil || term.Kind != ir.Switch {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(x.Graph().Succs(h)), func(to ir.BlockID) bool {
		return len(x.Structural().Preds(to)) < 2
	})
}

// funnel makes the edges from some blocks to a target pass through the empty block via.
func funnel(e *ir.Editor, from []ir.BlockID, via, to ir.BlockID) {
	splitPhis(e, from, via, to)
	e.Append(via, jump(to))
	for _, b := range from {
		replaceTarget(e, b, len(e.Block(b).Instrs)-1, to, via)
	}
}

// splitPhis moves the entries that the phis of to have for some blocks into new phis of via.
func splitPhis(e *ir.Editor, from []ir.BlockID, via, to ir.BlockID) {
	moves := tally(from)
	for at, in := range slices.Clone(e.Block(to).Instrs) {
		if in.Kind != ir.Phi {
			continue
		}
		moved := filterPhi(in, func(b ir.BlockID) bool { return moves[b] > 0 })
		kept := filterPhi(in, func(b ir.BlockID) bool { return moves[b] == 0 })
		old := e.Func().Values[in.Results[0]]
		moved.Results = []ir.Value{e.NewValue(cmp.Or(old.Name, "phi")+"_in", old.Type)}
		e.Append(via, moved)
		kept.Args = append(kept.Args, moved.Results[0].Operand())
		kept.Targets = append(kept.Targets, via)
		e.Replace(to, at, kept)
	}
}

// filterPhi returns a phi with only the entries for some of its parents.
func filterPhi(in *ir.Instr, keep func(ir.BlockID) bool) ir.Instr {
	phi := *in
	phi.Args, phi.Targets = nil, nil
	for i, from := range in.Targets {
		if keep(from) {
			phi.Args = append(phi.Args, in.Args[i])
			phi.Targets = append(phi.Targets, from)
		}
	}
	return phi
}

func (fix Fix) declareLoop(e *ir.Editor) {
	merge := fix.New
	if merge == ir.NoBlock {
		merge = e.NewBlock(e.Func().Label(fix.Block)+"_merge", fix.Continue)
		e.Append(merge, ir.Instr{Kind: ir.Unreachable})
	}
	decl := ir.Instr{Kind: ir.LoopMerge, Targets: []ir.BlockID{merge, fix.Continue}}
	e.Insert(fix.Block, e.Block(fix.Block).BodyEnd(), decl)
}

func (fix Fix) listCaseAfter(e *ir.Editor) {
	b := e.Block(fix.Block)
	old := b.Term()
	var kept, moved []int // indices of the switch's operands
	after := 0
	for i, to := range old.Targets {
		if i > 0 && to == fix.New {
			moved = append(moved, i)
			continue
		}
		kept = append(kept, i)
		if to == fix.Old {
			after = len(kept)
		}
	}
	term := old.Copy()
	for at, i := range slices.Insert(kept, after, moved...) {
		term.Args[at], term.Targets[at] = old.Args[i], old.Targets[i]
	}
	e.Replace(fix.Block, len(b.Instrs)-1, term)
}

func (fix Fix) editPhis(e *ir.Editor) {
	for at, in := range e.Block(fix.Block).Instrs {
		switch {
		case in.Kind != ir.Phi:
		case fix.Kind == RenamePhiParent:
			replaceTarget(e, fix.Block, at, fix.Old, fix.New)
		default:
			e.Replace(fix.Block, at, filterPhi(in, func(b ir.BlockID) bool { return b != fix.Old }))
		}
	}
}

// hoist moves some instructions of one block to the start of another, or of the same, and keeps their order.
func hoist(e *ir.Editor, from, to ir.BlockID, wanted func(*ir.Instr) bool) {
	moved := 0
	for at, in := range slices.Clone(e.Block(from).Instrs) {
		if !wanted(in) {
			continue
		}
		if from != to {
			at -= moved
		}
		e.Move(from, at, to, moved)
		moved++
	}
}
