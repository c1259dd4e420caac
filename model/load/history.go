package load

import (
	"slices"
	"sort"
)

// maxSuspects is how many earlier steps, the latest ones, a step may name.
const maxSuspects = 256

// A history credits what the dumps of a log show to its passes. Dumps of
// different functions interleave, and a pass's result may first show many dumps
// later, so it keeps each function's versions apart, by the step that made them.
type history struct {
	entries []entry
	funcs   map[string]*function
	order   []*function // as first seen
	frames  []frame
	unseen  []int // the steps that may have changed any function, and had no dump of their own

	module   moduleFacts // of the last module dump
	inModule []*function // its functions, and those seen since
	edited   bool        // a function has changed since then, in a dump of less than the module
	inlined  int         // the last step since then at which the inliner changed something
}

// A function is the versions of one function.
type function struct {
	name     string
	versions []version // of LLVM IR, by step
	machine  []version

	seen     int             // the last step at which a dump showed all of it
	suspects []int           // the later steps that may have changed it
	blocks   map[digest]bool // what its blocks have been since then; made when a loop needs it
	loop     code            // the last dump of a loop since then
	loopStep int             // the last step before that dump
}

// A version is a function's code from one step on.
type version struct {
	code
	step int
}

// A frame is a dump of the module, which supplies all but the functions from one step on.
type frame struct {
	excerpt
	step   int
	groups map[string]string // the attribute group of each function, by its name
}

// A sighting is the circumstances of a dump.
type sighting struct {
	line   int
	after  int    // the step whose result it is, or 0 if it precedes a pass
	silent string // a pass without a banner that ran just before
}

func (f *function) last() code {
	if len(f.versions) == 0 {
		return code{}
	}
	return f.versions[len(f.versions)-1].code
}

func (f *function) suspect(n int) {
	if i, known := slices.BinarySearch(f.suspects, n); !known {
		f.suspects = slices.Insert(f.suspects, i, n)
		f.suspects = f.suspects[max(0, len(f.suspects)-maxSuspects):]
	}
}

func (h *history) function(name string) *function {
	f := h.funcs[name]
	if f == nil {
		f = &function{name: name}
		h.funcs[name], h.order = f, append(h.order, f)
	}
	return f
}

// hide notes that the log does not show what step n did to some functions, or
// if none is named, to the module.
func (h *history) hide(n int, funcs []string) {
	h.entries[n].Hidden = true
	if len(funcs) == 0 {
		h.unseen = append(h.unseen, n)
	}
	for _, name := range funcs {
		h.function(name).suspect(n)
	}
}

// unseenAfter returns the steps after n that may have changed anything.
func (h *history) unseenAfter(n int) []int {
	return h.unseen[max(sort.SearchInts(h.unseen, n+1), len(h.unseen)-maxSuspects):]
}

// suspectsOf returns, in order, the steps that may have changed f since it was seen.
func (h *history) suspectsOf(f *function) []int { return union(f.suspects, h.unseenAfter(f.seen)) }

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	all = slices.Compact(all)
	return all[max(0, len(all)-maxSuspects):]
}

// see takes in a dump.
func (h *history) see(d dump, at sighting) {
	if input := &h.entries[0]; input.Line == 0 && (d.module || len(d.funcs) > 0) {
		if input.Line = at.line; at.after > 0 {
			input.Caveat = "The log does not show its input, so this is its first dump, taken after " + h.entries[at.after].pass + "."
		}
	}
	if d.module {
		h.seeModule(d, at)
		return
	}
	for _, c := range d.funcs {
		if f := h.function(c.name); c.form == partial && !c.allBlocks && f.last().form != gone {
			h.edited = h.seeLoop(f, c, at) || h.edited
		} else {
			h.edited = h.seeFunction(f, c, at) || h.edited
		}
	}
}

// seeFunction takes in all of a function, and reports whether it has changed.
func (h *history) seeFunction(f *function, c code, at sighting) (changed bool) {
	if at.after == 0 && f.loop.text != nil && holds(c, f.loop) {
		h.acquit(f)
	}
	versions, suspects := &f.versions, h.suspectsOf(f)
	if c.form == machine {
		versions = &f.machine
	} else if f.last().form == gone {
		h.inModule = append(h.inModule, f)
	}
	switch {
	case len(*versions) == 0 && (c.form != machine && len(h.frames) == 0 || h.entries[0].Line == at.line):
		*versions = []version{{c, 0}}
		if at.after > 0 {
			e := &h.entries[at.after]
			e.Hidden = true
			if h.entries[0].Line != at.line {
				e.Caveat = "What no earlier dump holds is shown at the steps before as it is here."
			}
		}
	case len(*versions) > 0 && sameCode((*versions)[len(*versions)-1].code, c):
		for _, n := range suspects {
			h.entries[n].Hidden = h.entries[n].Hidden && (len(suspects) > 1 || h.entries[n].changed)
		}
	default:
		h.record(versions, c, suspects, at)
		changed = true
	}
	f.seen, f.suspects, f.blocks, f.loop = len(h.entries)-1, nil, nil, code{}
	return changed
}

