package llvm

// This file lists the text that survives anonymizing. All of it is defined by
// LLVM or by a target, so none of it can come from a user's program.

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// harmlessMetadata are the kinds of attachment, and the named metadata, that
// affect how code is compiled. The strings inside them are judged one by one.
var harmlessMetadata = wordSet(`!tbaa !tbaa.struct !alias.scope !noalias !noalias.addrspace !range !nonnull !noundef
	!align !dereferenceable !dereferenceable_or_null !invariant.load !invariant.group !nontemporal !fpmath !nofpclass
	!prof !unpredictable !irr_loop !llvm.loop !llvm.access.group !llvm.mem.parallel_loop_access !callback !callees
	!make.implicit !absolute_symbol !associated !nosanitize !captures !nofree !reqd_work_group_size
	!work_group_size_hint !intel_reqd_sub_group_size !kernel_arg_addr_space !hlsl.controlflow.hint !dx.controlflow.hints
	!amdgpu.uniform !amdgpu.noclobber !amdgpu.no.fine.grained.memory !amdgpu.no.remote.memory !structurizecfg.uniform
	!llvm.module.flags !opencl.ocl.version !opencl.spir.version !nvvm.annotations
	!dx.version !dx.valver !dx.shaderModel`)

// harmlessStrings may stand wherever a string may.
var harmlessStrings = wordSet(`true false none all any A G P llvm.metadata

	deopt funclet gc-transition gc-live cfguardtarget preallocated ptrauth kcfi convergencectrl clang.arc.attachedcall
	align nonnull dereferenceable dereferenceable_or_null noundef cold ignore separate_storage
	statepoint-example coreclr shadow-stack erlang ocaml
	singlethread subgroup wavefront workgroup agent device block cluster one-as singlethread-one-as wavefront-one-as
	workgroup-one-as agent-one-as

	branch_weights expected unknown function_entry_count synthetic_function_entry_count VP loop_header_weight
	round.dynamic round.tonearest round.downward round.upward round.towardzero round.tonearestaway
	fpexcept.ignore fpexcept.maytrap fpexcept.strict
	oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une eq ne sgt sge slt sle
	address address_is_null provenance read_provenance kernel sp rsp esp exec cs vs ps

	wchar_size min_enum_size uwtable override-stack-alignment amdhsa_code_object_version
	target-abi lp64 lp64f lp64d ilp32 ilp32f ilp32d

	frame-pointer non-leaf non-leaf-no-reserve reserved no-trapping-math no-infs-fp-math no-nans-fp-math
	no-signed-zeros-fp-math unsafe-fp-math approx-func-fp-math less-precise-fpmad denormal-fp-math denormal-fp-math-f32
	ieee preserve-sign positive-zero dynamic use-soft-float no-jump-tables no-builtins disable-tail-calls
	min-legal-vector-width prefer-vector-width stack-protector-buffer-size probe-stack inline-asm stackrealign
	split-stack alloc-family malloc alloc realloc free uninitialized zeroed aligned tiny small medium large
	uniform-work-group-size amdgpu-flat-work-group-size amdgpu-waves-per-eu
	hlsl.shader hlsl.numthreads compute vertex pixel
	aarch64_pstate_sm_enabled aarch64_pstate_sm_compatible aarch64_pstate_sm_body

	aarch64.svcount riscv.vector.tuple amdgcn.named.barrier
	spirv.Image spirv.SignedImage spirv.SampledImage spirv.Sampler spirv.Event spirv.DeviceEvent spirv.Queue spirv.Pipe
	spirv.ReserveId spirv.VulkanBuffer spirv.Layout spirv.Padding spirv.Type spirv.Literal spirv.IntegralConstant
	spirv.CooperativeMatrixKHR dx.RawBuffer dx.TypedBuffer dx.CBuffer dx.Layout dx.Padding dx.Texture dx.Sampler`)

