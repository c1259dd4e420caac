package structurize_test

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// fragment returns a fragment shader with a texture, a sampler and these blocks.
func fragment(blocks string) []byte {
	return []byte(`OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %out
OpExecutionMode %main OriginUpperLeft
OpDecorate %out Location 0
OpDecorate %texture DescriptorSet 0
OpDecorate %texture Binding 0
OpDecorate %sampler DescriptorSet 0
OpDecorate %sampler Binding 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%float = OpTypeFloat 32
%v2 = OpTypeVector %float 2
%v4 = OpTypeVector %float 4
%Image = OpTypeImage %float 2D 0 0 0 1 Unknown
%Sampler = OpTypeSampler
%Sampled = OpTypeSampledImage %Image
%pImage = OpTypePointer UniformConstant %Image
%pSampler = OpTypePointer UniformConstant %Sampler
%pOut = OpTypePointer Output %v4
%texture = OpVariable %pImage UniformConstant
%sampler = OpVariable %pSampler UniformConstant
%out = OpVariable %pOut Output
%c = OpSpecConstantTrue %bool
%half = OpConstant %float 0.5
%uv = OpConstantComposite %v2 %half %half
%main = OpFunction %void None %fn
` + strings.ReplaceAll(blocks, "; ", "\n") + "\nOpFunctionEnd\n")
}

func reasons(tl *timeline.Timeline) string {
	var all strings.Builder
	for n := 1; n < tl.Len(); n++ {
		all.WriteString(tl.Step(n).Reason + "\n")
	}
	return all.String()
}

// found leaves two loops, and so through a block that other paths reach too.
func TestImagesAreLoadedAgain(t *testing.T) {
	tl, m := structured(t, read(t, fragment(`%entry = OpLabel; OpBranch %outer
		%outer = OpLabel; OpBranch %inner
		%inner = OpLabel; OpBranchConditional %c %body %next
		%body = OpLabel; %image = OpLoad %Image %texture; %state = OpLoad %Sampler %sampler; %at = OpFAdd %v2 %uv %uv
		OpBranchConditional %c %inner %found
		%next = OpLabel; OpBranchConditional %c %outer %dead
		%dead = OpLabel; OpKill
		%found = OpLabel; %both = OpSampledImage %Sampled %image %state; %colour = OpImageSampleImplicitLod %v4 %both %at
		OpStore %out %colour; OpReturn`), "vulkan1.1"))
	validate(t, m, "vulkan1.1")
	if text := reasons(tl); strings.Count(text, "computed again") != 2 || !strings.Contains(text, "through the variable `at_var`") {
		t.Errorf("want the image and the sampler loaded again, and at in a variable:\n%s", text)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	for want, blocks := range map[string]string{
		"a has no terminator":                   "%a = OpLabel; %b = OpLabel; OpReturn",
		"a branches to gone, which is no block": "%a = OpLabel; OpBranch %gone",
		"The phi p is in the entry block":       "%a = OpLabel; %p = OpPhi %float; OpReturn",
		"has no value for the edge from a":      "%a = OpLabel; OpBranch %b; %b = OpLabel; %p = OpPhi %float %half %b; OpReturn",
		"no variable can hold the type of its phi": "%a = OpLabel; %s = OpLoad %Sampler %sampler; OpBranchConditional %c %x %y; " +
			"%x = OpLabel; %p = OpPhi %Sampler %s %a %s %y; OpBranch %y; %y = OpLabel; OpBranch %x",
	} {
		tl, _ := record(t, read(t, fragment(blocks), "vulkan1.1"), structurize.Run)
		if span := tl.Spans()[1]; !span.Failed || span.Changed || !strings.Contains(reasons(tl), want) {
			t.Errorf("want the refusal %q, got:\n%s", want, reasons(tl))
		}
	}
}

func TestControlsAreKept(t *testing.T) {
	_, m := structured(t, read(t, fragment(`%entry = OpLabel; OpBranch %h
		%h = OpLabel; OpLoopMerge %m %h Unroll; OpSelectionMerge %m Flatten; OpBranchConditional %c %x %y
		%x = OpLabel; OpBranch %j; %y = OpLabel; OpBranch %j
		%j = OpLabel; OpBranchConditional %c %h %m; %m = OpLabel; OpReturn`), "vulkan1.1"))
	validate(t, m, "vulkan1.1")
	if text := string(write(t, m, ".spvasm")); !strings.Contains(text, " Unroll\n") || !strings.Contains(text, " Flatten\n") {
		t.Errorf("a control is lost:\n%s", text)
	}
}

// Under maximal reconvergence paths may join only where a construct says so.
func TestMaximalReconvergence(t *testing.T) {
	demand := strings.NewReplacer("OpMemoryModel", "OpExtension \"SPV_KHR_maximal_reconvergence\"\nOpMemoryModel",
		"LocalSize 1 1 1\n", "LocalSize 1 1 1\nOpExecutionMode %main MaximallyReconvergesKHR\n")
	for seed := range uint64(peertest.Scale(300, 20_000)) {
		p := peertest.RandomProgram(seed, 24)
		if !t.Run("", func(t *testing.T) { structured(t, read(t, []byte(demand.Replace(string(p.Shader()))), "spv1.3")) }) {
			t.Fatalf("seed %d: %v", seed, p)
		}
	}
}
