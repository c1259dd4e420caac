package yul

import (
	"strings"

	"github.com/holiman/uint256"
	"golang.org/x/crypto/sha3"
)

// meaningOf returns what a builtin does, or nil if it is uninterpreted.
// Comparisons are left to the interpreter.
func meaningOf(b *Builtin) meaning {
	name, fixed := b.Name, string(b.Fixed)
	if name == "difficulty" {
		name = "prevrandao"
	}
	switch {
	case arithmetic[name] != nil:
		z, do := new(uint256.Int), arithmetic[name]
		return func(_ *evm, x []uint256.Int) uint256.Int { return *do(z, &x[0], &x[1]) }
	case effects[name] != nil:
		return func(vm *evm, x []uint256.Int) uint256.Int { effects[name](vm, x); return uint256.Int{} }
	case environment[name] > 0:
		return func(vm *evm, _ []uint256.Int) uint256.Int { return vm.setting(name) }
	case strings.HasPrefix(name, "log"):
		return func(vm *evm, x []uint256.Int) uint256.Int { vm.log(x); return uint256.Int{} }
	}
	switch name {
	case "memoryguard":
		return func(*evm, []uint256.Int) uint256.Int { return wordOf(b.Fixed) }
	case "datasize", "dataoffset":
		return func(vm *evm, _ []uint256.Int) uint256.Int { return vm.locate(fixed, name == "datasize") }
	case "loadimmutable", "linkersymbol":
		return func(vm *evm, _ []uint256.Int) uint256.Int { return vm.ask(name, b.Fixed) }
	case "setimmutable":
		return func(vm *evm, x []uint256.Int) uint256.Int { vm.setImmutable(fixed, &x[1]); return uint256.Int{} }
	case "balance", "extcodesize", "extcodehash":
		return func(vm *evm, x []uint256.Int) uint256.Int { return vm.ask(name, account(&x[0]).Bytes()) }
	case "blockhash", "blobhash":
		return func(vm *evm, x []uint256.Int) uint256.Int { return vm.ask(name, x[0].Bytes()) }
	case "call", "callcode", "delegatecall", "staticcall":
		return func(vm *evm, x []uint256.Int) uint256.Int { return vm.call(name, x) }
	case "create", "create2":
		return func(vm *evm, x []uint256.Int) uint256.Int { return vm.create(name, x) }
	}
	return queries[name]
}

// arithmetic holds the operations that set z from two words.
var arithmetic = map[string]func(z, x, y *uint256.Int) *uint256.Int{
	"add": (*uint256.Int).Add, "sub": (*uint256.Int).Sub, "mul": (*uint256.Int).Mul,
	"div": (*uint256.Int).Div, "sdiv": (*uint256.Int).SDiv, "mod": (*uint256.Int).Mod, "smod": (*uint256.Int).SMod,
	"and": (*uint256.Int).And, "or": (*uint256.Int).Or, "xor": (*uint256.Int).Xor,

	"signextend": func(z, n, x *uint256.Int) *uint256.Int { return z.ExtendSign(x, n) },
	"byte":       func(z, n, x *uint256.Int) *uint256.Int { return z.Set(x).Byte(n) },
	"shl":        func(z, n, x *uint256.Int) *uint256.Int { return z.Lsh(x, shift(n)) },
	"shr":        func(z, n, x *uint256.Int) *uint256.Int { return z.Rsh(x, shift(n)) },
	"sar":        func(z, n, x *uint256.Int) *uint256.Int { return z.SRsh(x, shift(n)) },
}

func shift(n *uint256.Int) uint {
	if n.GtUint64(8 * wordSize) {
		return 8 * wordSize
	}
	return uint(n.Uint64())
}

