package copyprop_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/passes/copyprop"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
)

func TestFoldingAgreesWithTheMachine(t *testing.T) {
	var source passtest.Source
	for _, pair := range [][2]int{{7, 2}, {-7, 2}, {-2147483647, 31}, {5, 5}} {
		code := fmt.Appendf(nil, "int a = %d, b = %d; uint x = UINT(a), y = UINT(b);", pair[0], pair[1])
		for i, e := range strings.Fields("a+b a-b a*b a/b -a a<<b a>>b a&b a|b a^b x/y x%y x>>y a==b a!=b a<b a<=b a>b a>=b x<y x<=y x>y x>=y") {
			code = fmt.Appendf(code, " B[%d] = INT(%s);", i, e)
		}
		source = append(source, string(code))
	}
	source.Languages(t, func(t *testing.T, m *ir.Module) {
		_, after := passtest.Run(t, m, copyprop.Run)
		f := after.Funcs[slices.IndexFunc(after.Funcs, func(f *ir.Func) bool { return strings.HasPrefix(f.Name, "f0") })]
		for _, in := range f.Block(f.Entry()).Instrs {
			if after.Dialect.(sem.Integers).IntOp(after, f, in).Op != sem.NoOp && after.Dialect.Type(after, after.TypeOf(f, in.Args[0])).Bits > 1 {
				t.Errorf("%s is not folded", after.Brief(f, in))
			}
		}
		source.Agree(t, 0, m, after)
	})
}
