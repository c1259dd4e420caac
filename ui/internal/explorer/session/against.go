package session

import (
	"io"
	"slices"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/save"
)

// A comparison is the second pipeline that a session may have. The cursor is
// then also on a row of their alignment, since the other side may run passes
// while the session's own stands still.
type comparison struct {
	against   *align.Request // nil if there is no other side
	other     *timeline.Timeline
	alignment *align.Alignment
	row       int
}

// noteInputs has every write spare the files of both sides.
func (s *Session) noteInputs(own *timeline.Timeline, stdin io.Reader) {
	s.Inputs = save.InputsOf(own, s.Files, stdin)
	if s.other != nil {
		s.Inputs = s.Inputs.Sparing(s.against.Files)
	}
}

func (s *Session) realign() {
	if s.other != nil {
		s.alignment = align.New(s.steps, s.other, s.only)
		s.row = 0
	}
}

// followCursor finds the row of the cursor's step.
func (s *Session) followCursor() {
	if s.alignment != nil {
		s.row = s.alignment.RowOf(s.last)
	}
}

// AllFiles returns the files of both sides.
func (s *Session) AllFiles() []string {
	if s.against == nil {
		return s.Files
	}
	return slices.Concat(s.Files, s.against.Files)
}

// Alignment returns nil if there is no other side.
func (s *Session) Alignment() *align.Alignment { return s.alignment }

// SideNames returns what the user knows each side of the alignment as.
func (s *Session) SideNames() [2]string { return s.against.Names(s.Files, s.calls) }

// Row returns the row of the alignment that the cursor is on.
func (s *Session) Row() int { return s.row }

// MoveToRow puts the cursor on a row of the alignment, and on the own side's pass as a whole.
func (s *Session) MoveToRow(row int) {
	s.Reveal(s.outline.PassOf(s.alignment.Rows[row].Spans[align.Own].Last))
	s.row = row
}

// Beside returns the other side's step that goes with the cursor.
func (s *Session) Beside() scene.Point {
	return scene.Point{Steps: s.other, Step: s.alignment.Beside(s.row, s.last)}
}
