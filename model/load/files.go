package load

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// join puts the timelines of several inputs end to end.
func join(inputs []Input, parts []*timeline.Timeline) *timeline.Timeline {
	names := shortNames(inputs)
	var steps []timeline.Step
	var epilogue string
	for i, part := range parts {
		first := len(steps)
		for n := range part.Len() {
			s := *part.Step(n)
			for j := range s.Source.Suspects {
				s.Source.Suspects[j] += first
			}
			steps = append(steps, s)
		}
		s := &steps[first]
		s.Pass = names[i]
		switch {
		case i == 0:
		case part.Len() == 1 && bytes.Equal(inputs[i].Data, inputs[i-1].Data):
			s.Kind, s.Reason = timeline.Finding, inputs[i].Name+" is the same as "+inputs[i-1].Name+"."
		default:
			s.Kind, s.Changed = timeline.Edit, true
		}
		epilogue = cmp.Or(part.Epilogue, epilogue)
	}
	t := timeline.New(steps...)
	t.Epilogue = epilogue
	return t
}

// shortNames returns the shortest ending of each path that no other path has.
func shortNames(inputs []Input) []string {
	owners := map[string]string{} // by ending: the one path that has it, or "" if several do
	endings := make([][]string, len(inputs))
	for i, in := range inputs {
		path := filepath.ToSlash(filepath.Clean(in.Name))
		for at := len(path); at >= 0; {
			at = strings.LastIndexByte(path[:at], '/')
			ending := path[at+1:]
			if owner, seen := owners[ending]; !seen {
				owners[ending] = path
			} else if owner != path {
				owners[ending] = ""
			}
			endings[i] = append(endings[i], ending)
		}
	}
	names := make([]string, len(inputs))
	for i := range inputs {
		for _, names[i] = range endings[i] {
			if owners[names[i]] != "" {
				break
			}
		}
	}
	return names
}
