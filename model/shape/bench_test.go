package shape_test

import (
	"fmt"
	"testing"
)

func BenchmarkReadChain(b *testing.B) {
	for _, nodes := range []int{10_000, 100_000} {
		text := []byte("digraph {\n")
		for i := range nodes {
			text = fmt.Appendf(text, "n%d -> n%d\n", i, i+1)
		}
		text = append(text, '}')
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				readDOT(b, text)
			}
		})
	}
}
