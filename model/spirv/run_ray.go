package spirv

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// The scene, and the shaders that a ray runs, are outside the module. So each step of a ray is an
// event, and what it finds is input. Such an input has a part for each step of a lane in turn.

const rayPart = 1024 // bytes

// nextRayStep returns how many steps the lane has taken, and counts one more.
func nextRayStep(b *sem.Builder) reg {
	counter, _ := b.Address(sem.Variable{Name: "the steps of rays", Size: 4, Fill: sem.Zeroed, PerLane: true})
	steps := b.Load(counter, 0, sem.I32)
	b.Store(counter, 0, b.Op(sem.Add, steps, b.Like(steps, 1)))
	return steps
}

// rayInput returns where the part of an input lies that belongs to a step.
func rayInput(b *sem.Builder, name string, step reg) reg {
	address, _ := b.Address(sem.Variable{Name: name, Fill: sem.Given, PerLane: true})
	return b.Index(address, step, rayPart)
}

// ray lowers the instructions that trace a ray, call a shader, or ask what a query has found.
func (l lowering) ray() (sem.Value, bool) {
	b, event := l.b, sem.Opaque{Name: l.op.name, Event: true}
	switch name := strings.TrimSuffix(l.op.name, "KHR"); name {
	case "OpTraceRay", "OpExecuteCallable":
		last := len(l.args) - 1
		payload, t := l.at(last), l.pointee(last)
		b.Opaque(event, append(b.Operands(l.args[:last]), l.load(b, payload, t, matrixLayout{})...), nil)
		l.store(b, payload, t, matrixLayout{}, l.load(b, rayInput(b, "ray.payload", nextRayStep(b)), t, matrixLayout{}))
		return nil, true
	case "OpRayQueryInitialize", "OpRayQueryProceed", "OpRayQueryTerminate", "OpRayQueryConfirmIntersection",
		"OpRayQueryGenerateIntersection":
		args := b.Operands(l.args[1:])
		if name != "OpRayQueryInitialize" {
			args = append(sem.Value{b.Load(l.at(0), 0, sem.I32)}, args...)
		}
		b.Opaque(event, args, nil)
		step := nextRayStep(b)
		b.Store(l.at(0), 0, step) // a query holds its last step
		return sem.Map(l.Type(l.t), func(s sem.Scalar) reg { return b.Load(rayInput(b, "ray.Proceed", step), 0, s) }), true
	default:
		property, ok := strings.CutPrefix(name, "OpRayQueryGetIntersection")
		if !ok || len(l.args) != 2 {
			return nil, false
		}
		candidate := rayInput(b, "ray."+property, b.Load(l.at(0), 0, sem.I32))
		return l.load(b, b.Index(candidate, l.at(1), rayPart/2), l.t, matrixLayout{}), true // or the committed one
	}
}
