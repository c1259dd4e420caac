package save

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
)

// A Program is a file that may take the program of a step, or a reduced one.
type Program struct {
	File
	Format passes.Format
}

// Program returns the file at path, for the program of step n. A file that is
// an input keeps its form. Otherwise the extension picks the form, and one
// that names no language picks text.
func (inputs Inputs) Program(path string, t *timeline.Timeline, n int) (Program, error) {
	m, err := t.At(n)
	if err != nil {
		return Program{}, err
	}
	formats := Formats(m, t.Step(n))
	format, err := formatFor(path, formats, m.Dialect.Name())
	if err != nil {
		return Program{}, err
	}
	if in, ok := inputs.at(path); ok {
		format, err = in.keptFormat(path, formats)
	} else if load.IsSourceExtension(filepath.Ext(path)) {
		err = refuseToReplace(path, "source code, which "+m.Dialect.Name()+" must not replace")
	}
	if err != nil {
		return Program{}, err
	}
	file, err := newFile(path)
	return Program{file, format}, err
}

// Encode returns m in the file's form. It fails if m cannot be written validly,
// as when a log shows too little of its module.
func (p Program) Encode(m *ir.Module) ([]byte, error) { return p.Format.Write(m) }

// EncodeAround is Encode, but writes only the unit that holds a function, if one is named and the form has units.
func (p Program) EncodeAround(m *ir.Module, function string) ([]byte, error) {
	if i := m.FuncNamed(function); function != "" && i >= 0 && p.Format.WriteAround != nil {
		return p.Format.WriteAround(m, m.Funcs[i])
	}
	return p.Encode(m)
}

// Formats returns the formats in which the program of a step can be written,
// text first. For a language that is written only as it was read, they are
// those that the step's pass brings, if it brings any.
func Formats(m *ir.Module, step *timeline.Step) []passes.Format {
	var formats []passes.Format
	if pass, _ := passes.Lookup(step.Pass); step.Source == nil && pass.Formats != nil && isWrittenFromText(m) {
		return pass.Formats
	}
	for _, form := range m.Dialect.Forms() {
		write := func(m *ir.Module) ([]byte, error) { return m.Dialect.Write(m, form) }
		formats = append(formats, passes.Format{Extension: form, Write: write})
	}
	return formats
}

func isWrittenFromText(m *ir.Module) bool {
	trimmer, ok := m.Dialect.(ir.Trimmer)
	return ok && !trimmer.WritesEdits()
}

// Extensions returns the extension of each format.
func Extensions(formats []passes.Format) []string {
	extensions := make([]string, len(formats))
	for i, f := range formats {
		extensions[i] = f.Extension
	}
	return extensions
}

// promisedForm returns the form that path's extension names, if any.
func promisedForm(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	if _, ok := passThatWrites(extension); ok {
		return extension
	}
	return load.FormOf(extension)
}

func passThatWrites(form string) (passes.Pass, bool) {
	for _, p := range passes.All() {
		if slices.Contains(Extensions(p.Formats), form) {
			return p, true
		}
	}
	return passes.Pass{}, false
}

// formatFor returns the one of a language's formats that path's extension picks.
func formatFor(path string, formats []passes.Format, language string) (passes.Format, error) {
	form, extensions := promisedForm(path), Extensions(formats)
	if i := slices.Index(extensions, form); i >= 0 {
		return formats[i], nil
	}
	_, isOfPass := passThatWrites(form)
	switch {
	case len(formats) == 0 || isOfPass && slices.Equal(extensions, []string{".yul"}):
		return passes.Format{}, notWritable(path, language)
	case form != "":
		return passes.Format{}, fmt.Errorf("%s: %s is written as %s, never as %s",
			path, language, strings.Join(extensions, " or "), form)
	}
	return formats[0], nil
}

// notWritable returns the error for a language that has no format.
func notWritable(path, language string) error {
	form := promisedForm(path)
	if p, ok := passThatWrites(form); ok {
		return fmt.Errorf("%s: %s is what the pass %s writes, so end the list of passes with it", path, form, p.Name)
	}
	return fmt.Errorf("%s can be viewed but not written", language)
}

// keptFormat returns the one of formats in which the input holds its program.
func (in input) keptFormat(path string, formats []passes.Format) (passes.Format, error) {
	if in.form == "" {
		return passes.Format{}, in.refuse(path, "whose text the program alone would not keep")
	}
	i := slices.Index(Extensions(formats), in.form)
	if promised := promisedForm(path); i < 0 || promised != "" && promised != in.form {
		return passes.Format{}, in.refuse(path, "which holds its program in another form, "+in.form)
	}
	return formats[i], nil
}
