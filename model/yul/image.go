package yul

import (
	"maps"
	"slices"
)

// An image stands for the bytecode of an object, with its data and its objects.
// Data is exact. The code of each object is one made-up word.
type image struct {
	bytes   []byte
	object  *Object
	offsets map[*part]int
}

var madeUpCode = slices.Repeat([]byte{0xfe}, wordSize)

func (o *Object) image() *image {
	im := &image{bytes: slices.Clone(madeUpCode), object: o, offsets: map[*part]int{}}
	for work := []*Object{o}; len(work) > 0; work = work[1:] {
		for _, name := range slices.Sorted(maps.Keys(work[0].parts)) {
			p := work[0].parts[name]
			im.offsets[p] = len(im.bytes)
			if p.object != nil {
				work = append(work, p.object)
				im.bytes = append(im.bytes, madeUpCode...)
			} else if name != ".metadata" { // it differs with the compiler's settings
				im.bytes = append(im.bytes, p.data...)
			}
		}
	}
	return im
}

// span returns the offset and the size of the part that a path names, and
// whether that is data.
func (im *image) span(path string) (offset, size int, isData bool) {
	switch p := im.object.find(path); {
	case p.object == im.object:
		return 0, len(im.bytes), false
	case p.object != nil:
		return im.offsets[p], len(madeUpCode), false
	default:
		return im.offsets[p], len(p.data), true
	}
}
