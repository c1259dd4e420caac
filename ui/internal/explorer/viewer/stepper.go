package viewer

import (
	"slices"
	"time"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// A Stepper moves a viewer along its timeline, by key or on a timer.
type Stepper struct {
	unproved int // the step whose proof was last gone to, or -1 once that has been offered
	v        *Viewer
	playing  bool
	run      int // counts the starts of playing, so that an earlier one's timer does nothing
}

// NewStepper returns a stepper that is not playing.
func NewStepper(v *Viewer) *Stepper { return &Stepper{v: v} }

// Step goes one step on, or back if dir is -1, and reports whether it could.
func (st *Stepper) Step(dir int) bool {
	s := st.v.Session
	if st.v.want.Against && st.leavesRow(dir) {
		return st.stepRow(dir, true)
	}
	from := s.Last()
	if dir < 0 && s.First() < s.Last() { // from a whole pass, back into it
		from++
	}
	n, ok := s.Outline().NextStep(from, dir)
	if ok {
		st.v.ShowStep(n)
	} else {
		st.pastEnd(dir)
	}
	return ok
}

// StepPass goes to the next pass as a whole, or if dir is -1, the previous.
func (st *Stepper) StepPass(dir int) {
	s := st.v.Session
	if st.v.want.Against && (dir < 0 || st.leavesRow(dir)) {
		st.stepRow(dir, false)
		return
	}
	if node, ok := s.Outline().NextPass(s.Last(), dir); ok {
		st.v.showNode(node)
	} else {
		st.pastEnd(dir)
	}
}

// pastEnd shows a log's epilogue, or says that there is nowhere to go.
func (st *Stepper) pastEnd(dir int) {
	s, say := st.v.Session, st.v.Console.Say
	lastNode := len(s.Outline().Nodes) - 1
	next, hasNext := s.Sample.Next()
	switch {
	case dir < 0:
		say("This is the first step.")
	case s.Outline().Nodes[lastNode].Kind == outline.Epilogue && s.Node() != lastNode:
		st.v.showNode(lastNode)
	case s.Last() < s.Steps().Len()-1:
		say("No later step changes anything here.")
	case hasNext:
		say("This is the last step. o opens the next sample: " + next.Title + ".")
	default:
		say("This is the last step. p adds a pass.")
	}
}

// GoToBadStep goes to the first bad pass, or from one to the next.
func (st *Stepper) GoToBadStep() {
	v, s := st.v, st.v.Session
	if !s.Review().IsComplete() {
		v.Console.Say("Looking for the first bad step…")
		s.Review().Await(st.GoToBadStep)
		return
	}
	bad := s.Review().BadSteps()
	if bad == nil {
		st.goToUnproved()
		return
	}
	n := bad[0]
	if s.Outline().PassOf(s.Last()) == s.Node() {
		n = bad[(slices.Index(bad, s.Last())+1)%len(bad)]
	}
	v.Console.Notice = nil
	v.leaveOtherSide()
	v.Pinned = false
	v.showNode(s.Outline().PassOf(n))
	if found := s.Review().Finding(n); found.Rule != "" {
		v.want.Follow = false
		v.want.Overview = false
		v.want.Focus = scene.Focus{Reach: scene.Near, OnProblem: true, Rule: found.Rule}
		v.ShowFunc(found.Func, func() { st.selectProblem(found.Rule) })
	} else {
		v.setFocus(scene.Focus{Reach: scene.Near})
	}
}

// goToUnproved goes to the block at which the proof of a pass stops: that of this pass, or else the next.
func (st *Stepper) goToUnproved() {
	v, s := st.v, st.v.Session
	all := s.Review().Unproved()
	if all == nil || st.unproved == 0 {
		st.unproved = -min(len(all), 1)
		st.sayAllIsWell()
		return
	}
	isNext := func(u triage.Unproved) bool { return u.Step > s.Last() || u.Step == s.Last() && u.Step != st.unproved }
	u := all[max(slices.IndexFunc(all, isNext), 0)]
	st.unproved = u.Step
	v.leaveOtherSide()
	v.showNode(s.Outline().PassOf(u.Step))
	v.want.Follow = false
	v.ShowFunc(u.Funcs[diff.After].Name, func() {
		if block := u.Blocks[diff.After]; block != ir.NoBlock && v.Side() == v.Scene.Sides[diff.After] {
			v.goToTarget(block)
		}
		v.Console.Say("No run differs. The proof stops " + u.Detail() + ".")
	})
}

func (st *Stepper) sayAllIsWell() {
	t := st.v.Session.Steps()
	if last := t.Step(t.Len() - 1).Source; last != nil && last.Damage != "" {
		st.v.Console.Say("No pass was seen to add a problem or change a result, but the log is incomplete.")
	} else if st.unproved < 0 {
		st.v.Console.Say("No pass adds a problem, and none was seen to change a result. " +
			"! again shows where a proof stops.")
	} else {
		st.v.Console.Say("No pass adds a problem, and none was seen to change a result.")
	}
}

// selectProblem selects the first problem of a rule that a pass has broken.
func (st *Stepper) selectProblem(rule string) {
	problems := st.v.Scene.Sides[diff.After].Problems
	i := slices.IndexFunc(problems, func(p rules.Problem) bool { return p.Rule == rule })
	if i >= 0 {
		st.v.Panes.SelectProblem(i)
		st.v.Pinned = false
	}
}

// IsPlaying reports whether the steps go on by themselves.
func (st *Stepper) IsPlaying() bool { return st.playing }

// Pause stops playing.
func (st *Stepper) Pause() { st.playing = false }

// TogglePlaying plays or pauses. At the end of the timeline it starts again from the input.
func (st *Stepper) TogglePlaying() {
	st.playing = !st.playing
	if !st.playing {
		return
	}
	st.run++
	s := st.v.Session
	if _, more := s.Outline().NextStep(s.Last(), 1); !more && s.Last() > 0 {
		st.v.ShowStep(0)
		st.playLater()
	} else {
		st.playNext()
	}
}

func (st *Stepper) playNext() {
	if st.Step(1) {
		st.playLater()
	} else {
		st.Pause()
	}
}

// playLater steps on once there was time to read the reason.
func (st *Stepper) playLater() {
	const glance, perLetter = time.Second, 20 * time.Millisecond
	s, run := st.v.Session, st.run
	letters := min(len(s.Steps().Step(s.Last()).Reason), 200)
	st.v.Console.Loop.After(glance+perLetter*time.Duration(letters), func() {
		if st.playing && st.run == run {
			st.playNext()
		}
	})
}
