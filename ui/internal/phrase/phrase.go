// Package phrase puts counts and lists into words.
package phrase

import (
	"fmt"
	"slices"
	"strings"
)

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Few lists the first few of n names, and counts the rest.
func Few(n int, name func(i int) string) string {
	const most = 5
	var names []string
	for i := range min(n, most) {
		names = append(names, name(i))
	}
	if n > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), n-most)
	}
	return strings.Join(names, ", ")
}

// Some returns the first of some items, and as one more a count of the rest.
func Some(items []string, most int) []string {
	if len(items) <= most+1 {
		return items
	}
	return append(slices.Clip(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
}

// Each returns the text of each item.
func Each[T any](items []T, text func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = text(item)
	}
	return all
}
