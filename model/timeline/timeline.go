// Package timeline holds a program's history as a list of steps, and gives the
// program at any of them. Our passes, a compiler's log and a list of files all
// make timelines, so whatever reads one works on them all.
package timeline

import (
	"slices"
	"sort"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Timeline is an immutable list of steps. Step 0 is the input. It is safe
// for concurrent use.
type Timeline struct {
	// Epilogue is what a log says after its last dump, such as a crash message.
	Epilogue string

	steps []Step
	spans []Span

	mu     sync.Mutex
	recent []snapshot // the steps rebuilt last, newest first
}

// A Span is one run of one pass: the steps First to Last. The input is a span
// of its own, and so is each step that was read.
type Span struct {
	Pass        string
	First, Last int
	Changed     bool
	Failed      bool // the pass could not handle some function

	end *ir.Module // the program at Last, if the span was recorded
}

type snapshot struct {
	step int
	m    *ir.Module
}

const keptSnapshots = 8

// New returns the timeline of steps that were read. Each needs Load and
// Source, and the first is the input.
func New(steps ...Step) *Timeline { return new(Timeline).Extend(steps...) }

// Of returns the timeline whose only step is m, which was read from file.
func Of(m *ir.Module, file string) *Timeline {
	return New(Step{
		Pass: "input", Kind: Input, Reason: "The program as read from " + file + ".",
		Source: &Source{File: file},
		Load:   func() (*ir.Module, error) { return m, nil },
	})
}

// Extend returns t followed by more steps that were read.
func (t *Timeline) Extend(steps ...Step) *Timeline {
	u := t.prefix(len(t.spans))
	for _, s := range steps {
		n := len(u.steps)
		u.spans = append(u.spans, Span{Pass: s.Pass, First: n, Last: n, Changed: s.Changed, Failed: s.Failed})
		u.steps = append(u.steps, s)
	}
	return u
}

// prefix returns the timeline of the first n spans.
func (t *Timeline) prefix(n int) *Timeline {
	u := &Timeline{Epilogue: t.Epilogue, spans: slices.Clip(t.spans[:n])}
	if n > 0 {
		u.steps = slices.Clip(t.steps[:t.spans[n-1].Last+1])
	}
	return u
}

// Len returns the number of steps, the input included.
func (t *Timeline) Len() int { return len(t.steps) }

// Step returns step n. The caller must not change it.
func (t *Timeline) Step(n int) *Step { return &t.steps[n] }

// Spans returns the runs of passes in order. The caller must not change them.
func (t *Timeline) Spans() []Span { return t.spans }

// SpanOf returns the index of the span that holds step n.
func (t *Timeline) SpanOf(n int) int {
	return sort.Search(len(t.spans), func(i int) bool { return t.spans[i].Last >= n })
}

// Origin returns the last step up to n that was read. All steps from there to
// n share their ids, and their lines are lines of its file.
func (t *Timeline) Origin(n int) int {
	i := t.SpanOf(n)
	for i > 0 && t.steps[t.spans[i].First].Source == nil {
		i--
	}
	return t.spans[i].First
}

// At returns the program at step n. It fails only for a step that was read and
// cannot be parsed. The end of a pass costs nothing; a step inside one is
// rebuilt from the nearest earlier program at hand.
func (t *Timeline) At(n int) (*ir.Module, error) {
	if load := t.steps[n].Load; load != nil {
		return load()
	}
	span := t.spans[t.SpanOf(n)]
	if n == span.Last {
		return span.end, nil
	}
	from := t.nearest(span.First, n)
	if from.step == n {
		return from.m, nil
	}
	if from.m == nil {
		var err error
		if from.m, err = t.At(from.step); err != nil {
			return nil, err
		}
	}
	m := replay(from.m, t.steps[from.step+1:n+1])
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recent = slices.Insert(t.recent[:min(len(t.recent), keptSnapshots-1)], 0, snapshot{n, m})
	return m, nil
}

func replay(m *ir.Module, steps []Step) *ir.Module {
	edits := make([][]ir.Edit, len(steps))
	for i := range steps {
		edits[i] = steps[i].edits
	}
	return ir.Replay(m, edits...)
}

// nearest returns the latest kept snapshot from first to n. If there is none,
// it returns the step before first, without its module.
func (t *Timeline) nearest(first, n int) snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	best := snapshot{step: first - 1}
	for _, s := range t.recent {
		if best.step < s.step && s.step <= n {
			best = s
		}
	}
	return best
}

// Base returns the step to compare step n with. That is the one before, unless
// n shows whole again a function of which a log showed only loops. Then it is
// the last step that had all of it.
func (t *Timeline) Base(n int) int {
	isPartial := func(step int) bool {
		m, err := t.At(step)
		return err == nil && slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Partial })
	}
	if s := t.steps[n].Source; s != nil && len(s.Suspects) > 0 && isPartial(n-1) && !isPartial(n) {
		return s.Suspects[0] - 1
	}
	return n - 1
}
