package host

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds what a run cannot know: other contracts, and its own bytecode.
//
// What a callee does is input. It may fail, and return data of any size. Unless
// the call is static or fails, it may log, and change balances and code. The
// callee of a delegatecall or a callcode works on the caller's storage. Any other
// reaches that storage only by calling back, and whether the contract's own code
// would then read or write a slot is not known. So such an access is approximate.

// Reentry is what a run makes up about a callee that calls the contract back.
var Reentry = sem.Approximation{Kind: sem.Unmodelled, Subject: "a callee that calls the contract back"}

// The values of effectsInput from which a callee does more than reply.
const (
	changesState = 1
	callsBack    = 3
)

// maxReply is the most bytes that a callee returns.
const maxReply = 1 << 16

var choice = sem.Scalar{Kind: sem.Choice, Bits: 32}

// callOut reports a call of another contract, or the creation of one, and takes
// its reply from the input: whether it succeeds, and the first word of its data.
func (vm *evm) callOut(words []uint256.Int, offset, size *uint256.Int) (ok bool, first uint256.Int) {
	kind := vm.builtin()
	text := kind + " " + eventText(words, vm.load(offset, size))
	vm.calls++
	vm.Report(Report{Kind: "call", Key: fmt.Sprint(vm.calls), Text: text, Taint: vm.taken.Taint, Origin: vm.origin()})
	var access sem.Taint
	if kind != "delegatecall" && kind != "callcode" {
		access.Approx = vm.ApproxID(Reentry)
	}
	for _, s := range vm.stores() {
		vm.show(s, access)
	}
	first = vm.receive()
	vm.taken.Taint = sem.Taint{}
	ok = vm.input(repliesInput, 8*int64(vm.calls)-8, choice) == 0
	if ok && kind != "staticcall" {
		vm.letCalleeAct(access)
	}
	return ok, first
}

// letCalleeAct carries out the effects of a call that succeeds. access is the taint of its writes to storage.
func (vm *evm) letCalleeAct(access sem.Taint) {
	vm.mayHaveLogged = vm.calls
	effects := vm.Read(effectsInput, 4*int64(vm.calls-1), choice).Bits
	if effects >= changesState {
		vm.accountsSince = vm.calls
	}
	if effects >= callsBack || effects >= changesState && access.Approx == 0 {
		for _, s := range vm.stores() {
			s.overwrite(vm.calls, access)
		}
	}
}

// receive fills the return data, and returns its first whole word. Bytes that fill
// no word come before the words, as the selector of an error does.
func (vm *evm) receive() (first uint256.Int) {
	call := int64(vm.calls - 1)
	take := func(name string, offset int64, s sem.Scalar) uint64 {
		vm.taken.Taint = sem.Taint{}
		return vm.input(name, offset, s)
	}
	words := take(shapesInput, 8*call, choice)
	if words < 2 { // so that an input of zeros gives one word
		words = 1 - words
	}
	extra := int32(take(shapesInput, 8*call+4, choice)) // if it is negative, the data is so much shorter
	size := int(max(min(wordSize*int64(words)+int64(extra), maxReply), 0))
	vm.Spend(size/8, size)
	vm.returndata = buffer{length: vm.taken.Taint}
	place := func(part int) int64 { return 4 * wordFor(fmt.Append(nil, call, part)) }
	for left := size % wordSize; left > 0; left -= 4 {
		part := binary.BigEndian.AppendUint32(nil, uint32(take(dataInput, place(-left), sem.I32)))
		vm.returndata.add(part[max(4-left, 0):], vm.taken.Taint)
	}
	name := func(i int) string { return fmt.Sprintf("reply%d.word%d", vm.calls, i) }
	vm.taken.Taint = sem.Taint{}
	first = vm.settingOr(name(0), repliesInput, 2*call+1)
	for i := range size / wordSize {
		word := first
		if i > 0 {
			vm.taken.Taint = sem.Taint{}
			word = vm.setting(name(i))
		}
		vm.returndata.add(word.PaddedBytes(wordSize), vm.taken.Taint)
	}
	return first
}

// allow reports the gas of the next call. It is apart from the rest, since it often rests on what is left.
func (vm *evm) allow(gas *uint256.Int) {
	key := fmt.Sprint(vm.calls + 1)
	vm.Report(Report{
		Kind: "the gas of call", Key: key, Text: gas.Hex(), Taint: vm.taken.Taint, Origin: vm.origin(), Unlisted: true,
	})
}

// call takes the arguments that follow the gas.
func (vm *evm) call(x []uint256.Int) uint256.Int {
	in, out := x[len(x)-4:], x[len(x)-2:]
	x[0] = *account(&x[0])
	_, room := vm.touch(&out[0], &out[1])
	ok, _ := vm.callOut(x[:len(x)-4], &in[0], &in[1])
	status := vm.taken.Taint
	vm.taken.Taint = sem.Taint{}
	vm.store(&out[0], vm.read(&vm.returndata, new(uint256.Int), min(room, len(vm.returndata.bytes))))
	vm.taken.Taint = status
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
	return *account(reply.AddUint64(&reply, 1))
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
	vm.Report(Report{Kind: "immutable", Key: name, Text: value.Hex(), Taint: vm.taken.Taint, Origin: vm.origin()})
}
