package align

import (
	"context"
	"iter"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A Relation says how far apart the two sides' versions of something are.
type Relation uint8

// The relations, the closest first.
const (
	Same  Relation = iota // but for numbering, names and debug information
	Code                  // the graphs are the same, and the instructions are not
	Graph                 // the blocks or edges differ, or only one side has the function
)

// String returns the relation's name in JSON output.
func (r Relation) String() string { return [...]string{"same", "code", "graph"}[r] }

// A Parting is a function whose versions are further apart after a row than before it.
type Parting struct {
	Func     string // empty for what stands outside functions
	Relation Relation
}

// String returns the parting as a sentence.
func (p Parting) String() string {
	switch {
	case p.Func == "":
		return "What stands outside the functions differs."
	case p.Relation == Code:
		return "The code of " + p.Func + " differs."
	}
	return "The graph of " + p.Func + " differs."
}

// An Outcome is how the programs compare after a row.
type Outcome struct {
	Row      int
	Relation Relation     // of the row's function, or for a pass on the module, the furthest of all
	Partings []Parting    // the functions first
	Apart    int          // the functions that differ
	Diff     *diff.Module // nil if the row changes nothing, or with Err
	Err      error        // a side cannot be read, so Relation is that of the last row that could
}

// Compare yields the outcome of each row from one on. It stops early if ctx ends.
func (a *Alignment) Compare(ctx context.Context, from int) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) {
		known := relations{}
		if from > 0 {
			if d, err := a.diff(a.Rows[from-1]); err == nil {
				known.update(d, a.only)
			}
		}
		for i := from; i < len(a.Rows) && ctx.Err() == nil; i++ {
			row := a.Rows[i]
			o := Outcome{Row: i}
			if i == 0 || row.Changed() {
				o.Diff, o.Err = a.diff(row)
			}
			if o.Diff != nil {
				o.Partings = known.update(o.Diff, a.scope(row))
			}
			o.Relation = known.of(a.scope(row))
			o.Apart = len(known)
			if known[""] > Same {
				o.Apart--
			}
			if !yield(o) {
				return
			}
		}
	}
}

// scope returns the one function that a row is about, or nothing.
func (a *Alignment) scope(row Row) string {
	if row.Func != "" {
		return row.Func
	}
	return a.only
}

func (a *Alignment) diff(row Row) (*diff.Module, error) {
	other, err := a.Steps[Other].At(row.Spans[Other].Last)
	if err != nil {
		return nil, err
	}
	own, err := a.Steps[Own].At(row.Spans[Own].Last)
	if err != nil {
		return nil, err
	}
	return diff.Compare(other, own, diff.Options{}), nil
}

// relations holds what differs, by function. The empty name is for what stands outside them.
type relations map[string]Relation

func (known relations) of(scope string) (furthest Relation) {
	if scope != "" {
		return known[scope]
	}
	for _, r := range known {
		furthest = max(furthest, r)
	}
	return furthest
}

// update takes in the comparison of one function, or of everything, and returns what has parted.
func (known relations) update(d *diff.Module, scope string) (partings []Parting) {
	seen := map[string]bool{}
	set := func(name string, r Relation) {
		if r > known[name] {
			partings = append(partings, Parting{name, r})
		}
		known[name], seen[name] = r, true
		if r == Same {
			delete(known, name)
		}
	}
	for _, f := range d.Funcs {
		if scope == "" || f.Name == scope {
			set(f.Name, max(Relate(f), known.hiddenIn(f)))
		}
	}
	if scope != "" {
		return partings
	}
	if len(d.Changes()) > 0 && (known[""] > Same || len(known) == 0) {
		set("", Code)
	}
	for name := range known {
		if !seen[name] {
			delete(known, name)
		}
	}
	return partings
}

// hiddenIn returns what was known of a function that a side does not show
// whole. A fragment can show that two versions differ, but not that they agree.
func (known relations) hiddenIn(f *diff.Func) Relation {
	if f.State() == diff.NotShown || hasFragment(f) {
		return known[f.Name]
	}
	return Same
}

func hasFragment(f *diff.Func) bool {
	return slices.ContainsFunc(f.Funcs[:], func(f *ir.Func) bool { return f != nil && f.Partial })
}

// Relate returns how far apart two versions of a function are seen to be.
func Relate(f *diff.Func) Relation {
	switch {
	case f.State() == diff.NotShown || !f.Changed():
		return Same
	case hasFragment(f):
		return Code
	case f.Funcs[Own] != nil && f.Funcs[Other] != nil && sameGraph(f.Funcs[Own], f.Funcs[Other]):
		return Code
	}
	return Graph
}

// sameGraph reports whether the reachable blocks of two functions correspond one to one, with their targets in order.
func sameGraph(f, g *ir.Func) bool {
	forth, back := map[ir.BlockID]ir.BlockID{}, map[ir.BlockID]bool{}
	for work := [][2]ir.BlockID{{f.Entry(), g.Entry()}}; len(work) > 0; work = work[1:] {
		x, y := work[0][0], work[0][1]
		if partner, met := forth[x]; met && partner == y {
			continue
		} else if met || back[y] {
			return false
		}
		forth[x], back[y] = y, true
		xs, ys := targets(f, x), targets(g, y)
		if len(xs) != len(ys) {
			return false
		}
		for i := range xs {
			work = append(work, [2]ir.BlockID{xs[i], ys[i]})
		}
	}
	return true
}

func targets(f *ir.Func, id ir.BlockID) []ir.BlockID {
	if b := f.Block(id); b != nil && b.Term() != nil {
		return b.Term().Targets
	}
	return nil
}

// Changes returns, in words, what would make the other side's version of something that has parted into the own.
func (o Outcome) Changes(p Parting) (sentences []string) {
	changes := o.Diff.Changes()
	if i := slices.IndexFunc(o.Diff.Funcs, func(f *diff.Func) bool { return f.Name == p.Func }); i >= 0 {
		changes = o.Diff.Funcs[i].Changes()
	}
	for _, c := range changes {
		sentences = append(sentences, c.Text)
	}
	return sentences
}
