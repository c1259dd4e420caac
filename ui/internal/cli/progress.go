package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/model/phrase"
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
func (m *meter) bar(done, total int) string {
	const width = 30
	text := fmt.Sprintf("judged %d of %s", done, phrase.Count(total, "changed step"))
	if !isTerminal(m.a.stderr) {
		return text
	}
	full := width * done / max(total, 1)
	return "[" + strings.Repeat("#", full) + strings.Repeat("-", width-full) + "] " + text
}
