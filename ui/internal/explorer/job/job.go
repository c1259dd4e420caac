// Package job runs slow work off the interface's loop. Work reports its
// progress, can be cancelled, and turns a panic into an error. An answer that
// comes after its question was withdrawn is dropped.
package job

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// A Loop gathers the commands that one update of the interface asks for.
type Loop struct {
	// Timer makes the command that sends a message some time from now.
	Timer func(time.Duration, tea.Msg) tea.Cmd

	ctx  context.Context
	cmds []tea.Cmd
}

// NewLoop returns a loop whose jobs end with ctx.
func NewLoop(ctx context.Context) *Loop {
	timer := func(d time.Duration, msg tea.Msg) tea.Cmd {
		return tea.Tick(d, func(time.Time) tea.Msg { return msg })
	}
	return &Loop{Timer: timer, ctx: ctx}
}

// Context returns the context of the loop's jobs.
func (l *Loop) Context() context.Context { return l.ctx }

// Queue has a command run after this update.
func (l *Loop) Queue(cmd tea.Cmd) { l.cmds = append(l.cmds, cmd) }

// After has the loop call do some time from now.
func (l *Loop) After(d time.Duration, do func()) { l.Queue(l.Timer(d, Done(do))) }

// Flush returns the queued commands as one, and forgets them.
func (l *Loop) Flush() tea.Cmd {
	cmd := tea.Batch(l.cmds...)
	l.cmds = nil
	return cmd
}

// A Slot holds at most one job. The zero Slot is idle. Only the interface's
// loop may use it.
type Slot struct{ current *run }

type run struct {
	cancel  context.CancelFunc
	started time.Time
	status  atomic.Pointer[string]

	// turn is shared with the jobs that this one replaced. However fast they
	// are asked for, one works at a time and those in between never start.
	turn *sync.Mutex
}

// Work computes an answer. It may tell what it is doing through report.
type Work[T any] func(ctx context.Context, report func(doing string)) (T, error)

// Done is the message with which a job ends. The loop calls it.
type Done func()

// Start replaces the slot's job. doing is its first status, such as "reading
// a.spv". Unless the job is replaced or cancelled, the loop gives its answer to use.
func Start[T any](l *Loop, s *Slot, doing string, work Work[T], use func(T, error)) {
	r := &run{started: time.Now(), turn: new(sync.Mutex)}
	if s.current != nil {
		r.turn = s.current.turn
	}
	s.Cancel()
	ctx, cancel := context.WithCancel(l.ctx)
	r.cancel = cancel
	r.report(doing)
	s.current = r
	l.Queue(func() tea.Msg {
		answer, err := attempt(ctx, r, work)
		return Done(func() {
			if s.current == r {
				s.Cancel()
				use(answer, err)
			}
		})
	})
}

func attempt[T any](ctx context.Context, r *run, work Work[T]) (answer T, err error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error while %s: %v", *r.status.Load(), p)
		}
	}()
	if ctx.Err() != nil {
		return answer, ctx.Err()
	}
	return work(ctx, r.report)
}

func (r *run) report(doing string) { r.status.Store(&doing) }

// Cancel withdraws the slot's job, and reports whether there was one.
func (s *Slot) Cancel() bool {
	if s.current == nil {
		return false
	}
	s.current.cancel()
	s.current = nil
	return true
}

// Busy reports whether the slot has a job.
func (s *Slot) Busy() bool { return s.current != nil }

// Status returns what the job is doing and how long it has run, or nothing.
func (s *Slot) Status() (doing string, elapsed time.Duration) {
	if s.current == nil {
		return "", 0
	}
	return *s.current.status.Load(), time.Since(s.current.started)
}
