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
				m.variables, m.count = m.variables.then(digestOf(line, exact)), m.count+1
			}
		}
	}
	return m
}

func (h *history) seeModule(d dump, at sighting) {
	old, now, earlier := h.module, len(h.entries)-1, h.inModule
	inside, present := false, make(map[*function]bool, len(d.funcs))
	for _, c := range d.funcs {
		f := h.function(c.name)
		inside, present[f] = h.seeFunction(f, c, h.elsewhere(f, at)) || inside, true
	}
	for _, f := range earlier {
		if !present[f] && f.last().form != gone {
			h.delete(f, at)
			inside = true
		}
	}
	h.inModule = slices.DeleteFunc(h.inModule, func(f *function) bool { return !present[f] })
	if h.module.step = now; inside || h.edited || !bytes.Equal(old.text, bytes.TrimSpace(d.text)) {
		h.module = factsOf(d, now)
		h.addFrame(d, old, at)
	} else if unseen := h.unseenAfter(old.step); len(unseen) == 1 && !h.entries[unseen[0]].changed {
		h.entries[unseen[0]].Hidden = false
	}
	h.edited, h.inlined = false, 0
}

// elsewhere adds to a sighting that its pass, having run on other functions, is
// unlikely to have changed f.
func (h *history) elsewhere(f *function, at sighting) sighting {
	if e := &h.entries[at.after]; e.function != "" && e.function != f.name && e.pass != promotesArguments && e.pass != inlines {
		at.silent = unannounced
	}
	return at
}

// delete notes that a dump of the module lacks f. The inliner deletes what it has
// inlined everywhere, without a word, and no other pass on a function deletes any.
func (h *history) delete(f *function, at sighting) {
	suspects := h.unseenAfter(f.seen)
	if h.inlined > f.seen {
		if suspects = union(suspects, []int{h.inlined}); len(h.entries[at.after].funcs) > 0 {
			at.after = 0
		}
	}
	h.record(&f.versions, code{name: f.name}, suspects, h.elsewhere(f, at))
	f.seen, f.suspects = len(h.entries)-1, nil
}

// addFrame credits what has changed outside the functions. Passes on functions
// add declarations, variables and metadata, which their own dumps do not show;
// that is no change by the pass whose dump happens to show them first.
func (h *history) addFrame(d dump, old moduleFacts, at sighting) {
	n, m := len(h.entries)-1, h.module
	switch {
	case len(h.frames) == 0:
		if at.after > 0 && h.entries[0].Line != at.line {
			addCaveat(&h.entries[0].Source, "Declarations are borrowed from the first dump of the whole module.")
		}
	case h.edited && m.variables != old.variables && m.count <= old.count, !h.edited && m.rest != old.rest:
		n = max(h.credit(h.unseenAfter(old.step), at), h.frames[len(h.frames)-1].step)
	}
	h.frames = append(h.frames, frame{d.excerpt, n, groupsOf(d)})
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
