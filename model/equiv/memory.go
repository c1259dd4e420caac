package equiv

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A variable with a name is the same object in both runs. A local, a block of the
// heap or a private variable is not: each version may put it anywhere. So where
// the earlier run shows a pointer to one, the object to which the later run points
// at that place is paired with it, and their contents are compared in turn. Any
// other pointer to the first must then lead to the second.

// A pairing says which object of the later run stands for one of the earlier.
type pairing struct {
	ids    [2]uint32
	shift  int64 // from an offset in the first to that in the second
	from   int64 // the first offset that counts
	name   string
	taints [2]sem.Taint // of the pointers that led to them
}

// scalar reports whether the later run may have y where the earlier has x. If
// they are pointers, their objects are paired: for good if that is lasting.
func (c *comparison) scalar(x, y sem.Cell, holder string, lasting bool) bool {
	if !c.strict || !interp.IsUnnamed(x) {
		return c.refines(x, y)
	}
	_, ok := c.pair(x, y, "the memory behind "+holder, lasting)
	return ok
}

// pair returns the pairing of the objects of two pointers, which is nil if the
// earlier one is gone, and reports whether there can be one.
func (c *comparison) pair(x, y sem.Cell, name string, lasting bool) (*pairing, bool) {
	areBlocks := c.runs[0].IsBlock(sem.ObjectOf(x.Bits)) && c.runs[1].IsBlock(sem.ObjectOf(y.Bits))
	if areBlocks && lasting && y.IsDefined() && sem.OffsetOf(x.Bits) != sem.OffsetOf(y.Bits) {
		return nil, false // whoever gets the address can tell, by its alignment or by freeing it
	}
	before := c.runs[0].Object(sem.ObjectOf(x.Bits))
	if before == nil {
		return nil, !y.IsPoison()
	}
	if before.IsNamed() { // it is approximate for some other reason
		return nil, c.refines(x, y)
	}
	if !y.IsDefined() || sem.ObjectOf(y.Bits) == 0 {
		return nil, false
	}
	after := c.runs[1].Object(sem.ObjectOf(y.Bits))
	if after == nil {
		return nil, false
	}
	p := &pairing{
		ids: [2]uint32{before.ID, after.ID}, shift: sem.OffsetOf(y.Bits) - sem.OffsetOf(x.Bits), from: before.Low,
		taints: [2]sem.Taint{{Approx: x.ThroughAddress().Approx}, {Approx: y.ThroughAddress().Approx}},
	}
	if old := c.pairings[before.ID]; old != nil && (lasting || old.ids == p.ids) {
		return old, old.ids == p.ids && old.shift == p.shift
	}
	switch {
	case before.IsConstant(): // a compiler may merge it with another, or with the end of one
		p.from = sem.OffsetOf(x.Bits)
		if c.constants[*p] {
			return p, true
		}
		if c.constants == nil {
			c.constants = map[pairing]bool{}
		}
		c.constants[*p] = after.IsConstant()
	case !lasting: // a compiler may pass another object with the same contents
		p.name = name
		return p, true
	case after.IsNamed() || c.overlapsPaired(p, before):
		return nil, false
	default:
		if c.pairings == nil {
			c.pairings = map[uint32]*pairing{}
			c.inverse = map[uint32]*pairing{}
		}
		c.inverse[after.ID] = p
		c.pairings[before.ID] = p
		c.paired = append(c.paired, p)
	}
	p.name = name
	c.unread = append(c.unread, p)
	return p, true
}

// overlapsPaired reports whether a pairing would put two live objects in the same bytes of the later run.
func (c *comparison) overlapsPaired(p *pairing, before *interp.Object) bool {
	other := c.inverse[p.ids[1]]
	if other == nil {
		return false
	}
	o := c.runs[0].Object(other.ids[0])
	if o == nil || !o.IsLive() || !before.IsLive() {
		return false
	}
	return max(o.Low+other.shift, before.Low+p.shift) < min(o.High+other.shift, before.High+p.shift)
}

