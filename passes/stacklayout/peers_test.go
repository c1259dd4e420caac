package stacklayout

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

// These four types are those of testdata/peers.js.

type source struct {
	name     string
	Text     string `json:"text"`
	Solidity bool   `json:"solidity"`
	Optimize bool   `json:"optimize"`
}

type compiled struct{ Error, IR, Yul, Opcodes, Bytecode, Assembly string }

type call struct {
	Code     string `json:"code"`
	Calldata string `json:"calldata"`
}

type outcome struct {
	End, Data string
	Storage   map[string]string
	Logs      []string
}

// answers spares the tests compiling the same programs twice.
var answers = map[string][]byte{}

func askPeer[Result, Job any](t *testing.T, mode string, jobs []Job) []Result {
	t.Helper()
	if _, err := peertest.Try(t, nil, "node", "-e", `require.resolve("solc"), require.resolve("@ethereumjs/evm")`); err != nil {
		peertest.Missing(t, "solc and @ethereumjs/evm in NODE_PATH")
	}
	input, err := json.Marshal(jobs)
	if err != nil {
		t.Fatal(err)
	}
	if answers[string(input)] == nil {
		answers[string(input)] = peertest.Run(t, input, "node", "testdata/peers.js", mode)
	}
	var results []Result
	if err := json.Unmarshal(answers[string(input)], &results); err != nil {
		t.Fatal(err)
	}
	return results
}

func generated(n int) (sources []source) {
	for seed := range n {
		sources = append(sources, source{name: fmt.Sprint("seed ", seed), Text: generate(seed)})
	}
	return sources
}

// accepted returns the corpus files that solc accepts, or if quick, a share of the small ones.
func accepted(t *testing.T, quick bool) (sources []source) {
	for i, file := range peertest.Corpus(t, "yul") {
		text := peertest.Read(t, file.Path)
		if file.Verdict == "accepted" && (!quick || i%6 == 0 && len(text) < 5000) {
			sources = append(sources, source{name: file.Name, Text: string(text)})
		}
	}
	return sources
}

func isQuick() bool { return peertest.Scale(0, 1) == 0 }

var (
	stackOpcode = regexp.MustCompile(`^(SWAP|DUP|PUSH|POP)`)
	pushWidth   = regexp.MustCompile(`^PUSH\d*`)
)

// opcodeNames drops labels, the widths of pushes, and their data.
func opcodeNames(words []string) (names []string) {
	for _, w := range words {
		if w != "JUMPDEST" && w != ";" && !strings.HasPrefix(w, "0x") {
			names = append(names, strings.Replace(pushWidth.ReplaceAllString(w, "PUSH"), "DIFFICULTY", "PREVRANDAO", 1))
		}
	}
	return names
}

func countStackOpcodes(names []string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !stackOpcode.MatchString(name) }))
}

// ourOpcodes returns those of the first object.
func ourOpcodes(t *testing.T, text string) []string {
	assembly, err := Assembly(read(t, text))
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for line := range strings.Lines(strings.Split(string(assembly), `; object "`)[1]) {
		words = append(words, strings.Fields(line)[0])
	}
	return opcodeNames(words[1:])
}

// theirOpcodes cuts off the data and the objects that follow solc's code.
func theirOpcodes(c compiled) []string {
	names := opcodeNames(strings.Fields(c.Opcodes))
	code, _, _ := strings.Cut(c.Assembly, "\nstop\n")
	invalids := strings.Count(code, " invalid\n")
	for i, name := range names {
		if name == "INVALID" {
			if invalids--; invalids < 0 {
				return names[:i]
			}
		}
	}
	return names
}

func TestNoMoreStackOpcodesThanSolc(t *testing.T) {
	t.Run("generated", func(t *testing.T) { compareWithSolc(t, generated(peertest.Scale(16, 640))) })
	t.Run("corpus", func(t *testing.T) { compareWithSolc(t, accepted(t, isQuick())) })
}

func compareWithSolc(t *testing.T, sources []source) {
	var compared, same, more, refused, refusedToo int
	for i, c := range askPeer[compiled](t, "compile", sources) {
		if c.Error != "" {
			if refused++; len(problemsOf(read(t, sources[i].Text))) > 0 {
				refusedToo++
			} else {
				t.Logf("%s: only solc refuses: %.100s", sources[i].name, c.Error)
			}
			continue
		}
		if problems := problemsOf(read(t, c.Yul)); len(problems) > 0 {
			t.Errorf("%s: solc succeeds, but: %s", sources[i].name, problems[0].Message)
		}
		if strings.Contains(c.Yul, "verbatim_") { // its bytes would count as solc's opcodes
			continue
		}
		compared++
		ours, theirs := ourOpcodes(t, c.Yul), theirOpcodes(c)
		if slices.Equal(ours, theirs) {
			same++
			continue
		}
		t.Logf("%s: %d stack opcodes, and solc has %d", sources[i].name, countStackOpcodes(ours), countStackOpcodes(theirs))
		if countStackOpcodes(ours) > countStackOpcodes(theirs) {
			more++
		}
	}
	t.Logf("of %d compared, %d have the same opcodes and %d more stack opcodes; of %d that solc refuses, %d are too deep", compared, same, more, refused, refusedToo)
	if more*100 > compared || same*100 < compared*90 || compared < len(sources)/2 {
		t.Fail()
	}
}
