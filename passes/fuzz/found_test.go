package fuzz_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// eachWrongResult runs a test on each reduced input in testdata, and on what the compiler made of it.
func eachWrongResult(t *testing.T, test func(t *testing.T, before, after load.Input)) {
	paths, _ := filepath.Glob("testdata/*.before.spvasm")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			result := strings.Replace(path, ".before.", ".after.", 1)
			before := load.Input{Name: path, Data: peertest.Read(t, path)}
			test(t, before, load.Input{Name: result, Data: peertest.Read(t, result)})
		})
	}
}

func TestTheBriefSearchSeesEachWrongResult(t *testing.T) {
	eachWrongResult(t, func(t *testing.T, before, after load.Input) {
		steps, err := load.Timeline(t.Context(), []load.Input{before, after}, load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := triage.Search(t.Context(), steps, triage.Options{Brief: true})
		if err != nil {
			t.Fatal(err)
		}
		if r.Verdict != triage.Differs {
			t.Error(r.Summary())
		}
	})
}

func TestLavapipeConfirmsEachWrongResult(t *testing.T) {
	eachWrongResult(t, func(t *testing.T, before, after load.Input) {
		run := func(text []byte) []uint32 {
			module := peertest.Run(t, text, "spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-")
			if err := peertest.Validate(t, module, "vulkan1.1"); err != nil {
				t.Fatal(err)
			}
			words, err := peertest.Lavapipe(t, module, slices.Repeat([]uint32{7}, 20)...)
			if err != nil {
				t.Fatal(err)
			}
			return words
		}
		if words := run(before.Data); slices.Equal(words, run(after.Data)) {
			t.Errorf("both give %v", words)
		}
	})
}
