package diff

import "github.com/cfgstep/cfgstep/model/ir"

// A hash stands for some content, and does not depend on how it is numbered.
type hash uint64

// mix returns a hash of h followed by x, with the finalizer of SplitMix64.
func (h hash) mix(x hash) hash {
	h = h*0x9e3779b97f4a7c15 + x + 1
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// hashText is FNV-1a.
func hashText(s string) hash {
	h := hash(0xcbf29ce484222325)
	for i := range len(s) {
		h = (h ^ hash(s[i])) * 0x100000001b3
	}
	return h
}

// hashInstr hashes an instruction without its results, its targets and the
// identity of its local operands. The operands of a phi are in no order.
func hashInstr(in *ir.Instr, ids []hash) hash {
	h := hash(in.Kind).mix(hash(len(in.Targets)))
	if in.Kind == ir.Plain || in.Kind >= ir.Halt {
		h = h.mix(hashText(opKey(in)))
	}
	return hashOperands(h, in, ids)
}

func hashOperands(h hash, in *ir.Instr, ids []hash) hash {
	for _, o := range argsOf(in) {
		x := hash(o.Kind)
		switch o.Kind {
		case ir.Literal:
			x = x.mix(hash(o.N))
		case ir.GlobalRef:
			x = x.mix(ids[o.N])
		}
		if in.Kind == ir.Phi {
			h += x.mix(0)
		} else {
			h = h.mix(x)
		}
	}
	return h
}
