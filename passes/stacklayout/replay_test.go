package stacklayout

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/yul"
)

func read(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := yul.Read([]byte(text), 0)
	if err != nil {
		t.Fatalf("%v in\n%.3000s", err, text)
	}
	return m
}

func problemsOf(m *ir.Module) (problems []rules.Problem) {
	for _, f := range m.Funcs {
		problems = append(problems, Check(m, flow.Analyze(f))...)
	}
	return problems
}

// A replay runs the moves of a layout on a stack of symbols. It trusts nothing
// that a move says of its slot, except what a PUSH pushes.
type replay struct {
	*graph
	now stack
}

func (r *replay) shuffle(p *place) error {
	for _, m := range p.moves {
		top := len(r.now) - 1
		switch {
		case m.kind == pop && top >= 0:
			r.now = r.now[:top]
		case m.kind == swap && m.depth >= 1 && m.depth <= min(16, top):
			r.now[top], r.now[top-m.depth] = r.now[top-m.depth], r.now[top]
		case r.copies(m) && m.depth <= min(15, top):
			r.now = append(r.now, r.now[top-m.depth])
		case m.kind == supply && !r.copies(m) && (r.rematerializable(m.slot) || p.index == 0 && r.results.has(m.slot)):
			r.now = append(r.now, m.slot)
		default:
			return fmt.Errorf("%s is impossible on %s", r.mnemonic(m), r.text(r.now))
		}
	}
	return nil
}

// take removes slots from the top, which must be exactly those.
func (r *replay) take(slots stack) error {
	rest := len(r.now) - len(slots)
	if rest < 0 || !slices.Equal(r.now[rest:], slots) {
		return fmt.Errorf("%s is not on top of %s", r.text(slots), r.text(r.now))
	}
	r.now = r.now[:rest]
	return nil
}

func (r *replay) deliver(to *block) error {
	if !slices.EqualFunc(r.now, to.entry.final(), func(have, want slot) bool { return want == junk || have == want }) {
		return fmt.Errorf("%s gets %s, not %s", to.name, r.text(r.now), r.text(to.entry.final()))
	}
	return nil
}

func (r *replay) block(b *block) error {
	r.now = slices.Clone(b.entry.final())
	var errs []error
	for _, op := range b.ops {
		errs = append(errs, r.shuffle(&op.place), r.take(op.in))
		for i, x := range r.now {
			if op.out.has(x) {
				r.now[i] = junk
			}
		}
		r.now = append(r.now, op.out...)
	}
	switch errs = append(errs, r.shuffle(&b.exit)); b.kind {
	case branches:
		errs = append(errs, r.take(stack{b.cond}))
	case returns:
		if errs = append(errs, r.take(slices.Concat(r.results, stack{returnAddress}))); len(r.now) > 0 {
			errs = append(errs, fmt.Errorf("%s is left behind", r.text(r.now)))
		}
	}
	for _, to := range b.succs {
		errs = append(errs, r.deliver(to))
	}
	return errors.Join(errs...)
}

// replayAll returns how many functions it replayed, and how many are too deep.
func replayAll(t *testing.T, name string, m *ir.Module) (replayed, tooDeep int) {
	t.Helper()
	for _, f := range m.Funcs {
		l, err := layOut(m, f)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		r := &replay{l.graph, slices.Clone(l.arguments)}
		errs := []error{r.shuffle(l.places[0]), r.deliver(l.blocks[0])}
		for _, b := range l.blocks {
			errs = append(errs, r.block(b))
		}
		if err := errors.Join(errs...); (err != nil) != (len(l.faults) > 0) {
			t.Errorf("%s: %s has %d faults, and its replay says: %v", name, f.Name, len(l.faults), err)
		} else if err != nil {
			tooDeep++
		} else {
			replayed++
		}
	}
	return replayed, tooDeep
}

func TestEveryLayoutReplays(t *testing.T) {
	sweep := func(t *testing.T, sources []source) {
		var replayed, tooDeep int
		for _, s := range sources {
			good, deep := replayAll(t, s.name, read(t, s.Text))
			replayed, tooDeep = replayed+good, tooDeep+deep
		}
		t.Logf("%d programs: %d functions replay, and %d are too deep", len(sources), replayed, tooDeep)
	}
	t.Run("generated", func(t *testing.T) { sweep(t, generated(peertest.Scale(400, 10000))) })
	t.Run("corpus", func(t *testing.T) { sweep(t, accepted(t, false)) })
}
