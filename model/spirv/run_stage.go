package spirv

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds what a shader's stage gives it and takes from it.

const patchStage = "TessellationControl"

// stages returns the execution model of each entry point.
func (s *semantics) stages() []string {
	if s.models == nil {
		for _, d := range s.m.Decls {
			if opcodeOf(d.Instr) == opEntryPoint {
				s.models = append(s.models, enumName(kindExecutionModel, literalAt(d.Args, 0)))
			}
		}
	}
	return s.models
}

// isOnly reports whether the module has entry points, and all are of some stages.
func (s *semantics) isOnly(stages ...string) bool {
	isOther := func(stage string) bool { return !slices.Contains(stages, stage) }
	return s.stages() != nil && !slices.ContainsFunc(s.stages(), isOther)
}

// modesOf lists the execution modes of an entry point that steer the stages around it.
func (s *semantics) modesOf(f *ir.Func) string {
	var modes []string
	for _, d := range s.m.Decls {
		isOwn := opcodeOf(d.Instr) == opExecutionMode && globalAt(d.Args, 0) == f.Global
		if name := enumName(kindExecutionMode, literalAt(d.Args, 1)); isOwn && slices.Contains(stageModes, name) {
			if len(d.Args) > 2 {
				name += " " + strconv.Itoa(int(literalAt(d.Args, 2)))
			}
			modes = append(modes, name)
		}
	}
	slices.Sort(modes)
	return cmp.Or(strings.Join(slices.Compact(modes), ", "), "empty")
}

// computed reports whether a built-in follows from the lane, rather than being an input.
func (s *semantics) computed(name string) bool {
	switch name {
	case "NumSubgroups", "WorkgroupId", "NumWorkgroups", "FragCoord":
		return true
	case "WorkgroupSize", "EnqueuedWorkgroupSize", "GlobalSize":
		return s.d.physical
	case "InvocationId":
		return s.isOnly(patchStage)
	}
	return strings.HasPrefix(name, "Subgroup") && name != "SubgroupMaxSize" || slices.Contains(laneIDs, name)
}

// laneIDs are the built-ins that tell the lanes of a workgroup apart.
var laneIDs = []string{"LocalInvocationId", "GlobalInvocationId", "LocalInvocationIndex", "GlobalLinearId"}

// flatBuiltIns are the same throughout a primitive.
var flatBuiltIns = []string{"PrimitiveId", "FrontFacing", "Layer", "ViewportIndex", "ViewIndex", "SampleId"}

func builtIn(b *sem.Builder, name string, size [3]int) sem.Value {
	number := func(n int) sem.Reg { return b.Const(sem.I32, uint64(n)) }
	times := func(x sem.Reg, n int) sem.Reg {
		return b.Op(sem.Mul, b.Convert(x, sem.I64, false), b.Const(sem.I64, uint64(n)))
	}
	size = [3]int{max(size[0], 1), max(size[1], 1), max(size[2], 1)}
	switch name {
	case "LocalInvocationId":
		return sem.Each(3, func(axis int) sem.Reg { local, _ := b.Position(size, axis); return local })
	case "GlobalInvocationId":
		return sem.Each(3, func(axis int) sem.Reg { // a kernel may have it in 64 bits
			local, _ := b.Position(size, axis)
			return b.Op(sem.Add, times(b.Workgroup(axis), size[axis]), b.Convert(local, sem.I64, false))
		})
	case "LocalInvocationIndex", "InvocationId":
		return sem.Value{b.Lane()}
	case "GlobalLinearId":
		_, global := b.Position([3]int{size[0] * size[1] * size[2]}, 0)
		return sem.Value{global}
	case "WorkgroupId":
		return sem.Each(3, b.Workgroup)
	case "NumWorkgroups":
		return sem.Each(3, func(axis int) sem.Reg { return workgroupCount(b, axis) })
	case "GlobalSize":
		return sem.Each(3, func(axis int) sem.Reg { return times(workgroupCount(b, axis), size[axis]) })
	case "FragCoord":
		return fragmentPosition(b)
	case "WorkgroupSize", "EnqueuedWorkgroupSize":
		return sem.Map(size[:], number)
	case "NumSubgroups":
		return sem.Value{number((size[0]*size[1]*size[2] + sem.SubgroupSize - 1) / sem.SubgroupSize)}
	case "SubgroupSize":
		return sem.Value{number(sem.SubgroupSize)}
	case "SubgroupId":
		return sem.Value{b.Op(sem.UDiv, b.Lane(), number(sem.SubgroupSize))}
	case "SubgroupLocalInvocationId":
		return sem.Value{b.SubgroupLane()}
	}
	below, own := b.Below(), b.Op(sem.Shl, number(1), b.SubgroupLane())
	above := b.Op(sem.Xor, b.Op(sem.Or, below, own), number(1<<sem.SubgroupSize-1))
	parts := map[string]sem.Value{"Eq": {own}, "Ge": {own, above}, "Gt": {above}, "Le": {below, own}, "Lt": {below}}
	return sem.Value{b.Fold(sem.Or, parts[name[len("Subgroup"):][:2]]), number(0), number(0), number(0)}
}

// workgroupCount returns how many workgroups there are along an axis. It is an input, but at least enough to hold this one.
func workgroupCount(b *sem.Builder, axis int) sem.Reg {
	address, _ := b.Address(sem.Variable{Name: "NumWorkgroups", Fill: sem.Preset})
	enough := b.Op(sem.Add, b.Workgroup(axis), b.Const(sem.I32, 1))
	return b.Combine(sem.Max, b.Load(address, 4*int64(axis), sem.I32), enough)
}

// fragmentPosition returns FragCoord. The input gives that of a quad's first lane, and the others are its neighbours.
func fragmentPosition(b *sem.Builder) sem.Value {
	const slope = 1.0 / 256 // of the depth, and of w
	address, _ := b.Address(sem.Variable{Name: "FragCoord", Fill: sem.Given, PerLane: true, Flat: true})
	steps := [][sem.QuadSize]float64{{0, 1, 0, 1}, {0, 0, 1, 1}, {0, slope, 2 * slope, 3 * slope}, {0, 2 * slope, slope, 3 * slope}}
	place := b.Op(sem.URem, b.Lane(), b.Const(sem.I32, sem.QuadSize))
	return sem.Each(len(steps), func(i int) sem.Reg {
		first := b.Load(address, 4*int64(i), sem.F32)
		all := sem.Map(steps[i][:], func(step float64) sem.Reg {
			if step == 0 {
				return first
			}
			return add(b, first, b.Like(first, step))
		})
		return b.Extract(all, place, first)
	})
}

// slots returns the components that a variable of type t takes among the locations. It errs towards too many.
func (s *semantics) slots(g, t ir.Global) [2]int64 {
	const components = 4
	location, ok := s.decoration(g, whole, decorationLocation)
	if !ok && t != ir.NoGlobal {
		location, ok = s.decoration(t, 0, decorationLocation)
	}
	if !ok {
		return [2]int64{}
	}
	component, _ := s.decoration(g, whole, decorationComponent)
	first, sh := components*int64(location)+int64(component), s.shape(t)
	if sh.parts == nil || sh.code == opTypeVector {
		return [2]int64{first, first + max(sh.size/4, sh.count)}
	}
	return [2]int64{first, first + components*sh.count}
}
