package passes

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
)

func TestVariablesDropLayoutAndKeepNonUniform(t *testing.T) {
	const env = "vulkan1.3"
	m := passtest.ReadFor(t, peertest.Read(t, "testdata/slots/layout.spvasm"), env)
	for _, list := range []string{"structurize", "goto-elim", "reg2mem,structurize", "reg2mem,structurize,mem2reg,dce"} {
		t.Run(list, func(t *testing.T) {
			tl := run(t, m, list)
			after := passtest.At(t, tl, tl.Len()-1)
			text := passtest.Text(t, after)
			index := regexp.MustCompile(`%cell = .* (%\w+)`).FindStringSubmatch(text)[1]
			if !strings.Contains(text, "OpDecorate "+index+" NonUniform") || !strings.Contains(text, "OpCopyLogical") {
				t.Errorf("the index %s must be NonUniform, and the struct must be converted:\n%s", index, text)
			}
			if err := passtest.Objection(t, after, env); err != nil {
				t.Errorf("%v\n%s", err, text)
			}
			judge(t, m, env, list, &tally{counts: map[string]int{}}, map[string]bool{})
		})
	}
}

func TestNoCodeGoesBeforeAPad(t *testing.T) {
	inputs := map[string]func(*testing.T) []byte{
		"by hand": func(t *testing.T) []byte { return peertest.Read(t, "testdata/slots/catchpad.ll") },
	}
	for _, flags := range []string{"-O0 --target=x86_64-windows-msvc -g", "-O1 --target=x86_64-windows-msvc", "-O1"} {
		inputs[flags] = func(t *testing.T) []byte {
			args := append(strings.Fields(flags), "-S", "-emit-llvm", "../model/rules/testdata/exceptions.cpp", "-o", "-")
			return peertest.Run(t, nil, "clang", args...)
		}
	}
	for name, input := range inputs {
		t.Run(name, func(t *testing.T) {
			m := passtest.Read(t, input(t))
			for _, list := range []string{"reg2mem", "mem2reg,reg2mem,copy-prop,dce"} {
				tl := run(t, m, list)
				if checkRefusals(t, tl, list, &tally{counts: map[string]int{}}) {
					t.Errorf("-p %s refuses a function", list)
				}
				passtest.Accept(t, passtest.At(t, tl, tl.Len()-1))
			}
		})
	}
}
