package explorer

import (
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

// BenchmarkWholeJob loads 10,000 blocks, checks them, structurizes them with
// every step recorded, and lays out and draws the input and the result.
func BenchmarkWholeJob(b *testing.B) {
	for _, family := range []string{"stripped", "reducible", "irreducible"} {
		path := tempFile(b, "a.spvasm", peertest.Gencfg(b, family, 10_000, 1))
		b.Run(family, func(b *testing.B) {
			for b.Loop() {
				explore(b, 160, 50, "structurize", path).press("}").sees("✓ rules hold")
			}
		})
	}
}

// BenchmarkKeys times a key with all that it sets off, and the frame after it.
func BenchmarkKeys(b *testing.B) {
	d := explore(b, 160, 50, "structurize", tempFile(b, "a.spvasm", peertest.Gencfg(b, "irreducible", 10_000, 1)))
	middle := d.steps.Len() / 2
	for _, keys := range [][]string{{"graph", "j"}, {"blocks", "2", "j"}, {"step", "]"}, {"back", "["}, {"code", "v", "j"}, {"code-step", "v", "]"}, {"diff-step", "V", "V", "]"}} {
		b.Run(keys[0], func(b *testing.B) {
			d.want.View = 0
			d.queue = append(d.queue, d.handle(func() { d.showStep(middle) }))
			d.press("0").press(keys[1:]...)
			for b.Loop() {
				d.press(keys[len(keys)-1]).View()
			}
		})
	}
}
