package passes

import (
	"context"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/passes/external"
)

// DefaultTimeout is how long an outside command may run, unless the user says otherwise.
const DefaultTimeout = 30 * time.Second

// execRow is any program as a pass. All leaves it out, since it means nothing without a command.
var execRow = Pass{
	Name:    "exec",
	Summary: `Run a command that reads "$1", and writes "$2" or prints`,
	run: wholeModule(typedOption[external.Filter]{
		Option: Option{"COMMAND", "command", "a line for the shell"},
		parse: func(line string) (external.Filter, bool) {
			return external.Filter{Line: line, Timeout: DefaultTimeout}, strings.TrimSpace(line) != ""
		},
	}, filter),
}

func filter(f external.Filter) ModulePass {
	return func(ctx context.Context, p Program) (Program, error) {
		m, form, err := f.Run(ctx, p.Module, p.Form)
		return Program{m, form}, err
	}
}

// Exec returns the call of an outside command. Its step is named by the line. If
// the command fails or runs out of time, that step is a crash, and the last.
func Exec(f external.Filter) Call {
	return Call{pass: execRow, text: f.Line, work: work{onModule: filter(f)}}
}

// IsExec reports whether the call is of an outside command, whose line String returns.
func (c Call) IsExec() bool { return c.pass.Name == execRow.Name }
