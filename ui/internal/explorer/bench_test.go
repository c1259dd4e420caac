package explorer

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func structurized(b *testing.B, path string) *timeline.Timeline {
	return must(passes.Run(b.Context(), must(openFiles(b.Context(), []string{path})), must(passes.Parse("structurize")), passes.Options{}))
}

func sceneOf(b *testing.B, t *timeline.Timeline, first, last int, view scene.View, prev *scene.Scene) *scene.Scene {
	return must(scene.Build(b.Context(), scene.Request{Moment: scene.Moment{Steps: t, First: first, Last: last}, View: view, Width: 118}, prev))
}

// BenchmarkWholeJob loads 10,000 blocks and structurizes them with every step
// recorded. It checks and lays out the input and the result, side by side.
func BenchmarkWholeJob(b *testing.B) {
	for _, family := range []string{"stripped", "reducible", "irreducible"} {
		path := tempFile(b, "a.spvasm", peertest.Gencfg(b, family, 10_000, 1))
		b.Run(family, func(b *testing.B) {
			for b.Loop() {
				t := structurized(b, path)
				sceneOf(b, t, 1, t.Len()-1, scene.Graph, nil)
			}
		})
	}
}

// BenchmarkStep makes the scene of the next step, halfway through 10,000 blocks.
func BenchmarkStep(b *testing.B) {
	t := structurized(b, tempFile(b, "a.spvasm", peertest.Gencfg(b, "irreducible", 10_000, 1)))
	for _, view := range []scene.View{scene.Graph, scene.Code, scene.Diff} {
		b.Run(view.String(), func(b *testing.B) {
			for s := sceneOf(b, t, t.Len()/2, t.Len()/2, view, nil); b.Loop(); {
				s = sceneOf(b, t, s.Last+1, s.Last+1, view, s)
			}
		})
	}
}

// BenchmarkKey moves the selection among 10,000 blocks, and draws the frame.
func BenchmarkKey(b *testing.B) {
	d := explore(b, 160, 50, "", tempFile(b, "a.spvasm", peertest.Gencfg(b, "structured", 10_000, 1)))
	for b.Loop() {
		d.press("j").View()
	}
}

// BenchmarkKeyInEachPicture is BenchmarkKey among the problems, which are in
// focus, the constructs, whose extent is shown, and the rows of the overview.
func BenchmarkKeyInEachPicture(b *testing.B) {
	for _, c := range []struct{ name, family, keys string }{
		{"focus", "stripped", "5"}, {"extent", "structured", "4"}, {"overview", "structured", "d d d"},
	} {
		d := explore(b, 160, 50, "", tempFile(b, "a.spvasm", peertest.Gencfg(b, c.family, 10_000, 1)))
		d.press(strings.Fields(c.keys)...)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				d.press("j").View()
				d.press("k").View()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(2*b.N), "ms/key")
		})
	}
}
