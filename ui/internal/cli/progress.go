package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A meter is a line on standard error that says what is going on. A terminal
// has it rewritten in place; anything else gets a new line now and then.
type meter struct {
	a       *app
	due     time.Time
	period  time.Duration
	visible bool
}

func (a *app) newMeter() *meter {
	m := &meter{a: a, period: 5 * time.Second}
	if isTerminal(a.stderr) {
		m.period = 50 * time.Millisecond
	}
	m.due = time.Now().Add(m.period)
	return m
}

// show updates the line, unless it did a moment ago.
func (m *meter) show(text func() string) {
	if time.Now().Before(m.due) {
		return
	}
	m.due = time.Now().Add(m.period)
	if !isTerminal(m.a.stderr) {
		m.a.warn("%s", text())
		return
	}
	m.clear()
	_ = m.a.out.Flush() // Run reports the error
	fmt.Fprint(m.a.stderr, theme.Text(text(), theme.Plain).Clip(76).String())
	m.visible = true
}

// clear takes the line off the terminal, as it must be before anything is printed.
func (m *meter) clear() {
	if m.visible {
		fmt.Fprint(m.a.stderr, "\r\x1b[K")
	}
	m.visible = false
}

// await waits for done, and shows meanwhile what it is waiting for.
func (m *meter) await(done <-chan struct{}, doing string) {
	select {
	case <-done:
	case <-time.After(time.Until(m.due)):
		m.show(func() string { return doing })
		<-done
	}
}

// follow waits for done, and keeps the line up to date meanwhile.
func (m *meter) follow(done <-chan struct{}, text func() string) {
	for {
		select {
		case <-done:
			return
		case <-time.After(time.Until(m.due)):
			m.show(text)
		}
	}
}

// bar says how many steps are judged. Only a terminal gets the picture.
func (m *meter) bar(p triage.Progress) string {
	const width, manyEntries = 20, 16
	text := fmt.Sprintf("judged %d of %s", p.Steps, phrase.Count(p.OfSteps, "changed step"))
	if p.OfEntries >= manyEntries {
		text += fmt.Sprintf(", function %d of %d", p.Entries+1, p.OfEntries)
	}
	if !isTerminal(m.a.stderr) {
		return text
	}
	full := (width*p.Steps + width*p.Entries/max(p.OfEntries, 1)) / max(p.OfSteps, 1)
	return "[" + strings.Repeat("#", full) + strings.Repeat("-", width-full) + "] " + text
}
