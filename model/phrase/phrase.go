// Package phrase puts counts and lists into words.
package phrase

import (
	"fmt"
	"regexp"
	"strings"
)

// Count returns a number with its noun.
func Count(n int, noun string) string { return fmt.Sprint(n, " ", Noun(n, noun)) }

// Noun returns a regular noun in the form for n things.
func Noun(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Mark sets off a name from the words around it, since a block may be called else or merge.
func Mark(name string) string { return "`" + name + "`" }

var marked = regexp.MustCompile("`[^`]+`")

// Marks returns where each marked name of a sentence starts and ends, with its marks.
func Marks(sentence string) [][]int { return marked.FindAllStringIndex(sentence, -1) }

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

// Some returns the first of some items, and as one more a count of the rest.
func Some(items []string, most int) []string {
	return SomeOf(items, most, func(item string) string { return item })
}

// SomeOf is Some for the texts of some items. It asks only for those that it returns.
func SomeOf[T any](items []T, most int, text func(T) string) []string {
	if len(items) <= most+1 {
		return Each(items, text)
	}
	return append(Each(items[:most], text), fmt.Sprintf("and %d more", len(items)-most))
}

// Each returns the text of each item.
func Each[T any](items []T, text func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = text(item)
	}
	return all
}
