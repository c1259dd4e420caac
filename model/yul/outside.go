package yul

import (
	"fmt"
	"maps"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/interp"
)

// This file holds what a run cannot know: other contracts, and its own bytecode.

// callOut reports a call of another contract, or the creation of one, and takes
// its reply from the input: whether it succeeds, and one word.
func (vm *evm) callOut(name string, words []uint256.Int, offset, size *uint256.Int) (ok bool, reply uint256.Int) {
	text := name + " " + eventText(words, vm.load(offset, size))
	vm.calls++
	vm.Report(interp.Report{Kind: "call", Key: fmt.Sprint(vm.calls), Text: text}, vm.Origin())
	vm.SetOrigin(0)
	reply[0] = vm.Read(repliesInput, 8*int64(vm.calls)-4, interp.I32)
	data := reply.Bytes32()
	vm.returndata = buffer{}
	vm.returndata.add(data[:], vm.Origin())
	return vm.Read(repliesInput, 8*int64(vm.calls)-8, interp.Scalar{Kind: interp.Choice, Bits: 32}) == 0, reply
}

// call takes the arguments that follow the gas.
func (vm *evm) call(name string, x []uint256.Int) uint256.Int {
	in, out := x[len(x)-4:], x[len(x)-2:]
	x[0] = *account(&x[0])
	at, room := vm.touch(&out[0], &out[1])
	ok, _ := vm.callOut(name, x[:len(x)-4], &in[0], &in[1])
	vm.memory.write(at, vm.returndata.bytes[:min(room, wordSize)], vm.returndata.origins[0])
	if ok {
		return uint256.Int{1}
	}
	return uint256.Int{}
}

// create returns the new address, which is the reply plus one, or else 0.
func (vm *evm) create(name string, x []uint256.Int) uint256.Int {
	ok, reply := vm.callOut(name, slices.Concat(x[:1], x[3:]), &x[1], &x[2])
	if !ok {
		return uint256.Int{}
	}
	vm.returndata = buffer{}
	return *reply.AddUint64(&reply, 1)
}

// bytecode names what is made up about the code of objects.
const bytecode = "the bytecode of an object"

// An image stands for the bytecode of an object, with its data and its objects.
// Data is exact. The code of each object is one made-up word.
type image struct {
	buffer
	object  *Object
	offsets map[*part]int
}

var madeUpCode = slices.Repeat([]byte{0xfe}, wordSize)

func (o *Object) image() *image {
	im := &image{object: o, offsets: map[*part]int{}}
	im.add(madeUpCode, 0)
	for work := []*Object{o}; len(work) > 0; work = work[1:] {
		for _, name := range slices.Sorted(maps.Keys(work[0].parts)) {
			p := work[0].parts[name]
			if im.offsets[p] = len(im.bytes); p.object != nil {
				work = append(work, p.object)
				im.add(madeUpCode, 0)
			} else if name != ".metadata" { // it differs with the compiler's settings
				im.add(p.data, 0)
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

// code returns the image, followed by the calldata as a constructor's arguments.
func (vm *evm) code() *buffer {
	if vm.codeAndArguments.bytes == nil {
		vm.Spend(len(vm.image.bytes)/8, 0)
		vm.codeAndArguments.add(vm.image.bytes, 0)
		vm.codeAndArguments.add(vm.calldata.bytes, 0)
	}
	return &vm.codeAndArguments
}

// locate returns the size or the offset of a part. Only the size of data is true.
func (vm *evm) locate(path string, wantsSize bool) uint256.Int {
	n, size, isData := vm.image.span(path)
	if wantsSize {
		n = size
	}
	if !wantsSize || !isData {
		vm.Doubt(bytecode)
	}
	return uint256.Int{uint64(n)}
}

func (vm *evm) setImmutable(name string, value *uint256.Int) {
	vm.Report(interp.Report{Kind: "immutable", Key: name, Text: value.Hex()}, vm.Origin())
}
