package llvm

import (
	"cmp"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

var _ ir.Layout = (*dialect)(nil)

// A dataLayout is the string of a module's target datalayout.
type dataLayout string

// space returns the address space of allocas (A), globals (G) or functions (P).
func (l dataLayout) space(letter string) uint64 {
	for spec := range strings.SplitSeq(string(l), "-") {
		if digits, ok := strings.CutPrefix(spec, letter); ok {
			n, _ := strconv.ParseUint(digits, 10, 24) // a malformed layout means space 0
			return n
		}
	}
	return 0
}

// A target is what a data layout says of sizes and alignments.
type target struct {
	bigEndian bool
	align     map[string]int64         // in bytes, by a name such as i64 or v128
	pointers  map[uint64]pointerLayout // by address space
}

type pointerLayout struct {
	bits, indexBits int
	align           int64
}

// newTarget reads a layout. A module that names a machine but no layout has
// that machine's, and most align an i64 to its size.
func newTarget(layout dataLayout, hasMachine bool) target {
	t := target{align: map[string]int64{"i64": 4}, pointers: map[uint64]pointerLayout{0: {64, 64, 8}}}
	if hasMachine && !strings.Contains(string(layout), "e") {
		t.align = map[string]int64{"i64": 8, "i128": 16}
	}
	for spec := range strings.SplitSeq(string(layout), "-") {
		fields := strings.Split(spec, ":")
		t.bigEndian = t.bigEndian || spec == "E"
		if len(fields) < 2 || fields[0] == "" {
			continue
		}
		n, _ := strconv.ParseUint(fields[1], 10, 16) // a malformed number is 0
		if fields[0][0] == 'p' {
			space, _ := strconv.ParseUint(fields[0][1:], 10, 24)
			fields = append(fields, "", "", "")
			size := cmp.Or(int(n), 64)
			t.pointers[space] = pointerLayout{size, min(cmp.Or(int(number(fields[4])), size), 64), max(cmp.Or(number(fields[2]), int64(size))/8, 1)}
		} else {
			t.align[fields[0]] = max(int64(n)/8, 1)
		}
	}
	return t
}

func (t target) pointer(space uint64) pointerLayout { return cmp.Or(t.pointers[space], t.pointers[0]) }

func (t target) pointerBits(space uint64) int { return t.pointer(space).bits }

// alignment returns that of an integer (i), float (f) or vector (v) of some bits.
func (t target) alignment(letter string, width int64) int64 {
	size := int64(1) << bits.Len64(uint64(max(width+7, 8)/8-1))
	if exact := t.align[letter+strconv.FormatInt(width, 10)]; exact > 0 {
		return exact
	}
	if letter == "i" {
		width = 8 * size
		if width > 64 && t.align["i128"] > 0 {
			width = 128
		} else if width > 64 {
			width = 64
		}
	}
	return cmp.Or(t.align[letter+strconv.FormatInt(width, 10)], size)
}

// laidOut returns how a type lies in memory, or nil if its size is not known.
func (d *dialect) laidOut(m *ir.Module, t ir.Global) (sh *shape) {
	defer func() { _ = recover() }() // which is how semantics refuses a type
	s := &semantics{m: m, target: newTarget(d.layout, true), shapes: map[*typ]*shape{}}
	return s.shape(typeOf(m, t))
}

func (d *dialect) Stride(m *ir.Module, t ir.Global) (uint64, bool) {
	if sh := d.laidOut(m, t); sh != nil {
		return uint64(sh.size), true
	}
	return 0, false
}

func (d *dialect) Offset(m *ir.Module, t ir.Global, field int) (uint64, bool) {
	if sh := d.laidOut(m, t); sh != nil && field < len(sh.offsets) {
		return uint64(sh.offsets[field]), true
	}
	return 0, false
}
