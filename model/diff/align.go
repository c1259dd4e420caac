package diff

import (
	"slices"
	"sort"
)

// Align returns the indices of a long common subsequence of a and b, in
// order. It is the longest if the parts that differ are short, and costs
// O(n log n) otherwise.
func Align[K comparable](a, b []K) [][2]int {
	var head, tail [][2]int
	lo := 0
	endA := len(a)
	endB := len(b)
	for ; lo < min(endA, endB) && a[lo] == b[lo]; lo++ {
		head = append(head, [2]int{lo, lo})
	}
	for lo < min(endA, endB) && a[endA-1] == b[endB-1] {
		endA, endB = endA-1, endB-1
		tail = append(tail, [2]int{endA, endB})
	}
	const exactCells = 1 << 16
	align := alignByOccurrence[K]
	if (endA-lo)*(endB-lo) <= exactCells {
		align = alignExactly[K]
	}
	for _, p := range align(a[lo:endA], b[lo:endB]) {
		head = append(head, [2]int{lo + p[0], lo + p[1]})
	}
	slices.Reverse(tail)
	return append(head, tail...)
}

func alignExactly[K comparable](a, b []K) [][2]int {
	width := len(b) + 1
	common := make([]int32, (len(a)+1)*width) // the longest of a[i:] and b[j:]
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			at := i*width + j
			common[at] = max(common[at+1], common[at+width])
			if a[i] == b[j] {
				common[at] = common[at+width+1] + 1
			}
		}
	}
	var pairs [][2]int
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*width + j; {
		case a[i] == b[j]:
			pairs = append(pairs, [2]int{i, j})
			i, j = i+1, j+1
		case common[at+width] >= common[at+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// alignByOccurrence pairs the nth occurrence of each key with the nth.
func alignByOccurrence[K comparable](a, b []K) [][2]int {
	where := make(map[K][]int, len(b))
	for j, k := range b {
		where[k] = append(where[k], j)
	}
	var pairs [][2]int
	for i, k := range a {
		if js := where[k]; len(js) > 0 {
			pairs = append(pairs, [2]int{i, js[0]})
			where[k] = js[1:]
		}
	}
	return inOrder(pairs)
}

// inOrder returns the most pairs that ascend on both sides, given pairs that
// ascend on one. This is the longest increasing subsequence.
func inOrder(pairs [][2]int) [][2]int {
	ascend := func(p, q [2]int) bool { return p[0] < q[0] && p[1] < q[1] }
	var ends []int // for each length, the pair that ends the lowest run
	prev := filled(len(pairs), -1)
	for i, p := range pairs {
		n := len(ends)
		if n > 0 && !ascend(pairs[ends[n-1]], p) {
			n = sort.Search(n, func(k int) bool { return !ascend(pairs[ends[k]], p) })
		}
		if n > 0 {
			prev[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	if len(ends) == len(pairs) {
		return pairs
	}
	run := make([][2]int, len(ends))
	for n, i := len(run)-1, ends[len(ends)-1]; n >= 0; n, i = n-1, prev[i] {
		run[n] = pairs[i]
	}
	return run
}
