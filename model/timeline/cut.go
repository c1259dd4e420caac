package timeline

import "slices"

// Through returns the timeline that ends at step n, which may lie inside a pass.
func (t *Timeline) Through(n int) (*Timeline, error) {
	if n == t.Len()-1 {
		return t, nil
	}
	i := t.SpanOf(n)
	u := &Timeline{steps: slices.Clip(t.steps[:n+1]), spans: slices.Clip(slices.Clone(t.spans[:i+1]))}
	var err error
	if span := &u.spans[i]; n < span.Last {
		span.Last = n
		span.end, err = t.At(n)
	}
	return u, err
}
