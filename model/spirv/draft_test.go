package spirv_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/spirv"
)

// The names are those that spirv-dis gives this module.
const friendly = `OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
OpName %f "f"
OpName %if_else "if.else"
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%v4float = OpTypeVector %float 4
%mat2v4float = OpTypeMatrix %v4float 2
%uint_8 = OpConstant %uint 8
%int_n3 = OpConstant %int -3
%float_0_5 = OpConstant %float 0.5
%true = OpConstantTrue %bool
%_arr_v4float_uint_8 = OpTypeArray %v4float %uint_8
%_ptr_Function_float = OpTypePointer Function %float
%90 = OpTypeFunction %void
%f = OpFunction %void None %90
%if_else = OpLabel
OpReturn
OpFunctionEnd
`

func TestAnEditKeepsIdsAndNames(t *testing.T) {
	read := func(data []byte) *ir.Module {
		m, err := spirv.Read(data, spirv.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	binary := func(m *ir.Module) []byte {
		data, err := m.Dialect.Write(m, ".spv")
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	original := binary(read([]byte(friendly)))
	m := read(original)
	for round := range 2 {
		drafter := m.Dialect.(ir.Drafter)
		draft := drafter.Draft(m)
		if got := regexp.MustCompile(`(?m)^( +|;.*\n)`).ReplaceAllString(string(draft), ""); got != friendly {
			t.Fatalf("draft %d is\n%s", round, got)
		}
		var err error
		m, err = drafter.Adopt(m, read(draft))
		if err != nil {
			t.Fatal(err)
		}
		if f := m.Funcs[0]; f.Label(f.Entry()) != "if.else" || !bytes.Equal(binary(m), original) {
			t.Errorf("edit %d changed the module; its block is %s", round, f.Label(f.Entry()))
		}
	}
	// The user takes a number that the draft hid behind a name, and a name of their own.
	drafter := m.Dialect.(ir.Drafter)
	text := strings.Replace(string(drafter.Draft(m)), "OpReturn", "OpBranch %3\n%3 = OpLabel\nOpBranch %mine\n%mine = OpLabel\nOpReturn", 1)
	m, err := drafter.Adopt(m, read([]byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(m.Dialect.(ir.Drafter).Draft(m)); strings.Count(got, "%3 =") != 1 || !strings.Contains(got, "%void = OpTypeVoid") || !strings.Contains(got, "%mine = OpLabel") {
		t.Errorf("got\n%s", got)
	}
}
