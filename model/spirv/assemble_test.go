package spirv

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

// likeSpirvAs checks that text assembles as spirv-as has it, and that our text
// for that binary gives it back, to both assemblers. Ids must be numbers.
func likeSpirvAs(t *testing.T, text string) {
	t.Helper()
	theirs := func(text []byte) []byte { return spirvAs(t, text, "spv1.6", "--preserve-numeric-ids") }
	want := theirs([]byte(text))
	sameWords(t, "our binary", mustWrite(t, mustRead(t, text, "spv1.6"), binaryForm), want)
	m := mustRead(t, want, "")
	sameWords(t, "their binary, written back", mustWrite(t, m, binaryForm), want)
	allTexts(m)
	printed := mustWrite(t, m, textForm)
	sameButForIDs(t, mustWrite(t, mustRead(t, printed, ""), binaryForm), want)
	sameButForIDs(t, theirs(printed), want)
}

func sameWords(t *testing.T, what string, got, want []byte) {
	t.Helper()
	for at := 4 * headerWords; at < max(len(got), len(want)); at += 4 {
		if at >= min(len(got), len(want)) || !bytes.Equal(got[at:at+4], want[at:at+4]) {
			t.Fatalf("%s differs at byte %d: got %x, want %x", what, at, got[at-8:min(at+8, len(got))], want[at-8:min(at+8, len(want))])
		}
	}
}

// A sampler writes instructions that between them use the whole grammar.
type sampler struct {
	strings.Builder
	last int // id
}

func (s *sampler) start(op *opInfo, name string) {
	if s.WriteString("\n"); op.result {
		s.last++
		fmt.Fprintf(s, "%%%d = ", s.last)
	}
	if s.WriteString(name); op.typed {
		s.WriteString(" %1")
	}
}

// operands writes those that must be there, and each other one some times. An
// operand of chosen's kind takes that value.
func (s *sampler) operands(list []operand, times int, chosen kind, value *enumerant) {
	for _, o := range list {
		for range [...]int{once: 1, optional: min(times, 1), repeated: times}[o.count] {
			switch {
			case o.kind == chosen && value != nil:
				s.enumerant(value)
			case o.kind >= firstEnum:
				s.enumerant(&o.kind.enum().enumerants[0])
			default:
				s.WriteString([...]string{kindID: " %2", kindWord: " 7", kindString: ` "text"`, kindFloat: " 1.5", kindNumber: " 9",
					kindOpcode: " IAdd %2 %2", kindCaseAndID: " 3 %2", kindIDAndWord: " %2 4", kindIDAndID: " %2 %2"}[o.kind])
			}
		}
	}
}

func (s *sampler) enumerant(e *enumerant) {
	s.WriteString(" " + e.name)
	s.operands(e.params, 1, kindID, nil)
}

const samplerStart = "OpCapability Shader\n%1 = OpTypeInt 32 0\n%2 = OpConstant %1 0"

func takes(op *opInfo, k kind) bool {
	return op != nil && find(op.operands, func(o *operand) bool { return o.kind == k }) != nil
}

func TestEveryOpcode(t *testing.T) {
	s := &sampler{last: 2}
	s.WriteString(samplerStart)
	write := func(op *opInfo, name string) {
		for _, times := range []int{0, 2} {
			if op != nil && !takes(op, kindExtInst) && op.code != opExtInstImport && op.code != opTypeFloat {
				s.start(op, name)
				s.operands(op.operands, times, kindID, nil)
			}
		}
	}
	for _, op := range opTable {
		if op != nil {
			write(op, op.name)
		}
	}
	for _, alias := range opAliases {
		write(opTable[alias.code], alias.name)
	}
	likeSpirvAs(t, s.String())
}

func TestEveryEnumerant(t *testing.T) {
	s := &sampler{last: 2}
	s.WriteString(samplerStart)
	for i := range enums {
		k := firstEnum + kind(i)
		for j := range enums[i].enumerants {
			if op := find(opTable[:], func(op **opInfo) bool { return takes(*op, k) && (*op).code != opTypeFloat }); op != nil {
				s.start(*op, (*op).name)
				s.operands((*op).operands, 1, k, &enums[i].enumerants[j])
			}
		}
	}
	likeSpirvAs(t, s.String()+"\n%9999 = OpLabel")
}

