package proof_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/smt"
)

// generated returns the nth of some programs that differ in family, phis and size.
func generated(t *testing.T, n, blocks int, format string, families ...string) []byte {
	t.Helper()
	flags := []string{"--format=" + format, "--ssa"}[:1+n%2]
	return peertest.Gencfg(t, families[n/2%len(families)], blocks, n, flags...)
}

func TestOurStructurizersAreProved(t *testing.T) {
	counts := tally{}
	for n := range peertest.Scale(12, 500) {
		blocks := []int{10, 30, 20, 60, 100}[n%5]
		if n%25 == 24 {
			blocks = []int{300, 300, 1000}[n/25%3]
		}
		text := generated(t, n, blocks, []string{"spvasm", "ll"}[n/6%2], "irreducible", "reducible", "stripped")
		for _, pass := range []string{"structurize", "goto-elim", "split-nodes"} {
			if modules, ok := applied(t, text, pass); ok {
				counts.add(t, pass, fmt.Sprint("program ", n, " of ", blocks), prove(t, modules, nil))
			}
		}
	}
	counts.demand(t, 100)
}

func TestOtherStructurizersAreProved(t *testing.T) {
	counts := tally{}
	var claims []smt.Claim
	for n := range peertest.Scale(4, 60) {
		record := &claims
		if n >= 2 {
			record = nil
		}
		text := generated(t, n, 30, "ll", "irreducible", "reducible", "structured")
		text = peertest.Run(t, text, "opt", "-S", "-passes=lower-switch")
		for _, pass := range []string{"fix-irreducible", "unify-loop-exits", "structurizecfg"} {
			after := peertest.Run(t, text, "opt", "-S", "-passes="+pass)
			counts.add(t, pass, fmt.Sprint("program ", n), prove(t, ends(t, timelineOf(t, text, after)), record))
			text = after
		}
		text = generated(t, n, 30, "spvasm", "structured", "nested")
		text = peertest.Run(t, text, "spirv-as", "--target-env", "vulkan1.1", "-o", "-", "-")
		for _, pass := range []string{"--merge-return", "--merge-blocks"} {
			after := peertest.Run(t, text, "spirv-opt", pass, "-o", "-", "-")
			counts.add(t, pass, fmt.Sprint("program ", n), prove(t, ends(t, timelineOf(t, text, after)), nil))
		}
	}
	counts.demand(t, 90)
	recheck(t, sampled(claims, peertest.Scale(500, 5000)))
}

// sampled returns at most about n of some claims, evenly spaced.
func sampled(claims []smt.Claim, n int) (some []smt.Claim) {
	for i := 0; i < len(claims); i += 1 + len(claims)/n {
		some = append(some, claims[i])
	}
	return some
}

func TestShadersOfTheCorpusAreProved(t *testing.T) {
	counts := tally{}
	for i, file := range peertest.Corpus(t, "spirv") {
		if file.Verdict != "valid" || i%peertest.Scale(5, 1) != 0 {
			continue
		}
		modules, ok := applied(t, peertest.Read(t, file.Path), "strip-merges,structurize")
		if !ok || modules[0] == modules[1] {
			continue
		}
		if why := prove(t, modules, nil); why != noEntry {
			counts.add(t, "shaders", file.Name, why)
		}
	}
	counts.demand(t, 90)
}

// The answers are those of the authors of Alive2's tests. No run comes first, so the prover stands alone.
func TestNoWrongPairOfAlive2IsProved(t *testing.T) {
	dir := peertest.Shared(t, "alive2")
	counts := tally{}
	var claims []smt.Claim
	rows := strings.Split(strings.TrimSpace(string(peertest.Read(t, filepath.Join(dir, "PAIRS.tsv")))), "\n")
	for _, row := range rows[1:] {
		fields := strings.Fields(row)
		var inputs []load.Input
		for _, file := range fields[1:] {
			inputs = append(inputs, load.Input{Name: file, Data: peertest.Read(t, filepath.Join(dir, file))})
		}
		why := "it cannot be read"
		if steps, err := load.Timeline(t.Context(), inputs, load.Options{}); err == nil {
			why = prove(t, ends(t, steps), &claims)
		}
		if fields[0] == "correct" {
			counts.add(t, "correct pairs", fields[1], why)
		} else if why == "" {
			t.Errorf("%s is wrong, and is proved", fields[1])
		}
	}
	counts.demand(t, 50)
	recheck(t, sampled(claims, peertest.Scale(1500, 100_000)))
}
