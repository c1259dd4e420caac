package diff

import "github.com/cfgstep/cfgstep/model/ir"

// A Change is one difference in words.
type Change struct {
	Kind   Kind
	Text   string          // a sentence, in the files' own names
	Blocks [2][]ir.BlockID // those that it is about, the main one first
}

// Kind sorts changes. A lower kind tells more.
type Kind uint8

// The kinds of change.
const (
	FuncChanged Kind = iota // added, removed, or with another signature
	PhiSuspect              // a new or moved phi does not give what it replaced
	EdgeRetargeted
	MergeChanged
	PhiChanged
	LoopChanged
	CrossedLoop // code left or entered a loop
	BranchChanged
	DeclChanged // a decoration, an initializer, an execution mode
	InstrChanged
	BlockSplit
	BlockMerged
	BlockAdded
	BlockRemoved
	InstrMoved
	InstrAdded
	InstrRemoved
	BlockMoved
	GlobalChanged // a variable came or went
	DebugChanged  // a name, or other debug information
	kinds
)

// kindNames gives each kind as a subject and what happened to it.
var kindNames = [kinds][2]string{
	FuncChanged: {"function", "changed"}, PhiSuspect: {"phi", "in doubt"}, EdgeRetargeted: {"edge", "retargeted"},
	MergeChanged: {"merge declaration", "changed"}, PhiChanged: {"phi", "changed"}, LoopChanged: {"loop", "changed"},
	CrossedLoop: {"move", "into or out of a loop"}, BranchChanged: {"terminator", "changed"},
	DeclChanged: {"declaration", "changed"}, InstrChanged: {"instruction", "changed"},
	BlockSplit: {"block", "split"}, BlockMerged: {"block", "merged"}, BlockAdded: {"block", "added"},
	BlockRemoved: {"block", "removed"}, InstrMoved: {"move", "of code"}, InstrAdded: {"block", "with new code"},
	InstrRemoved: {"block", "with code removed"}, BlockMoved: {"block", "moved in the file"},
	GlobalChanged: {"global", "added or removed"}, DebugChanged: {"change", "to debug information"},
}

// String returns the kind in words.
func (k Kind) String() string { return kindNames[k][0] + " " + kindNames[k][1] }
