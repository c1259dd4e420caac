package load_test

import (
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
)

func try(t testing.TB, name string, data []byte) (*timeline.Timeline, error) {
	return load.Timeline(t.Context(), []load.Input{{Name: name, Data: data}}, load.Options{})
}

func open(t testing.TB, name string, data []byte) *timeline.Timeline {
	t.Helper()
	line, err := try(t, name, data)
	if err != nil {
		t.Fatal(err)
	}
	return line
}

func shipped(t testing.TB, name string) []byte {
	t.Helper()
	return peertest.Read(t, peertest.Cases(t, name)[0])
}

func at(t testing.TB, line *timeline.Timeline, n int) *ir.Module {
	t.Helper()
	m, err := line.At(n)
	if err != nil {
		t.Fatalf("step %d: %v", n, err)
	}
	return m
}
