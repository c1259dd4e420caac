package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/passes/triage"
)

const hostile = "define i32 @\"``` @octocat <b>#1\\0A# x\"(i32 %x) {\n" +
	"\"```\\0A[a](b)\":\n  %\"@here\" = add i32 %x, N\n  br label %\"</details>\"\n\"</details>\":\n  ret i32 %\"@here\"\n}\n"

// prose returns what a Markdown reader would not take for code.
func prose(t *testing.T, text string) string {
	var out strings.Builder
	fence := ""
	for line := range strings.Lines(text) {
		run := line[:len(line)-len(strings.TrimLeft(line, "`"))]
		switch {
		case fence == "" && len(run) >= 3:
			fence = run
		case fence != "" && strings.HasPrefix(run, fence):
			fence = ""
		case fence == "":
			for span := ""; line != ""; {
				part := regexp.MustCompile("^(`+|[^`]+)").FindString(line)
				if line = line[len(part):]; span == "" && part[0] == '`' {
					span = part
				} else if span == "" {
					out.WriteString(part)
				} else if part == span {
					span = ""
				}
			}
		}
	}
	if fence != "" {
		t.Errorf("a fence is left open:\n%s", text)
	}
	return out.String()
}

func TestNamesNeverLeaveTheirCode(t *testing.T) {
	for after, verdict := range map[string]triage.Verdict{"1": triage.Same, "2": triage.Differs, `%"@here"`: triage.Invalid} {
		steps, err := load.Timeline(t.Context(), []load.Input{
			{Name: "a.ll", Data: []byte(strings.Replace(hostile, "N", "1", 1))},
			{Name: "` @octocat.ll", Data: []byte(strings.Replace(hostile, "N", after, 1))},
		}, load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := triage.Search(t.Context(), steps, triage.Options{})
		if err != nil || r.Verdict != verdict {
			t.Fatal(r.Summary(), err)
		}
		text, err := Triage(t.Context(), steps, r, "cfgstep '```'", Options{})
		if err != nil {
			t.Fatal(err)
		}
		words := prose(t, string(text))
		if regexp.MustCompile(`@|<b>|#1|\]\(`).MatchString(words) || strings.Count(words, "</details>") > 1 || !strings.Contains(words, "**"+verdict.String()+"**") {
			t.Errorf("outside code:\n%s\nin all:\n%s", words, text)
		}
		if verdict != triage.Same && !strings.Contains(string(text), "```mermaid\nflowchart") {
			t.Errorf("there is no graph:\n%s", text)
		}
	}
}
