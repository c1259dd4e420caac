//go:build unix

package ui_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cfgstep/cfgstep/model/peertest"
)

func caseFile(t *testing.T, pattern string) string { return peertest.Cases(t, pattern)[0] }

func TestOpenStepResizeAndQuit(t *testing.T) {
	t.Parallel()
	term := start(t, setup{}, caseFile(t, "cases/invalid_break_out_of_two_loops.spvasm"), "-p", "structurize")
	term.sees("1 Steps", "5 Problems", "┏ entry", "structurize", "step 0/", "✗ 1 problem")
	term.send("]").sees("step 1/").send("[").sees("step 0/").send("}").sees("✓ rules hold")
	term.send("\t\t\tj").sees("A natural loop").loses("before:")
	term.resize(160, 50).sees("before: the input", "after: step")
	term.resize(40, 12).loses("Graph").sees("3 Loops")
	term.send("q").exits(0)
}

func TestASilentTerminalCostsNoKeys(t *testing.T) {
	t.Parallel()
	term := start(t, setup{silent: true}, "sample:loop").send("]").sees("step 1/").send("q").exits(0)
	if bytes.Contains(term.raw, []byte("\x1b]11;?")) {
		t.Error("it asks for the background colour")
	}
}

func TestNoColor(t *testing.T) {
	t.Parallel()
	color := regexp.MustCompile("\x1b\\[([0-9]+;)*[39][0-7]m")
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		term := start(t, setup{env: []string{env}}, "sample:loop").send("]").sees("step 1/").send("q").exits(0)
		if color.Match(term.raw) != want {
			t.Errorf("with %s, colour is %v", env, !want)
		}
	}
}

func TestAPipedLogTakesKeysFromTheTerminal(t *testing.T) {
	t.Parallel()
	log := peertest.Read(t, caseFile(t, "logs/llc_print-after-all_invalid_output.log"))
	start(t, setup{stdin: bytes.NewReader(log)}, "-").sees("step 0/").send("!").sees("spirv-structurizer", "error[").send("q").exits(0)
}

func TestBadInputGivesOneLineAndStatus2(t *testing.T) {
	t.Parallel()
	term := start(t, setup{}, write(t, t.TempDir(), "empty.spv", "")).exits(2)
	if text := strings.TrimSpace(term.text()); !strings.HasPrefix(text, "cfgstep: ") || !strings.Contains(text, "empty") {
		t.Errorf("it leaves %q", text)
	}
}

func TestSignalsRestoreTheTerminal(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		term := start(t, setup{}, "sample:loop").sees("step 0/")
		if err := term.cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		term.exits(0)
	}
}

func TestSearchFoldAndMouse(t *testing.T) {
	t.Parallel()
	const left, wheelDown = 0, 65
	term := start(t, setup{}, "sample:two-level-break").sees("step 0/3")
	term.send("/j1 = ").sees("j1 = j + 1").send("\r").sees("┏ next_j")
	term.send("z").sees("▸ inner").loses("j1 = j + 1").send("z").sees("┏ inner")
	term.mouse(left, "i = phi").sees("┏ outer", "outer: Entered from")
	for range 12 {
		term.send("\x1b[<65;50;10M")
	}
	term.sees("return").mouse(left, "Code").sees("if more_i goto").mouse(wheelDown, "structurize").sees("steps 1–3")
	term.send("\x1b[200~block <ID> '9[%found]' exits the loop\nheaded by <ID> '6[%inner]'\x1b[201~\r").sees("The message names found and inner")
	term.send("q").exits(0)
}

// editor makes a typo the first time, and repairs the program the second.
const editor = `#!/bin/sh
sed -n "${1#+}p" "$2" >> opened-at
if grep -q OpBrunch "$2"; then change='s/OpBrunch %outer_done/OpBranch %inner_done/'
else change='/%found = OpLabel/,/OpBranch/s/OpBranch/OpBrunch/'; fi
sed "$change" "$2" > edited && cp edited "$2"
`

