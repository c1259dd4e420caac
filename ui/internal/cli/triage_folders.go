package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// A fileVerdict is what triage makes of one file in a folder.
type fileVerdict struct {
	verdict triage.Verdict
	record  triageRecord
	refusal string // of one of our passes
}

// These are reasons to pass over a file.
var (
	errOneStep   = errors.New("there is nothing to compare")
	errLacksFunc = errors.New("it lacks the function that --func names")
)

// triageFolders judges each file alone, on all cores. It prints each finding as it comes, and then a table.
func (a *app) triageFolders(ctx context.Context, files []string, flags *triageFlags, opt triage.Options) error {
	if flags.all || flags.report != "" {
		return errors.New("--all and --report are for one timeline, not for a folder or several sources")
	}
	calls, err := a.calls()
	if err != nil {
		return err
	}
	jobs := checkJobs(files)
	verdicts := make([]fileVerdict, len(jobs))
	queue := make(chan int, len(jobs))
	for i := range jobs {
		queue <- i
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for i := range queue {
				job := jobs[i]
				if job.err == nil {
					job.err = guarded(func() error { return a.triageFile(ctx, job.file, calls, opt, &verdicts[i]) })
				}
				close(job.done)
			}
		}()
	}
	var tally verdictTally
	meter := a.newMeter()
	for i, job := range jobs {
		meter.await(job.done, fmt.Sprintf("judging %d of %d: %s", i+1, len(jobs), job.file))
		meter.clear()
		if errors.Is(job.err, external.ErrNotFound) {
			return job.err
		}
		if err := cmp.Or(ctx.Err(), tally.add(a, job, &verdicts[i])); err != nil {
			return err
		}
	}
	return tally.finish(a)
}

func (a *app) triageFile(
	ctx context.Context, file string, calls []passes.Call, opt triage.Options, v *fileVerdict,
) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t, err := a.open(ctx, []string{file})
	if err != nil {
		return err
	}
	opt.Func, err = t.FindFunc(opt.Func)
	if err != nil {
		return errLacksFunc
	}
	if t, err = passes.Run(ctx, t, calls, passes.Options{Func: opt.Func}); err != nil {
		return err
	}
	if t.Len() == 1 {
		return errOneStep
	}
	r, err := triage.Search(ctx, t, opt)
	if err != nil {
		return err
	}
	v.verdict = r.Verdict
	v.record = newTriageRecord(t, r, a.replay([]string{file}, calls, r))
	v.record.File = file
	for n := range t.Len() {
		if s := t.Step(n); s.Failed && s.Func != "" {
			v.refusal = cmp.Or(v.refusal, fmt.Sprintf("%s cannot handle %s: %s", s.Pass, s.Func, s.Reason))
		}
	}
	return nil
}

// A verdictTally counts the files of each verdict and pass.
type verdictTally struct {
	rows                         []tallyRow
	unreadable, refused, skipped int
}

type tallyRow struct {
	verdict     triage.Verdict
	pass, first string
	files       int
}

func (t *verdictTally) add(a *app, job *checkJob, v *fileVerdict) error {
	isOther := errors.Is(job.err, load.ErrUnknownFormat) && !load.PromisesProgram(filepath.Ext(job.file))
	switch {
	case job.inFolder && isOther || errors.Is(job.err, errOneStep) || errors.Is(job.err, errLacksFunc):
		t.skipped++
		return nil
	case job.err != nil:
		t.unreadable++
		if _, named := errors.AsType[*ir.ReadError](job.err); named {
			a.warn("%v", job.err)
		} else {
			a.warn("%s: %v", job.file, job.err)
		}
		return nil
	case v.refusal != "":
		t.refused++
		a.warn("%s: %s", job.file, v.refusal)
	}
	i := slices.IndexFunc(t.rows, func(r tallyRow) bool { return r.verdict == v.verdict && r.pass == v.record.Pass })
	if i < 0 {
		i = len(t.rows)
		t.rows = append(t.rows, tallyRow{verdict: v.verdict, pass: v.record.Pass, first: job.file})
	}
	t.rows[i].files++
	if a.json {
		return emit(a, v.record)
	}
	if v.verdict != triage.Same {
		a.print(append(theme.Text(job.file+": ", theme.Plain), verdictLine(v.verdict, v.record.Summary)...))
	}
	return a.out.Flush()
}

func (t *verdictTally) finish(a *app) error {
	if len(t.rows) == 0 && t.unreadable == 0 {
		if a.function != "" {
			return fmt.Errorf("no file has a function %q and a pass to judge", a.function)
		}
		return errors.New("there is nothing to compare: give a folder of logs, or passes with -p or --exec")
	}
	slices.SortStableFunc(t.rows, func(x, y tallyRow) int { return cmp.Compare(y.verdict, x.verdict) })
	table := [][]string{{"verdict", "files", "first file", "pass"}}
	strongest := triage.Same
	for _, r := range t.rows {
		strongest = max(strongest, r.verdict)
		table = append(table, []string{r.verdict.String(), strconv.Itoa(r.files), r.first, r.pass})
	}
	if t.unreadable > 0 {
		table = append(table, []string{"unreadable", strconv.Itoa(t.unreadable)})
	}
	if t.skipped > 0 {
		a.warn("passed over %s", phrase.Count(t.skipped, "other file"))
	}
	if !a.json {
		a.printTable(table)
	}
	switch {
	case strongest >= triage.Reconvergence || t.refused > 0:
		return finding
	case t.unreadable > 0:
		return unusable
	}
	return statusOf(strongest)
}
