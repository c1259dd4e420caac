package load

import (
	"bytes"
	"slices"
	"sort"
)

// maxSuspects is how many earlier steps, the latest ones, a step may name.
const maxSuspects = 256

// A history works out which pass made each change that a log shows.
//
// Dumps of different functions interleave, and a pass's result may first show
// many dumps later. So each function keeps its own versions, by the step that
// made them, and a list of suspects: the passes that ran on it since it was last
// shown whole, and whose result was hidden.
//
// The invariant is that a function's latest version is right, unless one of its
// suspects changed it. When the next whole dump equals that version, the
// suspects are cleared. When it differs, the last pass that can have made the
// change gets the new version, and names the others as its suspects.
type history struct {
	entries        []entry
	funcs          map[string]*function
	order          []*function // as first seen
	modules        []moduleDump
	hiddenOnModule []int // the steps that may have changed any function, and had no dump of their own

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

// A moduleDump is a dump of the whole module. It supplies all but the functions from one step on.
type moduleDump struct {
	excerpt
	step   int
	groups map[string]string // the attribute group of each function, by its name
}

// A dumpContext says where in the log a dump stands.
type dumpContext struct {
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
		h.funcs[name] = f
		h.order = append(h.order, f)
	}
	return f
}

// hide notes that the log does not show what step n did to some functions, or
// if none is named, to the module.
func (h *history) hide(n int, funcs []string) {
	h.entries[n].Hidden = true
	if len(funcs) == 0 {
		h.hiddenOnModule = append(h.hiddenOnModule, n)
	}
	for _, name := range funcs {
		h.function(name).suspect(n)
	}
}

// hiddenOnModuleAfter returns the steps after n that may have changed anything.
func (h *history) hiddenOnModuleAfter(n int) []int {
	return h.hiddenOnModule[max(sort.SearchInts(h.hiddenOnModule, n+1), len(h.hiddenOnModule)-maxSuspects):]
}

// suspectsOf returns, in order, the steps that may have changed f since it was seen.
func (h *history) suspectsOf(f *function) []int {
	return union(f.suspects, h.hiddenOnModuleAfter(f.seen))
}

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	all = slices.Compact(all)
	return all[max(0, len(all)-maxSuspects):]
}

// observe takes in a dump.
func (h *history) observe(d dump, at dumpContext) {
	if input := &h.entries[0]; input.Line == 0 && (d.module || len(d.funcs) > 0) {
		input.Line = at.line
		if at.after > 0 {
			input.Caveat = "The log does not show its input, so this is its first dump, taken after " +
				h.entries[at.after].pass + "."
		}
	}
	if d.module {
		h.observeModule(d, at)
		return
	}
	for _, c := range d.funcs {
		f := h.function(c.name)
		take := h.observeFunction
		if c.form == partial && !c.allBlocks && f.last().form != gone {
			take = h.observeLoop
		}
		changed := take(f, c, at)
		h.edited = h.edited || changed
	}
	if e := &h.entries[at.after]; e.pass == argumentPromotionPass && e.changed {
		h.outdateCallers(at.after)
	}
}

// outdateCallers notes that step n has changed what its functions take, and that no
// dump shows their callers yet. The old calls may still have the right types.
func (h *history) outdateCallers(n int) {
	for _, f := range h.order {
		last := f.last()
		if last.form != whole || f.seen >= n || !slices.Contains(f.suspects, n) {
			continue
		}
		blocks, _ := afterLine(last.text, "define ")
		body := excerpt{
			blocks[:max(bytes.LastIndex(blocks, []byte("}")), 0)], last.skip + countLines(before(last.text, blocks)),
		}
		f.versions = append(f.versions, version{code{excerpt: body, name: f.name, form: partial, allBlocks: true}, n})
	}
}

// observeFunction takes in all of a function, and reports whether it has changed.
func (h *history) observeFunction(f *function, c code, at dumpContext) (changed bool) {
	if at.after == 0 && f.loop.text != nil && hasAllBlocks(c, f.loop) {
		h.clearLastSuspect(f)
	}
	versions, suspects := &f.versions, h.suspectsOf(f)
	if c.form == machine {
		versions = &f.machine
	} else if f.last().form == gone {
		h.inModule = append(h.inModule, f)
	}
	switch {
	case len(*versions) == 0 && (c.form != machine && len(h.modules) == 0 || h.entries[0].Line == at.line):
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
	f.seen = len(h.entries) - 1
	f.suspects, f.blocks = nil, nil
	f.loop = code{}
	return changed
}

// observeLoop takes in some blocks of a function, and reports whether they have
// changed. A pass that changed them may have changed others too, and so stays
// a suspect until the whole function shows.
func (h *history) observeLoop(f *function, c code, at dumpContext) (changed bool) {
	suspects := h.suspectsOf(f)
	sameLoop := f.loop.text != nil && isSameLoop(f.loop, c)
	if !sameCode(f.loop, c) {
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
		h.entries[n].Caveat = "The dump holds only the loop and the blocks next to it. " +
			"The pass may have changed others."
		f.suspect(n)
	case sameLoop && at.after == 0:
		h.clearLastSuspect(f)
	}
	f.loop, f.loopStep = c, last
	return changed
}

// clearLastSuspect clears the last pass on f, whose loop has turned out as it was before.
func (h *history) clearLastSuspect(f *function) {
	if i := len(f.suspects) - 1; i >= 0 && f.suspects[i] > f.loopStep && !h.entries[f.suspects[i]].changed {
		h.entries[f.suspects[i]].Hidden = false
		f.suspects = f.suspects[:i]
	}
}

// learnBlocks adds the blocks of a loop to those known, and reports whether any is new.
func (f *function) learnBlocks(c code) (fresh bool) {
	learn := func(c code, p precision) {
		for block := range blocksOf(c) {
			d := digestOf(block, p)
			fresh = fresh || d != 0 && !f.blocks[d]
			f.blocks[d] = true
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
func (h *history) record(versions *[]version, c code, suspects []int, at dumpContext) int {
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
func (h *history) credit(suspects []int, at dumpContext) int {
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
	if e.pass == argumentPromotionPass && !e.callersSuspected {
		e.callersSuspected = true
		h.suspectInCallers(n)
	}
	if !e.changed || e.Hidden {
		e.Line = at.line
	}
	e.changed, e.Hidden = true, false
	e.Caveat = ""
	e.Suspects = union(e.Suspects, suspects[:sort.SearchInts(suspects, n)])
	if unlisted != "" {
		e.Unlisted = unlisted
	}
	if e.pass == inlinerPass {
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
