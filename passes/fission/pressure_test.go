package fission_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/fission"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
)

var (
	measured = regexp.MustCompile(`(\d+) values? (?:is|are) live at once in the loop at ([^,]+),`)
	reported = regexp.MustCompile(`(\d+) in the loop at (\S+?)(?:\.$| and)`)
)

// pressures returns the last figure that the steps give for each loop.
func pressures(tl *timeline.Timeline) map[string]string {
	found := map[string]string{}
	for n := range tl.Len() {
		s := tl.Step(n)
		for _, match := range append(measured.FindAllStringSubmatch(s.Reason, -1), reported.FindAllStringSubmatch(s.Reason, -1)...) {
			found[s.Func+" "+match[2]] = match[1]
		}
	}
	return found
}

func TestPressureAfterSplitsIsWhatAFreshLookFinds(t *testing.T) {
	for seed := range uint64(peertest.Scale(1, 30)) {
		randomLoops(seed, 40).Languages(t, func(t *testing.T, m *ir.Module) {
			tl, after := passtest.Run(t, inSSA(t, m), fission.Pass(1))
			fresh, _ := passtest.Run(t, after, fission.Pass(1000))
			got, want := pressures(tl), pressures(fresh)
			if len(want) < 40 || len(got) != len(want) {
				t.Fatalf("figures for %d loops, and then for %d", len(got), len(want))
			}
			for loop := range want {
				if got[loop] != want[loop] {
					t.Errorf("seed %d, %s: pressure %s, but measured again %s", seed, loop, got[loop], want[loop])
				}
			}
		})
	}
}

func TestPressureIsWhereSpirvOptStopsSplitting(t *testing.T) {
	for _, more := range []string{"", "C[i + 16] = (B[i] + i) * (D[i] + i);"} {
		m := inSSA(t, passtest.GLSL(t, fmt.Sprintf(fourBuffers, "", 3, more)))
		tl, _ := passtest.Run(t, m, fission.Pass(1000))
		pressure, _ := strconv.Atoi(measured.FindStringSubmatch(tl.Step(1).Reason)[1]) // digits only
		for threshold, splits := range map[int]bool{pressure - 1: true, pressure: false} {
			out := peertest.Run(t, passtest.Write(t, m, ".spv"), "spirv-opt", fmt.Sprint("--loop-fission=", threshold), "-", "-o", "-")
			if n := strings.Count(passtest.Text(t, passtest.Read(t, out)), "OpLoopMerge"); n > 1 != splits {
				t.Errorf("we measure %d, but at a threshold of %d spirv-opt leaves %d loops", pressure, threshold, n)
			}
		}
	}
}