func TestEditUndoAndWrite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	term := start(t, setup{dir: dir, env: []string{"EDITOR=sh " + write(t, dir, "editor", editor)}}, caseFile(t, "cases/invalid_break_out_of_two_loops.spvasm"))
	term.sees("✗ 1 problem").send("e").sees("Your edit cannot be read", "OpBrunch")
	term.send("\r").sees("step 1/1", "✓ rules hold", "Edited by hand")
	if at := string(peertest.Read(t, filepath.Join(dir, "opened-at"))); !regexp.MustCompile(`^ *%found = OpLabel\n *OpBrunch %outer_done\n$`).MatchString(at) {
		t.Errorf("the editor opened at %q", at)
	}
	term.send("q").sees("An edit is not written").send("w").sees("Write step 1").send("\x15editor\r").sees("editor exists")
	term.send("n").sees("Write step 1").send("\x15fixed.spv\r").sees("Wrote fixed.spv")
	term.send("U").sees("step 0/0", "✗ 1 problem").send("q").exits(0)
	if err := peertest.Validate(t, peertest.Read(t, filepath.Join(dir, "fixed.spv")), "vulkan1.1"); err != nil {
		t.Error(err)
	}
}

func TestAKilledExplorerKeepsTheEdit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	term := start(t, setup{dir: dir, env: []string{"TMPDIR=" + dir, "EDITOR=sh " + write(t, dir, "editor", editor)}}, caseFile(t, "cases/invalid_break_out*"))
	term.sees("✗ 1 problem").send("e").sees("Your edit cannot be read")
	if err := term.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	term.exits(2).sees("unwritten edit")
	if kept, _ := filepath.Glob(filepath.Join(dir, "cfgstep-*", "*.spvasm")); len(kept) != 1 || !bytes.Contains(peertest.Read(t, kept[0]), []byte("OpBrunch")) {
		t.Errorf("it keeps %q", kept)
	}
}

const graph = "digraph { a -> b }\n"

// withEditor opens a small graph. The editor is a script that gets the file as
// $2, and its files go to the folder that is returned.
func withEditor(t *testing.T, script string) (*terminal, string) {
	t.Helper()
	dir := t.TempDir()
	env := []string{"TMPDIR=" + dir, "EDITOR=exec sh " + write(t, dir, "editor", script)}
	return start(t, setup{dir: dir, env: env}, write(t, dir, "a.dot", graph)).sees("step 0/0"), dir
}

// editorFiles returns the files that were made for the editor, or by it.
func editorFiles(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "cfgstep-*", "*"))
	return paths
}

// wantKept demands one file, with the word that each of these tests saves.
func wantKept(t *testing.T, dir string) {
	const text = "mine"
	t.Helper()
	if kept := editorFiles(dir); len(kept) != 1 || !bytes.Contains(peertest.Read(t, kept[0]), []byte(text)) {
		t.Errorf("it keeps %q, want one file with %q", kept, text)
	}
}

const (
	savesEdit = `echo 'digraph { a -> mine }' > "$2"` + "\n"
	staysOpen = "echo editing; exec sleep 60\n"
)

func TestASignalStopsTheEditorAndKeepsItsText(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		term, dir := withEditor(t, savesEdit+staysOpen)
		if err := term.send("e").sees("editing").cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		term.exits(2).sees("stopped while the editor was open")
		wantKept(t, dir)
	}
}

func TestAClosedTerminalKeepsTheEditorsText(t *testing.T) {
	t.Parallel()
	term, dir := withEditor(t, savesEdit+staysOpen)
	term.send("e").sees("editing").hangUp()
	wantKept(t, dir)
}

