package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A blockSource is a node that is read as a block.
type blockSource struct {
	*node
	ports map[string]string // the text of its record's fields

	title string   // the first line of its label; nodes with one title share their choice
	name  string   // unique in the function
	code  []string // never empty

	// sharesName is set if name and code do not follow from this node's label
	// alone, so that a change to another node could change them.
	sharesName bool

	block *ir.Block // as read
	exits []*edge   // for the targets of its merges and its terminator, in their order
}

// nameBlocks gives each block its name and its code, from titles and labels.
//
// A block is named by its title. Where several have one title, they are named
// by their ids, and one of them is the original: the node whose id is the
// title, else the first that has code. The others are copies of it if they
// have no code or the same code, which is how node splitting is drawn. If their
// code differs, the title is a line of code that they happen to start with.
func nameBlocks(blocks []*blockSource) {
	groups := map[string][]*blockSource{}
	for _, b := range blocks {
		groups[b.title] = append(groups[b.title], b)
	}
	taken := map[string]int{}
	for _, b := range blocks {
		group := groups[b.title]
		if b == group[0] {
			shareCode(group)
		}
		b.name = b.title
		if len(group) > 1 {
			b.name = b.plainID()
		}
		b.name = uniqueName(taken, b.name)
		b.sharesName = len(group) > 1 || b.name != b.title
	}
}

// shareCode settles the code of the blocks that have one title.
func shareCode(group []*blockSource) {
	title := group[0].title
	i := slices.IndexFunc(group, func(b *blockSource) bool { return b.plainID() == title })
	if i < 0 {
		i = slices.IndexFunc(group, func(b *blockSource) bool { return len(b.code) > 0 })
	}
	original := group[max(i, 0)]
	if len(original.code) == 0 {
		original.code = []string{defaultAction(title)}
	}
	shared := original.code
	isCopy := func(b *blockSource) bool { return len(b.code) == 0 || slices.Equal(b.code, shared) }
	allCopies := !slices.ContainsFunc(group, func(b *blockSource) bool { return !isCopy(b) })
	for _, b := range group {
		keepsName := allCopies || isCopy(b) && original.plainID() == title
		if len(b.code) == 0 {
			b.code = shared
		}
		if !keepsName {
			b.code = slices.Concat([]string{title}, b.code)
		}
	}
}

func defaultAction(title string) string { return "do " + title }

// plainID returns a node's id as a name.
func (n *node) plainID() string { return cmp.Or(strings.TrimSpace(unescapeID(n.id)), "_") }

func unescapeID(id string) string { return strings.ReplaceAll(id, `\\`, `\`) }
