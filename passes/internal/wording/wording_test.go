package wording

import (
	"strconv"
	"testing"
)

func TestSeries(t *testing.T) {
	for n, want := range []string{"", "1", "1 and 2", "1, 2 and 3", "1, 2 and 2 more", "1, 2 and 3 more"} {
		if got := Series([]int{1, 2, 3, 4, 5}[:n], 3, strconv.Itoa); got != want {
			t.Errorf("%d items give %q, want %q", n, got, want)
		}
	}
}
