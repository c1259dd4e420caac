package host

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/sem"
)

// The inputs of a run, besides its environment.
const (
	CalldataInput = "calldata"
	storageInput  = "storage" // a word for each slot
	chainInput    = "chain"   // a word for each question about other accounts, blocks, the linker and what callees stored
	repliesInput  = "replies" // for each call of another contract, whether it fails and what it returns

	shapesInput  = "replies.shapes"  // for each call, how many words it returns, and how many bytes before them
	dataInput    = "replies.data"    // all that is returned but the first word
	effectsInput = "replies.effects" // for each call, what else the callee does

	// Unless the user gives calldata, it is made of these, so that a search
	// finds selectors and arguments as numbers. A selector of 0 is left out.
	selectorInput = "calldata.selector"
	countInput    = "calldata.count"
	wordsInput    = "calldata.words"
)

// environment gives the width of each builtin whose value is an input of its name.
var environment = map[string]int{
	"address": 160, "origin": 160, "caller": 160, "coinbase": 160, "callvalue": 256, "gasprice": 256, "timestamp": 256, "number": 256,
	"prevrandao": 256, "gaslimit": 256, "chainid": 256, "basefee": 256, "blobbasefee": 256, "slotnum": 256,
}

// DeclareEVMInputs declares what the operations of a contract read, in sem.Semantics.Start.
func DeclareEVMInputs(b *sem.Builder) {
	for _, name := range []string{
		CalldataInput, storageInput, chainInput, repliesInput, shapesInput, dataInput, effectsInput,
		selectorInput, countInput, wordsInput,
	} {
		b.Address(sem.Variable{Name: name, Fill: sem.Given})
	}
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		b.Number(name, sem.Scalar{Kind: sem.Int, Bits: environment[name]})
	}
}

// input takes a scalar from an input.
func (vm *evm) input(name string, offset int64, s sem.Scalar) uint64 {
	x := vm.Read(name, offset, s)
	vm.take(x)
	return x.Bits
}

// setting returns an argument, or a value of the environment. A seed gives only its low 64 bits.
func (vm *evm) setting(name string) (z uint256.Int) {
	if name == "callvalue" { // most functions refuse any but 0
		vm.Input().Offer(name, sem.I64, func(seed uint64) uint64 { return seed % 7 / 6 * seed })
	}
	z[0] = vm.input(name, 0, sem.I64)
	for i := 1; i < len(z); i++ {
		z[i] = vm.Input().Peek(name, 8*int64(i), sem.I64)
	}
	return z
}

// ask returns what the world outside says to a question.
func (vm *evm) ask(question string, about []byte) uint256.Int {
	return uint256.Int{vm.input(chainInput, 4*wordFor(append([]byte(question), about...)), sem.I32)}
}

// wordFor returns the word of an input that stands for a key.
func wordFor(key []byte) int64 {
	const places = 1 << 24
	h := fnv.New64a()
	h.Write(key)
	return int64(h.Sum64() % places)
}

// makeCalldata gives add each part of the calldata that a search has made up.
func makeCalldata(read func(name string, offset int64, s sem.Scalar) uint64, add func(part []byte, isSelector bool)) {
	const mostWords = 32
	for i := range int64(min(read(countInput, 0, sem.I32), mostWords)) {
		z := uint256.Int{read(wordsInput, 8*i, sem.I64)}
		part := z.ExtendSign(&z, uint256.NewInt(7)).Bytes32()
		add(part[:], false)
	}
	// It is read last, so that the first word of calldata is traced to it.
	if selector := read(selectorInput, 0, sem.I32); selector != 0 {
		add(binary.BigEndian.AppendUint32(nil, uint32(selector)), true)
	}
}

// readCalldata has seeds take the selectors in turn.
func (vm *evm) readCalldata(selectors []uint64) {
	if data, given := vm.Input().Written(CalldataInput); given {
		vm.calldata.add(data, sem.Taint{})
		return
	}
	n := uint64(len(selectors))
	vm.Input().Offer(selectorInput, sem.I32, func(seed uint64) uint64 { return selectors[(seed-1)%n] })
	vm.Input().Offer(countInput, sem.I32, func(seed uint64) uint64 { return [...]uint64{8, 4, 0, 12, 1, 8, 2}[(seed/n+seed%n)%7] })
	var rest buffer
	makeCalldata(func(name string, offset int64, s sem.Scalar) uint64 {
		vm.taken.Taint = sem.Taint{}
		bits := vm.input(name, offset, s)
		if name == countInput {
			vm.calldata.length = vm.taken.Taint
		}
		return bits
	}, func(part []byte, isSelector bool) {
		if isSelector {
			vm.calldata.add(part, vm.taken.Taint)
		} else {
			rest.add(part, vm.taken.Taint)
		}
	})
	vm.calldata.bytes = append(vm.calldata.bytes, rest.bytes...)
	vm.calldata.taints = append(vm.calldata.taints, rest.taints...)
}

// Calldata returns the calldata of an input, however it was made.
func Calldata(in Input) []byte {
	data, given := in.Written(CalldataInput)
	if given {
		return data
	}
	makeCalldata(in.Peek, func(part []byte, isSelector bool) {
		if isSelector {
			data = append(part, data...)
		} else {
			data = append(data, part...)
		}
	})
	return data
}
