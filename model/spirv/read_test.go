package spirv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

func binaryOf(bound uint32, words ...uint32) []byte {
	var data []byte
	for _, w := range append([]uint32{magic, uint32(version13), 0, bound, 0}, words...) {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}

// shaderWith returns a compute shader with more lines before its memory model,
// among its declarations, and in its entry block.
func shaderWith(first, decls, body string) string {
	return "OpCapability Shader\n" + first + "\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n" +
		"OpExecutionMode %main LocalSize 1 1 1\n%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%bool = OpTypeBool\n" +
		"%uint = OpTypeInt 32 0\n%yes = OpConstantTrue %bool\n" + decls + "\n%main = OpFunction %void None %fn\n%entry = OpLabel\n" +
		body + "\nOpReturn\nOpFunctionEnd\n"
}

func TestUnreadableInput(t *testing.T) {
	const capability = 2<<16 | uint32(opCapability)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "line 1: no SPIR-V instructions"},
		{[]byte("; only a comment\n"), "line 1: no SPIR-V instructions"},
		{[]byte("hello, world"), `line 1:1: expected an instruction, found "hello"`},
		{[]byte("\x7fELF\x02\x01\x01\x00"), "line 1:1: expected an instruction"},
		{[]byte("OpNop\n  %a = OpIAdd %b %c"), "line 2:8: OpIAdd lacks an operand"},
		{[]byte("OpNop\nOpName %a \"x"), "line 2:11: the string has no closing quote"},
		{[]byte("OpSourceExtension \"" + strings.Repeat("x", 4*maxWords) + "\""), "past the limit of 65535"},
		{binaryOf(9)[:4], "byte 4: the SPIR-V binary is cut short before its first instruction"},
		{binaryOf(9), "byte 20: the SPIR-V binary is cut short before its first instruction"},
		{binaryOf(9, capability, 1)[:26], "byte 26: the SPIR-V binary is cut short in the middle of a word"},
		{binaryOf(9, capability, 1, capability), "byte 28, instruction 2: the module is cut short"},
		{binaryOf(9, capability, 1, 17, 1), "byte 28, instruction 2: the instruction has a word count of zero"},
		{binaryOf(1<<32-1, capability, 1), "byte 12: the id bound 4294967295 is past the limit of 4194303"},
		{binaryOf(9, 2<<16|uint32(opTypeVoid), 1<<31), "byte 20, instruction 1: the id 2147483648 is past the limit"},
		{binaryOf(9, 2<<16|uint32(opLabel), 1, 2<<16|uint32(opBranch), 1<<31), "byte 28, instruction 2: the id 2147483648 is past the limit"},
	} {
		inputs := [][]byte{c.data}
		if IsBinary(c.data) {
			inputs = append(inputs, swapped(c.data))
		}
		for _, data := range inputs {
			_, err := Read(data, Options{})
			if _, placed := errors.AsType[*ir.ReadError](err); !placed || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("%.40q gives %v, want %q", data, err, c.want)
			}
		}
	}
}

// A module that stops early gives an error or a problem.
func TestEveryTruncation(t *testing.T) {
	whole := mustWrite(t, mustRead(t, shaderWith("", "", "OpSelectionMerge %m None\nOpBranchConditional %yes %a %m\n%a = OpLabel\nOpBranch %m\n%m = OpLabel"), ""), binaryForm)
	for size := 4; size < len(whole); size++ {
		m, err := Read(whole[:size], Options{})
		if err == nil && rules.Check(m, rules.Options{}) == nil {
			t.Errorf("the first %d of %d bytes pass for a module", size, len(whole))
		}
	}
}

func TestUndefinedLabelIsAProblem(t *testing.T) {
	text := mustRead(t, shaderWith("", "", "OpBranch %nowhere\n%b = OpLabel"), "")
	for _, m := range []*ir.Module{text, mustRead(t, mustWrite(t, text, binaryForm), "")} {
		if problems := rules.Check(m, rules.Options{}); len(problems) != 1 || problems[0].Rule != "target-in-function" || problems[0].Line == 0 {
			t.Errorf("got %+v", problems)
		}
	}
}

