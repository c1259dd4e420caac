package timeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// Find returns the step that a user means by a number, or by a pass's name:
// the end of its first run. The name may be as opt takes it, such as
// loop-rotate for LoopRotatePass.
func (t *Timeline) Find(name string) (int, error) {
	if n, err := strconv.Atoi(name); err == nil {
		if n < 0 || n >= t.Len() {
			return 0, fmt.Errorf("there is no step %d: the steps are 0 to %d", n, t.Len()-1)
		}
		return n, nil
	}
	var known []string
	for _, spelling := range []func(string) string{strings.TrimSpace, LooseName} {
		for _, s := range t.spans {
			bare, _, _ := strings.Cut(s.Pass, "=")
			if spelling(s.Pass) == spelling(name) || spelling(bare) == spelling(name) {
				return s.Last, nil
			}
			if s.Changed && !slices.Contains(known, bare) {
				known = append(known, bare)
			}
		}
	}
	if known == nil {
		return 0, fmt.Errorf("no pass named %q ran; a step is a number or the name of a pass that did", name)
	}
	return 0, fmt.Errorf("no pass named %q ran; those that changed something are %s", name, listed(known))
}

// LooseName returns what the spellings of a pass have in common, such as loop-rotate and LoopRotatePass.
func LooseName(pass string) string {
	return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(pass, "-", "")), "pass")
}

// FindFunc returns the name of the function, in any step, that a user means.
// A name may be given with its sigil, a number without, and a mangled name as
// in the source if only one fits. The empty name, for every function, stays empty.
func (t *Timeline) FindFunc(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	var known, mangled []string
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
			known = namesWithBodies(m)
			mangled = slices.DeleteFunc(slices.Clone(known), func(other string) bool { return !mangles(other, name) })
		}
		if len(mangled) == 1 {
			return mangled[0], nil
		} else if len(mangled) > 1 {
			return "", fmt.Errorf("several functions are called %q: %s", name, listed(mangled))
		}
	}
	return "", fmt.Errorf("there is no function %q; the functions are %s", name, listed(known))
}

// mangles reports whether a name is what glslang or a C++ compiler makes of another.
func mangles(name, source string) bool {
	return strings.HasPrefix(name, source+"(") ||
		strings.HasPrefix(name, "_Z") && strings.Contains(name, fmt.Sprint(len(source), source))
}

func namesWithBodies(m *ir.Module) (names []string) {
	for _, f := range m.Funcs {
		if f.Entry() != ir.NoBlock {
			names = append(names, f.Name)
		}
	}
	return names
}

func listed(names []string) string { return strings.Join(phrase.Some(names, 20), ", ") }
