package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes/fuzz"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A groupRecord is a group of findings in JSON.
type groupRecord struct {
	Verdict string `json:"verdict"`
	Count   int    `json:"count"`
	File    string `json:"file"`
	Report  string `json:"report"`
	Pass    string `json:"pass"`
	Cause   string `json:"cause,omitempty"`
	Frame   string `json:"frame,omitempty"`
	First   int    `json:"first_program"`
	Blocks  int    `json:"blocks"`
	Reduced bool   `json:"reduced"`
	Summary string `json:"summary"`
	Replay  string `json:"replay"`
}

// fileNames returns those of a group's input and report. They depend on all
// that led to the group, so a run with other flags replaces neither.
func (f *fuzzer) fileNames(g *fuzz.Group) (input, markdown string) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%v %d %q %v", f.options, f.count, f.stageFlags(f.passes), g.Cause))
	stem := fmt.Sprintf("%s-%x.", g.Cause.Verdict, sum[:4])
	return stem + string(f.options.Form), stem + "md"
}

func (f *fuzzer) record(g *fuzz.Group) groupRecord {
	input, markdown := f.fileNames(g)
	r := groupRecord{
		Verdict: g.Cause.Verdict.String(), Count: g.Count,
		File: filepath.Join(f.folder, input), Report: filepath.Join(f.folder, markdown),
		Pass: g.Cause.Pass, Cause: g.Cause.Detail, Frame: g.Cause.Frame,
		First: g.First, Blocks: reduce.SizeOf(g.Program).Blocks, Reduced: g.IsReduced, Summary: g.Result.Summary(),
	}
	r.Replay = f.replayOf(g, r.File)
	return r
}

// replayOf returns the command that shows a group's finding on its file.
func (f *fuzzer) replayOf(g *fuzz.Group, file string) string {
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	words := append([]string{file}, f.stageFlags(f.passes)...)
	if g.Cause.Judge == fuzz.ByStructure {
		return "cfgstep apply " + shell.Join(words) + " -o - | cfgstep check --structured -"
	}
	if w := g.Result.Witness; w != nil {
		words = append(words, settingFlags(w.Input)...)
	}
	return "cfgstep triage " + shell.Join(words)
}

// saveGroup writes a group's input and report, even if ctx has ended. Until
// then, a final report runs the compiler again to get a reproducer.
func (f *fuzzer) saveGroup(ctx context.Context, g *fuzz.Group, isFinal bool) error {
	input, markdown := f.fileNames(g)
	file, err := f.campaign.File(g.Program)
	if err != nil {
		return err
	}
	if err := f.save(input, file.Data); err != nil {
		return err
	}
	opt := f.reportOptions()
	if isFinal && g.Cause.Judge == fuzz.ByTriage {
		opt.Reproducer = f.reproducer(ctx, g, opt)
	}
	opt.NoReproducer = opt.Reproducer == nil
	text, err := report.Triage(context.WithoutCancel(ctx), g.Steps, g.Result, f.record(g).Replay, opt)
	if err != nil {
		return err
	}
	return f.save(markdown, text)
}

// reproducer returns nil if no outside command shows the finding by itself. The report has the replay all the same.
func (f *fuzzer) reproducer(ctx context.Context, g *fuzz.Group, opt report.Options) *report.Reproducer {
	isolated, err := report.Isolate(ctx, g.Steps, g.Result, f.timeout)
	if err != nil {
		return nil
	}
	reproducer, err := isolated.Reproducer(ctx, opt)
	if err != nil {
		return nil
	}
	reproducer.IsMinimal = g.IsReduced
	return reproducer
}

func (f *fuzzer) printGroup(g *fuzz.Group) error {
	r := f.record(g)
	if f.json {
		if err := emit(f.app, r); err != nil {
			return err
		}
		return f.out.Flush()
	}
	size := phrase.Count(r.Blocks, "block")
	if !r.Reduced {
		size += ", not fully reduced"
	}
	f.print(verdictLine(g.Cause.Verdict, r.Summary))
	if r.Frame != "" && !strings.Contains(r.Summary, r.Frame) {
		f.print(theme.Text("  in "+r.Frame, theme.Plain))
	}
	f.print(theme.Text(fmt.Sprintf("  %s; %s (%s); %s", phrase.Count(r.Count, "program"), r.File, size, r.Report), theme.Plain))
	return f.out.Flush()
}
