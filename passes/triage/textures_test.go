package triage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// A listing is a disassembled shader: the words of each line, and the line that defines each id.
type listing struct {
	lines [][]string
	defs  map[string]int
}

func listingOf(text string) listing {
	l := listing{defs: map[string]int{}}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) > 2 && words[1] == "=" {
			l.defs[words[0]] = len(l.lines)
		}
		if len(words) > 0 {
			l.lines = append(l.lines, words)
		}
	}
	return l
}

func (l listing) def(id string) []string { return l.lines[l.defs[id]] }

// variable returns the variable or parameter into which a pointer leads.
func (l listing) variable(id string) string {
	for l.def(id)[2] == "OpAccessChain" {
		id = l.def(id)[4]
	}
	return id
}

// feeding returns the lines from which data flows to an output.
func (l listing) feeding() (lines []int) {
	flows := map[string][]string{} // into each id, besides its operands
	var work []string
	var function string
	for _, w := range l.lines {
		switch {
		case w[0] == "OpStore":
			flows[l.variable(w[1])] = append(flows[l.variable(w[1])], w[2])
		case w[0] == "OpReturnValue":
			flows[function] = append(flows[function], w[1])
		case len(w) > 4 && w[2] == "OpFunction":
			function = w[0]
		case len(w) > 4 && w[2] == "OpVariable" && w[4] == "Output":
			work = append(work, w[0])
		}
	}
	for seen := map[string]bool{}; len(work) > 0; work = work[1:] {
		if at, isID := l.defs[work[0]]; isID && !seen[work[0]] {
			seen[work[0]] = true
			lines = append(lines, at)
			work = slices.Concat(work, l.lines[at][3:], flows[work[0]])
		}
	}
	return lines
}

var otherOperation = map[string]string{
	"OpFAdd": "OpFSub", "OpFSub": "OpFAdd", "OpFMul": "OpFAdd", "OpFDiv": "OpFMul", "OpFNegate": "OpCopyObject",
	"OpIAdd": "OpISub", "OpISub": "OpIAdd", "FMin": "FMax", "FMax": "FMin", "Sin": "Cos", "Cos": "Sin",
	"Floor": "Ceil", "Fract": "Floor", "Exp": "Exp2", "Sqrt": "FAbs", "Normalize": "FAbs",
}

// A replacement changes one word of a listing.
type replacement struct {
	line, word int
	text       string
}

func (l listing) text(changes ...replacement) string {
	lines := make([]string, len(l.lines))
	for i, words := range l.lines {
		words = slices.Clone(words)
		for _, c := range changes {
			if c.line == i {
				words[c.word] = c.text
			}
		}
		lines[i] = strings.Join(words, " ")
	}
	return strings.Join(lines, "\n")
}

// mutants returns the changes of one operation or float constant on the way to an output.
func (l listing) mutants() (all []replacement) {
	for _, at := range l.feeding() {
		words := l.lines[at]
		for i, word := range words {
			if otherOperation[word] != "" {
				all = append(all, replacement{at, i, otherOperation[word]})
			}
		}
		if words[2] == "OpConstant" && l.def(words[3])[2] == "OpTypeFloat" {
			x, _ := strconv.ParseFloat(words[4], 64)
			all = append(all, replacement{at, 4, fmt.Sprint(1.25*x + 0.125)})
		}
	}
	return all
}

func TestMutantsOfShadersThatSample(t *testing.T) {
	var shaders []listing
	var names []string
	for i, f := range peertest.Corpus(t, "spirv") {
		isFragment := f.Form == "binary" && strings.Contains(f.Name, "frag")
		if f.Verdict != "valid" || !isFragment || i%peertest.Scale(4, 1) != 0 {
			continue
		}
		text := string(peertest.Run(t, peertest.Read(t, f.Path), "spirv-dis", "--raw-id", "-"))
		l := listingOf(text)
		if strings.Contains(text, "OpImageSample") && !strings.Contains(text, "OpString") && len(l.mutants()) > 0 {
			shaders, names = append(shaders, l), append(names, f.Name)
		}
	}
	rng, tally, total := rand.New(rand.NewPCG(1, 1)), map[triage.Verdict]int{}, peertest.Scale(5, 200)
	for i := range total {
		l := shaders[i%len(shaders)]
		mutants := l.mutants()
		change := mutants[rng.IntN(len(mutants))]
		r := search(t, open(t, l.text(), l.text(change)))
		tally[r.Verdict]++
		if r.Verdict != triage.Differs {
			t.Logf("%s, %s with %s: %s", names[i%len(shaders)], l.lines[change.line], change.text, r.Summary())
		}
	}
	t.Logf("of %d mutants of %d shaders: %v", total, len(shaders), tally)
	if tally[triage.Differs]*100 < total*peertest.Scale(80, 90) {
		t.Error("too few differ")
	}
}
