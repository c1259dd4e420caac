package shape

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A route is an exit of a block that must be written, with the edge of the
// file that it takes its attributes from, if there is one.
type route struct {
	exit
	from ir.BlockID
	old  *oldRoute

	ordered bool // its place among the edges of its node has a meaning
}

// An oldRoute is an exit as it was read.
type oldRoute struct {
	exit
	*edge
	source *blockSource
	reused bool
}

// rewriteEdges writes the exits of each block whose exits have changed.
func (w *rewriter) rewriteEdges() {
	var olds []*oldRoute
	var routes []*route
	unchanged := map[ir.BlockID]bool{}
	for _, source := range w.old.blocks {
		w.spellOutRepeats(source)
		exits := exitsOf(w.file.m, w.old.f, source.block)
		b := w.f.Block(source.block.ID)
		if b != nil && slices.Equal(exits, exitsOf(w.m, w.f, b)) {
			unchanged[b.ID] = true
			continue
		}
		for i, e := range source.exits {
			olds = append(olds, &oldRoute{exit: exits[i], edge: e, source: source})
			w.dropped[e] = true
			w.dirty[e.in] = true
		}
	}
	for b := range w.f.Blocks() {
		if unchanged[b.ID] {
			continue
		}
		reordered := w.hasNewCases(b)
		for _, x := range exitsOf(w.m, w.f, b) {
			routes = append(routes, &route{exit: x, from: b.ID, ordered: x.declares() || reordered})
		}
	}
	pairRoutes(olds, routes)
	for _, r := range routes {
		w.writeRoute(r)
	}
}

// hasNewCases reports whether b ends in a switch whose cases differ from those
// that were read. Their order says which may fall through to which.
func (w *rewriter) hasNewCases(b *ir.Block) bool {
	term, source := b.Term(), w.source(b.ID)
	if term == nil || term.Kind != ir.Switch {
		return false
	}
	return source == nil || !slices.Equal(term.Targets, source.block.Targets())
}

// spellOutRepeats has each edge that several statements name written once, and
// each invisible edge looked at again if its head is gone.
func (w *rewriter) spellOutRepeats(source *blockSource) {
	for _, e := range source.out {
		if len(e.repeats) > 0 || w.removed[source.node] || w.removed[e.to.node] {
			w.dirty[e.in] = true
		}
		for _, stmt := range e.repeats {
			w.dirty[stmt] = true
		}
	}
}

// pairRoutes gives routes the old edges that are most like them: first one with
// both ends the same, then with the same tail and role, then with the same head.
func pairRoutes(olds []*oldRoute, routes []*route) {
	type key struct {
		from ir.BlockID
		exit
		declares bool
	}
	for _, keyOf := range []func(from ir.BlockID, x exit) key{
		func(from ir.BlockID, x exit) key { return key{from, x, x.declares()} },
		func(from ir.BlockID, x exit) key { return key{from, exit{to: x.to}, x.declares()} },
		func(from ir.BlockID, x exit) key { return key{from, exit{role: x.role}, x.declares()} },
		func(_ ir.BlockID, x exit) key { return key{exit: exit{to: x.to}, declares: x.declares()} },
	} {
		free := map[key][]*oldRoute{}
		for _, old := range olds {
			if k := keyOf(old.source.block.ID, old.exit); !old.reused {
				free[k] = append(free[k], old)
			}
		}
		for _, r := range routes {
			if k := keyOf(r.from, r.exit); r.old == nil && len(free[k]) > 0 {
				r.old = free[k][0]
				r.old.reused = true
				free[k] = free[k][1:]
			}
		}
	}
}

// writeRoute leaves a route's edge in its statement if it can, and else appends it.
func (w *rewriter) writeRoute(r *route) {
	from, to := w.id(r.from), w.id(r.to)
	var list attrs
	var text string // on the edge, which may come from the port that it leaves by
	if old := r.old; old != nil {
		sameTail, sameHead := old.source.block.ID == r.from, old.exit.to == r.to
		if sameTail && sameHead && !r.ordered && w.dropped[old.edge] {
			w.dropped[old.edge] = false
			has := old.defaults.with(old.own)
			w.updated[old.edge] = old.own.with(roleAttrs(r.role, old.source.text(old.edge), has))
			return
		}
		list = slices.DeleteFunc(slices.Clone(old.defaults.with(old.own)), func(a attr) bool { return a.key == "key" })
		text = cmp.Or(old.value(ownAttr), old.value("label"))
		if sameTail {
			from = w.operand(*old.from)
			text = old.source.text(old.edge)
		} else if roleOf(text) != noRole { // it answered the question of another node
			list = slices.DeleteFunc(list, func(a attr) bool { return a.key == "label" || a.key == ownAttr })
			text = ""
		}
		if sameHead {
			to = w.operand(*old.edge.to)
		}
	}
	list = list.with(roleAttrs(r.role, text, list))
	w.appended = append(w.appended, from+" -> "+to+w.attrList(w.againstDefaults(list, r.old != nil)))
}

// roleAttrs returns what gives a role to an edge that has some text and
// attributes. A label in the user's own words is kept.
func roleAttrs(r role, text string, has attrs) attrs {
	switch r {
	case mergeRole:
		return attrs{{key: "label", value: string(r)}, {key: "style", value: "dashed"}}
	case continueRole:
		return attrs{{key: "label", value: string(r)}, {key: "style", value: "dotted"}}
	}
	_, hasOwn := has.get(ownAttr)
	label, _ := has.get("label")
	isOurLabel := label.value == text && slices.Contains([]role{noRole, whenTrue, whenFalse, byDefault}, role(text))
	switch {
	case !hasOwn && roleOf(text) == r:
		return nil
	case !hasOwn && isOurLabel:
		return attrs{{key: "label", value: string(r)}}
	}
	return attrs{{key: ownAttr, value: cmp.Or(string(r), plainJump)}}
}

// againstDefaults returns the attributes that an appended edge needs in order
// to have those in list. The graph's last defaults reach it: an edge that has
// moved takes none of them, and a new one those that do not change its meaning.
func (w *rewriter) againstDefaults(list attrs, moved bool) attrs {
	list = slices.Clone(list)
	for _, def := range w.g.top.edgeDefaults {
		a, has := list.get(def.key)
		switch {
		case a == def:
			list = slices.DeleteFunc(list, func(a attr) bool { return a == def })
		case !has && (moved || slices.Contains([]string{"label", "style", ownAttr}, def.key)):
			written := w.file.text[def.start:def.end]
			list = append(list, attr{key: string(written[:tokenLen(written)])})
		}
	}
	return list
}
