package reduce_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/reduce"
)

// marker matches the word secret as text, as characters, and packed into integers.
var marker = regexp.MustCompile(`(?i)secret|\b(115|101|31192|1919116659|1952805475|127978807846259|154717189\d+)\b`)

func TestAnonymizeKeepsOnlyWhatIsHarmless(t *testing.T) {
	for file, kept := range map[string][]string{
		"marked.ll": {
			`"x86_64-unknown-linux-gnu"`, `"frame-pointer"="all"`, `"target-cpu"="x86-64"`, `"PIC Level"`, "!tbaa",
			`"llvm.loop.unroll.disable"`, "<i32 65, i32 66>", `"={ax},~{r`, `section "llvm.metadata"`,
		},
		"marked.spvasm": {`"OpenCL.std"`, `"SPV_INTEL_inline_assembly"`, `"main"`},
	} {
		t.Run(file, func(t *testing.T) {
			original := read(t, peertest.Read(t, "testdata/"+file), "spv1.4")
			m := run(t, original, reduce.Options{Anonymize: true})
			text := string(write(t, m, m.Dialect.Forms()[0]))
			if found := marker.FindString(text); found != "" {
				t.Errorf("%s is left:\n%s", found, text)
			}
			for _, part := range kept {
				if !strings.Contains(text, part) {
					t.Errorf("%s is gone:\n%s", part, text)
				}
			}
			var err error
			if file == "marked.ll" {
				err = verify(t, m)
			} else {
				err = peertest.Validate(t, write(t, m, ".spv"), "spv1.4")
			}
			if err != nil {
				t.Errorf("%v\n%s", err, text)
			}
		})
	}
}

func TestAnonymizeRefusesWordsThatItCannotRead(t *testing.T) {
	m := read(t, []byte("OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpUnknown(9999, 2) !1919116659\n"), "")
	_, err := reduce.Run(t.Context(), m, reduce.Options{Anonymize: true})
	if err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("got %v, want an error at line 3", err)
	}
}
