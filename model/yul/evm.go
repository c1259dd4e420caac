package yul

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/interp"
)

// maxMemory is more than the gas of a block can pay for.
const maxMemory = 16 << 20

// An evm is the state of one call of a contract.
type evm struct {
	*interp.Context // of the operation in progress

	memory, calldata, returndata buffer
	image                        *image
	codeAndArguments             buffer
	storage, transient           map[uint256.Int]datum // what has been written
	logs                         []entry
	calls                        int
}

// A datum is a word and what it depends on.
type datum struct {
	value  uint256.Int
	origin interp.Origin
}

type entry struct {
	text   string
	origin interp.Origin
}

// A buffer is bytes, with an origin for each run of originSpan.
type buffer struct {
	bytes   []byte
	origins []interp.Origin
	length  interp.Origin // of how many there are
}

const originSpan = 4

func (b *buffer) grow(size int) {
	b.bytes = append(b.bytes, make([]byte, size-len(b.bytes))...)
	b.origins = append(b.origins, make([]interp.Origin, (size+originSpan-1)/originSpan-len(b.origins))...)
}

// write overwrites bytes that b has.
func (b *buffer) write(at int, data []byte, origin interp.Origin) {
	end := at + copy(b.bytes[at:], data)
	for i := at / originSpan; i*originSpan < end && len(data) > 0; i++ {
		if at <= i*originSpan && (i+1)*originSpan <= end {
			b.origins[i] = 0
		}
		b.origins[i] = max(b.origins[i], origin)
	}
}

func (b *buffer) add(data []byte, origin interp.Origin) {
	b.grow(len(b.bytes) + len(data))
	b.write(len(b.bytes)-len(data), data, origin)
}

func (vm *evm) reset(image *image) {
	*vm = evm{Context: vm.Context, image: image, storage: map[uint256.Int]datum{}, transient: map[uint256.Int]datum{}}
}

func (vm *evm) depend(origin interp.Origin) { vm.SetOrigin(max(vm.Origin(), origin)) }

// read returns a copy of some bytes of b, which has zeros past its end.
func (vm *evm) read(b *buffer, offset *uint256.Int, size int) []byte {
	data := make([]byte, size)
	vm.Spend(size/8, 0)
	if offset.LtUint64(uint64(len(b.bytes))) && size > 0 {
		at := int(offset.Uint64())
		end := at + copy(data, b.bytes[at:])
		vm.depend(slices.Max(b.origins[at/originSpan : (end+originSpan-1)/originSpan]))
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
	_, n := vm.touch(offset, size)
	return vm.read(&vm.memory, offset, n)
}

func (vm *evm) store(offset *uint256.Int, data []byte) {
	at, _ := vm.touch(offset, uint256.NewInt(uint64(len(data))))
	vm.memory.write(at, data, vm.Origin())
}

// copyFrom does what the builtins that copy do with their arguments: to, from and size.
func (vm *evm) copyFrom(b *buffer, x []uint256.Int) {
	_, n := vm.touch(&x[0], &x[2])
	vm.store(&x[0], vm.read(b, &x[1], n))
}

// initial returns what a slot of storage held before the run. Those of mappings
// and arrays share the words of the input that come after the small ones.
func (vm *evm) initial(slot *uint256.Int) uint256.Int {
	const small = 1 << 16
	index := int64(slot.Uint64())
	if !slot.LtUint64(small) {
		index = small + wordFor(slot.Bytes())
	}
	return uint256.Int{vm.Read(storageInput, 4*index, interp.I32)}
}

func (vm *evm) put(slots map[uint256.Int]datum, x []uint256.Int) {
	const size = 128
	if _, old := slots[x[0]]; !old {
		vm.Spend(0, size)
	}
	slots[x[0]] = datum{x[1], vm.Origin()}
}

func (vm *evm) get(d datum) uint256.Int {
	vm.depend(d.origin)
	return d.value
}

func (vm *evm) log(x []uint256.Int) {
	text := eventText(x[2:], vm.load(&x[0], &x[1]))
	vm.Spend(len(text)/8, len(text))
	vm.logs = append(vm.logs, entry{text, vm.Origin()})
}

// commit reports what a run that does not revert leaves behind.
func (vm *evm) commit() {
	for _, s := range []struct {
		kind  string
		slots map[uint256.Int]datum
	}{{"storage", vm.storage}, {"transient", vm.transient}} {
		for _, slot := range slices.SortedFunc(maps.Keys(s.slots), func(a, b uint256.Int) int { return a.Cmp(&b) }) {
			var old uint256.Int
			if s.kind == "storage" {
				old = vm.initial(&slot)
			}
			if d := s.slots[slot]; d.value != old {
				vm.Report(interp.Report{Kind: s.kind, Key: slot.Hex(), Text: d.value.Hex()}, d.origin)
			}
		}
	}
	for i, log := range vm.logs {
		vm.Report(interp.Report{Kind: "log", Key: fmt.Sprint(i + 1), Text: log.text}, log.origin)
	}
}

// halt ends the run. Only return and selfdestruct keep its effects.
func (vm *evm) halt(how, detail string) {
	vm.Report(interp.Report{Kind: "outcome", Text: how + " " + detail}, vm.Origin())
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
