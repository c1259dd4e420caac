package cli

import (
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
)

// A stage is one use of -p or of --exec.
type stage struct {
	isExec bool
	text   string
}

// A stageFlag adds each of its values to a list that -p and --exec share, so that their order is kept.
type stageFlag struct {
	stages *[]stage
	isExec bool
}

func (f stageFlag) String() string { return "" }
func (f stageFlag) Type() string   { return "string" }

func (f stageFlag) Set(text string) error {
	if f.isExec {
		filter := external.Filter{Line: text}
		if err := filter.Check(); err != nil {
			return err
		}
	}
	*f.stages = append(*f.stages, stage{f.isExec, text})
	return nil
}

// parseStages returns the calls of -p and --exec, in the order given.
func (a *app) parseStages() ([]passes.Call, error) {
	var calls []passes.Call
	for _, s := range a.stages {
		if s.isExec {
			calls = append(calls, passes.Exec(external.Filter{Line: s.text, Timeout: a.timeout}))
			continue
		}
		parsed, err := passes.Parse(s.text)
		if err != nil {
			return nil, err
		}
		calls = append(calls, parsed...)
	}
	return calls, nil
}

// stageFlags returns the flags that give some calls.
func (a *app) stageFlags(calls []passes.Call) (words []string) {
	for i, c := range calls {
		switch {
		case c.IsExec():
			words = append(words, "--exec", c.String())
		case i > 0 && !calls[i-1].IsExec():
			words[len(words)-1] += "," + c.String()
		default:
			words = append(words, "-p", c.String())
		}
	}
	if a.timeout != passes.DefaultTimeout {
		words = append(words, "--timeout", a.timeout.String())
	}
	return words
}
