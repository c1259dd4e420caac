// Package session holds one open timeline and all that the user has done with
// it: the cursor, the added passes and edits with their undo history, and the
// verdicts found so far. It draws nothing, and shares no state with another
// session.
//
// A change takes two calls. The slow half, such as running passes, is a job
// that makes a new timeline and touches no session. The loop then hands that
// timeline to AddPasses, AddEdit or Reload.
package session

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/save"
)

// A Reader reads files as one timeline.
type Reader = align.Reader

// A Request says what to open.
type Request struct {
	Files      []string
	Stdin      io.Reader      // what the file - is
	Passes     []passes.Call  // by default those of a sample
	Against    *align.Request // a second pipeline, if any
	Func, Step string
}

// A Session may be used only on the loop.
type Session struct {
	Files  []string
	Sample samples.Sample // zero unless Files is one sample
	Inputs save.Inputs    // which every write starts from
	Drafts Drafts

	version
	undo, redo []version
	comparison

	only    string // the function that stepping keeps to, if any
	outline *outline.Tree
	node    int // of outline: the cursor

	console *console.Console
	review  *Review
}

// Open reads the files of a request, and may be called off the loop. It runs
// the passes only if the request names a step, which must exist before anything
// is shown, or has another side.
// Otherwise the caller runs Calls, and gives the result to PassesRan.
func Open(ctx context.Context, c *console.Console, read Reader, req Request) (*Session, error) {
	t, err := read(ctx, req.Files)
	if err != nil {
		return nil, err
	}
	s := &Session{Files: req.Files, console: c}
	s.calls = req.Passes
	if s.only, err = t.FindFunc(req.Func); err != nil {
		return nil, err
	}
	if err := s.findSample(); err != nil {
		return nil, err
	}
	s.against = req.Against
	s.other, err = req.Against.Run(ctx, t, read, s.only)
	if err != nil {
		return nil, err
	}
	s.noteInputs(t, req.Stdin)
	if req.Step != "" || req.Against != nil {
		if t, err = passes.Run(ctx, t, s.calls, passes.Options{Func: s.only}); err != nil {
			return nil, err
		}
	}
	step := 0
	if req.Step != "" {
		if step, err = t.Find(req.Step); err != nil {
			return nil, err
		}
	}
	s.setSteps(t, step, step)
	return s, nil
}

// findSample notes that the only file is a sample, whose passes are the default.
func (s *Session) findSample() (err error) {
	name, ok := strings.CutPrefix(s.Files[0], samples.Prefix)
	if !ok || len(s.Files) > 1 {
		return nil
	}
	if s.Sample, err = samples.Find(name); err != nil {
		return err
	}
	if s.calls == nil {
		s.calls, err = passes.Parse(s.Sample.Passes)
	}
	return err
}

// Close stops the session's jobs.
func (s *Session) Close() { s.review.stop() }

// setSteps makes t the timeline, and puts the cursor on some of its steps.
func (s *Session) setSteps(t *timeline.Timeline, first, last int) {
	if s.review != nil {
		s.review.stop()
	}
	s.steps = t
	s.review = newReview(s.console, t, s.only)
	s.outline = outline.New(t, s.only)
	s.realign()
	s.Reveal(s.outline.Find(first, last))
}

// Steps returns the timeline.
func (s *Session) Steps() *timeline.Timeline { return s.steps }

// Review returns what has been found out about the timeline.
func (s *Session) Review() *Review { return s.review }

// Outline returns the timeline as a tree.
func (s *Session) Outline() *outline.Tree { return s.outline }

// Node returns the node of the outline that the cursor is on.
func (s *Session) Node() int { return s.node }

// First returns the first of the steps under the cursor.
func (s *Session) First() int { return s.first }

// Last returns the last of the steps under the cursor.
func (s *Session) Last() int { return s.last }

// Point returns Last as a point of the timeline.
func (s *Session) Point() scene.Point { return scene.Point{Steps: s.steps, Step: s.last} }

// AtEpilogue reports whether the cursor is on what a log says after its last dump.
func (s *Session) AtEpilogue() bool { return s.outline.Nodes[s.node].Kind == outline.Epilogue }

// MoveTo puts the cursor on a node of the outline.
func (s *Session) MoveTo(node int) {
	n := s.outline.Nodes[node]
	s.node = node
	s.first, s.last = n.First, n.Last
	s.followCursor()
}

// Reveal is MoveTo, and also opens the outline down to the node and closes the rest.
func (s *Session) Reveal(node int) {
	s.MoveTo(node)
	s.outline.Reveal(node)
}

// Only returns the function that stepping keeps to, or nothing.
func (s *Session) Only() string { return s.only }

// KeepTo has stepping keep to a function, or for the empty name, to none.
func (s *Session) KeepTo(function string) {
	s.only = function
	s.review.only = function
	s.outline = outline.New(s.steps, function)
	s.realign()
	s.Reveal(s.outline.Find(s.first, s.last))
}

// Stem returns the name of the first file, without folder or extension.
func (s *Session) Stem() string {
	name := filepath.Base(strings.TrimPrefix(s.Files[0], samples.Prefix))
	if madeFrom := s.steps.Step(0).Source.MadeFrom; len(madeFrom) > 0 {
		name = filepath.Base(madeFrom[0])
	}
	if name == "-" {
		return "stdin"
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// FileName returns a name for a file that holds a step.
func (s *Session) FileName(step int, extension string) string {
	return fmt.Sprintf("%s.step%d%s", s.Stem(), step, extension)
}
