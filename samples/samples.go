// Package samples holds the small programs that ship inside cfgstep, ordered
// as a course, each with a short lesson.
package samples

import (
	"embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed programs
var programs embed.FS

// Prefix marks a file argument as the name of a sample.
const Prefix = "sample:"

// A Sample is one lesson.
type Sample struct {
	Name   string
	Title  string
	Passes string // the list that the explorer opens it with
	Lesson string // what to watch
	Try    string // what to press in the explorer, besides the keys that step; may be empty
	AsCode bool   // it is best watched as code rather than as a graph

	file string
}

// All returns the samples in the order of the course.
func All() []Sample { return slices.Clone(course) }

// Find returns the sample of this name.
func Find(name string) (Sample, error) {
	var names []string
	for _, s := range course {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Sample{}, fmt.Errorf("there is no sample %q; the samples are %s", name, strings.Join(names, ", "))
}

// Next returns the sample that follows s in the course, if there is one.
func (s Sample) Next() (Sample, bool) {
	i := slices.Index(course, s)
	if i < 0 || i == len(course)-1 {
		return Sample{}, false
	}
	return course[i+1], true
}

// Guide returns the lesson as the explorer gives it.
func (s Sample) Guide() string { return strings.TrimSpace(s.Lesson + " " + s.Try) }

// Data returns the sample's program.
func (s Sample) Data() ([]byte, error) { return programs.ReadFile("programs/" + s.file) }
