package cost_test

import (
	"testing"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/cost"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/splitnodes"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

func TestACycleWithTwoEntriesTakesACopyOrAFlag(t *testing.T) {
	m := passtest.Read(t, "digraph g { e -> a; e -> b; a -> b; b -> a; b -> z }")
	for name, method := range map[string]struct {
		pass                 timeline.Pass
		copies, flags, gotos int
	}{
		"nothing":     {func(*timeline.Recorder) error { return nil }, 0, 0, 1},
		"split-nodes": {splitnodes.Pass(2), 1, 0, 0},
		"structurize": {structurize.Run, 0, 1, 0},
		"goto-elim":   {gotoelim.Run, 0, 1, 0},
	} {
		tl, _ := passtest.Try(t, m, method.pass)
		c, found, err := cost.Of(tl, tl.Len()-1, m.Funcs[0].Name)
		if err != nil || !found || c.Copies != method.copies || c.Flags != method.flags || c.Gotos != method.gotos ||
			c.Blocks < 4+c.Copies || c.Depth == 0 {
			t.Errorf("%s costs %+v, %v", name, c, err)
		}
	}
}
