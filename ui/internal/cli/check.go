package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := a.takesFiles(&cobra.Command{
		Use:   "check FILE...",
		Short: "List every broken control-flow rule",
		Long: `List every broken control-flow rule, as file:line: error[rule-id]: message.

A folder stands for the programs and logs below it. Every step of a log is
checked, and with -p the end of each pass. The exit status is 1 if there is an
error, and 2 if a file cannot be read; warnings do not count.`,
		RunE: func(cmd *cobra.Command, files []string) error { return a.check(cmd.Context(), files) },
	}, true)
	a.structuredFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

// A checkJob is one file to check, and later what was found in it.
type checkJob struct {
	file     string
	inFolder bool
	done     chan struct{}

	steps    int
	problems []problemRecord
	failures []error
	crash    *timeline.Step // of a command that was run
	warning  string         // that there was less to check than the user may think
	err      error
	hasFunc  bool // the one that --func names, if any
}

func (a *app) check(ctx context.Context, files []string) error {
	calls, err := a.calls()
	if err != nil {
		return err
	}
	jobs := checkJobs(files)
	queue := make(chan *checkJob, len(jobs))
	for _, job := range jobs {
		queue <- job
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for job := range queue {
				job.err = cmp.Or(job.err, ctx.Err())
				if job.err == nil {
					job.err = guarded(func() error { return a.checkFile(ctx, job, calls) })
				}
				close(job.done)
			}
		}()
	}
	var sum checkSummary
	meter := a.newMeter()
	defer meter.clear()
	for i, job := range jobs {
		meter.await(job.done, fmt.Sprintf("checking %d of %d: %s", i+1, len(jobs), job.file))
		if len(job.problems)+len(job.failures) > 0 || job.crash != nil || job.warning != "" || job.err != nil || i == len(jobs)-1 {
			meter.clear()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := sum.report(a, job); err != nil {
			return err
		}
	}
	return sum.finish(a, len(jobs) != 1 || jobs[0].inFolder)
}

// checkJobs replaces each folder by the files below it, hidden ones aside.
func checkJobs(files []string) []*checkJob {
	var jobs []*checkJob
	add := func(file string, inFolder bool, err error) {
		jobs = append(jobs, &checkJob{file: file, inFolder: inFolder, err: err, done: make(chan struct{})})
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || !info.IsDir() {
			add(file, false, nil)
			continue
		}
		root := file + string(filepath.Separator) // so that a link to a folder is entered
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			hidden := path != root && strings.HasPrefix(entry.Name(), ".")
			if hidden && entry.IsDir() {
				return filepath.SkipDir
			}
			if info, _ := os.Stat(path); !hidden && (err != nil || info != nil && info.Mode().IsRegular()) {
				add(path, true, err)
			}
			return nil
		})
	}
	return jobs
}

func (a *app) checkFile(ctx context.Context, job *checkJob, calls []passes.Call) error {
	t, err := a.open(ctx, []string{job.file})
	if err != nil {
		return err
	}
	if t, err = passes.Run(ctx, t, calls, passes.Options{Func: a.function}); err != nil {
		return err
	}
	job.steps = t.Len()
	job.crash = ownCrash(t, t.Len()-1)
	job.warning = logWarning(t, t.Len()-1)
	known := checked{}
	var sources *source.Map
	for _, span := range t.Spans() {
		m, err := t.At(span.Last)
		if err != nil {
			job.failures = append(job.failures, err)
			continue
		}
		sources = source.At(t, span.Last, sources)
		for _, f := range a.functions(m) {
			job.hasFunc = true
			for _, p := range known.problems(m, f, rules.Options{Structured: a.structured}) {
				job.problems = append(job.problems, newProblemRecord(t, span, sources, f, p))
			}
		}
	}
	if !job.hasFunc && !job.inFolder && a.function == "" && job.failures == nil {
		job.warning = cmp.Or(job.warning, job.file+": warning: it has no function with a body")
	}
	return nil
}

// checked holds the last version of each function that was checked. The steps
// of a log share most of their functions.
type checked map[string]checkedFunc

type checkedFunc struct {
	f        *ir.Func
	problems []rules.Problem
}

func (c checked) problems(m *ir.Module, f *ir.Func, opt rules.Options) []rules.Problem {
	if c[f.Name].f != f {
		c[f.Name] = checkedFunc{f, passes.Check(m, flow.Analyze(f), opt)}
	}
	return c[f.Name].problems
}
