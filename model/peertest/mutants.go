package peertest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

// A Mutation rewrites one piece of a program's text.
type Mutation struct {
	Kind    string
	Pattern *regexp.Regexp
	Rewrite string
}

// FlowMutations are the mistakes of a structurizer, in SPIR-V assembly and in LLVM IR.
var FlowMutations = []Mutation{
	{"swapped targets", regexp.MustCompile(`(OpBranchConditional \S+) (\S+) (\S+)`), "$1 $3 $2"},
	{"swapped targets", regexp.MustCompile(`(br i1 \S+) label (%[\w.]+), label (%[\w.]+)`), "$1 label $3, label $2"},
	{"crossed phis", regexp.MustCompile(`(%hi\d+ = OpPhi %uint) (\S+) (.*\n.*OpPhi %uint) (\S+)`), "$1 $4 $3 $2"},
	{"crossed phis", regexp.MustCompile(`(%hi\d+ = phi i32 \[)(\S+), (.*\n.*phi i32 \[)(\S+),`), "$1$4, $3$2,"},
	{"crossed phis", regexp.MustCompile(`(phi \w+ \[) (\S+), (\S+ \], \[) (\S+),`), "$1 $4, $3 $2,"},
	{"dropped store", regexp.MustCompile(`(?m)^ *(OpStore|store) .*$`), ""},
}

// Mutate applies one of some mutations in one place. At least one of them must match.
func Mutate(rng *rand.Rand, text []byte, mutations []Mutation) (mutant []byte, kind string) {
	for {
		m := mutations[rng.IntN(len(mutations))]
		if places := m.Pattern.FindAllSubmatchIndex(text, -1); places != nil {
			at := places[rng.IntN(len(places))]
			rewritten := m.Pattern.Expand(nil, []byte(m.Rewrite), text, at)
			return slices.Concat(text[:at[0]], rewritten, text[at[1]:]), m.Kind
		}
	}
}

// A Runner returns what a program of Gencfg does on some inputs, if it is valid.
type Runner func(t *testing.T, text []byte, inputs []uint32) (results string, valid bool)

// OnLavapipe is the Runner of SPIR-V assembly.
func OnLavapipe(t *testing.T, text []byte, inputs []uint32) (results string, valid bool) {
	module := Run(t, text, "spirv-as", "--target-env", "vulkan1.1", "-o", "-", "-")
	if Validate(t, module, "vulkan1.1") != nil {
		return "", false
	}
	for _, x := range inputs {
		results += fmt.Sprint(Lavapipe(t, module, x, 0, 0))
	}
	return results, true
}

// OnLLI is the Runner of LLVM IR.
func OnLLI(t *testing.T, text []byte, inputs []uint32) (results string, valid bool) {
	if _, err := Try(t, text, "opt", "-passes=verify", "-disable-output"); err != nil {
		return "", false
	}
	if !bytes.Contains(text, []byte("%argv)")) { // it takes no input
		inputs = inputs[:1]
	}
	for _, x := range inputs {
		out, err := Try(t, text, "timeout", "3", Tool(t, "lli"), "-O0", "-", fmt.Sprint(x))
		if err != nil {
			return "fails", true
		}
		results += fmt.Sprintf("%.99999s", out)
	}
	return results, true
}
