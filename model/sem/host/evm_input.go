package host

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/sem"
)

// The inputs of a run, besides its environment.
const (
	CalldataInput = "calldata"
	storageInput  = "storage" // a list of 32 bits for each slot, which only a user gives
	chainInput    = "chain"   // a word for each question about other accounts, blocks, the linker and what callees stored
	repliesInput  = "replies" // for each call of another contract, whether it fails and what it returns

	shapesInput  = "replies.shapes"  // for each call, how many words it returns, and how many bytes before them
	dataInput    = "replies.data"    // the bytes that are returned and fill no word
	effectsInput = "replies.effects" // for each call, what else the callee does

	// Unless the user gives calldata, it is made of these, so that a search
	// finds selectors and arguments as numbers. A selector of 0 is left out.
	selectorInput = "calldata.selector"
	sizeInput     = "calldata.size" // the bytes after the selector
)

// environment gives the width of each builtin whose value is an input of its name.
var environment = map[string]int{
	"address": addressBits, "origin": addressBits, "caller": addressBits, "coinbase": addressBits,
	"callvalue": 256, "gasprice": 256, "timestamp": 256, "number": 256,
	"prevrandao": 256, "gaslimit": 256, "chainid": 256, "basefee": 256, "blobbasefee": 256, "slotnum": 256,
}

// DeclareEVMInputs declares what the operations of a contract read, in sem.Semantics.Start.
func DeclareEVMInputs(b *sem.Builder) {
	for _, name := range []string{
		CalldataInput, storageInput, chainInput, repliesInput, shapesInput, dataInput, effectsInput,
		selectorInput, sizeInput,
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

// mostCalldata is how many bytes a search puts after the selector.
const mostCalldata = 32 * wordSize

func calldataWord(i int) string { return fmt.Sprint(CalldataInput, ".word", i) }

// readCalldata has seeds take the selectors in turn.
func (vm *evm) readCalldata(selectors []uint64) {
	if data, given := vm.Input().Written(CalldataInput); given {
		vm.calldata.add(data, sem.Taint{})
		return
	}
	n := uint64(len(selectors))
	vm.Input().Offer(selectorInput, sem.I32, func(seed uint64) []uint64 { return []uint64{selectors[(seed-1)%n]} })
	vm.Input().Offer(sizeInput, sem.I32, func(seed uint64) []uint64 {
		return []uint64{wordSize * [...]uint64{8, 4, 0, 12, 1, 8, 2}[(seed/n+seed%n)%7]}
	})
	size := vm.Read(sizeInput, 0, sem.I32)
	var rest buffer
	for left := int(min(size.Bits, mostCalldata)); left > 0; left -= wordSize {
		d := vm.wordInput(calldataWord(len(rest.bytes) / wordSize))
		rest.add(d.value.PaddedBytes(wordSize)[:min(left, wordSize)], d.taint)
	}
	// It is read last, so that the first word of calldata is traced to it.
	if selector := vm.Read(selectorInput, 0, sem.I32); selector.Bits != 0 {
		vm.calldata.add(binary.BigEndian.AppendUint32(nil, uint32(selector.Bits)), selector.Taint)
	}
	vm.calldata.bytes = append(vm.calldata.bytes, rest.bytes...)
	vm.calldata.taints = append(vm.calldata.taints, rest.taints...)
	vm.calldata.length = size.Taint
}

// Calldata returns the calldata of an input, however it was made.
func Calldata(in Input) []byte {
	data, given := in.Written(CalldataInput)
	if given {
		return data
	}
	if selector := in.Peek(selectorInput, 0, sem.I32); selector != 0 {
		data = binary.BigEndian.AppendUint32(data, uint32(selector))
	}
	size := int(min(in.Peek(sizeInput, 0, sem.I32), mostCalldata))
	for at := 0; at < size; at += wordSize {
		word := peekWord(in, calldataWord(at/wordSize))
		data = append(data, word.PaddedBytes(wordSize)[:min(size-at, wordSize)]...)
	}
	return data
}
