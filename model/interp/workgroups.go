package interp

import (
	"maps"

	"github.com/cfgstep/cfgstep/model/sem"
)

// WorkgroupsSetting names the input that is 2 if the next workgroup along x runs after the first.
const WorkgroupsSetting = "workgroups"

var workgroupsSource = Source{Region: WorkgroupsSetting, Scalar: sem.I32}

func (in *Input) workgroups() int {
	return 1 + count(in.Words[Place{Region: WorkgroupsSetting}].Bits > 1)
}

// AddWorkgroup lets a second workgroup run on the input.
func (in *Input) AddWorkgroup() { in.Set(workgroupsSource, 2) }

// nextWorkgroup runs the lanes again, with the next id and with fresh memory of their own.
func (run *Run) nextWorkgroup(lanes []*lane, start *sem.Func) {
	run.workgroup++
	run.Signature++
	run.races.passBarrier(sem.AllSpaces)
	clear(run.resources)
	maps.DeleteFunc(run.shared, func(_ uint32, o *Object) bool { return !o.Global.Observed && !o.Global.IsInput() })
	if g := run.Program.Globals[sem.WorkgroupInput]; g != nil {
		o := run.Object(g.ID)
		id := run.Read(o, 0, sem.I32)
		id.Bits = (id.Bits + 1) & sem.Mask(32)
		o.write(0, sem.I32, id)
	}
	for i, l := range lanes {
		*l = lane{Run: run, Observations: l.Observations, index: i, frames: l.frames[:0], spare: l.spare, log: l.log}
		l.push(start)
	}
	run.schedule(lanes)
}
