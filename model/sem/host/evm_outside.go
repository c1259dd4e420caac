package host

import (
	"fmt"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds what a run cannot know: other contracts, and its own bytecode.

// callOut reports a call of another contract, or the creation of one, and takes
// its reply from the input: whether it succeeds, and one word.
func (vm *evm) callOut(words []uint256.Int, offset, size *uint256.Int) (ok bool, reply uint256.Int) {
	text := vm.builtin() + " " + eventText(words, vm.load(offset, size))
	vm.calls++
	vm.Report(Report{Kind: "call", Key: fmt.Sprint(vm.calls), Text: text, Taint: vm.taken.Taint})
	vm.taken.Taint = sem.Taint{}
	reply[0] = vm.input(repliesInput, 8*int64(vm.calls)-4, sem.I32)
	data := reply.Bytes32()
	vm.returndata = buffer{}
	vm.returndata.add(data[:], vm.taken.Taint)
	return vm.input(repliesInput, 8*int64(vm.calls)-8, sem.Scalar{Kind: sem.Choice, Bits: 32}) == 0, reply
}

// call takes the arguments that follow the gas.
func (vm *evm) call(x []uint256.Int) uint256.Int {
	in, out := x[len(x)-4:], x[len(x)-2:]
	x[0] = *account(&x[0])
	at, room := vm.touch(&out[0], &out[1])
	ok, _ := vm.callOut(x[:len(x)-4], &in[0], &in[1])
	vm.memory.write(at, vm.returndata.bytes[:min(room, wordSize)], vm.returndata.taints[0])
	if ok {
		return uint256.Int{1}
	}
	return uint256.Int{}
}

// create returns the new address, which is the reply plus one, or else 0.
func (vm *evm) create(x []uint256.Int) uint256.Int {
	ok, reply := vm.callOut(slices.Concat(x[:1], x[3:]), &x[1], &x[2])
	if !ok {
		return uint256.Int{}
	}
	vm.returndata = buffer{}
	return *reply.AddUint64(&reply, 1)
}

// Bytecode is what a run makes up about the code of objects.
var Bytecode = sem.Approximation{Kind: sem.Unmodelled, Subject: "the bytecode of an object"}

func (vm *evm) madeUp() { vm.depend(sem.Taint{Approx: vm.ApproxID(Bytecode)}) }

// code returns the image, followed by the calldata as a constructor's arguments.
func (vm *evm) code() *buffer {
	if vm.codeAndArguments.bytes == nil {
		vm.Spend(len(vm.image)/8, 0)
		vm.codeAndArguments.add([]byte(vm.image), sem.Taint{})
		vm.codeAndArguments.add(vm.calldata.bytes, sem.Taint{})
	}
	return &vm.codeAndArguments
}

func (vm *evm) setImmutable(name string, value *uint256.Int) {
	vm.Report(Report{Kind: "immutable", Key: name, Text: value.Hex(), Taint: vm.taken.Taint})
}