func TestUnknownOpcodesPassThrough(t *testing.T) {
	const unknown = "OpUnknown(4998, 3) !77 !4294967295"
	data := mustWrite(t, mustRead(t, shaderWith("", unknown, unknown+"\nOpBranch %b\n%b = OpLabel\n"+unknown+"\n%c = OpLabel"), ""), binaryForm)
	for _, data := range [][]byte{data, swapped(data)} {
		m := mustRead(t, data, "")
		if !bytes.Equal(mustWrite(t, m, binaryForm), data) {
			t.Error("the binary is not written back as it was")
		}
		if n := bytes.Count(mustWrite(t, m, textForm), []byte(unknown)); n != 3 {
			t.Errorf("the text has %d unknown instructions, want 3", n)
		}
		if problems := rules.Check(m, rules.Options{}); problems != nil { // the last may be a terminator
			t.Errorf("got %+v", problems)
		}
	}
}

func TestLiteralsFollowTheFirstDefinitionOfTheirType(t *testing.T) {
	m := mustRead(t, "%1 = OpTypeInt 32 0\n%1 = OpTypeInt 1 0\n%2 = OpConstant %1 8", "")
	if text := mustWrite(t, m, textForm); !bytes.HasSuffix(text, []byte("%2 = OpConstant %1 8\n")) {
		t.Errorf("got:\n%s", text)
	}
}

func TestVersion(t *testing.T) {
	const vector = "%v2 = OpTypeVector %uint 2\n%zero = OpConstantNull %v2"
	for _, c := range []struct{ env, text, want string }{
		{"", shaderWith("", "", ""), "1.0"},
		{"", "; SPIR-V\n; Version: 1.5\n" + shaderWith("", "", ""), "1.5"},
		{"vulkan1.1", "; Version: 1.5\n" + shaderWith("", "", ""), "1.3"},
		{"", shaderWith("", "; Version: 1.5", ""), "1.0"},
		{"", shaderWith("", "%p = OpTypePointer StorageBuffer %uint", ""), "1.3"},
		{"", shaderWith(`OpExtension "SPV_KHR_storage_buffer_storage_class"`, "%p = OpTypePointer StorageBuffer %uint", ""), "1.0"},
		{"", shaderWith("OpCapability GroupNonUniform", "", ""), "1.3"},
		{"", shaderWith("", vector, "%s = OpSelect %v2 %yes %zero %zero"), "1.4"},
		{"", shaderWith("OpCapability ShaderLayer", "", ""), "1.5"},
		{"", shaderWith(`%set = OpExtInstImport "NonSemantic.Mine"`, "", ""), "1.6"},
	} {
		m := mustRead(t, c.text, c.env)
		if got := dialectOf(m).version.String(); got != c.want {
			t.Errorf("version %s, want %s:\n%s", got, c.want, c.text)
		} else if err := peertest.Validate(t, mustWrite(t, m, binaryForm), "spv"+got); err != nil {
			t.Error(err)
		}
	}
	if _, err := Read([]byte("OpNop"), Options{TargetEnv: "vulkan9"}); err == nil {
		t.Error("an unknown environment is accepted")
	}
}

// Names outgrow the table that is sized for the definitions, and avoid the
// ids that are written as numbers.
func TestManyNames(t *testing.T) {
	text := []byte("%3 = OpTypeVoid\n")
	for i := range 3000 {
		text = fmt.Appendf(text, "OpBranch %%n%d\n", i%1000)
	}
	m := mustRead(t, text, "")
	if i := slices.IndexFunc(m.Globals, func(g ir.GlobalDef) bool { return g.Num == 3 && g.Name != "" }); i >= 0 || m.Bound != 1002 {
		t.Errorf("the bound is %d, want 1002; global %d shares the id 3", m.Bound, i)
	}
}

func BenchmarkForms(b *testing.B) {
	text := peertest.Gencfg(b, "structured", 10_000, 1)
	data := mustWrite(b, mustRead(b, text, ""), binaryForm)
	for _, c := range []struct {
		name, form string
		input      []byte
	}{{"assemble", binaryForm, text}, {"disassemble", textForm, data}} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustWrite(b, mustRead(b, c.input, ""), c.form)
			}
		})
	}
}

func TestAnEmptyLibraryIsWhole(t *testing.T) {
	library := mustWrite(t, mustRead(t, "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450", ""), binaryForm)
	if _, err := Read(library, Options{}); err != nil {
		t.Error(err)
	}
}
