package phrase

import (
	"strconv"
	"strings"
	"testing"
)

func TestSeries(t *testing.T) {
	for n, want := range []string{"", "1", "1 and 2", "1, 2 and 3", "1, 2 and 2 more", "1, 2 and 3 more"} {
		if got := Series([]int{1, 2, 3, 4, 5}[:n], 3, strconv.Itoa); got != want {
			t.Errorf("%d items give %q, want %q", n, got, want)
		}
	}
}

func TestSomeNeverCountsOneItem(t *testing.T) {
	for n, want := range []string{"", "a", "a b", "a b c", "a b and 2 more"} {
		if got := strings.Join(Some([]string{"a", "b", "c", "d"}[:n], 2), " "); got != want {
			t.Errorf("%d items give %q, want %q", n, got, want)
		}
	}
}
