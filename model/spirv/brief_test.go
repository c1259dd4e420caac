package spirv

import (
	"slices"
	"testing"
)

func TestTheShortFormSaysWhenASignIsIgnored(t *testing.T) {
	texts := allTexts(mustRead(t, `%bool = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%type = OpTypeFunction %bool %int %uint
%f = OpFunction %bool None %type
%i = OpFunctionParameter %int
%n = OpFunctionParameter %uint
%entry = OpLabel
%a = OpULessThan %bool %i %i
%b = OpSLessThan %bool %i %i
%c = OpULessThan %bool %n %n
%d = OpShiftRightLogical %int %i %n
OpReturnValue %a
OpFunctionEnd`, ""))
	for _, want := range []string{"a = i <u i", "b = i < i", "c = n < n", "d = i >>u n"} {
		if !slices.Contains(texts, want) {
			t.Errorf("%q is not among %q", want, texts)
		}
	}
}
