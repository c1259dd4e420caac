package load_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// writeSteps has LLVM verify what is written for every nth changed step of a log.
// It returns how many were written, and why the others were not.
func writeSteps(t *testing.T, log []byte, nth int) (written int, missing []string) {
	steps, err := load.Timeline(t.Context(), []load.Input{{Name: "log", Data: log}}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	changed := 0
	for _, span := range steps.Spans() {
		if !span.Changed {
			continue
		}
		changed++
		if (changed-1)%nth != 0 {
			continue
		}
		m, err := steps.At(span.Last)
		if err != nil {
			t.Fatal(err)
		}
		text, err := m.Dialect.Write(m, ".ll")
		if incomplete, ok := errors.AsType[*ir.IncompleteError](err); ok {
			missing = append(missing, incomplete.Missing)
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		// opt only warns of broken debug information, so it must also be silent.
		opt := exec.CommandContext(t.Context(), peertest.Tool(t, "opt"), "-passes=verify", "-disable-output")
		opt.Stdin = strings.NewReader(string(text))
		if said, err := opt.CombinedOutput(); err != nil || len(said) > 0 {
			t.Fatalf("step %d: %v\n%.600s", span.Last, err, said)
		}
		written++
	}
	return written, missing
}

func TestPiecedStepsAreWrittenAsValidModules(t *testing.T) {
	for _, args := range []string{"features.c -O2", "features.cpp -O2 -g"} {
		t.Run(args, func(t *testing.T) {
			flags := "-S -emit-llvm -w -o /dev/null -mllvm -print-changed " + filepath.Join("../llvm/testdata", args)
			log, err := exec.CommandContext(t.Context(), peertest.Tool(t, "clang"), strings.Fields(flags)...).CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%.600s", err, log)
			}
			written, missing := writeSteps(t, log, peertest.Scale(10, 1))
			t.Logf("%d written; refused for %q", written, missing)
			if written < 3 {
				t.Error("hardly a step was written")
			}
		})
	}
}

func TestADumpWithoutItsModule(t *testing.T) {
	const log = `; *** IR Dump After SROAPass on f ***
; Function Attrs: noinline
define i32 @f(ptr %p) #3 comdat !dbg !7 {
  %a = getelementptr TYPE, ptr @table, i64 1
    #dbg_value(ptr %a, !9, !DIExpression(), !8)
  %v = call i32 @g(ptr %a) #4, !dbg !8
  ret i32 %v
}
; *** IR Dump After InstCombinePass on f ***
define i32 @f(ptr %p) #3 {
  %a = getelementptr TYPE, ptr @table, i64 2
  %v = call i32 @g(ptr %a) #4, !range !3
  ret i32 %v
}
`
	if written, missing := writeSteps(t, []byte(strings.ReplaceAll(log, "TYPE", "i32")), 1); written == 0 {
		t.Errorf("refused for %q", missing)
	}
	_, missing := writeSteps(t, []byte(strings.ReplaceAll(log, "TYPE", "%struct.S")), 1)
	if len(missing) == 0 || missing[0] != "the type %struct.S" {
		t.Errorf("refused for %q", missing)
	}
}
