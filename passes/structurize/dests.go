package structurize

// dests is a set of places in the tree's preorder, as a leftist heap: sets are
// united, and lose their nearest member, in logarithmic time. nil is empty.
type dests struct {
	place, rank int
	left, right *dests
}

func (d *dests) height() int {
	if d == nil {
		return 0
	}
	return d.rank
}

// unite consumes both sets.
func unite(a, b *dests) *dests {
	if a == nil || b != nil && b.place < a.place {
		a, b = b, a
	}
	if b == nil {
		return a
	}
	a.right = unite(a.right, b)
	if a.left.height() < a.right.height() {
		a.left, a.right = a.right, a.left
	}
	a.rank = a.right.height() + 1
	return a
}

// pop consumes a set that is not empty, and returns its nearest member and
// the farther ones.
func (d *dests) pop() (int, *dests) {
	nearest := d.place
	for d != nil && d.place == nearest {
		d = unite(d.left, d.right)
	}
	return nearest, d
}
