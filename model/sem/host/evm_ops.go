package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holiman/uint256"
	"golang.org/x/crypto/sha3"
)

// The operations that begin and end the call of a contract. The others are
// named EVM and then a builtin of Yul, whose words they take and give.
const (
	EVM         = "evm."
	EVMStart    = EVM + "start"    // takes the likely selectors; its data is the contract's image
	EVMArgument = EVM + "argument" // gives the input that its data names
	EVMCommit   = EVM + "commit"
	EVMAllow    = EVM + "allow" // takes the gas that the next call gets
)

// A query is a builtin that gives a word, and an effect one that gives nothing.
type (
	query  func(vm *evm, x []uint256.Int) uint256.Int
	effect func(vm *evm, x []uint256.Int)
)

func evmOps() map[string]Op {
	ops := map[string]Op{EVMStart: startEVM}
	for name, do := range queries {
		ops[EVM+name] = do.run
	}
	for name, do := range effects {
		ops[EVM+name] = do.run
	}
	for name := range environment {
		ops[EVM+name] = query(func(vm *evm, _ []uint256.Int) uint256.Int { return vm.setting(name) }).run
	}
	return ops
}

func startEVM(c *Call) {
	c.evm = &evm{
		Call: c, image: c.site.Data, writers: map[int]*Site{}, inputs: map[string]datum{}, lists: map[string]bool{},
		storage: newStore(storageKind), transient: newStore(transientKind),
	}
	for _, list := range []string{storageInput, repliesInput} {
		_, c.evm.lists[list] = c.Input().Written(list)
	}
	selectors := make([]uint64, len(c.args))
	for i, arg := range c.args {
		selectors[i] = arg.Bits
	}
	c.evm.readCalldata(selectors)
}

func (do effect) run(c *Call) { do(c.contract(), c.evm.words()) }

func (do query) run(c *Call) {
	for i, limb := range do(c.contract(), c.evm.words()) {
		c.results[i].Bits = limb
	}
}

// contract returns the state of the contract, on which c is the operation in progress.
func (c *Call) contract() *evm {
	c.evm.Call = c
	c.evm.loaded = nil
	if len(c.site.Sites) > 0 {
		c.evm.observeAliases()
	}
	return c.evm
}

// words returns the arguments of the operation in progress.
func (vm *evm) words() []uint256.Int {
	vm.operands = vm.operands[:0]
	for x := range slices.Chunk(vm.args, wordSize/8) {
		vm.operands = append(vm.operands, uint256.Int{x[0].Bits, x[1].Bits, x[2].Bits, x[3].Bits})
	}
	return vm.operands
}

// builtin returns the name of the operation in progress, as Yul has it.
func (vm *evm) builtin() string { return strings.TrimPrefix(vm.site.Name, EVM) }

func (vm *evm) askOfName([]uint256.Int) uint256.Int {
	return vm.ask(vm.builtin(), []byte(vm.site.Data))
}
func (vm *evm) askOfAccount(x []uint256.Int) uint256.Int {
	return vm.askNow(vm.builtin(), account(&x[0]))
}

// askNow asks something about an account that a callee may have changed.
func (vm *evm) askNow(question string, address *uint256.Int) uint256.Int {
	if vm.accountsSince > 0 {
		question = fmt.Sprint(vm.accountsSince, question)
	}
	return vm.ask(question, address.Bytes())
}

func (vm *evm) askOfNumber(x []uint256.Int) uint256.Int { return vm.ask(vm.builtin(), x[0].Bytes()) }

var queries = map[string]query{
	"argument": func(vm *evm, _ []uint256.Int) uint256.Int { return vm.setting(vm.site.Data) },

	"loadimmutable": (*evm).askOfName, "linkersymbol": (*evm).askOfName,
	"balance": (*evm).askOfAccount, "extcodesize": (*evm).askOfAccount, "extcodehash": (*evm).askOfAccount,
	"blockhash": (*evm).askOfNumber, "blobhash": (*evm).askOfNumber,
	"call": (*evm).call, "callcode": (*evm).call, "delegatecall": (*evm).call, "staticcall": (*evm).call,
	"create": (*evm).create, "create2": (*evm).create,

	"keccak256": func(vm *evm, x []uint256.Int) uint256.Int {
		const permutation = 64 // in operations
		vm.Spend(permutation, 0)
		return wordOf(keccak(vm.load(&x[0], &x[1])))
	},
	"mload":        func(vm *evm, x []uint256.Int) uint256.Int { return wordOf(vm.load(&x[0], &uint256.Int{wordSize})) },
	"calldataload": func(vm *evm, x []uint256.Int) uint256.Int { return wordOf(vm.read(&vm.calldata, &x[0], wordSize)) },
	"tload":        func(vm *evm, x []uint256.Int) uint256.Int { return vm.get(vm.transient, &x[0]) },
	"sload":        func(vm *evm, x []uint256.Int) uint256.Int { return vm.get(vm.storage, &x[0]) },

	"calldatasize":   func(vm *evm, _ []uint256.Int) uint256.Int { return vm.sizeOf(&vm.calldata) },
	"returndatasize": func(vm *evm, _ []uint256.Int) uint256.Int { return vm.sizeOf(&vm.returndata) },
	"msize":          func(vm *evm, _ []uint256.Int) uint256.Int { return vm.sizeOf(&vm.memory) },
	"codesize":       func(vm *evm, _ []uint256.Int) uint256.Int { vm.madeUp(); return vm.sizeOf(vm.code()) },
	"selfbalance": func(vm *evm, _ []uint256.Int) uint256.Int {
		self := vm.setting("address")
		return vm.askNow("balance", &self)
	},
}

var effects = map[string]effect{
	"commit":       func(vm *evm, _ []uint256.Int) { vm.commit() },
	"allow":        func(vm *evm, x []uint256.Int) { vm.allow(&x[0]) },
	"setimmutable": func(vm *evm, x []uint256.Int) { vm.setImmutable(vm.site.Data, &x[1]) },

	"log0": (*evm).log, "log1": (*evm).log, "log2": (*evm).log, "log3": (*evm).log, "log4": (*evm).log,

	"mstore":  func(vm *evm, x []uint256.Int) { vm.store(&x[0], x[1].PaddedBytes(wordSize)) },
	"mstore8": func(vm *evm, x []uint256.Int) { vm.store(&x[0], []byte{byte(x[1].Uint64())}) },
	"mcopy":   func(vm *evm, x []uint256.Int) { vm.store(&x[0], vm.load(&x[1], &x[2])) },
	"sstore":  func(vm *evm, x []uint256.Int) { vm.put(vm.storage, x) },
	"tstore":  func(vm *evm, x []uint256.Int) { vm.put(vm.transient, x) },

	"calldatacopy": func(vm *evm, x []uint256.Int) { vm.copyFrom(&vm.calldata, x) },
	"datacopy":     func(vm *evm, x []uint256.Int) { vm.copyFrom(vm.code(), x) },
	"codecopy":     func(vm *evm, x []uint256.Int) { vm.madeUp(); vm.copyFrom(vm.code(), x) },
	"extcodecopy":  func(vm *evm, x []uint256.Int) { vm.madeUp(); vm.copyFrom(&buffer{}, x[1:]) },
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
