package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A version is the header's word for it.
type version uint32

const (
	version10 version = 1<<16 + iota<<8
	version11
	version12
	version13
	version14
	version15
	version16
)

func (v version) String() string { return fmt.Sprintf("%d.%d", uint8(v>>16), uint8(v>>8)) }

// targetVersion returns the version that spirv-as writes for an environment, or 0.
func targetVersion(env string) version {
	switch env {
	case "spv1.0", "vulkan1.0", "opengl4.0", "opengl4.1", "opengl4.2", "opengl4.3", "opengl4.5",
		"opencl1.2", "opencl1.2embedded", "opencl2.0", "opencl2.0embedded", "opencl2.1", "opencl2.1embedded":
		return version10
	case "spv1.1":
		return version11
	case "spv1.2", "opencl2.2", "opencl2.2embedded":
		return version12
	case "spv1.3", "vulkan1.1":
		return version13
	case "spv1.4", "vulkan1.1spv1.4":
		return version14
	case "spv1.5", "vulkan1.2":
		return version15
	case "spv1.6", "vulkan1.3", "vulkan1.4":
		return version16
	}
	return 0
}

// CheckTargetEnv returns an error unless env is empty or one that spirv-as knows.
func CheckTargetEnv(env string) error {
	if env != "" && targetVersion(env) == 0 {
		return fmt.Errorf("unknown target environment %q: use spv1.0 to spv1.6, vulkan1.0 to vulkan1.4, "+
			"vulkan1.1spv1.4, opencl1.2 to opencl2.2, or opengl4.0 to opengl4.5", env)
	}
	return nil
}

// commentVersion returns the version that the leading comments state, or 0.
func commentVersion(comments string) version {
	for line := range strings.Lines(comments) {
		var minor uint8
		if _, err := fmt.Sscanf(strings.TrimLeft(line, "; \t"), "Version: 1.%d", &minor); err == nil {
			return version10 | version(minor)<<8
		}
	}
	return 0
}

// lowestVersion returns the first version that allows all that m contains.
func lowestVersion(m *ir.Module, s *stream) version {
	lowest := version10
	extensions := map[string]bool{}
	for _, d := range m.Decls {
		if opcodeOf(d.Instr) == opExtension {
			name := stringAt(d.Args)
			extensions[name], lowest = true, max(lowest, extensionVersion(name))
		}
		lowest = max(lowest, usageVersion(m, nil, d.Instr))
	}
	for r := range s.needs {
		if !slices.ContainsFunc(r.extensions, func(name string) bool { return extensions[name] }) {
			lowest = max(lowest, r.version)
		}
	}
	for id, set := range s.sets {
		if set.isNonSemantic() && !extensions["SPV_KHR_non_semantic_info"] && dialectOf(m).defined.has(id) {
			lowest = max(lowest, version16)
		}
	}
	for _, f := range m.Funcs {
		for in := range instructions(f) {
			lowest = max(lowest, usageVersion(m, f, in))
		}
	}
	return lowest
}

// extensionVersion returns the version that an extension is written against.
func extensionVersion(name string) version {
	switch name {
	case "SPV_KHR_vulkan_memory_model", "SPV_QCOM_cooperative_matrix_conversion":
		return version13
	case "SPV_KHR_workgroup_memory_explicit_layout", "SPV_EXT_mesh_shader", "SPV_KHR_ray_tracing",
		"SPV_NV_shader_invocation_reorder", "SPV_EXT_shader_invocation_reorder",
		"SPV_NV_cluster_acceleration_structure",
		"SPV_NV_linear_swept_spheres", "SPV_QCOM_image_processing", "SPV_QCOM_image_processing2":
		return version14
	}
	return version10
}

// usageVersion returns the version that first allowed an old instruction to be
// used as in is. The grammar does not record these rules.
func usageVersion(m *ir.Module, f *ir.Func, in *ir.Instr) version {
	switch args := in.Args; opcodeOf(in) {
	case opEntryPoint:
		for _, o := range args {
			if class, ok := variableClass(m, o); ok && class != storageInput && class != storageOutput {
				return version14
			}
		}
	case opDecorate:
		if literalAt(args, 1) == decorationNonWritable {
			if class, ok := variableClass(m, args[0]); !ok && defOf(m, globalAt(args, 0)) == nil ||
				class == storagePrivate {
				return version14
			}
		}
	case opSelect:
		if len(args) == 3 && selectsWhole(m, m.TypeOf(f, args[0]), m.TypeOf(f, args[1])) {
			return version14
		}
	case opCopyMemory, opCopyMemorySized:
		e := newEncoder(m)
		e.encode(f, in)
		fields, _ := e.split(infoOf(in), e.words, 1)
		if i := slices.IndexFunc(fields, isMemoryAccess); i >= 0 && slices.ContainsFunc(fields[i+1:], isMemoryAccess) {
			return version14
		}
	case opSpecConstantOp:
		if literalAt(args, 0) == uint32(opUConvert) && dialectOf(m).capabilities[capShader] {
			return version14
		}
	case opGroupNonUniformBroadcast, opGroupNonUniformQuadBroadcast:
		if len(args) == 3 && args[2].Kind == ir.LocalRef {
			return version15
		}
	}
	return version10
}

func isMemoryAccess(f field) bool { return f.kind == kindMemoryAccess }

// selectsWhole reports whether one condition picks between composites.
func selectsWhole(m *ir.Module, condition, value ir.Global) bool {
	switch opcodeOf(defOf(m, value)) {
	case opTypeVector, opTypeMatrix, opTypeArray, opTypeStruct:
		return opcodeOf(defOf(m, condition)) == opTypeBool
	}
	return false
}
