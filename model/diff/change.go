package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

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

// room returns how many sentences a kind may have.
func (k Kind) room() int {
	if k <= DeclChanged {
		return 5
	}
	return 3
}

// A report gathers changes, and words only those that it keeps.
type report struct {
	kept  [kinds][]Change
	total [kinds]int
}

// A subject is the blocks that a change is about.
type subject = [2][]ir.BlockID

func (r *report) add(k Kind, blocks subject, text func() string) {
	if r.total[k]++; r.total[k] <= k.room() {
		for s := range blocks {
			blocks[s] = slices.DeleteFunc(slices.Clone(blocks[s]), func(b ir.BlockID) bool { return b == ir.NoBlock })
		}
		r.kept[k] = append(r.kept[k], Change{k, text() + ".", blocks})
	}
}

// addFirst is add for a change that must not be among those only counted.
func (r *report) addFirst(k Kind, blocks subject, text func() string) {
	rest := r.kept[k][:min(len(r.kept[k]), k.room()-1)]
	r.kept[k] = append([]Change{{k, text() + ".", blocks}}, rest...)
	r.total[k]++
}

func (r *report) changes() []Change {
	var all []Change
	for k, kept := range r.kept {
		if more := r.total[k] - len(kept); more > 0 { // the last makes way for the count, and gives it its blocks
			kept[len(kept)-1].Text = fmt.Sprintf("And %d more %ss %s.", more+1, kindNames[k][0], kindNames[k][1])
		}
		all = append(all, kept...)
	}
	return all
}

// listed names the first few items, and counts the rest.
func listed[T any](items []T, name func(T) string) string { return phrase.Series(items, 4, name) }

// capital starts a sentence with words of ours, never with a name.
func capital(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// quoted sets code off from the words around it, and cuts it if it is long.
func quoted(code string) string {
	const longest = 72
	if runes := []rune(code); len(runes) > longest {
		code = string(runes[:longest-1]) + "…"
	}
	return "`" + code + "`"
}