// readPaired compares the contents of the objects that have been paired since it last ran.
func (c *comparison) readPaired() {
	for len(c.unread) > 0 && !c.isFull() {
		p := c.unread[0]
		c.unread = c.unread[1:]
		c.pairedContents(p, true)
	}
}

// pairedContents compares two objects: wholly, or what has changed since the last time.
func (c *comparison) pairedContents(p *pairing, wholly bool) {
	const mostWords = 1 << 10 // of those that neither run wrote
	before, after := c.runs[0].Object(p.ids[0]), c.runs[1].Object(p.ids[1])
	if before == nil || before.Discarded {
		return
	}
	if after == nil {
		c.addText(fact{kind: freedFact, region: p.name}, p.taints, p.name, [2]string{"live", "gone"})
		return
	}
	isBlock := before.Global == nil && !before.IsLocal() && before.High < 1<<30
	if isBlock && wholly && c.pairings[before.ID] == p && after.High-p.shift < before.High {
		sizes := [2]string{fmt.Sprint(before.High, " bytes"), fmt.Sprint(after.High-p.shift, " bytes")}
		c.addText(fact{kind: freedFact, region: p.name}, p.taints, p.name, sizes)
		return
	}
	var own, other []int64
	if wholly {
		own, other = before.Words(true), after.Words(true)
	} else {
		own, other = before.Changed(interp.Comparer), after.Changed(interp.Comparer)
	}
	for _, word := range other {
		own = append(own, (4*word-p.shift)>>2, (4*word+3-p.shift)>>2)
	}
	if wholly && before.HasContents() && before.High < 1<<30 {
		for word := p.from >> 2; 4*word < before.High && word < p.from>>2+mostWords; word++ {
			own = append(own, word)
		}
	}
	c.contents([2]*interp.Object{before, after}, p, own)
}

// namedContents compares two versions of a variable, in the words that have changed since the last time.
func (c *comparison) namedContents(before, after *interp.Object) {
	if before.Global.Observed && after.Global.Observed && !before.Discarded && !before.Freed {
		words := append(before.Changed(interp.Comparer), after.Changed(interp.Comparer)...)
		c.contents([2]*interp.Object{before, after}, &pairing{from: before.Low, name: before.Name}, words)
	}
}

// contents compares some words of the earlier object with their bytes in the later.
func (c *comparison) contents(objects [2]*interp.Object, p *pairing, words []int64) {
	slices.Sort(words)
	pointer := int64(-1) << 40 // the slot of the last one
	for _, word := range slices.Compact(words) {
		slot := 4 * word &^ 7
		switch {
		case c.isFull() && c.watch == nil:
			return
		case slot == pointer:
		case c.strict && c.pointerIn(objects, p, slot):
			pointer = slot
		default:
			c.word(objects, p, word)
		}
	}
}

// pointerIn reports whether eight bytes hold a pointer to an unnamed object, and if so compares them.
func (c *comparison) pointerIn(objects [2]*interp.Object, p *pairing, at int64) bool {
	before, after := objects[0], objects[1]
	if at < p.from || at+8 > before.High || at+p.shift < after.Low || at+p.shift+8 > after.High {
		return false
	}
	if before.Global != nil && !before.IsNamed() { // it may have been initialized to one
		c.runs[0].Read(before, at, sem.Ptr)
	}
	x, ok := before.UnnamedAt(at)
	low := sem.Cell{Bits: x.Bits & sem.Mask(32), Taint: x.Taint}
	if !ok || c.runs[0].Widen(low).Bits != low.Bits { // the latter is a pointer of 32 bits, and what follows it
		return false
	}
	y := c.runs[1].Read(after, at+p.shift, sem.Ptr)
	x.Taint, y.Taint = x.Join(p.taints[0]), y.Join(p.taints[1])
	holder := fmt.Sprintf("word %d of %s", at/4, p.name)
	name := "the memory behind " + holder
	if !before.IsNamed() {
		name = fmt.Sprint("linked block ", len(c.paired)+1)
	}
	if _, ok := c.pair(x, y, name, true); !ok {
		c.addCells(fact{kind: wordFact, region: p.name, index: at / 4}, holder, sem.Ptr, [2]sem.Cell{x, y})
	}
	return true
}

