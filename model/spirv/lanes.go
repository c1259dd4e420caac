package spirv

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

var _ ir.Lanes = (*dialect)(nil)

var (
	// uniformBuiltIns are the same in all lanes of a subgroup.
	uniformBuiltIns = lazy.Regexp(`^(Num\w+|Workgroup(Id|Size)|EnqueuedWorkgroupSize|Global(Size|Offset)|WorkDim|` +
		`Subgroup(Id|Size|MaxSize)|Base(Vertex|Instance)|DrawIndex|DeviceIndex|LaunchSize\w+)$`)
	// agreeingOps give all lanes one result.
	agreeingOps = lazy.Regexp(`^Op(Group(NonUniform)?(All|Any|AllEqual|Ballot|Broadcast|BroadcastFirst)|` +
		`Subgroup(Ballot|FirstInvocation|ReadInvocation|All|Any|AllEqual)KHR)$`)
	reducingOps = lazy.Regexp(`^OpGroup(NonUniform)?([IFSU](Add|Mul|Min|Max)|(Bitwise|Logical)(And|Or|Xor)|BallotBitCount)$`)
	// sharedReads give lanes with the same operands the same result, though they are not pure.
	sharedReads = lazy.Regexp(`^Op(Image|DPd|Fwidth|Variable|GroupNonUniform(Shuffle|Quad|Ballot[BF]))`)
)

// Variation takes the inputs of a stage to differ, and so the arguments of a function
// that is not a kernel, and the result of any call.
func (d *dialect) Variation(m *ir.Module, f *ir.Func) *ir.Variation {
	isEntry := slices.ContainsFunc(m.Decls, func(decl ir.Decl) bool {
		return opcodeOf(decl.Instr) == opEntryPoint && globalAt(decl.Args, 1) == f.Global
	})
	shared := map[uint32]bool{} // by id: the inputs that all lanes have alike
	for id, mark := range decorations(m) {
		if mark.op.code == opDecorate && literalAt(mark.args, 0) == decorationBuiltIn {
			shared[id] = uniformBuiltIns().MatchString(enumName(kindBuiltIn, literalAt(mark.args, 1)))
		}
	}
	isShared := func(o ir.Operand) bool {
		s := symbolOf(m, f, o)
		return s != nil && shared[s.Num]
	}
	for in := range instructions(f) {
		if path, ok := d.Path(m, f, in); ok && isShared(path.Base) && resultOf(m, f, in) != nil {
			shared[resultOf(m, f, in).Num] = true
		}
	}
	return &ir.Variation{
		Params:           slices.Repeat([]bool{!isEntry}, len(f.Params)),
		FollowsVariables: true,
		IsUndefined:      func(o ir.Operand) bool { return opcodeOf(defOf(m, globalAt([]ir.Operand{o}, 0))) == opUndef },
		Of: func(in *ir.Instr) ir.Spread {
			if opcodeOf(in) != opLoad || len(in.Args) == 0 {
				return spreadOf(in)
			}
			class, _ := pointerOf(m, m.TypeOf(f, in.Args[0]))
			if isShared(in.Args[0]) || slices.Contains(sharedClasses, class) {
				return ir.AsOperands
			}
			return ir.Varying
		},
	}
}

// sharedClasses are the storage classes in which an address is one place for all lanes.
var sharedClasses = []uint32{
	storageUniformConstant, storageUniform, storageWorkgroup, storageCrossWorkgroup, storagePushConstant, storageBuffer,
	storagePhysicalBuffer,
}

// spreadOf classifies anything but a load.
func spreadOf(in *ir.Instr) ir.Spread {
	const reduce = 0 // the group operation
	if in.Effect == ir.Pure || len(in.Results) == 0 {
		return ir.AsOperands
	}
	switch name := infoOf(in).name; {
	case agreeingOps().MatchString(name), reducingOps().MatchString(name) && literalAt(in.Args, 1) == reduce:
		return ir.Uniform
	case reducingOps().MatchString(name):
	case in.Effect == ir.Debug || sharedReads().MatchString(name):
		return ir.AsOperands
	}
	return ir.Varying
}
