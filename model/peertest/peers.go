// Package peertest supports cfgstep's own tests. It finds the outside tools
// that judge results, and the reference files beside the checkout. A test that
// lacks either is skipped. If CFGSTEP_REQUIRE_PEERS is set, a missing tool is a failure.
package peertest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Missing ends a test that cannot run without what is named.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CFGSTEP_REQUIRE_PEERS") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Scale returns how many seeded cases to try: quick, or full if CFGSTEP_FULL is set.
func Scale(quick, full int) int {
	if os.Getenv("CFGSTEP_FULL") != "" {
		return full
	}
	return quick
}

// Tool returns the path of a program. An LLVM tool is named without its
// version, as in lli.
func Tool(t testing.TB, name string) string {
	t.Helper()
	if slices.Contains([]string{"clang", "clang++", "llc", "lli", "llvm-as", "llvm-dis", "opt"}, name) {
		name += "-22"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Try runs a tool on some input and returns its standard output. If the tool
// fails, the error holds what it printed.
func Try(t testing.TB, input []byte, tool string, args ...string) ([]byte, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Tool(t, tool), args...)
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s%.2000s", tool, err, exit.Stderr, out)
	}
	return out, err
}

// Run is Try for a tool that must succeed.
func Run(t testing.TB, input []byte, tool string, args ...string) []byte {
	t.Helper()
	out, err := Try(t, input, tool, args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// Gencfg returns what the program generator prints. More arguments may
// follow, such as --ssa or --format=ll-cpu.
func Gencfg(t testing.TB, family string, blocks, seed int, more ...string) []byte {
	t.Helper()
	args := []string{"-S", filepath.Join(Root(t), ".ci", "tools", "gencfg"),
		"--family", family, "--blocks", strconv.Itoa(blocks), "--seed", strconv.Itoa(seed)}
	return Run(t, nil, "python3", append(args, more...)...)
}

// Validate returns spirv-val's objection to a binary module, or nil.
func Validate(t testing.TB, module []byte, env string) error {
	t.Helper()
	_, err := Try(t, module, "spirv-val", "--target-env", env, "-")
	return err
}

// Lavapipe runs a valid compute shader on a buffer, and returns the buffer.
func Lavapipe(t testing.TB, module []byte, words ...uint32) ([]uint32, error) {
	t.Helper()
	args := []string{filepath.Join(t.TempDir(), "a.spv")}
	if err := os.WriteFile(args[0], module, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, w := range words {
		args = append(args, fmt.Sprint(w))
	}
	out, err := Try(t, nil, "vkrun", args...)
	if err != nil {
		return nil, err
	}
	return Words(t, out), nil
}

// Words parses unsigned decimal numbers that white space separates.
func Words(t testing.TB, text []byte) []uint32 {
	t.Helper()
	var words []uint32
	for field := range strings.FieldsSeq(string(text)) {
		w, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			t.Fatal(err)
		}
		words = append(words, uint32(w))
	}
	return words
}

// GLSL returns the binary that glslang makes of a shader's file, for Vulkan 1.2.
func GLSL(t testing.TB, path string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "a.spv")
	Run(t, nil, "glslang", "-V", "--target-env", "vulkan1.2", path, "-o", out)
	return Read(t, out)
}
