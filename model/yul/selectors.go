package yul

import "github.com/cfgstep/cfgstep/model/ir"

// selectorsOf returns the numbers that an object may dispatch on, if it takes
// the first four bytes of a word or reads the words after them, and then 0.
func (s *semantics) selectorsOf(o *Object) (selectors []uint64) {
	const selectorSize, shift, leastLikely = 4, 224, 1 << 16
	dispatches, seen := false, map[uint64]bool{}
	for _, fn := range o.Funcs {
		for b := range fn.Func.Blocks() {
			for _, in := range b.Instrs {
				for _, arg := range in.Args {
					l := LiteralOf(s.m, arg)
					if l == nil {
						continue
					}
					n := l.Value.Uint64()
					dispatches = dispatches || in.Op == builtinNamed("shr") && n == shift || in.Op == builtinNamed("div") && l.Value.BitLen() == shift+1
					dispatches = dispatches || in.Op == builtinNamed("calldataload") && n%wordSize == selectorSize
					if (in.Kind == ir.Switch || in.Op == builtinNamed("eq")) && l.Value.LtUint64(1<<32) && n >= leastLikely && !seen[n] {
						seen[n], selectors = true, append(selectors, n)
					}
				}
			}
		}
	}
	if !dispatches {
		return []uint64{0}
	}
	return append(selectors, 1, 0)
}
