package equiv

import (
	"github.com/cfgstep/cfgstep/model/equiv/proof"
	"github.com/cfgstep/cfgstep/model/ir"
)

// An Outcome is what a search found.
type Outcome struct {
	Verdict Verdict
	Witness *Witness // nil for Same and Unknown
	Inputs  int      // different ones, on which both programs were compared
	// Discarded counts the inputs on which the earlier program has undefined
	// behaviour or does not finish, and Unfinished those on which only the later
	// does not. Why explains the first of the latter, or else of the former.
	Discarded, Unfinished int
	Why                   string
	// Vacuous says that the earlier program has undefined behaviour on every input, so that any later one will do.
	Vacuous bool
	// Rounded says that some results differ, by no more than the language lets rounding change them.
	Rounded bool
	// Refusals holds, by function, why a run of the earlier program could not go on there.
	Refusals map[string]string
	Spent    int // operations, in all runs
	Coverage [2][]Coverage

	Proof       *proof.Result // nil if none was tried, or if there is a witness
	SolverSpent int           // in the units of SolverFuel
}

// IsProved reports whether the later version refines the earlier on all inputs.
func (o *Outcome) IsProved() bool { return o.Proof != nil && o.Proof.Failure == nil }

// Coverage says which edges of a function the compared runs took.
type Coverage struct {
	Func   *ir.Func
	Edges  int             // that a path from its entry leads to, without those that a proof shows to be dead
	Missed [][2]ir.BlockID // from and to
}

func (h *search) outcome() Outcome {
	h.Spent = h.spent
	switch {
	case h.excused != nil && h.Witness == nil:
		h.Verdict, h.Witness = Suspect, h.excused
		h.Outcome.Inputs++
	case h.Outcome.Inputs > 0:
	case h.strict && h.inevitable > 0 && h.avoidable == 0 && !h.routines[0].Main && h.routines[0].Lanes == 0 && h.Unfinished == 0:
		h.Vacuous = true
		h.Outcome.Inputs = len(h.seen)
	case h.tolerated > 0:
		h.Outcome.Inputs = h.tolerated
	default:
		h.Verdict = Unknown
	}
	if h.Verdict != Same {
		h.Proof = nil
	}
	for side, r := range h.routines {
		for _, fn := range r.Funcs {
			c := Coverage{Func: fn.Source}
			for _, e := range fn.Edges {
				isDead := h.IsProved() && h.Proof.Dead[side][e.ID] && !h.reached[side].edges[e.ID]
				if isDead || !fn.Facts.Graph().Reachable(e.From) {
					continue
				}
				c.Edges++
				if !h.reached[side].edges[e.ID] {
					c.Missed = append(c.Missed, [2]ir.BlockID{e.From, e.To})
				}
			}
			h.Coverage[side] = append(h.Coverage[side], c)
		}
	}
	return h.Outcome
}
