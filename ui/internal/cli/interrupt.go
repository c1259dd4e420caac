package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruptible returns a context that a signal ends, so that a command can keep what it has.
// A later signal ends the process at once. One within a second counts as the same, since one
// Ctrl-C may come twice: from the terminal and from a wrapper, or again after a write held it back.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	return ctx, stop
}