func TestEveryExtendedInstruction(t *testing.T) {
	for _, set := range extSets {
		if set.isNonSemantic() { // our tables say only that their operands are ids
			continue
		}
		t.Run(set.name, func(t *testing.T) {
			s := &sampler{last: 3}
			fmt.Fprintf(s, "%%3 = OpExtInstImport %q\n%s", set.name, samplerStart)
			for _, inst := range set.instrs {
				for _, times := range []int{0, 2} {
					s.start(opTable[opExtInst], "OpExtInst")
					s.WriteString(" %3 " + inst.name)
					s.operands(inst.operands, times, kindID, nil)
				}
			}
			likeSpirvAs(t, s.String())
		})
	}
}

const numberTypes = `OpCapability Shader
%1 = OpTypeInt 32 0
%2 = OpTypeInt 32 1
%3 = OpTypeInt 64 0
%4 = OpTypeInt 64 1
%5 = OpTypeInt 16 0
%6 = OpTypeInt 8 1
%7 = OpTypeFloat 32
%8 = OpTypeFloat 64
%9 = OpTypeFloat 16
%10 = OpTypeFloat 16 BFloat16KHR
%11 = OpTypeFloat 8 Float8E4M3EXT
%12 = OpTypeFloat 8 Float8E5M2EXT
`

// Whatever spirv-as accepts must give the same words, and the rest an error.
func TestSyntax(t *testing.T) {
	for _, text := range []string{
		"%20 = OpConstant %1 0xFFFFFFFF", "%20 = OpConstant %1 010", "%20 = OpConstant %1 +5", "%20 = OpConstant %1 4294967296",
		"%20 = OpConstant %1 -1", "%20 = OpConstant %1 1.5", "%20 = OpConstant %1 1_0", "%20 = OpConstant %1 0x", "%20 = OpConstant %1 09",
		"%20 = OpConstant %2 -2147483648", "%20 = OpConstant %2 2147483648", "%20 = OpConstant %2 0x80000000", "%20 = OpConstant %2 -0x10",
		"%20 = OpConstant %3 18446744073709551615", "%20 = OpConstant %4 -9223372036854775808", "%20 = OpConstant %5 65536",
		"%20 = OpConstant %6 -128", "%20 = OpConstant %6 0xff", "%20 = OpConstant %6 128",
		"%20 = OpConstant %7 1", "%20 = OpConstant %7 -0", "%20 = OpConstant %7 .5", "%20 = OpConstant %7 5.", "%20 = OpConstant %7 1E+3",
		"%20 = OpConstant %7 1e39", "%20 = OpConstant %7 1e-45", "%20 = OpConstant %7 inf", "%20 = OpConstant %7 nan", "%20 = OpConstant %7 1.0f",
		"%20 = OpConstant %7 0x1p+128", "%20 = OpConstant %7 -0x1.8p+128", "%20 = OpConstant %7 0x1p-149", "%20 = OpConstant %7 0X1.ABp3",
		"%20 = OpConstant %7 0x10", "%20 = OpConstant %7 -", "%20 = OpConstant %7 +", "%20 = OpConstant %8 0.1", "%20 = OpConstant %8 0x1.0000000000001p+1024",
		"%20 = OpConstant %9 65504", "%20 = OpConstant %9 0.1", "%20 = OpConstant %9 1e5", "%20 = OpConstant %9 0x1p+16", "%20 = OpConstant %9 1e-7",
		"%20 = OpConstant %10 3.14", "%20 = OpConstant %11 448", "%20 = OpConstant %11 0.3", "%20 = OpConstant %12 -57344",
		"%20 = OpUndef %4\n%21 = OpLabel\nOpSwitch %20 %21 -1 %21 0x100000000 %22", "%20 = OpUndef %6\nOpSwitch %20 %21 -1 %21", "%20 = OpUndef %1\nOpSwitch %20 %21 1",
		"%20 = OpSpecConstantOp %1 CompositeExtract %21 1 2", "%20 = OpSpecConstantOp %1 VectorShuffle %21 %21 0 4294967295",
		"%20 = OpSpecConstantOp %1 OpIAdd %21 %21", "%20 = OpSpecConstant %8 -2.5",
		`OpSourceExtension ""`, `OpSourceExtension "abcd"`, `OpSourceExtension "a\"b\\c\n;d"`, "OpSourceExtension \"two\nlines\"", `OpSourceExtension "naïve 世界"`,
		`OpSourceExtension "open`, `OpSourceExtension bare`, "OpSourceExtension \"\x1b[2J\"",
		"OpNop;comment\r\n\tOpNop ; OpKill", "OpNop OpNop OpNop", "%20\n=\nOpTypeVoid", "%20 = OpTypeVoid %21 = OpTypeBool", "%20= OpTypeVoid", "%20 =OpTypeVoid",
		"OpStore %20 %21 Aligned|Volatile 4", "OpStore %20 %21 Aligned|MakePointerAvailable 4 %20", "OpStore %20 %21 Aligned", "OpStore %20 %21 None|None",
		"OpStore %20 %21 Aligned | Volatile 4", "OpStore %20 %21 2 4", "OpCapability Shader|Kernel", "OpCapability shader", "OpCapability 1",
		"OpCopyMemory %20 %21 Aligned 4 Volatile", "%20 = OpImageFetch %7 %21 %21 Lod|ConstOffset %21 %21",
		"OpCapability !1", "!0x00020011 !1", "!0x00020011 1", "OpDecorate %1 !6 16", "%20 = OpConstant %7 !0x7fc00000", "OpDecorate %1 !9999 1 2",
		"OpUnknown(4999, 3) 1 2", "OpUnknown(4999, 1)", "OpUnknown(17, 2) 1", "OpUnknown(4999, 3) 1",
		"%20 = OpExtInstImport \"NonSemantic.Mine\"\n%21 = OpExtInst %1 %20 7 %1 %2", "%20 = OpExtInstImport \"GLSL.std.450\"\n%21 = OpExtInst %7 %20 Sine %1",
		"OpTypeVoid", "%20 = OpNop", "%20 = OpIAdd %1 %2", "%20 = OpIAdd %1 %2 %2 %2", "OpBranch 20", "OpBranch %", "OpBranch %a-b", "OpNope", "%20 =",
	} {
		t.Run(text, func(t *testing.T) {
			whole := numberTypes + text + "\n"
			if _, err := peertest.Try(t, []byte(whole), "spirv-as", "-o", "-", "-"); err == nil {
				likeSpirvAs(t, whole)
			} else if _, ours := Read([]byte(whole), Options{}); ours == nil {
				t.Errorf("accepted, unlike %v", err)
			}
		})
	}
}

