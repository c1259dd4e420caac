// Package wording puts counts and lists into the sentences of steps.
package wording

import (
	"fmt"
	"strings"
)

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// And joins names as in a, b and c.
func And(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// Series is And for the names of some items. If there are more than most, the
// last of the most places holds a count of the rest.
func Series[T any](items []T, most int, name func(T) string) string {
	var names []string
	for i, item := range items {
		if i == most-1 && len(items) > most {
			return And(append(names, fmt.Sprint(len(items)-i, " more")))
		}
		names = append(names, name(item))
	}
	return And(names)
}
