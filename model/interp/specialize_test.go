package interp_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

func TestSpecializationsAgreeWithLavapipe(t *testing.T) {
	module := peertest.GLSL(t, "testdata/specialized.comp")
	r := routine(t, module, "main")
	for lanes, slots := range map[int]int{1: 2, 5: 1, 20: 6} {
		defaults := fmt.Sprintf("--set-spec-const-default-value=0:%d 1:%d 2:%t", lanes, slots, slots > 1)
		fixed := peertest.Run(t, module, "spirv-opt", defaults, "-", "-o", "-")
		want, err := peertest.Lavapipe(t, fixed, make([]uint32, 1+lanes)...)
		if err != nil {
			t.Fatal(err)
		}
		got := run(t, r, fmt.Sprint("spec0=", lanes), fmt.Sprint("spec1=", slots), fmt.Sprint("spec2=", slots > 1))
		if words := bitsOf(got.Regions()[0].Words); !slices.Equal(words, want) {
			t.Errorf("%d lanes: got %v, and lavapipe %v", lanes, words, want)
		}
		if slices.Max(got.Hazards[:]) != "" {
			t.Errorf("%d lanes: %q", lanes, got.Hazards)
		}
	}
}
