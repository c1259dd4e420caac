package explorer

import (
	"context"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A document is what is open, and where the user stands in it.
type document struct {
	version
	files  []string
	inputs save.Inputs
	sample samples.Sample // zero unless files is one sample
	only   string         // the function that stepping keeps to, if any
	tree   *outline.Tree
	node   int // in tree: the steps on screen
	undo   []version

	stopWatching context.CancelFunc
}

// A version is what undo brings back.
type version struct {
	steps       *timeline.Timeline
	calls       []passes.Call // the passes that a reload runs again
	first, last int           // the steps that were on screen
	isBranched  bool          // no command line gives these steps
	unwritten   int           // the last hand edit, unless it was written; else 0
	setAside    bool          // an unwritten edit is left only in a version that undo brings back
}

// open reads the files of cfg. It shows the input at once, while its passes run.
func (m *model) open(cfg Config) {
	read := func(ctx context.Context, _ func(string)) (d document, err error) {
		d.files, d.calls = cfg.Files, cfg.Passes
		if d.steps, err = cfg.Open(ctx, cfg.Files); err != nil {
			return d, err
		}
		d.inputs = save.InputsOf(d.steps, cfg.Files, cfg.Stdin)
		if d.only, err = d.steps.FindFunc(cfg.Func); err != nil {
			return d, err
		}
		if name, ok := strings.CutPrefix(cfg.Files[0], samples.Prefix); ok && len(cfg.Files) == 1 {
			if d.sample, err = samples.Find(name); err == nil && d.calls == nil {
				d.calls, err = passes.Parse(d.sample.Passes)
			}
		}
		if err == nil && cfg.Step != "" { // that step must exist before anything is shown
			if d.steps, err = passes.Run(ctx, d.steps, d.calls, passes.Options{Func: d.only}); err == nil {
				d.last, err = d.steps.Find(cfg.Step)
			}
		}
		return d, err
	}
	start(m, &m.loading, "reading "+strings.Join(cfg.Files, ", "), read, func(d document) {
		m.replaceDocument(d)
		if cfg.Step == "" && len(d.calls) > 0 {
			m.runPasses(d.steps, d.calls, func(t *timeline.Timeline) { m.setSteps(t, m.first, m.last) })
		}
	})
}

func (m *model) replaceDocument(d document) {
	if m.stopWatching != nil {
		m.stopWatching()
	}
	m.document, m.selection, m.search, m.draft = d, selection{}, search{}, nil
	m.drafts = nil
	m.want = scene.Request{Native: m.want.Native, Debug: m.want.Debug, Rules: m.want.Rules}
	if m.want.Func, m.fresh = d.only, true; d.sample.AsCode {
		m.want.View = scene.Code
	}
	m.setSteps(d.steps, d.last, d.last)
	if m.cfg.Watch {
		m.watch()
	}
}

// setSteps makes t the timeline, and shows some of its steps.
func (m *model) setSteps(t *timeline.Timeline, first, last int) {
	base := &m.want.Base
	if m.isBaseMarked = m.isBaseMarked && base.Step < t.Len(); m.isBaseMarked {
		base.Steps = t
	} else {
		*base = scene.Point{}
	}
	m.stepped = m.stepped || m.steps != t && last > 0
	m.steps, m.tree = t, outline.New(t, m.only)
	m.forgetReview()
	m.showNode(m.tree.Find(first, last), true)
}

func (m *model) runPasses(t *timeline.Timeline, calls []passes.Call, use func(*timeline.Timeline)) {
	only := m.only
	start(m, &m.loading, "running "+calls[0].String(), func(ctx context.Context, report func(string)) (*timeline.Timeline, error) {
		return passes.Run(ctx, t, calls, passes.Options{Func: only, Progress: func(pass, function string) {
			report(fmt.Sprintf("running %s on %s", pass, function))
		}})
	}, use)
}

// passBase returns the step that an added pass starts from: the last, unless a
// later step was read, as in a log. Then it is the one on screen.
func (m *model) passBase() int {
	if end := m.steps.Len() - 1; m.steps.Origin(end) <= m.last {
		return end
	}
	return m.last
}

// addPasses runs a list of passes after a step, and goes to their first step.
func (m *model) addPasses(after int, list string) {
	calls, err := passes.Parse(list)
	if err != nil {
		m.fail(err)
		return
	}
	base, err := m.steps.Through(after)
	if err != nil {
		m.fail(err)
	} else if len(calls) > 0 {
		m.runPasses(base, calls, func(t *timeline.Timeline) {
			m.remember()
			if m.isBranched = m.isBranched || m.steps.Origin(m.steps.Len()-1) > after; after < m.steps.Len()-1 {
				m.calls = passesUpTo(m.steps, m.calls, after)
			}
			m.calls = append(m.calls[:len(m.calls):len(m.calls)], calls...)
			m.dropStepsAfter(after)
			m.setSteps(t, base.Len(), base.Len())
		})
	}
}

// passesUpTo returns those of the calls that made t which end by a step.
func passesUpTo(t *timeline.Timeline, calls []passes.Call, step int) []passes.Call {
	return calls[:max(len(calls)-(len(t.Spans())-1-t.SpanOf(step)), 0)]
}

func (m *model) remember() { m.undo = append(m.undo, m.version) }

// dropStepsAfter says so if the steps that are being replaced hold an unwritten
// edit. Their version must have been remembered.
func (m *model) dropStepsAfter(step int) {
	if m.unwritten > step {
		m.unwritten, m.setAside = 0, true
		m.notice = theme.Text("This replaces an edit of yours that is not written. U brings it back.", theme.Warning)
	}
}

// undoToEdit goes back to the last version that holds an edit that was set aside.
func (m *model) undoToEdit() {
	for m.undoLast(); m.setAside && m.unwritten == 0; {
		m.undoLast()
	}
	m.showStep(m.unwritten)
}

// undoLast takes back the last edit or added pass.
func (m *model) undoLast() {
	if len(m.undo) == 0 {
		m.say("There is no edit or added pass to undo.")
		return
	}
	v := m.undo[len(m.undo)-1]
	m.undo, m.calls, m.isBranched = m.undo[:len(m.undo)-1], v.calls, v.isBranched
	m.unwritten, m.setAside = v.unwritten, v.setAside
	m.setSteps(v.steps, v.first, v.last)
	m.say("Undone.")
}
