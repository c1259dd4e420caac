package stacklayout

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	sourcemap "github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// loan has solc compile a contract, under the name that the peer expects.
func loan(t *testing.T, name string) (text string, c compiled) {
	text = strings.Replace(string(peertest.Read(t, "testdata/"+name+".sol")), "contract "+name, "contract C", 1)
	return text, askPeer[compiled](t, "compile", []source{{Text: text, Solidity: true, Optimize: true}})[0]
}

func TestUnoptimizedOutputOfSolcOnlyGetsAWarning(t *testing.T) {
	_, c := loan(t, "Loan")
	if c.Error != "" {
		t.Fatal(c.Error)
	}
	problems := problemsOf(read(t, c.IR))
	if len(problems) != 1 || problems[0].Severity != rules.Warning ||
		!strings.Contains(problems[0].Message, "--ir-optimized") || strings.Contains(problems[0].Message, "memoryguard") {
		t.Errorf("%+v", problems)
	}
	if problems := problemsOf(read(t, c.Yul)); len(problems) > 0 {
		t.Errorf("optimized: %+v", problems)
	}
}

func TestTooDeepAgreesWithTheMessageOfSolc(t *testing.T) {
	text, c := loan(t, "LoanAsm")
	theirs := regexp.MustCompile(`(?s)Variable var_(\w+) .* by (\d+) slots in \[ (.*) \].*No memoryguard.*(input:\d+)`).
		FindStringSubmatch(c.Error)
	if theirs == nil {
		t.Fatalf("solc says %q", c.Error)
	}
	m := read(t, c.Yul)
	p := problemsOf(m)[0]
	for _, want := range []string{
		theirs[1] + " (var_" + theirs[1] + ") is " + theirs[2] + " slots too deep",
		"The stack has " + strconv.Itoa(len(strings.Fields(theirs[3]))) + " slots",
		strconv.Itoa(strings.Count(theirs[3], "RET")) + " for return addresses",
		"no memoryguard",
	} {
		if !strings.Contains(p.Message, want) || p.Severity != rules.Error {
			t.Errorf("want an error with %q, got %+v", want, p)
		}
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("input", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	line := sourcemap.At(timeline.Of(m, "a.yul"), 0, nil).Problem(m.Funcs[m.FuncNamed(p.Func)], p)
	if line.String() != theirs[4] {
		t.Errorf("the line is %q, and solc says %s", line, theirs[4])
	}
}