// Random bits of each type are printed so that both assemblers give them back,
// and random decimals are rounded alike. They stay below 256, from where
// spirv-as turns every E4M3 decimal into 448.
func TestNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	text, id := []byte(numberTypes), 20
	for range peertest.Scale(300, 20_000) {
		for i, bits := range []int{32, 32, 64, 64, 16, 7, 32, 64, 16, 16, 8, 8} {
			v := rng.Uint64() >> (64 - bits) >> (rng.IntN(bits) * rng.IntN(2))
			if text = fmt.Appendf(text, "%%%d = OpConstant %%%d !%d", id, i+1, uint32(v)); bits > 32 {
				text = fmt.Appendf(text, " !%d", v>>32)
			}
			text = fmt.Appendf(text, "\n%%%d = OpConstant %%%d %.*g\n", id+1, 7+i%6, 1+rng.IntN(17), (rng.Float64()-0.5)*500/float64(int(1)<<rng.IntN(24)))
			id += 2
		}
	}
	likeSpirvAs(t, string(text))
}

func TestDisassemblerStyles(t *testing.T) {
	for _, path := range peertest.Cases(t, "cases/spirv_opt_*.spvasm") {
		want := spirvAs(t, peertest.Read(t, path), "vulkan1.1")
		for _, flags := range []string{"", "--raw-id --no-indent", "--comment --nested-indent --offsets"} {
			text := peertest.Run(t, want, "spirv-dis", append(strings.Fields(flags), "-")...)
			sameButForIDs(t, mustWrite(t, mustRead(t, text, ""), binaryForm), want)
			sameButForIDs(t, mustWrite(t, mustRead(t, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), ""), binaryForm), want)
		}
	}
}
