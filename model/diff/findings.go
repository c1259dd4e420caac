package diff

import (
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
)

// A finding is one difference as data. It refers to blocks, instructions and
// symbols, and holds no words of ours. Unless a field says otherwise, its
// blocks and places are those of After.
type finding interface {
	// sentence words the finding, without the full stop.
	sentence(n narrator) string
}

// An instrPair is an instruction of Before and its counterpart in After.
type instrPair struct{ before, after Place }

// Findings about a function and its blocks.
type (
	funcOnlyOn       struct{ side Side }
	signatureChanged struct{}
	blocksOnlyOn     struct {
		side   Side
		blocks []ir.BlockID
	}
	forwarderOnlyOn struct {
		side      Side
		block, to ir.BlockID
		from      []ir.BlockID
	}
	blocksMerged struct {
		absorbed []ir.BlockID // of Before
		into     ir.BlockID
	}
	blockSplit struct {
		block ir.BlockID // of Before
		into  []ir.BlockID
	}
	blockMoved struct{ block ir.BlockID }
)

// Findings about instructions.
type (
	codeOnlyOn struct {
		side  Side
		block ir.BlockID
		code  []Place
	}
	instrRewritten struct {
		instrPair
		operands []int // those that differ, if the operation and the count of operands are the same
	}
	codeReordered struct {
		block ir.BlockID
		code  []Place
	}
	codeMoved struct {
		from, to ir.BlockID // of Before, and of After
		code     []Place
		crossing loopCrossing
	}
	localRenamed struct{ was, now ir.Symbol }
)

// Findings about edges and merge declarations.
type (
	terminatorReplaced instrPair // by one of another kind
	targetsSwapped     struct {
		branch        Place
		sameCondition bool
	}
	casesChanged struct {
		at             Place
		added, removed int // both 0 if the cases were only reordered
	}
	edgeRetargeted struct {
		from    Place
		slot    int        // the index of the target
		was     ir.BlockID // of Before
		classes [2]edgeClass
	}
	edgeMoved struct { // and leads elsewhere: its terminator is in a new block
		instrPair
		slot int
		was  ir.BlockID
	}
	edgesToNewBlock struct {
		from []ir.BlockID
		to   ir.BlockID
	}
	constructOnlyOn struct {
		side Side
		decl Place
	}
	mergeRetargeted struct {
		instrPair
		slot int // 0 for the merge block, 1 for the continue target
	}
	mergeControlChanged instrPair
)

// An edgeClass is what an edge is to the declared constructs, or in a function
// that declares none, to the loops.
type edgeClass struct {
	kind     rules.EdgeKind
	loopExit bool // of a plain edge
}

// Findings about phis.
type (
	phiOperandsChanged struct {
		instrPair
		changed [][2]int // the index of an operand on each side
		crossed bool     // two operands have changed places
	}
	phiPredsChanged instrPair
	phisBypassed    struct {
		block, movedTo ir.BlockID
		preds          []ir.BlockID // that still go straight to block
	}
	phiMissesStore struct {
		phi              Place
		slot             int        // the index of the operand
		variable, stored ir.Operand // of Before
	}
)

// Findings about loops.
type (
	loopAdded          struct{ blocks []ir.BlockID }
	loopRemoved        struct{ header ir.BlockID } // of Before
	loopEntriesChanged struct{ entries [2][]ir.BlockID }
	convergentCrossed  struct {
		at       Place
		crossing loopCrossing
	}
)

// A loopCrossing gives the headers of the loop of Before that some code left,
// and of the loop of After that it entered. Either may be NoBlock.
type loopCrossing struct{ left, entered ir.BlockID }

var noCrossing = loopCrossing{ir.NoBlock, ir.NoBlock}

// Findings outside the bodies of functions.
type (
	languageChanged  struct{}
	prototypesOnlyOn struct {
		side  Side
		names []string
	}
	declOnlyOn struct {
		side Side
		decl *ir.Instr
	}
	declChanged       struct{ was, now *ir.Instr }
	globalRenamed     struct{ was, now ir.Symbol }
	globalRetyped     struct{ global ir.Symbol }
	globalRedecorated struct{ global ir.Symbol } // in its type
)

// A subject is the blocks of each side that a finding is about.
type subject = [2][]ir.BlockID

// A report keeps the first few findings of each kind, and counts them all.
type report struct {
	kept  [kinds][]reported
	total [kinds]int
}

type reported struct {
	finding finding
	about   subject
}

// mostKept returns how many findings of a kind a report keeps.
func (k Kind) mostKept() int {
	if k <= DeclChanged {
		return 5
	}
	return 3
}

func (r *report) add(k Kind, about subject, f finding) {
	r.total[k]++
	if r.total[k] <= k.mostKept() {
		r.kept[k] = append(r.kept[k], reported{f, about})
	}
}

// addFirst is add for a finding that must not be among those only counted.
func (r *report) addFirst(k Kind, about subject, f finding) {
	rest := r.kept[k][:min(len(r.kept[k]), k.mostKept()-1)]
	r.kept[k] = append([]reported{{f, about}}, rest...)
	r.total[k]++
}
