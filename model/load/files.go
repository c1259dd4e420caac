package load

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// A part is a file, or a listing within one, with what was read from it.
type part struct {
	Input
	shortName string // names its first step
	timeline  *timeline.Timeline
}

// partAt returns the part for data that starts at a line of a file.
func partAt(file string, line int, data []byte, t *timeline.Timeline) part {
	name := fmt.Sprint(file, ":", line)
	return part{Input{name, data}, filepath.Base(name), t}
}

// join puts the timelines of some parts end to end.
func join(parts []part) *timeline.Timeline {
	if len(parts) == 1 {
		return parts[0].timeline
	}
	var steps []timeline.Step
	var epilogue string
	for i, p := range parts {
		first := len(steps)
		for n := range p.timeline.Len() {
			s := *p.timeline.Step(n)
			for j := range s.Source.Suspects {
				s.Source.Suspects[j] += first
			}
			steps = append(steps, s)
		}
		s := &steps[first]
		s.Pass = p.shortName
		switch {
		case i == 0:
		case p.timeline.Len() == 1 && bytes.Equal(p.Data, parts[i-1].Data):
			s.Kind = timeline.Finding
			s.Reason = p.Name + " is the same as " + parts[i-1].Name + "."
		default:
			s.Kind = timeline.Edit
			s.Changed = true
		}
		epilogue = cmp.Or(p.timeline.Epilogue, epilogue)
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
			owner, seen := owners[ending]
			if !seen {
				owners[ending] = path
			} else if owner != path {
				owners[ending] = ""
			}
			endings[i] = append(endings[i], ending)
		}
	}
	names := make([]string, len(inputs))
	for i := range inputs {
		for _, ending := range endings[i] {
			names[i] = ending
			if owners[ending] != "" {
				break
			}
		}
	}
	return names
}
