package proof_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/smt"
)

// Each file of testdata holds a template, and then cases that give its HEAD and its BODY.
// A line "== right NAME" or "== wrong NAME" starts one, in which «old¦new» stands for the two versions.
func TestRightEditsAreProvedAndWrongOnesAreNot(t *testing.T) {
	var claims []smt.Claim
	for _, file := range []string{"llvm", "spirv", "yul", "dot"} {
		cases := strings.Split("\n"+string(peertest.Read(t, "testdata/"+file+".txt")), "\n== ")
		for _, text := range cases[1:] {
			title, text, _ := strings.Cut(text, "\n")
			t.Run(file+" "+title, func(t *testing.T) {
				head, body, hasHead := strings.Cut(text, "\n--\n")
				if !hasHead {
					body = text
				}
				whole := strings.NewReplacer("HEAD", head, "BODY", body).Replace(cases[0])
				var versions [2][]byte
				for side := range versions {
					versions[side] = []byte(version(whole, side))
				}
				switch why := prove(t, ends(t, timelineOf(t, versions[:]...)), &claims); {
				case strings.HasPrefix(title, "right") && why != "":
					t.Error("it is not proved:", why)
				case strings.HasPrefix(title, "wrong") && (why == "" || why == noEntry):
					t.Error("it is proved, or nothing was tried:", why)
				default:
					t.Log(why)
				}
			})
		}
	}
	t.Run("z3", func(t *testing.T) { recheck(t, sampled(claims, peertest.Scale(500, 100_000))) })
}

// The rules of LLVM that runs are tested on are a test of the prover too, since it shares their lowering.
func TestNoBrokenRuleOfLLVMIsProved(t *testing.T) {
	paths, err := filepath.Glob("../testdata/*.ll.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no cases: ", err)
	}
	change := regexp.MustCompile(`(?s)\{\{(.*?)\|(.*?)\}\}`)
	for _, path := range paths {
		for _, text := range strings.Split(string(peertest.Read(t, path)), "\n== ")[1:] {
			head, text, _ := strings.Cut(text, "\n")
			verdicts, title, _ := strings.Cut(head, ": ")
			texts := [2][]byte{[]byte(change.ReplaceAllString(text, "$1")), []byte(change.ReplaceAllString(text, "$2"))}
			for side, verdict := range strings.Split(verdicts, ", ") {
				if verdict != "same" && prove(t, ends(t, timelineOf(t, texts[side], texts[1-side])), nil) == "" {
					t.Errorf("%s: change %d is proved, and should be %s", title, side+1, verdict)
				}
			}
		}
	}
}

func version(text string, side int) string {
	parts := strings.Split(text, "«")
	for i, part := range parts[1:] {
		edit, rest, _ := strings.Cut(part, "»")
		parts[i+1] = strings.Split(edit, "¦")[side] + rest
	}
	return strings.Join(parts, "")
}
