package triage_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// ordinaryPrograms runs a test on the programs in testdata/programs: on all of them, or on a few quick ones.
func ordinaryPrograms(t *testing.T, quick []string, test func(t *testing.T, index int, path string)) {
	for _, folder := range []string{"programs", "programs/later"} {
		paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.*"))
		if err != nil || len(paths) == 0 {
			t.Fatal("there are no programs: ", err)
		}
		for i, path := range paths {
			if name := filepath.Base(path); peertest.Scale(0, 1) == 1 || slices.Contains(quick, name) {
				t.Run(name, func(t *testing.T) { test(t, i, path) })
			}
		}
	}
}

// compiler returns the command that compiles a program. It skips the test if a header is missing.
func compiler(t *testing.T, path, clang, level string) (tool string, args []string) {
	switch filepath.Ext(path) {
	case ".rs":
		return "rustc", []string{"--edition=2021", "-Ccodegen-units=1", "-Copt-level=" + level, path}
	case ".cpp":
		args = []string{"--driver-mode=g++", "-std=c++17"}
	}
	args = append(args, "-w", "-O"+level, path)
	if _, err := peertest.Try(t, nil, clang, append(args, "-M")...); err != nil {
		peertest.Missing(t, "a header of "+path)
	}
	return clang, args
}

func TestRunPrintsWhatProgramsPrint(t *testing.T) {
	quick := []string{"formats.c", "texts.c", "floats.c", "trees.cpp", "strings.cpp", "errors.cpp", "shapes.cpp", "casts.rs"}
	quick = append(quick, "streams.cpp", "printing.rs")
	ordinaryPrograms(t, quick, func(t *testing.T, _ int, path string) {
		module, binary := filepath.Join(t.TempDir(), "a.ll"), filepath.Join(t.TempDir(), "a.out")
		tool, args := compiler(t, path, "clang", "2")
		if tool == "rustc" {
			peertest.Run(t, nil, tool, append(args, "--emit=llvm-ir="+module+",link="+binary)...)
		} else {
			peertest.Run(t, nil, tool, append(args, "-S", "-emit-llvm", "-o", module)...)
			peertest.Run(t, nil, tool, "--driver-mode=g++", module, "-o", binary)
		}
		want, err := exec.CommandContext(t.Context(), binary).Output()
		if err != nil {
			t.Fatal(err)
		}
		run := runMain(t, peertest.Read(t, module))
		if got := string(run.Lanes[0].Text); got != string(want) || !run.Usable() {
			t.Errorf("the run %s %s, and prints\n%s\nwant\n%s", run.EndText(), run.Flaw(), got, want)
		}
	})
}

func runMain(t *testing.T, module []byte) *interp.Run {
	m, err := open(t, module, module).At(0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := interp.Load(m)
	if err != nil {
		t.Fatal(err)
	}
	const fuel = 1 << 24
	run, err := p.Routine("main").Run(t.Context(), interp.Seeded(0), fuel)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// TestLogsOfPrograms spreads the compilers, the levels and module scope over the programs.
func TestLogsOfPrograms(t *testing.T) {
	same, compared := 0, 0
	ordinaryPrograms(t, []string{"base64.c", "lists.cpp"}, func(t *testing.T, i int, path string) {
		if filepath.Base(path) == "json.cpp" {
			i = 0 // with the other settings, clang writes gigabytes
		}
		clang := "clang"
		if i%3 == 1 {
			clang = "clang-14"
		}
		tool, args := compiler(t, path, clang, []string{"2", "3"}[i%2])
		options := []string{"-print-changed"}
		if clang == "clang-14" {
			options[0] = "-print-after-all"
		}
		if i/2%2 == 0 && filepath.Ext(path) == ".c" || i%4 == 2 {
			options = append(options, "-print-module-scope")
		}
		for _, option := range options {
			if tool == "rustc" {
				args = append(args, "-Cllvm-args="+option)
			} else {
				args = append(args, "-mllvm", option)
			}
		}
		if tool == "rustc" {
			args = append(args, "--emit=llvm-ir", "-o", filepath.Join(t.TempDir(), "a.ll"))
		} else {
			args = append(args, "-S", "-emit-llvm", "-o", os.DevNull)
		}
		r := search(t, open(t, stderr(t, nil, tool, args...)))
		doubted := map[int]bool{}
		for _, f := range append(r.Others, r.Finding) {
			if f.Verdict != triage.Same {
				doubted[f.Step] = true
			}
		}
		t.Logf("%s %v: %d of %d steps are not the same: %s", tool, options, len(doubted), r.Compared, r.Summary())
		// LLVM 14 makes a function whose result nobody needs return undef, and leaves its noundef.
		isReal := tool == "clang-14" && r.Pass == "IPSCCPPass" && filepath.Base(path) == "owners.cpp"
		if r.Verdict >= triage.Differs && !isReal {
			t.Errorf("a correct pass is blamed: %+v", r.Witness)
		}
		same += r.Compared - len(doubted)
		compared += r.Compared
	})
	t.Logf("%d of %d steps are the same", same, compared)
	if same*100 < compared*95 {
		t.Error("too few are the same")
	}
}

// A dump of one function does not show the table that a pass has made, which is no memory that it promised to leave alone.
func TestNewConstantWithoutModuleScope(t *testing.T) {
	path := filepath.Join("testdata", "programs", "checksums.c")
	log := stderr(t, nil, "clang", "-O2", "-S", "-emit-llvm", "-o", os.DevNull, "-mllvm", "-print-changed", path)
	if r := search(t, open(t, log)); r.Verdict >= triage.Differs {
		t.Error(r.Summary())
	}
}
