package save

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
)

// Outputs returns the formats that the pass of a step brings to a language
// which is not written back. The first is text.
func Outputs(m *ir.Module, step *timeline.Step) []passes.Format {
	if len(m.Dialect.Forms()) > 0 || step.Source != nil {
		return nil
	}
	pass, _ := passes.Lookup(step.Pass)
	return pass.Formats
}

// Forms returns the extensions with which the program of a step can be written.
func Forms(m *ir.Module, step *timeline.Step) []string {
	forms := slices.Clone(m.Dialect.Forms())
	for _, f := range Outputs(m, step) {
		forms = append(forms, f.Extension)
	}
	return forms
}

// EncodeStep is Encode for the program of a step, whose pass may bring formats.
func EncodeStep(m *ir.Module, step *timeline.Step, path string) ([]byte, error) {
	form := strings.ToLower(filepath.Ext(path))
	for _, f := range Outputs(m, step) {
		if f.Extension == form || !slices.Contains(languageForms, form) {
			return f.Write(m)
		}
	}
	for _, p := range passes.All() {
		if slices.ContainsFunc(p.Formats, func(f passes.Format) bool { return f.Extension == form }) && len(m.Dialect.Forms()) == 0 {
			return nil, fmt.Errorf("%s: %s is what the pass %s writes, so end the list of passes with it", path, form, p.Name)
		}
	}
	return Encode(m, path)
}
