package llvm

import "github.com/cfgstep/cfgstep/model/ir"

var _ ir.Layout = (*dialect)(nil)

// Stride knows the types that no data layout would pad.
func (*dialect) Stride(m *ir.Module, t ir.Global) (uint64, bool) {
	budget := 4096
	size, _ := unpadded(typeOf(m, t), &budget)
	return size, size > 0
}

func (d *dialect) Offset(m *ir.Module, t ir.Global, field int) (offset uint64, ok bool) {
	if _, ok := d.Stride(m, t); !ok {
		return 0, false
	}
	for _, e := range typeOf(m, t).elems[:field] {
		size, _ := d.Stride(m, e.id)
		offset += size
	}
	return offset, true
}

func unpadded(t *typ, budget *int) (size, align uint64) {
	if *budget--; *budget < 0 {
		return 0, 1
	}
	switch {
	case (t.is(intType) || t.is(floatType)) && wholeBytes(t.n):
		return t.n / 8, t.n / 8
	case t.is(arrayType) && t.n < 1<<24:
		size, align = unpadded(t.elems[0], budget)
		return size * t.n, align
	case t.is(structType):
		align = 1
		for _, e := range t.elems {
			s, a := unpadded(e, budget)
			if s == 0 || size%a != 0 {
				return 0, 1
			}
			size, align = size+s, max(align, a)
		}
		if size%align == 0 {
			return size, align
		}
	}
	return 0, 1
}
