package equiv_test

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/passes/triage"
)

const wrongPair = `define i8 @src(i8 %x) {
  ret i8 1
}
define i8 @tgt(i8 %x) {
  ret i8 2
}
`

func TestOneFileHoldsAPair(t *testing.T) {
	correct := strings.Replace(wrongPair, "i8 2", "i8 1", 1)
	second := strings.NewReplacer("@src", "@src2", "@tgt", "@tgt2").Replace(wrongPair)
	for name, c := range map[string]struct {
		text     string
		want     triage.Verdict
		function string
	}{
		"correct":         {correct, triage.Same, ""},
		"wrong":           {wrongPair, triage.Differs, "src"},
		"CRLF":            {strings.ReplaceAll(wrongPair, "\n", "\r\n"), triage.Differs, "src"},
		"byte-order mark": {"\ufeff" + wrongPair, triage.Differs, "src"},
		"title":           {"A fold that goes wrong\n\n" + wrongPair, triage.Differs, "src"},
		"no last newline": {strings.TrimSpace(wrongPair), triage.Differs, "src"},
		"one line each":   {strings.NewReplacer("{\n", "{", "\n}", " }").Replace(wrongPair), triage.Differs, "src"},
		"several pairs":   {correct + second, triage.Differs, "src2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps := open(t, c.text)
			r := judge(t, steps, triage.Options{})
			if steps.Len() != 2 || r.Verdict != c.want || r.Function != c.function {
				t.Errorf("%d steps: %s", steps.Len(), r.Summary())
			}
		})
	}
}
