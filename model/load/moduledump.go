package load

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// moduleFacts is what tells two dumps of a module apart outside their functions.
type moduleFacts struct {
	text      []byte // the whole dump
	step      int    // the last one before it
	rest      digest
	variables digest
	count     int // of variables
}

func factsOf(d dump, step int) moduleFacts {
	m := moduleFacts{text: bytes.TrimSpace(d.text), step: step}
	for gap := range d.outside() {
		for line := range bytes.Lines(gap.text) {
			if !isBlank(line) {
				m.rest = m.rest.then(digest(maphash.Bytes(digestSeed, bytes.TrimSpace(line))))
			}
			if line[0] == '@' {
				m.variables = m.variables.then(digestOf(line, exact))
				m.count++
			}
		}
	}
	return m
}

func (h *history) observeModule(d dump, at dumpContext) {
	old, earlier := h.module, h.inModule
	now := len(h.entries) - 1
	inside := false // some function has changed
	present := make(map[*function]bool, len(d.funcs))
	for _, c := range d.funcs {
		f := h.function(c.name)
		present[f] = true
		changed := h.observeFunction(f, c, h.contextFor(f, at))
		inside = inside || changed
	}
	for _, f := range earlier {
		if !present[f] && f.last().form != gone {
			h.delete(f, at)
			inside = true
		}
	}
	h.inModule = slices.DeleteFunc(h.inModule, func(f *function) bool { return !present[f] })
	h.module.step = now
	if inside || h.edited || !bytes.Equal(old.text, bytes.TrimSpace(d.text)) {
		h.module = factsOf(d, now)
		h.addModuleDump(d, old, at)
	} else if hiddenOnModule := h.hiddenOnModuleAfter(old.step); len(hiddenOnModule) == 1 && !h.entries[hiddenOnModule[0]].changed {
		h.entries[hiddenOnModule[0]].Hidden = false
	}
	h.edited, h.inlined = false, 0
}

// contextFor notes in a dump's context that its pass, having run on other functions, is
// unlikely to have changed f.
func (h *history) contextFor(f *function, at dumpContext) dumpContext {
	e := &h.entries[at.after]
	if e.function != "" && e.function != f.name && e.pass != argumentPromotionPass && e.pass != inlinerPass {
		at.silent = unannounced
	}
	return at
}

// delete notes that a dump of the module lacks f. The inliner deletes what it has
// inlined everywhere, without a word, and no other pass on a function deletes any.
func (h *history) delete(f *function, at dumpContext) {
	suspects := h.hiddenOnModuleAfter(f.seen)
	if h.inlined > f.seen {
		suspects = union(suspects, []int{h.inlined})
		if len(h.entries[at.after].funcs) > 0 {
			at.after = 0
		}
	}
	h.record(&f.versions, code{name: f.name}, suspects, h.contextFor(f, at))
	f.seen, f.suspects = len(h.entries)-1, nil
}

// addModuleDump credits what has changed outside the functions. Passes on functions
// add declarations, variables and metadata, which their own dumps do not show;
// that is no change by the pass whose dump happens to show them first.
func (h *history) addModuleDump(d dump, old moduleFacts, at dumpContext) {
	n, m := len(h.entries)-1, h.module
	switch {
	case len(h.modules) == 0:
		if at.after > 0 && h.entries[0].Line != at.line {
			addCaveat(&h.entries[0].Source, "Declarations are borrowed from the first dump of the whole module.")
		}
	case h.edited && m.variables != old.variables && m.count <= old.count, !h.edited && m.rest != old.rest:
		n = max(h.credit(h.hiddenOnModuleAfter(old.step), at), h.modules[len(h.modules)-1].step)
	}
	h.modules = append(h.modules, moduleDump{d.excerpt, n, groupsOf(d)})
}

// groupsOf returns the attribute group of each function of a dump that has one.
func groupsOf(d dump) map[string]string {
	groups := make(map[string]string, len(d.funcs))
	for _, c := range d.funcs {
		_, define, _ := bytes.Cut(c.text, []byte("define "))
		define, _ = cutLine(define)
		if i := bytes.LastIndex(define, []byte(" #")); i >= 0 {
			group, _, _ := bytes.Cut(define[i+1:], []byte(" "))
			groups[c.name] = string(group)
		}
	}
	return groups
}
