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
func Start[T any](ctx context.Context, s *Slot, doing string, work Work[T], use func(T, error)) tea.Cmd {
	r := &run{started: time.Now(), turn: new(sync.Mutex)}
	if s.current != nil {
		r.turn = s.current.turn
	}
	s.Cancel()
	ctx, r.cancel = context.WithCancel(ctx)
	r.report(doing)
	s.current = r
	return func() tea.Msg {
		answer, err := attempt(ctx, r, work)
		return Done(func() {
			if s.current == r {
				s.Cancel()
				use(answer, err)
			}
		})
	}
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
