package host

import (
	"fmt"
	"strings"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/sem"
)

const (
	wordSize    = 32
	addressBits = 160
)

// maxMemory is more than the gas of a block can pay for.
const maxMemory = 16 << 20

// An evm is the state of one call of a contract.
type evm struct {
	*Call // the operation in progress

	memory, calldata, returndata buffer
	image                        string // stands for the contract's bytecode
	codeAndArguments             buffer
	storage, transient           *store
	logs                         []Report
	operands                     []uint256.Int // scratch

	inputs map[string]datum // the words that have been read from outside
	lists  map[string]bool  // the lists of them that the user has given

	recent [len(accesses)][RecentStores]sem.Cell // see observeAliases

	calls         int
	mayHaveLogged int // the last call in which the callee may have logged
	accountsSince int // the last call that changed balances and code

	// In a traced run, what wrote each byte of memory, and each byte that the operation in progress loaded.
	writers map[int]*Site
	loaded  []*Site
}

// A buffer is bytes, with a taint for each run of taintSpan.
type buffer struct {
	bytes  []byte
	taints []sem.Taint
	length sem.Taint // of how many there are
}

const taintSpan = 4

func (b *buffer) grow(size int) {
	b.bytes = append(b.bytes, make([]byte, size-len(b.bytes))...)
	b.taints = append(b.taints, make([]sem.Taint, (size+taintSpan-1)/taintSpan-len(b.taints))...)
}

// write overwrites bytes that b has.
func (b *buffer) write(at int, data []byte, taint sem.Taint) {
	end := at + copy(b.bytes[at:], data)
	for i := at / taintSpan; i*taintSpan < end && len(data) > 0; i++ {
		if at <= i*taintSpan && (i+1)*taintSpan <= end {
			b.taints[i] = sem.Taint{}
		}
		b.taints[i] = b.taints[i].Join(taint)
	}
}

func (b *buffer) add(data []byte, taint sem.Taint) {
	b.grow(len(b.bytes) + len(data))
	b.write(len(b.bytes)-len(data), data, taint)
}

func (vm *evm) depend(taint sem.Taint) { vm.take(sem.Cell{Taint: taint}) }

// read returns a copy of some bytes of b, which has zeros past its end.
func (vm *evm) read(b *buffer, offset *uint256.Int, size int) []byte {
	data := make([]byte, size)
	vm.Spend(size/8, 0)
	if offset.LtUint64(uint64(len(b.bytes))) && size > 0 {
		at := int(offset.Uint64())
		end := at + copy(data, b.bytes[at:])
		for _, taint := range b.taints[at/taintSpan : (end+taintSpan-1)/taintSpan] {
			vm.depend(taint)
		}
	}
	return data
}

// touch makes memory cover a range, and returns the range.
func (vm *evm) touch(offset, size *uint256.Int) (at, n int) {
	if size.IsZero() {
		return 0, 0
	}
	if offset.GtUint64(maxMemory) || size.GtUint64(maxMemory-offset.Uint64()) {
		vm.Refuse(fmt.Sprintf("it touches memory beyond %d MiB, where a contract runs out of gas", maxMemory>>20))
	}
	at, n = int(offset.Uint64()), int(size.Uint64())
	if more := (at+n+wordSize-1)/wordSize*wordSize - len(vm.memory.bytes); more > 0 {
		vm.Spend(more/wordSize, 2*more)
		vm.memory.grow(len(vm.memory.bytes) + more)
	}
	return at, n
}

func (vm *evm) load(offset, size *uint256.Int) []byte {
	at, n := vm.touch(offset, size)
	for i := 0; i < n && len(vm.writers) > 0; i++ {
		vm.loaded = append(vm.loaded, vm.writers[at+i])
	}
	return vm.read(&vm.memory, offset, n)
}

// origin returns that of what the operation in progress reports.
func (vm *evm) origin() Origin { return Origin{vm.Site(), vm.loaded} }

func (vm *evm) store(offset *uint256.Int, data []byte) {
	at, _ := vm.touch(offset, uint256.NewInt(uint64(len(data))))
	vm.memory.write(at, data, vm.taken.Taint)
	if site := vm.Site(); site != nil {
		for i := range data {
			vm.writers[at+i] = site
		}
	}
}

// copyFrom does what the builtins that copy do with their arguments: to, from and size.
func (vm *evm) copyFrom(b *buffer, x []uint256.Int) {
	_, n := vm.touch(&x[0], &x[2])
	vm.store(&x[0], vm.read(b, &x[1], n))
}

// log emits a log. Its place among those of callees is a result too.
func (vm *evm) log(x []uint256.Int) {
	text := eventText(x[2:], vm.load(&x[0], &x[1]))
	vm.Spend(len(text)/8, len(text))
	key := fmt.Sprint(len(vm.logs)/2 + 1)
	place := "before any call that may log"
	if vm.mayHaveLogged > 0 {
		place = fmt.Sprint("after call ", vm.mayHaveLogged)
	}
	vm.logs = append(vm.logs,
		Report{Kind: "log", Key: key, Text: text, Taint: vm.taken.Taint, Origin: vm.origin()},
		Report{Kind: "the place of log", Key: key, Text: place, Origin: Origin{Site: vm.Site()}, Unlisted: true})
}

// commit reports what a run that does not revert leaves behind.
func (vm *evm) commit() {
	for _, s := range vm.stores() {
		for _, slot := range sortedSlots(s.written) {
			vm.Report(s.report(slot, vm.initial(s, &slot)))
		}
	}
	for _, log := range vm.logs {
		vm.Report(log)
	}
}

// halt ends the run. Only return and selfdestruct keep its effects.
func (vm *evm) halt(how, detail string) {
	vm.Report(Report{Kind: "outcome", Text: how + " " + detail, Taint: vm.taken.Taint, Origin: vm.origin()})
	if how == "return" || how == "selfdestruct" {
		vm.commit()
	}
	vm.Finish()
}

// eventText returns some words and then some data.
func eventText(words []uint256.Int, data []byte) string {
	var texts []string
	for i := range words {
		texts = append(texts, words[i].Hex())
	}
	return strings.Join(append(texts, hexText(data)), " ")
}

func hexText(data []byte) string { return fmt.Sprintf("0x%x", data) }
