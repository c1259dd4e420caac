package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/fuzz"
	"github.com/cfgstep/cfgstep/passes/fuzz/generate"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/save"
)

// fuzzReducingTime is the limit for one group, since each test of a compiler that hangs takes a whole timeout.
const fuzzReducingTime = 5 * time.Minute

// A fuzzer is one run of the fuzz command.
type fuzzer struct {
	*app
	options  generate.Options
	count    int
	folder   string
	campaign fuzz.Campaign
	meter    *meter
}

func (a *app) fuzzCommand() *cobra.Command {
	f := &fuzzer{app: a}
	cmd := &cobra.Command{
		Use:   "fuzz [--exec COMMAND | -p PASSES]",
		Short: "Test a compiler on generated programs",
		Long: `Generate programs whose result records the path taken: first every small graph,
then seeded larger ones. Run --exec and -p on each, and triage the result. The
findings are grouped by cause, and the folder gets a reduced input and a report
for each group. Ctrl-C keeps what was found.

The exit status is 1 on any finding, and else 3 if a result could not be judged.
Without --exec or -p, the programs are only written into the folder.`,
		Example: `  cfgstep fuzz --form ll --exec 'opt -passes=fix-irreducible -S "$1" -o "$2"' -o found
  cfgstep fuzz --form spv --shape irreducible --exec './my-structurizer "$1" "$2"'
  cfgstep fuzz --form dot --count 20 -o graphs`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("fuzz makes its own programs and does not take %q; give the compiler with --exec", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.options.Form), "form", string(generate.LLVM),
		"the `form` of the programs: ll, vulkan.ll, spv, spvasm or dot")
	flags.StringVar((*string)(&f.options.Shape), "shape", "",
		"the `shape`: structured, reducible or irreducible (default all that are valid in the form)")
	flags.IntVar(&f.options.Blocks, "blocks", 24, "the greatest `number` of blocks in a program")
	flags.Uint64Var(&f.options.Seed, "seed", 1, "the `number` that picks the programs")
	flags.BoolVar(&f.options.Subgroup, "subgroup", false, "add subgroup operations, which show the lanes that meet")
	flags.IntVar(&f.count, "count", 500, "the `number` of programs")
	flags.StringVarP(&f.folder, "output", "o", "found", "the `folder` to write into")
	complete(cmd, "form", phrase.Each(generate.Forms, func(f generate.Form) string { return string(f) })...)
	complete(cmd, "shape", phrase.Each(generate.Shapes, func(s generate.Shape) string { return string(s) })...)
	a.takesPasses(cmd)
	a.structuredFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (f *fuzzer) run(cmd *cobra.Command) error {
	if err := f.prepare(cmd); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	f.meter = f.newMeter()
	do := f.search
	if len(f.passes) == 0 {
		do = f.writePrograms
	}
	err := do(ctx)
	f.meter.clear()
	if ctx.Err() != nil && (err == nil || errors.Is(err, ctx.Err())) {
		return interrupted
	}
	return err
}

// prepare checks the flags, and sets up the campaign.
func (f *fuzzer) prepare(cmd *cobra.Command) error {
	calls, err := f.calls()
	if err != nil {
		return err
	}
	programs, err := generate.New(f.options)
	if err != nil {
		return err
	}
	info, err := os.Stat(f.folder)
	switch {
	case f.count < 1:
		return errors.New("--count must be at least 1")
	case f.timeout <= 0:
		return errors.New("--timeout must be more than 0")
	case f.folder == "" || f.folder == save.Stdout || err == nil && !info.IsDir() || errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("-o must name a folder, and %q does not", f.folder)
	}
	// A shader without merge declarations is of use to no command but a structurizer.
	lacksMerges := f.options.Form.IsSPIRV() && cmp.Or(f.options.Shape, generate.Structured) != generate.Structured
	if !cmd.Flags().Changed("structured") {
		f.structured = lacksMerges && f.startsPrograms()
	}
	compile := func(ctx context.Context, t *timeline.Timeline) (*timeline.Timeline, error) {
		return passes.Run(ctx, t, calls, passes.Options{})
	}
	f.campaign = fuzz.Campaign{Programs: programs, Compile: compile, Structured: f.structured}
	return nil
}

// save writes a file into the folder.
func (f *fuzzer) save(name string, data []byte) error {
	if err := os.MkdirAll(f.folder, 0o777); err != nil {
		return err
	}
	file, err := save.Generated(filepath.Join(f.folder, name))
	if err != nil {
		return err
	}
	return f.write(file, data)
}

func (f *fuzzer) writePrograms(ctx context.Context) error {
	for n := range f.count {
		file, err := f.campaign.Programs.Program(n)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if err := f.save(file.Name, file.Data); err != nil {
			return err
		}
		f.meter.show(func() string { return fmt.Sprintf("wrote %d of %d programs", n+1, f.count) })
	}
	f.meter.clear()
	f.warn("wrote %s into %s", phrase.Count(f.count, "program"), f.folder)
	return nil
}

// search saves each group as soon as it is found, and again once it is reduced.
func (f *fuzzer) search(ctx context.Context) error {
	tally, stopped := f.campaign.Search(ctx, f.count, func(t *fuzz.Tally, fresh *fuzz.Group) error {
		f.meter.show(func() string { return f.tallyText(t) })
		if fresh == nil {
			return nil
		}
		return f.saveGroup(ctx, fresh, false)
	})
	reducing, cancel := context.WithCancel(ctx)
	defer cancel()
	if stopped != nil {
		cancel()
	}
	reduced := f.campaign.Reduce(reducing, tally.Groups, fuzzReducingTime)
	strongest := triage.Same
	for i, g := range tally.Groups {
		f.meter.follow(reduced[i], func() string { return fmt.Sprintf("reducing group %d of %d", i+1, len(reduced)) })
		f.meter.clear()
		strongest = max(strongest, g.Cause.Verdict)
		if err := f.saveGroup(ctx, g, true); err != nil {
			return err
		}
		if err := f.printGroup(g); err != nil {
			return err
		}
	}
	f.meter.clear()
	if tally.Tried > 0 {
		f.warn("%s", f.tallyText(tally))
	}
	return cmp.Or(stopped, ctx.Err(), statusOf(strongest))
}

func (f *fuzzer) tallyText(t *fuzz.Tally) string {
	findings, groups, undecided := 0, 0, 0
	for _, g := range t.Groups {
		if g.Cause.Verdict < triage.Reconvergence {
			undecided += g.Count
			continue
		}
		findings += g.Count
		groups++
	}
	text := fmt.Sprintf("tried %d of %s: ", t.Tried, phrase.Count(f.count, "program"))
	if findings == 0 {
		text += "no finding"
	} else {
		text += phrase.Count(findings, "finding") + " in " + phrase.Count(groups, "group")
	}
	if undecided > 0 {
		text += fmt.Sprintf(", %d undecided", undecided)
	}
	return text
}
