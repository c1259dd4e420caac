package yul

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
)

// The inputs of a run, besides its environment.
const (
	calldataInput = "calldata"
	storageInput  = "storage" // a word for each slot
	chainInput    = "chain"   // a word for each question about other accounts, blocks and the linker
	repliesInput  = "replies" // for each call of another contract, whether it fails and what it returns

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

func declareInputs(b *interp.Builder) {
	for _, name := range []string{calldataInput, storageInput, chainInput, repliesInput, selectorInput, countInput, wordsInput} {
		b.Address(interp.Variable{Name: name, Fill: interp.Given})
	}
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		b.Number(name, interp.Scalar{Kind: interp.Int, Bits: environment[name]})
	}
}

// setting returns an argument, or a value of the environment. A seed gives only its low 64 bits.
func (vm *evm) setting(name string) (z uint256.Int) {
	if name == "callvalue" { // most functions refuse any but 0
		vm.Input().Offer(name, interp.I64, func(seed uint64) uint64 { return seed % 7 / 6 * seed })
	}
	z[0] = vm.Read(name, 0, interp.I64)
	for i := 1; i < len(z); i++ {
		z[i] = vm.Input().Peek(name, 8*int64(i), interp.I64)
	}
	return z
}

// ask returns what the world outside says to a question.
func (vm *evm) ask(question string, about []byte) uint256.Int {
	return uint256.Int{vm.Read(chainInput, 4*wordFor(append([]byte(question), about...)), interp.I32)}
}

// wordFor returns the word of an input that stands for a key.
func wordFor(key []byte) int64 {
	const places = 1 << 24
	h := fnv.New64a()
	h.Write(key)
	return int64(h.Sum64() % places)
}

// makeCalldata gives add each part of the calldata that a search has made up.
func makeCalldata(read func(name string, offset int64, s interp.Scalar) uint64, add func(part []byte, isSelector bool)) {
	const mostWords = 32
	for i := range int64(min(read(countInput, 0, interp.I32), mostWords)) {
		z := uint256.Int{read(wordsInput, 8*i, interp.I64)}
		part := z.ExtendSign(&z, uint256.NewInt(7)).Bytes32()
		add(part[:], false)
	}
	// It is read last, so that the first word of calldata is traced to it.
	if selector := read(selectorInput, 0, interp.I32); selector != 0 {
		add(binary.BigEndian.AppendUint32(nil, uint32(selector)), true)
	}
}

// selectorsOf returns the numbers that an object may dispatch on, if it takes
// the first four bytes of a word, and then 0.
func (s *semantics) selectorsOf(o *Object) (selectors []uint64) {
	const shift, leastLikely = 224, 1 << 16
	dispatches, seen := false, map[uint64]bool{}
	for _, fn := range o.Funcs {
		for b := range fn.Func.Blocks() {
			for _, in := range b.Instrs {
				for _, arg := range in.Args {
					l := LiteralOf(s.m, arg)
					if l == nil {
						continue
					}
					n := l.Value.Uint64()
					dispatches = dispatches || in.Op == builtinNamed("shr") && n == shift || in.Op == builtinNamed("div") && l.Value.BitLen() == shift+1
					if (in.Kind == ir.Switch || in.Op == builtinNamed("eq")) && l.Value.LtUint64(1<<32) && n >= leastLikely && !seen[n] {
						seen[n], selectors = true, append(selectors, n)
					}
				}
			}
		}
	}
	if !dispatches {
		return []uint64{0}
	}
	return append(selectors, 1, 0)
}

// readCalldata has seeds take the selectors in turn.
func (vm *evm) readCalldata(selectors []uint64) {
	if data, given := vm.Input().Written(calldataInput); given {
		vm.calldata.add(data, 0)
		return
	}
	n := uint64(len(selectors))
	vm.Input().Offer(selectorInput, interp.I32, func(seed uint64) uint64 { return selectors[(seed-1)%n] })
	vm.Input().Offer(countInput, interp.I32, func(seed uint64) uint64 { return [...]uint64{8, 4, 0, 12, 1, 8, 2}[(seed/n+seed%n)%7] })
	var rest buffer
	makeCalldata(func(name string, offset int64, s interp.Scalar) uint64 {
		vm.SetOrigin(0)
		bits := vm.Read(name, offset, s)
		if name == countInput {
			vm.calldata.length = vm.Origin()
		}
		return bits
	}, func(part []byte, isSelector bool) {
		if isSelector {
			vm.calldata.add(part, vm.Origin())
		} else {
			rest.add(part, vm.Origin())
		}
	})
	vm.calldata.bytes, vm.calldata.origins = append(vm.calldata.bytes, rest.bytes...), append(vm.calldata.origins, rest.origins...)
}

// Spell writes calldata as bytes, however it was made.
func (*semantics) Spell(in *interp.Input, settings []interp.Setting) []interp.Setting {
	data, given := in.Written(calldataInput)
	if !given {
		makeCalldata(in.Peek, func(part []byte, isSelector bool) {
			if isSelector {
				data = append(part, data...)
			} else {
				data = append(data, part...)
			}
		})
	}
	seeded := slices.ContainsFunc(settings, func(s interp.Setting) bool { return s.Name == interp.SeedSetting })
	settings = slices.DeleteFunc(settings, func(s interp.Setting) bool {
		return strings.HasPrefix(s.Name, calldataInput) || !seeded && !strings.HasPrefix(s.Name, "arg") && strings.Trim(s.Value, "0,") == ""
	})
	return append(settings, interp.Setting{Name: calldataInput, Value: fmt.Sprintf("hex:%x", data)})
}
