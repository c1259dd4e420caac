package layout

// A skyline is a row of heights that only rise. Raising a range and finding
// its highest point take logarithmic time. Ranges include both ends.
type skyline []level // a binary tree, its leaves in the second half

type level struct {
	whole int // a height that all of the range has reached
	peak  int // a height that some of it has reached
}

func newSkyline(n int) skyline { return make(skyline, 2*n) }

func (s skyline) raise(lo, hi, height int) {
	lo += len(s) / 2
	hi += len(s) / 2
	for a, b := lo, hi; b > 0; a, b = a/2, b/2 {
		s[a].peak, s[b].peak = max(s[a].peak, height), max(s[b].peak, height)
	}
	for ; lo <= hi; lo, hi = (lo+1)/2, (hi-1)/2 {
		if lo%2 == 1 {
			s[lo].whole = max(s[lo].whole, height)
		}
		if hi%2 == 0 {
			s[hi].whole = max(s[hi].whole, height)
		}
	}
}

func (s skyline) highest(lo, hi int) int {
	lo += len(s) / 2
	hi += len(s) / 2
	height := 0
	for a, b := lo, hi; b > 0; a, b = a/2, b/2 {
		height = max(height, s[a].whole, s[b].whole)
	}
	for ; lo <= hi; lo, hi = (lo+1)/2, (hi-1)/2 {
		if lo%2 == 1 {
			height = max(height, s[lo].whole, s[lo].peak)
		}
		if hi%2 == 0 {
			height = max(height, s[hi].whole, s[hi].peak)
		}
	}
	return height
}