func TestCtrlCInTheEditorLeavesTheExplorerRunning(t *testing.T) {
	t.Parallel()
	term, dir := withEditor(t, savesEdit+staysOpen)
	term.send("e").sees("editing").send("\x03").sees("the editor failed").send("l").sees("e returns")
	term.send("q").sees("An edit is not written").send("y").exits(0)
	if left, _ := filepath.Glob(filepath.Join(dir, "cfgstep-*")); left != nil {
		t.Errorf("text that was given up is left in %q", left)
	}
}

func TestTextSavedAfterTheEditorReturnedIsNotLost(t *testing.T) {
	t.Parallel()
	saveLate := func() (*terminal, string) {
		term, dir := withEditor(t, "")
		term.send("e").sees("The text is unchanged")
		write(t, "", editorFiles(dir)[0], "digraph { a -> mine }")
		return term, dir
	}
	term, dir := saveLate()
	term.send("q").sees("An edit is not written").send("e").sees("step 1/1", "mine")
	term.send("w").sees("Write step 1").send("\r").sees("Wrote").send("q").exits(0)
	if left := editorFiles(dir); left != nil {
		t.Errorf("text that was written is left in %q", left)
	}

	term, dir = saveLate()
	term.hangUp()
	wantKept(t, dir)
}

func TestTextSavedUnderAnotherNameIsKept(t *testing.T) {
	t.Parallel()
	term, dir := withEditor(t, `cp "$2" "$2~"; echo mine > "$2.save"`)
	term.send("e").sees("The text is unchanged").send("q").exits(2).sees("the editor saved text")
	wantKept(t, dir)
}

func TestTheExplorerNeverReplacesALog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := string(peertest.Read(t, caseFile(t, "logs/llc_print-after-all_invalid_output.log")))
	path := write(t, dir, "a.log", log)
	term := start(t, setup{dir: dir}, "a.log").sees("step 0/")
	term.send("w").sees("Write step").send("\x15./a.log\r").sees("cannot write ./a.log")
	term.send("R").sees("Write a report").send("\x15a.log\r").sees("cannot write a.log").send("q").exits(0)
	if string(peertest.Read(t, path)) != log {
		t.Error("the log has changed")
	}
}

func TestWatchKeepsThePlaceAndTheLastGoodView(t *testing.T) {
	t.Parallel()
	dir, before := t.TempDir(), string(peertest.Read(t, caseFile(t, "cases/pair_break_became_continue.before.spvasm")))
	after := string(peertest.Read(t, caseFile(t, "cases/pair_break_became_continue.after.spvasm")))
	path := write(t, dir, "a.spvasm", before)
	term := start(t, setup{}, "--watch", path).send("/leave\r").sees("┏ leave")
	half, _, _ := strings.Cut(after, "%leave = OpLabel")
	write(t, dir, "a.spvasm", half)
	term.sees("Still showing the last good version", "┏ leave", "✓ rules hold")
	if err := os.Rename(write(t, dir, "new", after), path); err != nil {
		t.Fatal(err)
	}
	term.sees("vs the last version", "┏ ~ leave", "continue").loses("Still showing")
	write(t, dir, "a.spvasm", before)
	term.sees("~ goto done")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	time.Sleep(300 * time.Millisecond)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "a.spvasm", after)
	term.loses("~ goto done").send("q").exits(0)
}

func TestReportAndCopy(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	term := start(t, setup{dir: dir}, "sample:miscompile").send("!").sees("step 16/44", "differs")
	term.send("R").sees("Write a report on step 16").send("\r").sees("Wrote miscompile.report.md")
	term.send("y").sees("clipboard").send("q").exits(0)
	report := string(peertest.Read(t, filepath.Join(dir, "miscompile.report.md")))
	for _, want := range []string{"`ssa-rewrite`, step 16", "### Input", "```mermaid", "cfgstep triage sample:miscompile"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
	if !bytes.Contains(term.raw, []byte("\x1b]52;c;")) {
		t.Error("nothing was sent to the clipboard")
	}
}
