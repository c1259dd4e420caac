package passes

import (
	"context"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// Options adjust Run.
type Options struct {
	// Func limits the passes to the function of this name.
	Func string
	// Progress, if set, is told of each function that a pass is about to take.
	Progress func(pass, function string)
}

// Run returns t followed by the steps of the calls. A function that a pass
// cannot handle gets a refusal, and its span is marked Failed. Run itself
// fails only if ctx ends, the last step of t is unreadable or a pass panics.
func Run(ctx context.Context, t *timeline.Timeline, calls []Call, opt Options) (*timeline.Timeline, error) {
	for _, call := range calls {
		pass := call.pass.run(call.arg)
		var err error
		t, err = t.Record(ctx, call.text, opt.Func, func(r *timeline.Recorder) error {
			if opt.Progress != nil {
				opt.Progress(call.text, r.Func().Name)
			}
			return pass(r)
		})
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}
