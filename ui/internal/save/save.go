// Package save is the one way in which a user's files are written. A write
// starts from the Inputs, which refuse an output that would destroy one of
// them. It ends in one move, so that a failure never damages what was there.
package save

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/samples"
)

// Inputs are the files from which a timeline was read.
type Inputs []input

type input struct {
	origin
	name string
	form string // as timeline.Source.Form: empty if no output may replace the file
}

// InputsOf returns the inputs of t, which was read from files. The file - is stdin.
func InputsOf(t *timeline.Timeline, files []string, stdin io.Reader) Inputs {
	sources := sourcesByFile(t)
	var inputs Inputs
	for _, name := range files {
		if strings.HasPrefix(name, samples.Prefix) {
			continue
		}
		stat := statOf(name, stdin)
		if name == "-" {
			name = StdinName
		}
		source := sources[name]
		inputs = append(inputs, input{origin{stat, source.Content}, name, source.Form})
	}
	return inputs.Sparing(t.Step(0).Source.MadeFrom).Sparing(wordsOfCommands(t))
}

// wordsOfCommands returns the words of the commands that ran as passes. Some name their scripts and data.
func wordsOfCommands(t *timeline.Timeline) (words []string) {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n\"'=;&|<()", r) }
	for _, span := range t.Spans() {
		if source := t.Step(span.Last).Source; source != nil {
			words = append(words, strings.FieldsFunc(source.Command, separates)...)
		}
	}
	return words
}

// Sparing returns the inputs with more files, which no output may replace.
func (inputs Inputs) Sparing(files []string) Inputs {
	for _, name := range files {
		inputs = append(inputs, input{origin: origin{stat: statOf(name, nil)}, name: name})
	}
	return inputs
}

// sourcesByFile returns the source of the first step from each file. It has a
// form only if all the steps from that file agree on it.
func sourcesByFile(t *timeline.Timeline) map[string]timeline.Source {
	sources := map[string]timeline.Source{}
	for _, span := range t.Spans() {
		source := t.Step(span.First).Source
		if source == nil {
			continue
		}
		first, seen := sources[source.File]
		if !seen {
			first = *source
		}
		if first.Form != source.Form {
			first.Form = ""
		}
		sources[source.File] = first
	}
	return sources
}

// at returns the input that path names, however either is spelled.
func (inputs Inputs) at(path string) (input, bool) {
	target, err := os.Stat(path)
	if path == Stdout || err != nil || !target.Mode().IsRegular() {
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
	if extension := filepath.Ext(path); load.IsSourceExtension(extension) || load.FormOf(extension) != "" {
		if err := refuseToReplace(path, "code, which a report must not replace"); err != nil {
			return File{}, err
		}
	}
	return newFile(path)
}

// refuseToReplace returns an error if path is a file with something in it. A slip
// on the command line may name code that is no input, or that one only includes.
func refuseToReplace(path, holds string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	return fmt.Errorf("cannot write %s: it holds %s; pick another name", path, holds)
}

// Generated returns the file at path, for a command that reads none and picks the name itself.
func Generated(path string) (File, error) { return newFile(path) }