func (c *comparison) word(objects [2]*interp.Object, p *pairing, word int64) {
	before, after := objects[0], objects[1]
	from, to := max(4*word, p.from), min(4*word+4, before.High)
	if from >= to {
		return
	}
	read := func(at int64, s sem.Scalar) [2]sem.Cell {
		cells := [2]sem.Cell{c.runs[0].Read(before, at, s), sem.UndefinedCell(s.Bits)}
		if at+p.shift >= after.Low && at+p.shift+int64(s.Bytes()) <= after.High {
			cells[1] = c.runs[1].Read(after, at+p.shift, s)
		}
		return cells
	}
	shown := sem.Scalar{Bits: 8 * int(to-from)}
	whole := read(from, shown)
	isAlike := whole[0].Bits == whole[1].Bits || c.isMerged(uint32(whole[0].Bits), uint32(whole[1].Bits))
	if isAlike && whole[1].IsDefined() {
		return
	}
	if shown == sem.I32 && c.strict && whole[0].Approx == sem.AddressApprox { // it may be a pointer of 32 bits
		x, y := c.runs[0].Widen(whole[0]), c.runs[1].Widen(whole[1])
		if interp.IsUnnamed(x) && c.scalar(x, y, fmt.Sprintf("word %d of a block", word), true) {
			return
		}
	}
	for at := from; at < to; at++ {
		if cells := read(at, sem.I8); !c.refines(cells[0], cells[1]) {
			if shown == sem.I32 {
				shown = c.runs[0].WordType(before, word)
			}
			for side, o := range objects {
				whole[side].Approx = max(c.approxIn(side, o, cells[side]), p.taints[side].Approx)
			}
			c.addCells(fact{kind: wordFact, region: p.name, index: word},
				fmt.Sprintf("word %d of %s", word, p.name), shown, whole)
			return
		}
	}
}

func (c *comparison) addCells(f fact, what string, s sem.Scalar, cells [2]sem.Cell) {
	if c.event > 0 {
		what += fmt.Sprint(" at event ", c.event)
	}
	n := len(c.found)
	c.add(f, cells, what, [2]string{c.runs[0].Program.ScalarText(s, cells[:1]),
		c.runs[1].Program.ScalarText(s, cells[1:])})
	if len(c.found) > n {
		c.found[n].scalar = s
	}
}

// approxIn returns the approximation of a cell of an object, whose variable may be
// borrowed from the other side.
func (c *comparison) approxIn(side int, o *interp.Object, x sem.Cell) sem.ApproxID {
	p, g := c.runs[side].Program, o.Global
	if g != nil && !g.Approximation.IsExact() {
		return p.ApproxID(g.Approximation)
	}
	return x.Approx
}

// finalMemory compares the variables, and all that can be reached from the results.
func (c *comparison) finalMemory() {
	objects := [2]map[string]*interp.Object{c.runs[0].ObservedByName(), c.runs[1].ObservedByName()}
	names := slices.AppendSeq(slices.Collect(maps.Keys(objects[0])), maps.Keys(objects[1]))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		var pair [2]*interp.Object
		for side, run := range c.runs {
			pair[side] = objects[side][name]
			if pair[side] == nil { // this side has not touched it
				g := objects[1-side][name].Global
				pair[side] = run.Instance(cmp.Or(run.Program.Globals[g.Name], g), name)
			}
		}
		before, after := pair[0], pair[1]
		switch state := map[bool]string{false: "live", true: "freed"}; {
		case before.Freed != after.Freed:
			c.addText(fact{kind: freedFact, region: name}, [2]sem.Taint{}, name,
				[2]string{state[before.Freed], state[after.Freed]})
		case before.Global.Observed && after.Global.Observed && !before.Discarded && !before.Freed:
			c.contents(pair, &pairing{from: before.Low, name: name}, append(before.Words(true), after.Words(true)...))
		}
	}
	for _, p := range c.paired {
		if !slices.Contains(c.unread, p) {
			c.pairedContents(p, false)
		}
	}
	c.readPaired()
}
