package interp

import (
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// For returns r as an input specializes it.
func (r *Routine) For(in *Input) *Routine {
	if maps.Equal(in.Specialized, r.Program.specialized) {
		return r
	}
	if r.variant == nil || !maps.Equal(in.Specialized, r.variant.Program.specialized) {
		lowered, _ := sem.Specialize(r.Program.Module, in.Specialized) // it has not failed for r
		p := newProgram(lowered)
		p.specialized = in.Specialized
		r.variant = p.Routine(r.Name)
	}
	return r.variant
}

// parameter returns the constant that a setting names.
func (r *Routine) parameter(name string) (sem.Parameter, bool) {
	all := r.Program.Parameters()
	i := slices.IndexFunc(all, func(p sem.Parameter) bool { return p.Name == name })
	if i < 0 {
		return sem.Parameter{}, false
	}
	return all[i], true
}

func (in *Input) parseParameter(p sem.Parameter, text string) error {
	cells, err := parseScalar(p.Scalar, text)
	if err != nil {
		return err
	}
	if in.Specialized == nil {
		in.Specialized = map[string]uint64{}
	}
	in.Specialized[p.Name] = cells[0].Bits
	return nil
}

func (r *Routine) parameterSettings(in *Input) (settings []Setting) {
	for _, name := range slices.Sorted(maps.Keys(in.Specialized)) {
		p, _ := r.parameter(name)
		text := r.Program.exactText(p.Scalar, []sem.Cell{{Bits: in.Specialized[name]}})
		settings = append(settings, Setting{name, text})
	}
	return settings
}
