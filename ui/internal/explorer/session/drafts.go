package session

import (
	"bytes"
	"errors"
	"os"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/editor"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// A Draft is a step, as a file for the user's editor.
type Draft struct {
	Of   scene.Point
	Path string
	Line int // where the editor opens

	module   *ir.Module
	folder   *editor.Folder
	original []byte
	lastRead []byte
}

// Drafts are all that a session has given to the editor.
type Drafts struct {
	// Unparsed is the draft whose changed text has not become a step, or nil.
	Unparsed *Draft

	all []*Draft
}

// NewDraft writes the program of a side to a folder, as text.
func (s *Session) NewDraft(folder *editor.Folder, side *scene.Side) (*Draft, error) {
	form := side.Module.Dialect.Forms()[0]
	text, err := draftText(side.Module, form)
	if err != nil {
		return nil, err
	}
	path, err := folder.Create(s.FileName(side.Step, form), text)
	if err != nil {
		return nil, err
	}
	d := &Draft{Of: side.Point, Path: path, module: side.Module, folder: folder, original: text, lastRead: text}
	s.Drafts.all = append(s.Drafts.all, d)
	return d, nil
}

// DraftMended writes the unwritten edits that were made on the graph to a folder. Unlike those made in the editor,
// they are in no file yet.
func (s *Session) DraftMended(folder *editor.Folder) error {
	versions := []version{s.version}
	if s.displaced {
		versions = append(versions, s.undo...)
	}
	for _, v := range versions {
		if v.unwritten == 0 || v.steps.Step(v.unwritten).Source != nil {
			continue
		}
		m, err := v.steps.At(v.unwritten)
		if err != nil {
			return err
		}
		side := &scene.Side{Point: scene.Point{Steps: v.steps, Step: v.unwritten}, Module: m}
		if _, err := s.NewDraft(folder, side); err != nil {
			return err
		}
	}
	return nil
}

func draftText(m *ir.Module, form string) ([]byte, error) {
	if drafter, ok := m.Dialect.(ir.Drafter); ok {
		return drafter.Draft(m), nil
	}
	text, err := m.Dialect.Write(m, form)
	if incomplete, ok := errors.AsType[*ir.IncompleteError](err); ok && incomplete.Draft != nil {
		return incomplete.Draft, nil
	}
	return text, err
}

// Program returns what was read from the draft, with the ids and names of the step that it was made from.
func (d *Draft) Program(read *timeline.Timeline) (*ir.Module, error) {
	edited, err := read.At(0)
	if drafter, ok := d.module.Dialect.(ir.Drafter); ok && err == nil {
		return drafter.Adopt(d.module, edited)
	}
	return edited, err
}

// Read looks at what the editor left, and reports whether the text has
// changed. If so, the draft is Unparsed until the caller clears that.
func (ds *Drafts) Read(d *Draft) (changed bool) {
	text, err := d.folder.Read(d.Path)
	d.lastRead = text
	if other := ds.Unparsed; other != nil && other != d {
		other.folder.Keep(other.lastRead)
	}
	if err == nil && bytes.Equal(text, d.original) {
		ds.Unparsed = nil
		return false
	}
	ds.Unparsed = d
	return true
}

// SavedLate returns the newest draft that was saved after its editor had
// returned, as one with a window of its own does at once.
func (ds *Drafts) SavedLate() *Draft {
	for _, d := range slices.Backward(ds.all) {
		text, err := os.ReadFile(d.Path)
		if err == nil && !bytes.Equal(text, d.lastRead) {
			return d
		}
	}
	return nil
}

// GiveUp lets the text that the drafts now hold be deleted.
func (ds *Drafts) GiveUp() {
	for _, d := range ds.all {
		_, _ = d.folder.Read(d.Path) // a file that cannot be read is not deleted
	}
}
