package external

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// inUse counts the scratch folders that exist. Unlike a WaitGroup, it may grow during a wait.
var (
	inUse  int
	change = sync.NewCond(new(sync.Mutex))
)

func count(folders int) {
	change.L.Lock()
	defer change.L.Unlock()
	inUse += folders
	change.Broadcast()
}

// Wait returns once every command has ended and its files are gone. A program
// calls it before it exits, after it has ended the commands' contexts.
func Wait() {
	change.L.Lock()
	defer change.L.Unlock()
	for inUse > 0 {
		change.Wait()
	}
}

// A scratch is the folder that holds all the files of one run.
type scratch string

func newScratch() (scratch, error) {
	count(1)
	dir, err := os.MkdirTemp("", "cfgstep")
	if err != nil {
		count(-1)
	}
	return scratch(dir), err
}

func (s scratch) remove() {
	_ = os.RemoveAll(string(s)) // the system clears what is left
	count(-1)
}

func (s scratch) file(name string) string { return filepath.Join(string(s), name) }

// hide takes the folder's name out of a text, so that two runs print the same.
func (s scratch) hide(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte(string(s)+string(filepath.Separator)), nil)
}

// An ending is how a process ended. The zero ending is success.
type ending struct {
	status  Status
	signal  string        // that killed it
	timeout time.Duration // that it ran out of
}

func (e ending) failed() bool { return e != ending{} }

func (e ending) String() string {
	switch {
	case e.timeout > 0:
		return fmt.Sprintf("timeout: it did not finish in %v", e.timeout)
	case e.signal != "":
		return "it was killed by a signal: " + e.signal
	}
	return fmt.Sprint("it failed with exit status ", e.status)
}

// run runs a process apart from the terminal, with its temporary files in the
// folder. Whatever it started is killed when it ends, when ctx does, or after
// the timeout, if that is not 0. It fails if ctx ends or the process cannot start.
func (s scratch) run(
	ctx context.Context, timeout time.Duration, build func(context.Context) *exec.Cmd,
) (ending, error) {
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	cmd := build(limited)
	cmd.Env = append(cmd.Environ(), "TMPDIR="+string(s), "RUSTC_ICE=0")
	cmd.WaitDelay = time.Second // a child in the background may hold the pipes
	isolate(cmd)
	err := cmd.Run()
	if cmd.Process != nil {
		_ = cmd.Cancel() // as a rule, nothing is left to kill
	}
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return ending{}, ctx.Err()
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return ending{}, nil
	case limited.Err() != nil:
		return ending{timeout: timeout}, nil
	case exited:
		return ending{status: Status(exit.ExitCode()), signal: signalOf(exit)}, nil
	}
	return ending{}, err
}

// crash describes a failure from what the process printed.
func (e ending) crash(messages []byte) *timeline.Crash {
	if e.timeout > 0 {
		return &timeline.Crash{Message: e.String()}
	}
	if c := load.CrashIn(messages); c != nil {
		e.complete(c)
		return c
	}
	if line := complaint(messages); line != "" {
		return &timeline.Crash{Message: e.String() + ": " + line}
	}
	return &timeline.Crash{Message: e.String()}
}

// complete makes a crash that was read from messages the same, whichever shell ran the process, if any did.
func (e ending) complete(c *timeline.Crash) {
	c.Line = 0 // the user has no log to look it up in
	if c.Unexplained && (e.signal != "" || e.timeout > 0) {
		c.Message = e.String()
	}
}

var complains = lazy.Regexp(`(?i)error|unknown command line argument|too many positional arguments`)

// complaint returns the first line that tells of an error or of an unknown flag, or else the last line.
func complaint(messages []byte) string {
	last := ""
	for line := range strings.Lines(string(messages)) {
		line = fmt.Sprintf("%.400s", strings.TrimSpace(line))
		if complains().MatchString(line) {
			return line
		}
		last = cmp.Or(line, last)
	}
	return last
}

// A tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 256 << 10
	t.data = append(t.data, p...)
	if len(t.data) > 2*kept {
		t.data = append(t.data[:0], t.data[len(t.data)-kept:]...)
	}
	return len(p), nil
}