var (
	// harmlessPhrases are the known strings with blanks in them.
	harmlessPhrases = lazy.Regexp(`^((PIC|PIE) Level|Code Model)$`)

	// loopProperty matches the strings of !llvm.loop.
	loopProperty = lazy.Regexp(`^llvm\.loop([._](mustprogress|unroll|and|jam|vectorize|` +
		`interleave|distribute|licm|` +
		`versioning|pipeline|peeled|isvectorized|parallel|accesses|disable|enable|full|count|width|runtime|predicate|` +
		`scalable|nonforced|followup|all|vectorized|epilogue|unrolled|remainder|unswitch|partial|estimated|trip))+$`)

	// targetAttributes have values that name a processor or its features.
	targetAttributes = wordSet("target-cpu tune-cpu target-features")

	// triplePart matches the architectures, vendors, systems and environments of target triples.
	triplePart = lazy.Regexp(`^(x86_64h?|i[3-6]86|aarch64(_be|_32)?|arm64(e|ec|_32)?|` +
		`(arm|thumb)(eb)?(v[\d.]+[a-z]{0,2}(\.main|\.base)?)?|` +
		`(riscv|wasm|nvptx|spir|spirv|loongarch)(32|64)?|(powerpc|ppc)(64)?(le)?|` +
		`mips(64)?(el)?|sparc(v9)?|s390x|amdgcn|r600|dxil|` +
		`bpf(el|eb)?|avr|msp430|hexagon|m68k|xtensa|ve|evm|eravm|` +
		`unknown|none|pc|apple|amd|nvidia|ibm|intel|ms|w64|` +
		`linux|windows|darwin|macosx?|ios|(free|net|open)bsd|fuchsia|aix|solaris|wasi(p\d)?|emscripten|` +
		`cuda|amdhsa|amdpal|mesa3d|vulkan|shadermodel|dx|` +
		`(gnu|musl|android)?(eabi(hf)?)?|msvc|elf|macho|simulator|compute|vertex|pixel|library)v?[\d.]*$`)

	// register matches what may stand in braces among the constraints of inline assembly.
	register = lazy.Regexp(`^\{(memory|dirflag|fpsr|fpcr|e?flags|cc|@cc[a-z]{1,3}|lr|vcc|exec|` +
		`[re]?([a-d][xlh]|[sd]i|[sb]p)|st(\(\d\))?|([xyz]?mm|\$?[a-z])\d{1,3}[bwd]?)\}$`)

	// harmlessGlobal matches the names that mean something to a compiler. A SPIR-V
	// built-in counts if only built-in types are mangled into its name.
	harmlessGlobal = lazy.Regexp(`^(main|__(gxx|gcc|objc)_personality_(v0|sj0|seh0)|__gxx_wasm_personality_v0|` +
		`__CxxFrameHandler3|__C_specific_handler|_except_handler[34]|rust_eh_personality|ProcessCLRException|` +
		`dx\.op\.[a-zA-Z\d]+(\.[if]\d+)?|(_Z\d+)?__spirv_[A-Za-z_]+((Dv\d+_|U3AS\d|S\d_)[a-zPKDS_]*)*)$`)

	// mangledStruct matches the end of an intrinsic's name, from a part that names a struct.
	mangledStruct = lazy.Regexp(`\.([^.]*[\d_])?s_.*|\.t(dx|spirv)\..*[\d_]s_.*`)
)

// isHarmless reports whether a string is a known word or number, or a list of them.
func isHarmless(s string) bool {
	if s == "" || harmlessPhrases().MatchString(s) || loopProperty().MatchString(s) {
		return true
	}
	for word := range strings.SplitSeq(s, ",") {
		if !harmlessStrings[word] {
			return false
		}
	}
	return true
}

// isHarmlessAttribute reports whether "key"="value" may stay. The value may be empty.
func isHarmlessAttribute(key, value string) bool {
	if targetAttributes[key] {
		return true
	}
	_, err := strconv.ParseUint(strings.ReplaceAll(value, ",", ""), 10, 64)
	return isHarmless(key) && (err == nil || isHarmless(value))
}
