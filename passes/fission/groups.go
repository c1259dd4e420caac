package fission

// A loop's instructions are partitioned by the connected components of its def-use
// graph. The component of the branches is the control set, which both loops keep.
// Every other component is a group, which goes whole into one loop. No value then
// flows from one group to another, and only memory can make a cut illegal.

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// A body is the code of a loop, divided into the control set and groups.
type body struct {
	loop
	source  *loop
	instrs  []*ir.Instr // in order, without debug information
	place   map[ir.InstrID]int
	users   [][]int // by place
	groupOf []int   // by place
	control []ir.InstrID
	groups  [][]ir.InstrID
}

// What groupOf holds for an instruction that is in no group.
const (
	unassigned = -1
	inControl  = -2
)

func (s *splitter) read(l *loop) *body {
	b := &body{loop: *l, source: l, place: map[ir.InstrID]int{}}
	for _, block := range l.blocks {
		for _, in := range s.Block(block).Instrs {
			if in.Effect != ir.Debug {
				b.place[in.ID] = len(b.instrs)
				b.instrs = append(b.instrs, in)
			}
		}
	}
	b.users = make([][]int, len(b.instrs))
	b.groupOf = slices.Repeat([]int{unassigned}, len(b.instrs))
	for i, in := range b.instrs {
		for _, def := range s.operands(b, in) {
			b.users[def] = append(b.users[def], i)
		}
	}
	return b
}

// operands returns the places of the instructions of b that in uses.
func (s *splitter) operands(b *body, in *ir.Instr) (places []int) {
	for _, o := range in.Args {
		if def := s.Def(o); def != nil {
			if at, inside := b.place[def.ID]; inside {
				places = append(places, at)
			}
		}
	}
	return places
}

// collectConnected assigns to a group all that is connected to some instructions by use,
// and returns it in order. The control set does not take the users of its phis,
// since each loop will have its own counters.
func (t *attempt) collectConnected(group int, work ...int) (members []ir.InstrID) {
	b := t.body
	var places []int
	for ; len(work) > 0; work = work[1:] {
		at := work[0]
		if b.groupOf[at] != unassigned {
			continue
		}
		b.groupOf[at] = group
		places = append(places, at)
		work = append(work, t.operands(b, b.instrs[at])...)
		if group != inControl || b.instrs[at].Kind != ir.Phi {
			work = append(work, b.users[at]...)
		}
	}
	slices.Sort(places)
	for _, at := range places {
		members = append(members, b.instrs[at].ID)
	}
	return members
}

func (t *attempt) findControl() bool {
	t.Phase("control set")
	b := t.body
	var branches []int
	for at, in := range b.instrs {
		if in.Kind != ir.Plain && in.Kind != ir.Phi {
			branches = append(branches, at)
		}
	}
	b.control = t.collectConnected(inControl, branches...)
	shown := slices.DeleteFunc(slices.Clone(b.control), func(id ir.InstrID) bool {
		return t.Instr(id).Kind == ir.Jump || t.Instr(id).Kind.IsMerge()
	})
	t.annotations = append(t.annotations, annotation{controlNote, shown})
	t.row(0, "control: %s", phrase.Count(len(shown), "instruction"))
	t.say("The branches, and all that is connected to them by use, form the control set, which both loops will need.",
		shown...)
	for _, id := range b.control {
		switch in := t.Instr(id); {
		case in.Effect == ir.Load:
			return t.refuse(fmt.Sprintf(
				"the control set holds the %s, which might read something else in the second loop", t.mention(in)), id)
		case in.Kind == ir.Plain && in.Effect != ir.Pure:
			return t.refuse(fmt.Sprintf("the control set holds the %s, whose effect would happen in both loops",
				t.mention(in)), id)
		}
	}
	return true
}

func (t *attempt) findGroups() bool {
	t.Phase("group")
	b := t.body
	for at := range b.instrs {
		if b.groupOf[at] != unassigned {
			continue
		}
		g := len(b.groups)
		members := t.collectConnected(g, at)
		b.groups = append(b.groups, members)
		t.annotations = append(t.annotations, annotation{t.groupNote(g), members})
		t.row(t.colour(g), "group %s: %s", t.letter(g), phrase.Count(len(members), "instruction"))
		t.say(fmt.Sprintf("The %s and all that is connected to it by use must stay together, as group %s.",
			t.mention(t.Instr(members[len(members)-1])), t.letter(g)), members...)
	}
	for _, in := range b.instrs {
		if in.Kind == ir.Plain && in.Effect != ir.Pure && in.Effect != ir.Load && in.Effect != ir.Store {
			return t.refuse(t.Quote(in)+" "+immovable(in.Effect), in.ID)
		}
	}
	switch len(b.groups) {
	case 0:
		return t.refuse("it is all control set, so there is nothing to divide")
	case 1:
		return t.refuse("it has only one group, so there is nothing to divide")
	}
	return true
}

func immovable(effect ir.Effect) string {
	switch effect {
	case ir.Call:
		return "is a call, which may touch anything"
	case ir.Convergent:
		return "depends on other invocations, so its order must be kept"
	}
	return "is volatile, atomic or has another effect, so its order must be kept"
}
