package passes

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A ModulePass works on a whole module at once, as an outside compiler does. It
// returns the same module if it changes nothing. Its error becomes a refusal.
type ModulePass func(context.Context, Program) (Program, error)

// A Program is a module with the form of the file that held it, such as .spv. The form may be empty.
type Program struct {
	Module *ir.Module
	Form   string
}

// work is what a call does. One of its fields is set.
type work struct {
	onFunction timeline.Pass
	onModule   ModulePass
}

// A runner is the part of a row that makes its work from the text of a call.
// It comes from plain, withOption or wholeModule.
type runner struct {
	option   Option
	standard work                            // of a call without =
	given    func(value string) (work, bool) // nil if the pass takes no option
}

// An Option describes what may follow a pass's name and =. The zero Option is none.
type Option struct {
	Placeholder string // such as N
	Meaning     string // such as register pressure threshold
	Demands     string // what a value must be
}

// A typedOption is an Option whose value the pass gets as a T. For several
// settings, T is a struct.
type typedOption[T any] struct {
	Option
	standard T // if the user gives none
	parse    func(string) (T, bool)
}

// positive returns the option of a number that is standard unless the user gives another.
func positive(meaning string, standard int) typedOption[int] {
	parse := func(text string) (int, bool) {
		n, err := strconv.Atoi(text)
		return n, err == nil && n >= 1
	}
	return typedOption[int]{Option{"N", meaning, "a whole number from 1 up"}, standard, parse}
}

// plain runs a pass on each function.
func plain(pass timeline.Pass) runner { return runner{standard: work{onFunction: pass}} }

// withOption runs on each function the pass that is made from an option's value.
func withOption[T any](o typedOption[T], pass func(T) timeline.Pass) runner {
	return o.runner(func(value T) work { return work{onFunction: pass(value)} })
}

// wholeModule is withOption for a pass that takes the whole module.
func wholeModule[T any](o typedOption[T], pass func(T) ModulePass) runner {
	return o.runner(func(value T) work { return work{onModule: pass(value)} })
}

func (o typedOption[T]) runner(makeWork func(T) work) runner {
	given := func(text string) (work, bool) {
		value, ok := o.parse(text)
		if !ok {
			return work{}, false
		}
		return makeWork(value), true
	}
	return runner{option: o.Option, standard: makeWork(o.standard), given: given}
}

// A Call is a pass with the value of its option.
type Call struct {
	pass Pass
	text string
	work
}

// String returns the call as the user wrote it.
func (c Call) String() string { return c.text }

// Parse reads a list such as mem2reg,loop-fission=4. It may be empty. After
// exec=, all the rest is a command, with any commas.
func Parse(list string) ([]Call, error) {
	var calls []Call
	for list != "" {
		if line, ok := strings.CutPrefix(strings.TrimSpace(list), execRow.Name+"="); ok {
			call, err := execRow.call(execRow.Name + "=" + line)
			call.text = line
			return append(calls, call), err
		}
		var text string
		text, list, _ = strings.Cut(list, ",")
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		call, err := parseCall(text)
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func parseCall(text string) (Call, error) {
	name, _, _ := strings.Cut(text, "=")
	i := slices.IndexFunc(table, func(p Pass) bool { return p.Name == name })
	if i < 0 {
		var names []string
		for _, p := range table {
			names = append(names, p.Name)
		}
		return Call{}, fmt.Errorf("unknown pass %q; the passes are %s", name, strings.Join(names, ", "))
	}
	return table[i].call(text)
}

// call returns the call of p that text spells.
func (p Pass) call(text string) (Call, error) {
	_, value, hasValue := strings.Cut(text, "=")
	if !hasValue {
		return Call{p, text, p.run.standard}, nil
	}
	if p.run.given == nil {
		return Call{}, fmt.Errorf("pass %s takes no argument", p.Name)
	}
	w, ok := p.run.given(value)
	if !ok {
		return Call{}, fmt.Errorf("in %q, the %s must be %s", text, p.Option().Meaning, p.Option().Demands)
	}
	return Call{p, text, w}, nil
}
