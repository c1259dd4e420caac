package yul

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A nesting says which instructions of a function are written inside others.
// One is, if its result has a single use and it stands just where that
// expression would evaluate it. So the text is true to the order of evaluation
// whatever passes have done, and an untouched function reads as its source.
// The zero nesting has a line for every instruction.
type nesting struct {
	hidden []bool                     // by InstrID
	defs   []*ir.Instr                // by Value: the hidden instruction that stands for it
	tuples map[ir.InstrID][]*ir.Instr // by the last store of a, b := f(): the call and all the stores
}

// nestings keeps the nesting of each function for as long as that lives.
type nestings struct{ byFunc sync.Map }

func (c *nestings) of(f *ir.Func) *nesting {
	if f == nil || f.Draft() {
		return &nesting{}
	}
	key := weak.Make(f)
	n, ok := c.byFunc.Load(key)
	if !ok {
		n = nest(f)
		c.byFunc.Store(key, n)
		runtime.AddCleanup(f, func(c weak.Pointer[nestings]) {
			if c := c.Value(); c != nil {
				c.byFunc.Delete(key)
			}
		}, weak.Make(c))
	}
	return n.(*nesting)
}

func (n *nesting) hides(in *ir.Instr) bool { return int(in.ID) < len(n.hidden) && n.hidden[in.ID] }

func (n *nesting) def(v ir.Value) *ir.Instr {
	if int(v) < len(n.defs) {
		return n.defs[v]
	}
	return nil
}

// A nester takes the instructions of a block from its end.
type nester struct {
	nesting
	uses []int32 // by Value
	rest []*ir.Instr
}

func nest(f *ir.Func) *nesting {
	n := &nester{uses: make([]int32, len(f.Values)),
		nesting: nesting{make([]bool, f.Instrs), make([]*ir.Instr, len(f.Values)), map[ir.InstrID][]*ir.Instr{}}}
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if v, ok := arg.Value(); ok {
					n.uses[v]++
				}
			}
		}
	}
	for b := range f.Blocks() {
		n.rest = slices.DeleteFunc(slices.Clone(b.Instrs), func(in *ir.Instr) bool {
			n.hidden[in.ID] = n.isSilent(in)
			return n.hidden[in.ID] || in.Kind.IsMerge() || in.Kind == ir.Phi
		})
		for len(n.rest) > 0 {
			n.operands(n.statement(), 0)
		}
	}
	return &n.nesting
}

// isSilent reports whether no statement stands for in.
func (n *nester) isSilent(in *ir.Instr) bool {
	store, _ := in.Op.(Store)
	return store.Implicit || in.Effect == ir.Variable && in.Step == 0 ||
		in.Effect == ir.Load && n.uses[in.Results[0]] == 0
}

// statement takes the last instruction. If that ends a, b := f(), it takes the
// other stores and the call too, and returns the call.
func (n *nester) statement() *ir.Instr {
	last := len(n.rest) - 1
	in, call := n.rest[last], last-1
	for call >= 0 && assignsMore(n.rest[call]) {
		call--
	}
	if call < 0 || call == last-1 || in.Effect != ir.Store || !n.spreads(n.rest[call], n.rest[call+1:]) {
		n.rest = n.rest[:last]
		return in
	}
	tuple := slices.Clone(n.rest[call:])
	for _, part := range tuple[:len(tuple)-1] {
		n.hidden[part.ID] = true
	}
	n.tuples[in.ID], n.rest = tuple, n.rest[:call]
	return tuple[0]
}

func assignsMore(in *ir.Instr) bool {
	store, _ := in.Op.(Store)
	return store.More && !store.bare
}

// spreads reports whether the stores are all the uses of a call's results, in order.
func (n *nester) spreads(call *ir.Instr, stores []*ir.Instr) bool {
	return slices.EqualFunc(call.Results, stores, func(v ir.Value, store *ir.Instr) bool {
		return store.Args[1] == v.Operand() && n.uses[v] == 1
	})
}

// operands takes the instructions that compute those of in. The first operand
// is evaluated last.
func (n *nester) operands(in *ir.Instr, depth int) {
	for _, arg := range in.Args {
		v, local := arg.Value()
		if !local || n.uses[v] != 1 || len(n.rest) == 0 || depth > maxDepth {
			continue
		}
		if def := n.rest[len(n.rest)-1]; len(def.Results) == 1 && def.Results[0] == v && def.Effect != ir.Variable {
			n.hidden[def.ID] = true
			n.defs[v] = def
			n.rest = n.rest[:len(n.rest)-1]
			n.operands(def, depth+1)
		}
	}
}