// seeLoop takes in some blocks of a function, and reports whether they have
// changed. A pass that changed them may have changed others too, and so stays
// a suspect until the whole function shows.
func (h *history) seeLoop(f *function, c code, at sighting) (changed bool) {
	suspects := h.suspectsOf(f)
	sameLoop := f.loop.text != nil && isSameLoop(f.loop, c)
	if changed = !sameCode(f.loop, c); changed {
		changed = f.learnBlocks(c) || sameLoop
	}
	last := len(h.entries) - 1
	if sameLoop { // nothing but the last pass lies between the two dumps
		suspects = slices.DeleteFunc(suspects, func(n int) bool {
			return n != last && (!h.entries[n].Hidden || !h.entries[n].changed && at.after == 0)
		})
	}
	switch {
	case changed:
		n := h.record(&f.versions, c, suspects, at)
		h.entries[n].Caveat = "The dump holds only the loop and the blocks next to it. The pass may have changed others."
		f.suspect(n)
	case sameLoop && at.after == 0:
		h.acquit(f)
	}
	f.loop, f.loopStep = c, last
	return changed
}

// acquit clears the last pass on f, whose loop has turned out as it was before.
func (h *history) acquit(f *function) {
	if i := len(f.suspects) - 1; i >= 0 && f.suspects[i] > f.loopStep && !h.entries[f.suspects[i]].changed {
		h.entries[f.suspects[i]].Hidden, f.suspects = false, f.suspects[:i]
	}
}

// learnBlocks adds the blocks of a loop to those known, and reports whether any is new.
func (f *function) learnBlocks(c code) (fresh bool) {
	learn := func(c code, p precision) {
		for block := range blocksOf(c) {
			d := digestOf(block, p)
			fresh, f.blocks[d] = fresh || d != 0 && !f.blocks[d], true
		}
	}
	if f.blocks == nil {
		f.blocks = map[digest]bool{}
		learn(f.last(), exact)
		learn(f.last(), loose)
		fresh = false
	}
	if f.last().form == whole {
		learn(c, exact)
	}
	learn(c, loose)
	return fresh
}

// record adds a version, and returns the step that is credited with it.
func (h *history) record(versions *[]version, c code, suspects []int, at sighting) int {
	n := h.credit(suspects, at)
	if last := len(*versions) - 1; last >= 0 && (*versions)[last].step >= n {
		(*versions)[last].code = c
	} else {
		*versions = append(*versions, version{c, n})
	}
	return n
}

// credit marks the last step that can have made a change as changed, and
// returns it. The others become its suspects.
func (h *history) credit(suspects []int, at sighting) int {
	n, unlisted := at.after, at.silent
	switch {
	case n > 0:
	case len(suspects) > 0:
		n = suspects[len(suspects)-1]
	default:
		n = len(h.entries) - 1
		if unlisted == "" {
			unlisted = unannounced
		}
	}
	e := &h.entries[n]
	if e.pass == promotesArguments && !e.spread {
		e.spread = true
		h.suspectInCallers(n)
	}
	if !e.changed || e.Hidden {
		e.Line = at.line
	}
	e.changed, e.Hidden, e.Caveat = true, false, ""
	e.Suspects = union(e.Suspects, suspects[:sort.SearchInts(suspects, n)])
	if unlisted != "" {
		e.Unlisted = unlisted
	}
	if e.pass == inlines {
		h.inlined = max(h.inlined, n)
	}
	return n
}

// suspectInCallers makes step n a suspect in the callers of its functions.
func (h *history) suspectInCallers(n int) {
	for _, callee := range h.entries[n].funcs {
		for _, f := range h.order {
			if f.seen < n && (contains(f.last().text, "@"+callee+"(") || contains(f.last().text, callee+`"(`)) {
				f.suspect(n)
			}
		}
	}
}
