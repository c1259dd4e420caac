package host

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds what libstdc++ keeps out of the headers of its lists, trees and hash tables.

const listNode = "_ZNSt8__detail15_List_node_base"

var containerRows = rows{
	listNode + "7_M_hookEPS0_": runs(":PP", func(c *Call) {
		c.link(c.pointer(c.args[1], previous), c.args[0])
		c.link(c.args[0], c.args[1])
	}),
	listNode + "9_M_unhookEv": runs(":P", func(c *Call) {
		c.link(c.pointer(c.args[0], previous), c.pointer(c.args[0], next))
	}),
	listNode + "11_M_transferEPS0_S1_": runs(":PPP", (*Call).transfer),
	listNode + "10_M_reverseEv":        runs(":P", (*Call).reverseList),
	listNode + "4swapERS0_S1_":         runs(":PP", (*Call).swapLists),

	"_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base": points("p:P",
		func(c *Call) sem.Cell { return c.neighbour(c.args[0], right) }),
	"_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base": points("p:P",
		(*Call).predecessor),
	"_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_": runs(":bPPP", (*Call).insertNode),
	"_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_":      points("p:PP", (*Call).eraseNode),

	"_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm": counts("l:Pl", func(c *Call) int64 {
		return c.nextBucketCount(c.size(1))
	}),
	"_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm": runs("cl:Plll", (*Call).needRehash),
	"_ZSt11_Hash_bytesPKvmm": counts("l:Pll", func(c *Call) int64 {
		return int64(murmur([]byte(c.bytes(c.args[0], c.size(1))), c.args[2].Bits))
	}),
}

// The fields of a node of a list, which is a ring.
const next, previous = 0, 8

func (c *Call) link(first, second sem.Cell) {
	c.Store(first, next, sem.Ptr, second)
	c.Store(second, previous, sem.Ptr, first)
}

// transfer moves a range of nodes before another node.
func (c *Call) transfer() {
	place, first, end := c.args[0], c.args[1], c.args[2]
	if place.Bits == end.Bits {
		return
	}
	last := c.pointer(end, previous)
	c.link(c.pointer(first, previous), end)
	c.link(c.pointer(place, previous), first)
	c.link(last, place)
}

func (c *Call) reverseList() {
	for node := c.args[0]; ; {
		following := c.pointer(node, next)
		c.Store(node, next, sem.Ptr, c.pointer(node, previous))
		c.Store(node, previous, sem.Ptr, following)
		if following.Bits == c.args[0].Bits {
			return
		}
		node = following
	}
}

func (c *Call) swapLists() {
	var firsts, lasts [2]sem.Cell
	for i, head := range c.args {
		firsts[i], lasts[i] = c.pointer(head, next), c.pointer(head, previous)
	}
	for i, head := range c.args {
		if firsts[1-i].Bits == c.args[1-i].Bits {
			c.link(head, head)
			continue
		}
		c.link(head, firsts[1-i])
		c.link(lasts[1-i], head)
	}
}

// The fields of a node of a red-black tree. The header is a red node too: it and
// the root are each other's parent, and its children are the least and the greatest node.
const (
	colour      = 0
	parent      = 8
	left, right = 16, 24
	red, black  = 0, 1
)

func opposite(side int64) int64 { return left + right - side }

func (c *Call) isRed(node sem.Cell) bool {
	return node.Bits != 0 && c.number(node, colour, sem.I32) == red
}

func (c *Call) paint(node sem.Cell, shade uint64) {
	c.Store(node, colour, sem.I32, sem.Cell{Bits: shade})
}

func (c *Call) shade(node sem.Cell) uint64 { return c.number(node, colour, sem.I32) }

// sideOf returns which child of another a node is.
func (c *Call) sideOf(node, above sem.Cell) int64 {
	if c.pointer(above, left).Bits == node.Bits {
		return left
	}
	return right
}

// adopt makes a node, which may be null, a child of another.
func (c *Call) adopt(above sem.Cell, side int64, node sem.Cell) {
	c.Store(above, side, sem.Ptr, node)
	if node.Bits != 0 {
		c.Store(node, parent, sem.Ptr, above)
	}
}

