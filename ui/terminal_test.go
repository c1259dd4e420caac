//go:build unix

package ui_test

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// patience only bounds a test that has already failed.
const patience = 40 * time.Second

// A terminal is the real binary in a pseudo-terminal, read through an emulator.
type terminal struct {
	t    *testing.T
	cmd  *exec.Cmd
	tty  *os.File
	done chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	raw    []byte
}

// A setup says how to start the binary.
type setup struct {
	dir    string
	env    []string
	stdin  io.Reader   // in place of the terminal
	size   image.Point // 80x24 if it is zero
	silent bool        // the terminal never answers a question
}

func start(t *testing.T, s setup, args ...string) *terminal {
	t.Helper()
	size := cmp.Or(s.size, image.Pt(80, 24))
	term := &terminal{t: t, cmd: exec.CommandContext(t.Context(), binary(t), args...), screen: vt.NewEmulator(size.X, size.Y), done: make(chan struct{})}
	term.cmd.Dir, term.cmd.Stdin = s.dir, s.stdin
	term.cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CI=") || strings.HasPrefix(v, "NO_COLOR=") })
	term.cmd.Env = append(append(term.cmd.Env, "TERM=xterm-256color", "TMPDIR="+t.TempDir()), s.env...)
	var err error
	if term.tty, err = pty.StartWithAttrs(term.cmd, &pty.Winsize{Cols: uint16(size.X), Rows: uint16(size.Y)}, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}); err != nil {
		t.Fatal(err)
	}
	term.tty = pollable(t, term.tty)
	var replies io.Writer = term.tty
	if s.silent {
		replies = io.Discard
	}
	go func() { _, _ = io.Copy(replies, term.screen) }()
	go func() {
		defer close(term.done)
		_, _ = io.Copy(term, term.tty) // ends with an error when the program does
		_ = term.cmd.Wait()
	}()
	t.Cleanup(func() {
		<-term.done
		_ = term.tty.Close()
	})
	return term
}

// pollable returns f in a mode in which Close ends a read that is under way.
func pollable(t *testing.T, f *os.File) *os.File {
	t.Helper()
	syscall.ForkLock.RLock() // no other test's process may inherit the copy
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Dup(int(f.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	syscall.CloseOnExec(fd)
	if err := errors.Join(syscall.SetNonblock(fd, true), f.Close()); err != nil {
		t.Fatal(err)
	}
	return os.NewFile(uintptr(fd), f.Name())
}

func (term *terminal) Write(output []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw = append(term.raw, output...)
	return term.screen.Write(output)
}

func (term *terminal) text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

func (term *terminal) send(keys string) *terminal {
	term.t.Helper()
	if _, err := term.tty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	return term
}

func (term *terminal) until(what string, holds func(screen string) bool) *terminal {
	term.t.Helper()
	for deadline := time.Now().Add(patience); !holds(term.text()); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("the screen never %s:\n%s", what, term.text())
		}
	}
	return term
}

// sees waits for a screen that has all the texts.
func (term *terminal) sees(texts ...string) *terminal {
	term.t.Helper()
	return term.until(fmt.Sprintf("shows %q", texts), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

func (term *terminal) loses(text string) *terminal {
	term.t.Helper()
	return term.until("loses "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

func (term *terminal) resize(width, height int) *terminal {
	term.t.Helper()
	term.mu.Lock()
	term.screen.Resize(width, height)
	term.mu.Unlock()
	if err := pty.Setsize(term.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		term.t.Fatal(err)
	}
	return term
}

// mouse presses a button, as xterm numbers them, on some text.
func (term *terminal) mouse(button int, text string) *terminal {
	term.t.Helper()
	for y, line := range strings.Split(term.sees(text).text(), "\n") {
		if before, _, ok := strings.Cut(line, text); ok {
			return term.send(fmt.Sprintf("\x1b[<%d;%d;%dM", button, len([]rune(before))+1, y+1))
		}
	}
	term.t.Fatalf("%q left the screen", text)
	return term
}

// hangUp closes the terminal, as closing its window does, and waits for the end.
func (term *terminal) hangUp() {
	term.t.Helper()
	if err := term.tty.Close(); err != nil {
		term.t.Fatal(err)
	}
	select {
	case <-term.done:
	case <-time.After(patience):
		term.t.Fatal("it does not end")
	}
}

// exits waits for the end, and checks the status and that the terminal is as it was.
func (term *terminal) exits(status int) *terminal {
	term.t.Helper()
	select {
	case <-term.done:
	case <-time.After(patience):
		term.t.Fatalf("it does not end:\n%s", term.text())
	}
	raw := string(term.raw)
	mouseIsOn := strings.LastIndex(raw, "\x1b[?1002h") > strings.LastIndex(raw, "\x1b[?1002l")
	if got := term.cmd.ProcessState.ExitCode(); got != status || term.screen.IsAltScreen() || term.screen.CursorHidden() || mouseIsOn {
		term.t.Fatalf("exit status %d, want %d; other screen %v, cursor hidden %v, mouse on %v\n%s",
			got, status, term.screen.IsAltScreen(), term.screen.CursorHidden(), mouseIsOn, term.text())
	}
	return term
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}
