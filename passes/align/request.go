package align

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
)

// A Request says what the other side is.
type Request struct {
	Files  []string // if there are none, it has the input of the own side
	Passes []passes.Call
}

// A Reader reads files as one timeline.
type Reader = func(ctx context.Context, files []string) (*timeline.Timeline, error)

// Run makes the other side's timeline, given the own side's before its passes.
// A nil Request makes none.
func (r *Request) Run(
	ctx context.Context, input *timeline.Timeline, read Reader, only string,
) (*timeline.Timeline, error) {
	if r == nil {
		return nil, nil
	}
	if len(r.Files) > 0 {
		var err error
		if input, err = read(ctx, r.Files); err != nil {
			return nil, err
		}
		if _, err := input.FindFunc(only); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Files[0], err)
		}
	}
	return passes.Run(ctx, input, r.Passes, passes.Options{Func: only})
}

// Names returns a short name for each side, given the files and passes of the own. It has what tells them apart.
func (r *Request) Names(files []string, calls []passes.Call) [2]string {
	methods := [2]string{Own: methodName(calls), Other: methodName(r.Passes)}
	if len(r.Files) == 0 {
		return methods
	}
	names := [2]string{Own: filepath.Base(files[0]), Other: filepath.Base(r.Files[0])}
	if names[Own] == names[Other] || strings.Contains(files[0], " ") { // a command line has no base
		names = [2]string{Own: files[0], Other: r.Files[0]}
	}
	if methods[Own] != methods[Other] {
		for side := range names {
			names[side] += ", " + methods[side]
		}
	}
	return names
}

func methodName(calls []passes.Call) string {
	if len(calls) == 0 {
		return "no passes"
	}
	var names []string
	for _, c := range calls {
		names = append(names, c.String())
	}
	return strings.Join(names, ",")
}