// replaceNode hangs a node where another hangs.
func (c *Call) replaceNode(header, old, node sem.Cell) {
	above := c.pointer(old, parent)
	if above.Bits == header.Bits {
		c.adopt(header, parent, node)
	} else {
		c.adopt(above, c.sideOf(old, above), node)
	}
}

// rotate moves a node down to one side, and lifts its child from the other.
func (c *Call) rotate(header, node sem.Cell, side int64) {
	child := c.pointer(node, opposite(side))
	c.adopt(node, opposite(side), c.pointer(child, side))
	c.replaceNode(header, node, child)
	c.adopt(child, side, node)
}

func (c *Call) outermost(node sem.Cell, side int64) sem.Cell {
	for c.pointer(node, side).Bits != 0 {
		node = c.pointer(node, side)
	}
	return node
}

// neighbour returns the next node in order towards one side, or the header.
func (c *Call) neighbour(node sem.Cell, side int64) sem.Cell {
	if child := c.pointer(node, side); child.Bits != 0 {
		return c.outermost(child, opposite(side))
	}
	above := c.pointer(node, parent)
	for c.pointer(above, side).Bits == node.Bits {
		node, above = above, c.pointer(above, parent)
	}
	if c.pointer(node, side).Bits == above.Bits { // it has climbed past the root
		return node
	}
	return above
}

func (c *Call) predecessor() sem.Cell {
	node := c.args[0]
	if c.isRed(node) && c.pointer(c.pointer(node, parent), parent).Bits == node.Bits { // it is the header
		return c.pointer(node, right)
	}
	return c.neighbour(node, left)
}

func (c *Call) insertNode() {
	node, above, header := c.args[1], c.args[2], c.args[3]
	side := int64(right)
	if c.size(0) != 0 {
		side = left
	}
	c.adopt(node, left, sem.Cell{})
	c.adopt(node, right, sem.Cell{})
	c.paint(node, red)
	c.adopt(above, side, node)
	if above.Bits == header.Bits {
		c.adopt(header, parent, node)
		c.adopt(header, right, node)
	} else if c.pointer(header, side).Bits == above.Bits {
		c.Store(header, side, sem.Ptr, node)
	}
	for node.Bits != c.pointer(header, parent).Bits && c.isRed(c.pointer(node, parent)) {
		node = c.mendRedPair(header, node)
	}
	c.paint(c.pointer(header, parent), black)
}

// mendRedPair mends a red node with a red parent, and returns the node that may now be such a one.
func (c *Call) mendRedPair(header, node sem.Cell) sem.Cell {
	above := c.pointer(node, parent)
	top := c.pointer(above, parent)
	side := c.sideOf(above, top)
	c.paint(top, red)
	if uncle := c.pointer(top, opposite(side)); c.isRed(uncle) {
		c.paint(above, black)
		c.paint(uncle, black)
		return top
	}
	if c.sideOf(node, above) != side {
		c.rotate(header, above, side)
		node, above = above, node
	}
	c.paint(above, black)
	c.rotate(header, top, opposite(side))
	return node
}

// eraseNode takes a node out of its tree. One with two children gives its place and colour to its successor.
func (c *Call) eraseNode() sem.Cell {
	node, header := c.args[0], c.args[1]
	for _, side := range []int64{left, right} {
		if c.pointer(header, side).Bits != node.Bits {
			continue
		}
		end := c.pointer(node, parent)
		if inner := c.pointer(node, opposite(side)); inner.Bits != 0 {
			end = c.outermost(inner, side)
		}
		c.Store(header, side, sem.Ptr, end)
	}
	moved := node // it has one child at most
	if c.pointer(node, left).Bits != 0 && c.pointer(node, right).Bits != 0 {
		moved = c.neighbour(node, right)
	}
	child := c.pointer(moved, left)
	if child.Bits == 0 {
		child = c.pointer(moved, right)
	}
	above, wasBlack := c.pointer(moved, parent), !c.isRed(moved)
	c.replaceNode(header, moved, child)
	if moved.Bits != node.Bits {
		c.adopt(moved, left, c.pointer(node, left))
		c.adopt(moved, right, c.pointer(node, right))
		c.replaceNode(header, node, moved)
		c.paint(moved, c.shade(node))
		if above.Bits == node.Bits {
			above = moved
		}
	}
	if wasBlack {
		c.addBlack(header, child, above)
	}
	return node
}

