package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// FindFunc returns the name of the function, in any step, that a user means.
// A name may be given with its sigil, and a number without. The empty name,
// which means every function, stays empty.
func (t *Timeline) FindFunc(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	var known []string
	for _, span := range t.spans {
		m, err := t.At(span.Last)
		if err != nil {
			continue
		}
		for _, spelling := range []string{name, strings.TrimLeft(name, "%@"), "%" + name} {
			if m.FuncNamed(spelling) >= 0 {
				return spelling, nil
			}
		}
		if known == nil {
			known = someFuncs(m)
		}
	}
	return "", fmt.Errorf("there is no function %q; the functions are %s", name, strings.Join(known, ", "))
}

func someFuncs(m *ir.Module) []string {
	const most = 20
	var names []string
	for _, f := range m.Funcs {
		if f.Entry() != ir.NoBlock {
			names = append(names, f.Name)
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprint("and ", len(names)-most, " more"))
	}
	return names
}

// Base returns the step to compare step n with. That is the one before, unless
// n shows whole again a function of which a log showed only loops. Then it is
// the last step that had all of it.
func (t *Timeline) Base(n int) int {
	isPartial := func(step int) bool {
		m, err := t.At(step)
		return err == nil && slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Partial })
	}
	if s := t.steps[n].Source; s != nil && len(s.Suspects) > 0 && isPartial(n-1) && !isPartial(n) {
		return s.Suspects[0] - 1
	}
	return n - 1
}
