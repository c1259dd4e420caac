package llvm

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file lists every attribute, kind of metadata and operand bundle that a run
// knows. Each is either modelled or has no effect on results. One that is in no
// list makes the rest of a run approximate, so a new LLVM can make a verdict less
// sure, and never wrong.

// promises holds the attributes of a function or a call that are one sem.Promise.
var promises = map[string]sem.Promise{
	"nounwind": sem.NoUnwind, "willreturn": sem.WillReturn, "noreturn": sem.NoReturn, "nofree": sem.NoFree,
	"norecurse": sem.NoRecurse, "speculatable": sem.Speculatable | sem.WillReturn,

	// Before LLVM 16, these stood for memory(…).
	"readnone": sem.NoReads | sem.NoWrites, "readonly": sem.NoWrites, "writeonly": sem.NoReads,
	"argmemonly":                    otherMemory | hiddenMemory,
	"inaccessiblememonly":           otherMemory | argumentMemory,
	"inaccessiblemem_or_argmemonly": otherMemory,
}

// The promises to leave one kind of memory alone.
const (
	argumentMemory = sem.NoArgumentRead | sem.NoArgumentWrite
	otherMemory    = sem.NoOtherRead | sem.NoOtherWrite
	hiddenMemory   = sem.NoHiddenRead | sem.NoHiddenWrite
)

// pointerPromises holds the attributes of a parameter that are one sem.Promise.
var pointerPromises = map[string]sem.Promise{
	"readnone": sem.NoRead | sem.NoWrite, "readonly": sem.NoWrite, "writeonly": sem.NoRead,
	"nocapture": sem.NoCapture | sem.NotReturned, "noalias": sem.NoAlias, "nofree": sem.NoFree,
	"dead_on_return": sem.DeadOnReturn, "dead_on_unwind": sem.DeadOnUnwind,
}

// The other modelled attributes are read in run_attribute.go and run_value.go.
// Those of a function are memory, mustprogress, null_pointer_is_valid, allocsize, allockind, nocreateundeforpoison and
// the ones about floats. Those of a value are noundef, nonnull, align, dereferenceable,
// dereferenceable_or_null, range, nofpclass, returned, writable, captures,
// initializes, allocalign, byval, byref and sret.

// inertAttributes have no effect on the results of a run with one thread. They
// are for the back end or the linker, or hints, or they forbid transformations.
var inertAttributes = wordSet(`
	zeroext signext noext inreg nest immarg elementtype alignstack allocptr swiftself swiftasync
	dso_local dso_preemptable default hidden protected dllimport dllexport unnamed_addr local_unnamed_addr addrspace
	private internal available_externally linkonce weak common appending extern_weak linkonce_odr weak_odr external
	alwaysinline builtin nobuiltin cold hot convergent inlinehint jumptable minsize naked nocallback
	nocf_check nodivergencesource noduplicate noimplicitfloat noinline nomerge nonlazybind nooutline
	noprofile noredzone nosync optdebug optforfuzzing optnone optsize safestack shadowcallstack skipprofile
	speculative_load_hardening ssp sspreq sspstrong uwtable fn_ret_thunk_extern disable_sanitizer_instrumentation
	nosanitize_bounds nosanitize_coverage vscale_range align
	tail musttail notail call nnan ninf nsz arcp contract afn reassoc fast

	"target-cpu" "target-features" "tune-cpu" "frame-pointer" "min-legal-vector-width" "prefer-vector-width"
	"no-trapping-math" "stack-protector-buffer-size" "probe-stack" "stack-probe-size" "alloc-family"
	"alloc-variant-zeroed" "sign-return-address-key"
	"disable-tail-calls" "no-jump-tables" "use-soft-float" "less-precise-fpmad" "correctly-rounded-divide-sqrt-fp-math"
	"no-frame-pointer-elim" "no-frame-pointer-elim-non-leaf" "no-builtins" "uniform-work-group-size" "stackrealign"
	"vector-function-abi-variant" "modular-format" "branch-target-enforcement" "sign-return-address"
	"patchable-function-entry" "function-inline-cost" "function-inline-cost-multiplier"
	"inline-remark" "warn-stack-size" "zero-call-used-regs"`)

var inertFamilies = lazy.Regexp(`^(sanitize_|"no-builtin-|"hlsl\.|"amdgpu-|"dx\.|"instrument-function-)`)

// conventions matches the calling conventions.
var conventions = lazy.Regexp(`^(\w*cc|spir_\w+|ptx_\w+|amdgpu_\w+|\w+_pcs)$`)

func hasNoEffect(attribute string) bool {
	return inertAttributes[attribute] || inertFamilies().MatchString(attribute) || conventions().MatchString(attribute)
}

// modelledMetadata are read in run_metadata.go.
var modelledMetadata = wordSet(`!range !nonnull !noundef !align !dereferenceable !dereferenceable_or_null !nofpclass
	!tbaa !tbaa.struct !alias.scope !noalias !invariant.load !callees !fpmath`)

// inertMetadata describes the source, or guides a transformation that must be right without it.
var inertMetadata = wordSet(`!dbg !prof !annotation !srcloc !unpredictable !nontemporal !llvm.loop !irr_loop
	!heapallocsite !DIAssignID !make.implicit !nosanitize !type !callee_type !memprof !callsite !pcsections !mmra
	!alloc_token !inline_history !structurizecfg.uniform !clang.imprecise_release !idx`)

// targetMetadata holds the prefixes of the kinds that are for a back end.
var targetMetadata = wordSet(`!spirv !amdgpu !dx !hlsl`)

func isKnownMetadata(kind string) bool {
	family, _, _ := strings.Cut(kind, ".")
	return modelledMetadata[kind] || inertMetadata[kind] || targetMetadata[family]
}

// inertBundles are the operand bundles without effect. Those of llvm.assume are read in run_bundle.go.
var inertBundles = wordSet(`convergencectrl ignore cold kcfi`)