// addBlack gives the paths through a node, which may be null, the black node that they have lost.
func (c *Call) addBlack(header, node, above sem.Cell) {
	for node.Bits != c.pointer(header, parent).Bits && !c.isRed(node) {
		near := c.sideOf(node, above)
		far := opposite(near)
		sibling := c.pointer(above, far)
		if c.isRed(sibling) {
			c.paint(sibling, black)
			c.paint(above, red)
			c.rotate(header, above, near)
			sibling = c.pointer(above, far)
		}
		if !c.isRed(c.pointer(sibling, far)) {
			c.paint(sibling, red)
			if !c.isRed(c.pointer(sibling, near)) {
				node, above = above, c.pointer(above, parent)
				continue
			}
			c.rotate(header, sibling, far)
			sibling = c.pointer(above, far)
		}
		c.paint(sibling, c.shade(above))
		c.paint(above, black)
		c.paint(c.pointer(sibling, far), black)
		c.rotate(header, above, near)
		return
	}
	if node.Bits != 0 {
		c.paint(node, black)
	}
}

// bucketCounts are the sizes that a hash table may have. They fix the order of its elements.
var bucketCounts = []int64{
	2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 103, 109, 113, 127,
	137, 139, 149, 157, 167, 179, 193, 199, 211, 227, 241, 257, 277, 293, 313, 337, 359, 383, 409, 439, 467, 503, 541,
	577, 619, 661, 709, 761, 823, 887, 953, 1031, 1109, 1193, 1289, 1381, 1493, 1613, 1741, 1879, 2029, 2179, 2357,
	2549, 2753, 2971, 3209, 3469, 3739, 4027, 4349, 4703, 5087, 5503, 5953, 6427, 6949, 7517, 8123, 8783, 9497, 10273,
	11113, 12011, 12983, 14033, 15173, 16411, 17749, 19183, 20753, 22447, 24281, 26267, 28411, 30727, 33223, 35933,
	38873, 42043,
}

// nextResize is the field of a rehash policy that follows its load factor.
const nextResize = 8

func (c *Call) loadFactor() float64 { return sem.F32.Decode(c.number(c.args[0], 0, sem.F32)) }

func (c *Call) planResize(buckets int64) {
	c.Store(c.args[0], nextResize, sem.I64, c.derived(sizeOf(float64(buckets)*c.loadFactor())))
}

// sizeOf rounds a float down to a size, in the same way on every machine.
func sizeOf(x float64) uint64 {
	if x > 0 {
		return uint64(min(x, math.MaxUint32))
	}
	return 0
}

func (c *Call) nextBucketCount(least int64) int64 {
	if least == 0 {
		return 1
	}
	at, _ := slices.BinarySearch(bucketCounts, least)
	if at == len(bucketCounts) {
		c.Refuse("a hash table of C++ grows too large")
	}
	c.planResize(bucketCounts[at])
	return bucketCounts[at]
}

func (c *Call) needRehash() {
	const firstSize, growth = 11, 2
	buckets, elements := c.size(1), c.size(2)+c.size(3)
	limit := c.number(c.args[0], nextResize, sem.I64)
	if uint64(elements) <= limit {
		return
	}
	if limit == 0 {
		elements = max(elements, firstSize)
	}
	needed := int64(sizeOf(float64(elements) / c.loadFactor()))
	if needed < buckets {
		c.planResize(buckets)
		return
	}
	c.results[0].Bits = 1
	c.results[1].Bits = uint64(c.nextBucketCount(max(needed+1, growth*buckets)))
}

// murmur is MurmurHash64A, which std::hash uses for strings.
func murmur(data []byte, seed uint64) uint64 {
	const multiplier = 0xc6a4a7935bd1e995
	fold := func(x uint64) uint64 { return x ^ x>>47 }
	h := seed ^ uint64(len(data))*multiplier
	for ; len(data) >= 8; data = data[8:] {
		h = (h ^ fold(binary.LittleEndian.Uint64(data)*multiplier)*multiplier) * multiplier
	}
	if len(data) > 0 {
		h = (h ^ binary.LittleEndian.Uint64(append(data, make([]byte, 8)...))) * multiplier
	}
	return fold(fold(h) * multiplier)
}
