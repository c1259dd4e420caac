package passes

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/samples"
)

// transcript returns each step's reason, the code and rows that it marks, and
// at the end the whole result.
func transcript(t *testing.T, tl *timeline.Timeline) string {
	var out strings.Builder
	for n := 1; n < tl.Len(); n++ {
		s := tl.Step(n)
		fmt.Fprintf(&out, "%d %s, %s%s: %s\n", n, s.Phase, s.Kind, map[bool]string{true: ", transient"}[s.Transient],
			s.Reason)
		var notes timeline.Notes
		if s.Notes != nil {
			notes = s.Notes()
		}
		list(&out, passtest.At(t, tl, n), func(in *ir.Instr) (string, bool) {
			return notes.Instrs[in.ID].Text, slices.Contains(s.Instrs, in.ID) || notes.Instrs[in.ID].Marked
		})
		for _, row := range slices.Concat(notes.Listing, notes.Table) {
			if row.Marked {
				fmt.Fprintf(&out, "    | %s\n", row.Text)
			}
		}
	}
	out.WriteString("result:\n")
	list(&out, passtest.At(t, tl, tl.Len()-1), func(*ir.Instr) (string, bool) { return "", true })
	return out.String()
}

func list(out *strings.Builder, m *ir.Module, pick func(*ir.Instr) (note string, shown bool)) {
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				if note, shown := pick(in); shown {
					fmt.Fprintln(out,
						strings.TrimSuffix(fmt.Sprintf("    %s: %s ; %s", f.Label(b.ID), m.Brief(f, in), note), " ; "))
				}
			}
		}
	}
}

// TestGoldenSteps runs each sample that has a file in testdata. To add one,
// make the file empty and run the test with CFGSTEP_UPDATE=1.
func TestGoldenSteps(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.steps") // the pattern is well formed
	if len(paths) == 0 {
		t.Fatal("no golden files")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".steps")
		t.Run(name, func(t *testing.T) {
			sample, err := samples.Find(name)
			if err != nil {
				t.Fatal(err)
			}
			data, err := sample.Data()
			if err != nil {
				t.Fatal(err)
			}
			m := passtest.Read(t, data)
			tl := run(t, m, sample.Passes)
			peertest.Golden(t, path, transcript(t, tl))
			result := passtest.At(t, tl, tl.Len()-1)
			if err := equiv.Alike(t.Context(), m, result, 8); err != nil {
				t.Error(err)
			}
			if !slices.Contains(m.Dialect.Forms(), ".spv") {
				return
			}
			passtest.Accept(t, result)
			if sample.Passes == "structurize" {
				return // no driver takes its input
			}
			words := []uint32{9, 8, 7, 6, 5, 4, 3, 2, 9, 8, 7, 6}
			got, want := passtest.Execute(t, result, words...), passtest.Execute(t, m, words...)
			if !slices.Equal(got, want) {
				t.Errorf("lavapipe leaves %d, and for the input %d", got, want)
			}
		})
	}
}
