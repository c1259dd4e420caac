package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

var (
	_ ir.Lanes = (*dialect)(nil)
	_ ir.Masks = (*dialect)(nil)
)

var maskOps = map[string]ir.MaskOp{
	"if": ir.MaskIf, "else": ir.MaskElse, "if.break": ir.MaskBreak, "loop": ir.MaskLoop, "end.cf": ir.MaskEnd,
}

var secondField = lazy.Regexp(`, *1 *(,|$)`)

func (*dialect) MaskOp(m *ir.Module, _ *ir.Func, in *ir.Instr) (ir.MaskOp, ir.Operand) {
	switch form := formOf(in); {
	case form.class == callOp && len(in.Args) > 1:
		if name, ok := strings.CutPrefix(callee(m, in.Args), "llvm.amdgcn."); ok {
			return maskOps[typeSuffix().ReplaceAllString(name, "")], in.Args[1]
		}
	case form.name == "extractvalue" && len(in.Args) == 1:
		if secondField().MatchString(form.text) {
			return ir.MaskSaved, in.Args[0]
		}
		return ir.MaskFlag, in.Args[0]
	}
	return ir.NoMask, ir.Operand{}
}

// The built-ins of devices whose result is the same in all lanes of a subgroup, and those whose result is
// not. The result of any other differs only if an operand does.
var (
	uniformBuiltIns = lazy.Regexp(`^(llvm\.amdgcn\.(readfirstlane|readlane|ballot|[if]cmp|if\.break|wave\.reduce)|` +
		`llvm\.(spv|dx)\.wave\.(all|any|active|ballot|reduce|get\.lane\.count)|llvm\.nvvm\.(vote|redux)|` +
		`dx\.op\.wave(Any|All|Active|ReadLaneFirst|GetLaneCount))`)
	varyingBuiltIns = lazy.Regexp(`(?i)^(llvm\.amdgcn\.(.*(atomic|dpp|permlane|mfma|wmma)|workitem|mbcnt|interp|` +
		`l?ds\.|writelane|live\.mask|ps\.live|inverse\.ballot|(if|else|loop)\b)|llvm\.r600\.read\.tidig|` +
		`llvm\.nvvm\.(.*(\.tid\.|\.lane|atomic)|shfl)|` +
		`(llvm\.(spv|dx)|dx\.op)\..*(thread\.?id|lane\.?index|first\.?lane|prefix|atomic|counter|input|eval|coverage|` +
		`sampleIndex|primitive|instance|location|controlPoint|helper|match|quad|ray|invocation|attribute))`)
	builtInFamilies = lazy.Regexp(`^(llvm|dx\.op)\.`)
	// workgroupQueries matches the functions of OpenCL and SPIR-V that ask about the workgroup or the dispatch.
	workgroupQueries = lazy.Regexp(`get_(group_id|(global|local)_size|num_groups|work_dim|global_offset)|` +
		`__spirv_BuiltIn(Workgroup|NumWorkgroups|GlobalSize|GlobalOffset)`)
	laneVariables = lazy.Regexp(`^__spirv_BuiltIn.*(Invocation|LinearId)`)
)

// perLaneSpaces lists, by the start of a triple, the address spaces in which one address is another place in each lane.
var perLaneSpaces = map[string][]uint64{
	"amdgcn": {0, 5}, "r600": {5}, "nvptx": {0, 5}, "dxil": {0}, "spir": {0, 4, 7, 8, privateSpace},
}

// Variation follows LLVM's own analysis for AMDGPU, and so takes private memory to differ there.
// Without a device's triple, only built-ins make lanes differ.
func (d *dialect) Variation(m *ir.Module, f *ir.Func) *ir.Variation {
	device := deviceTriple().FindString(tripleOf(m))
	v := &ir.Variation{FollowsVariables: device != "amdgcn"}
	v.IsUndefined = func(o ir.Operand) bool { return defOf(m, o).name == "undef" || defOf(m, o).name == "poison" }
	head := defOf(m, f.Global.Operand())
	isLaunched := strings.Contains(head.before.in(head), "_kernel")
	for _, p := range head.params {
		isScalar := slices.Contains(strings.Fields(p.attributes.in(head)), "inreg")
		v.Params = append(v.Params, device != "" && !isLaunched && !isScalar)
	}
	masks := map[ir.Operand]bool{} // the pairs that amdgcn.if and amdgcn.else give
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if op, _ := d.MaskOp(m, f, in); (op == ir.MaskIf || op == ir.MaskElse) && len(in.Results) == 1 {
				masks[in.Results[0].Operand()] = true
			}
		}
	}
	calls := map[string]ir.Spread{}
	v.Of = func(in *ir.Instr) ir.Spread {
		switch op, pair := d.MaskOp(m, f, in); {
		case op == ir.MaskSaved && masks[pair]:
			return ir.Uniform
		case formOf(in).class == callOp:
			name := callee(m, in.Args)
			if _, known := calls[name]; !known {
				calls[name] = spreadOfCall(name, device != "")
			}
			return calls[name]
		case device != "" && readsOwnValue(m, f, in, perLaneSpaces[device]):
			return ir.Varying
		}
		return ir.AsOperands
	}
	return v
}

func spreadOfCall(name string, onDevice bool) ir.Spread {
	switch isBuiltIn := builtInFamilies().MatchString(name); {
	case isBuiltIn && uniformBuiltIns().MatchString(name):
		return ir.Uniform
	case isBuiltIn && varyingBuiltIns().MatchString(name), !isBuiltIn && onDevice && !workgroupQueries().MatchString(name):
		return ir.Varying
	}
	return ir.AsOperands
}

// readsOwnValue reports whether an access to one address may give each lane another value.
func readsOwnValue(m *ir.Module, f *ir.Func, in *ir.Instr, perLane []uint64) bool {
	switch formOf(in).name {
	case "atomicrmw", "cmpxchg", "va_arg":
		return true
	case "load":
		address := typeOf(m, m.TypeOf(f, in.Args[0]))
		return !address.is(pointerType) || slices.Contains(perLane, address.n) ||
			laneVariables().MatchString(callee(m, in.Args))
	}
	return false
}

// tripleOf returns the target that a module names, if any.
func tripleOf(m *ir.Module) string {
	for _, decl := range m.Decls {
		if f := formOf(decl.Instr); f.name == "target" {
			if _, triple, ok := strings.Cut(f.text, "triple"); ok {
				return strings.Trim(triple, ` ="`)
			}
		}
	}
	return ""
}
