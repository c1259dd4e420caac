package llvm

import "github.com/cfgstep/cfgstep/model/ir"

var _ ir.Layout = (*dialect)(nil)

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
