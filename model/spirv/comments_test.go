package spirv

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
)

func TestCommentsAreWrittenBack(t *testing.T) {
	const text = `; Version: 1.3
; RUN: spirv-opt
OpCapability Shader
OpMemoryModel Logical GLSL450 ; the model
%void = OpTypeVoid
%signature = OpTypeFunction %void
; about f
%f = OpFunction %void None %signature
%entry = OpLabel ; the entry
  ; CHECK: OpNop
  OpNop ; nothing
  OpReturn
OpFunctionEnd
; the end
`
	m, err := Read([]byte("; SPIR-V\n; Bound: 5\n"+text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	written := func(m *ir.Module) string { return string(dialectOf(m).writeText(m, dialectOf(m).spelling())) }
	if got := written(m); got != text {
		t.Errorf("got\n%s", got)
	}
	got := written(m.Without(func(in *ir.Instr) bool { return infoOf(in).name == "OpNop" }))
	if !strings.Contains(got, "; the entry\n; nothing\n  ; CHECK: OpNop\n  OpReturn") {
		t.Errorf("without the OpNop, got\n%s", got)
	}
}