// queries holds the other builtins that give a word.
var queries = map[string]meaning{
	"not": func(_ *evm, x []uint256.Int) uint256.Int { return *x[0].Not(&x[0]) },
	"clz": func(_ *evm, x []uint256.Int) uint256.Int { return uint256.Int{uint64(8*wordSize - x[0].BitLen())} },
	"exp": func(vm *evm, x []uint256.Int) uint256.Int {
		vm.Spend(2*x[1].BitLen(), 0)
		return *new(uint256.Int).Exp(&x[0], &x[1])
	},
	"addmod": func(_ *evm, x []uint256.Int) uint256.Int { return *new(uint256.Int).AddMod(&x[0], &x[1], &x[2]) },
	"mulmod": func(_ *evm, x []uint256.Int) uint256.Int { return *new(uint256.Int).MulMod(&x[0], &x[1], &x[2]) },

	"keccak256": func(vm *evm, x []uint256.Int) uint256.Int {
		const permutation = 64 // in operations
		vm.Spend(permutation, 0)
		return wordOf(keccak(vm.load(&x[0], &x[1])))
	},
	"mload":        func(vm *evm, x []uint256.Int) uint256.Int { return wordOf(vm.load(&x[0], &uint256.Int{wordSize})) },
	"calldataload": func(vm *evm, x []uint256.Int) uint256.Int { return wordOf(vm.read(&vm.calldata, &x[0], wordSize)) },
	"tload":        func(vm *evm, x []uint256.Int) uint256.Int { return vm.get(vm.transient[x[0]]) },
	"sload": func(vm *evm, x []uint256.Int) uint256.Int {
		if d, written := vm.storage[x[0]]; written {
			return vm.get(d)
		}
		return vm.initial(&x[0])
	},

	"calldatasize":   func(vm *evm, _ []uint256.Int) uint256.Int { return vm.sizeOf(&vm.calldata) },
	"returndatasize": func(vm *evm, _ []uint256.Int) uint256.Int { return vm.sizeOf(&vm.returndata) },
	"msize":          func(vm *evm, _ []uint256.Int) uint256.Int { return vm.sizeOf(&vm.memory) },
	"codesize":       func(vm *evm, _ []uint256.Int) uint256.Int { vm.Doubt(bytecode); return vm.sizeOf(vm.code()) },
	"selfbalance": func(vm *evm, _ []uint256.Int) uint256.Int {
		self := vm.setting("address")
		return vm.ask("balance", self.Bytes())
	},
}

// effects holds the builtins that give nothing.
var effects = map[string]func(vm *evm, x []uint256.Int){
	"pop":     func(*evm, []uint256.Int) {},
	"mstore":  func(vm *evm, x []uint256.Int) { vm.store(&x[0], x[1].PaddedBytes(wordSize)) },
	"mstore8": func(vm *evm, x []uint256.Int) { vm.store(&x[0], []byte{byte(x[1].Uint64())}) },
	"mcopy":   func(vm *evm, x []uint256.Int) { vm.store(&x[0], vm.load(&x[1], &x[2])) },
	"sstore":  func(vm *evm, x []uint256.Int) { vm.put(vm.storage, x) },
	"tstore":  func(vm *evm, x []uint256.Int) { vm.put(vm.transient, x) },

	"calldatacopy": func(vm *evm, x []uint256.Int) { vm.copyFrom(&vm.calldata, x) },
	"datacopy":     func(vm *evm, x []uint256.Int) { vm.copyFrom(vm.code(), x) },
	"codecopy":     func(vm *evm, x []uint256.Int) { vm.Doubt(bytecode); vm.copyFrom(vm.code(), x) },
	"extcodecopy":  func(vm *evm, x []uint256.Int) { vm.Doubt(bytecode); vm.copyFrom(&buffer{}, x[1:]) },
	"returndatacopy": func(vm *evm, x []uint256.Int) {
		if end, wraps := new(uint256.Int).AddOverflow(&x[1], &x[2]); wraps || end.GtUint64(uint64(len(vm.returndata.bytes))) {
			vm.halt("invalid", "0x")
		} else {
			vm.copyFrom(&vm.returndata, x)
		}
	},

	"stop":         func(vm *evm, _ []uint256.Int) { vm.halt("return", "0x") },
	"invalid":      func(vm *evm, _ []uint256.Int) { vm.halt("invalid", "0x") },
	"return":       func(vm *evm, x []uint256.Int) { vm.halt("return", hexText(vm.load(&x[0], &x[1]))) },
	"revert":       func(vm *evm, x []uint256.Int) { vm.halt("revert", hexText(vm.load(&x[0], &x[1]))) },
	"selfdestruct": func(vm *evm, x []uint256.Int) { vm.halt("selfdestruct", account(&x[0]).Hex()) },
}

func wordOf(data []byte) uint256.Int { return *new(uint256.Int).SetBytes(data) }

// account returns the low 160 bits of a word, which are all that counts of an address.
func account(x *uint256.Int) *uint256.Int {
	address := x.Bytes20()
	return new(uint256.Int).SetBytes(address[:])
}

func (vm *evm) sizeOf(b *buffer) uint256.Int {
	vm.depend(b.length)
	return uint256.Int{uint64(len(b.bytes))}
}

func keccak(data []byte) []byte {
	h := sha3.NewLegacyKeccak256()
	h.Write(data)
	return h.Sum(nil)
}
