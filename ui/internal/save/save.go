// Package save is the one way in which a user's files are written. A write
// starts from the Inputs, which refuse an output that would destroy one of
// them. It ends in one move, so that a failure never damages what was there.
package save

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/samples"
)

// Inputs are the files from which a timeline was read.
type Inputs []input

type input struct {
	name string
	form string // as timeline.Source.Form: empty if no output may replace the file

	// is reports whether a path names this file. It is asked at each write, since
	// a build or an earlier write may have put another file under the name.
	is func(path string, info fs.FileInfo) bool
}

// InputsOf returns the inputs of t, which was read from files. The file - is stdin.
func InputsOf(t *timeline.Timeline, files []string, stdin *Stdin) Inputs {
	forms := formsByFile(t)
	var inputs Inputs
	for _, name := range files {
		switch {
		case name == "-":
			inputs = append(inputs, input{StdinName, forms[StdinName], stdin.cameFrom})
		case !strings.HasPrefix(name, samples.Prefix):
			is := func(_ string, info fs.FileInfo) bool {
				own, err := os.Stat(name)
				return err == nil && os.SameFile(own, info)
			}
			inputs = append(inputs, input{name, forms[name], is})
		}
	}
	return inputs
}

// formsByFile returns the form on which all the steps read from a file agree.
func formsByFile(t *timeline.Timeline) map[string]string {
	forms := map[string]string{}
	for _, span := range t.Spans() {
		source := t.Step(span.First).Source
		if source == nil {
			continue
		}
		if form, seen := forms[source.File]; seen && form != source.Form {
			forms[source.File] = ""
		} else {
			forms[source.File] = source.Form
		}
	}
	return forms
}

// at returns the input that path names, however either is spelled.
func (inputs Inputs) at(path string) (input, bool) {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return input{}, false
	}
	for _, in := range inputs {
		if in.is(path, target) {
			return in, true
		}
	}
	return input{}, false
}

// refuse returns the error for an output at path that would destroy the input.
func (in input) refuse(path, why string) error {
	which := "an input"
	if path != in.name {
		which = "the input " + in.name
	}
	return fmt.Errorf("cannot write %s: it is %s, %s; pick another name", path, which, why)
}

// Report returns the file at path, for text that is not a program.
func (inputs Inputs) Report(path string) (File, error) {
	if in, ok := inputs.at(path); ok {
		return File{}, in.refuse(path, "which a report must not replace")
	}
	return newFile(path)
}
