package graph

import (
	"image"
	"io"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A shape is a large function: how many blocks it has, and the code of each.
type shape struct {
	name   string
	blocks int
	code   func(b, n int) []*ir.Instr
}

var shapes = []shape{
	{"diamonds", 100_000, func(b, _ int) []*ir.Instr {
		if b%3 == 0 {
			return []*ir.Instr{instr(ir.SelectionMerge, b+3), instr(ir.Branch, b+1, b+2)}
		}
		return []*ir.Instr{instr(ir.Jump, b/3*3+3)}
	}},
	{"early-returns", 100_001, func(b, _ int) []*ir.Instr {
		if b%2 == 0 {
			return []*ir.Instr{instr(ir.Branch, b+1, b+2)}
		}
		return []*ir.Instr{instr(ir.Return)}
	}},
	{"one-exit", 100_000, func(b, n int) []*ir.Instr { return []*ir.Instr{instr(ir.Branch, n-1, b+1)} }},
	{"loops", 100_000, func(b, _ int) []*ir.Instr { return []*ir.Instr{instr(ir.Branch, b/2*2, b+1)} }},
	{"nest", 2001, func(b, n int) []*ir.Instr {
		if b < n/2 {
			return []*ir.Instr{instr(ir.LoopMerge, n-1-b, n-2-b), instr(ir.Jump, b+1)}
		}
		return []*ir.Instr{instr(ir.Branch, n-2-b, b+1)}
	}},
	{"switch", 16_002, func(b, n int) []*ir.Instr {
		if b > 0 {
			return []*ir.Instr{instr(ir.Jump, n-1)}
		}
		targets := []int{n - 1}
		for c := 1; c < n-1; c++ {
			targets = append(targets, c)
		}
		return []*ir.Instr{instr(ir.SelectionMerge, n-1), instr(ir.Switch, targets...)}
	}},
}

func (s shape) function() *flow.Facts {
	return function(s.blocks, s.blocks, func(b int) []*ir.Instr {
		if b == s.blocks-1 {
			return []*ir.Instr{instr(ir.Return)}
		}
		return s.code(b, s.blocks)
	})
}

func TestLongShapesStayNarrowAndWideOnesShort(t *testing.T) {
	most := map[string]image.Point{"nest": {2100, 10_000}, "switch": {250_000, 20}}
	for _, s := range shapes {
		limit, ok := most[s.name]
		if !ok {
			limit = image.Pt(40, 5*s.blocks)
		}
		if size := Build(fillerModule, s.function(), nil, Options{}).Size(); size.X > limit.X || size.Y > limit.Y {
			t.Errorf("%s takes %v, more than %v", s.name, size, limit)
		}
	}
}

func TestWideFoldsMakeHugeConstructsSmall(t *testing.T) {
	for _, s := range shapes[len(shapes)-2:] {
		x := s.function()
		if size := Build(fillerModule, x, nil, Options{Folded: WideFolds(x)}).Size(); size.X > 100 {
			t.Errorf("%s takes %v", s.name, size)
		}
	}
}

// benchmark times building, with the analyses done, then painting and writing.
func benchmark(b *testing.B, m *ir.Module, x *flow.Facts, o Options) {
	l := Build(m, x, nil, o)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			Build(m, x, nil, o)
		}
	})
	b.Run("paint", func(b *testing.B) {
		v := View{Selected: l.Boxes[len(l.Boxes)/2].Block}
		box, _ := l.Rect(v.Selected)
		v.Area = image.Rect(-60, -25, 60, 25).Add(box.Min)
		for b.Loop() {
			l.Paint(v)
		}
	})
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			if err := l.Write(io.Discard, theme.Output{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkShapes(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) { benchmark(b, fillerModule, s.function(), Options{}) })
	}
}

func BenchmarkTenThousandBlocks(b *testing.B) {
	for _, family := range []string{"structured", "irreducible"} {
		m, err := spirv.Read(peertest.Gencfg(b, family, 10_000, 1), spirv.Options{})
		if err != nil {
			b.Fatal(err)
		}
		x := flow.Analyze(m.Funcs[0])
		b.Run(family+"/summary", func(b *testing.B) { benchmark(b, m, x, Options{Width: 65}) })
		b.Run(family+"/full", func(b *testing.B) { benchmark(b, m, x, Options{Width: 65, Detail: Full}) })
	}
}
