package gotoelim

import (
	"iter"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// convergentBlock returns the first block with an operation that depends on
// which lanes run it together, or NoBlock.
func convergentBlock(f *ir.Func) ir.BlockID {
	for b := range f.Blocks() {
		if slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool { return in.Effect == ir.Convergent }) {
			return b.ID
		}
	}
	return ir.NoBlock
}

// A tokenUse is a convergent operation that names a convergence token.
type tokenUse struct {
	token      ir.Operand
	def, block ir.BlockID
	heart      bool // it makes a token for each iteration of a loop
}

func tokenUses(m *ir.Module, x *flow.Facts) iter.Seq[tokenUse] {
	return func(yield func(tokenUse) bool) {
		home := map[ir.Operand]ir.BlockID{}
		for _, b := range x.Graph().RPO {
			for _, in := range x.Func.Block(b).Instrs {
				if in.Effect != ir.Convergent {
					continue
				}
				makes := len(in.Results) == 1 &&
					m.Dialect.Type(m, x.Func.Values[in.Results[0]].Type).Class == ir.TokenType
				for _, arg := range in.Args {
					if def, ok := home[arg]; ok && !yield(tokenUse{arg, def, b, makes}) {
						return
					}
				}
				if makes {
					home[in.Results[0].Operand()] = b
				}
			}
		}
	}
}

// checkTokens refuses a result in which a convergence token would come from
// outside a loop to anywhere but that loop's header, or into two loops at once.
// Such a use would no longer say which iterations run together.
func checkTokens(w *rewire.Rewirer, result *flow.Facts) error {
	for use := range tokenUses(w.Module(), result) {
		l := result.Loops().Of(use.block)
		if l != nil && use.heart && l.Header == use.block {
			l = l.Parent
		}
		if l != nil && !result.Loops().Contains(l, use.def) {
			return rewire.RefuseAt(use.block, "%s uses the convergence token %s, "+
				"and the tree would put it in a loop that the token does not come from. Try structurize.",
				w.Name(use.block), w.Module().OperandText(result.Func, use.token))
		}
	}
	return nil
}
