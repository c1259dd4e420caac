package host

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// Each word that a contract takes from outside is an input of its own, such as caller,
// storage.0x1 or reply1.word0. Most seeds keep to small numbers, which pass a contract's
// checks. The others mix in words that overflow, are negative, or fill a packed slot.

// Word is the type of such an input.
var Word = sem.Scalar{Kind: sem.Int, Bits: 8 * wordSize}

var replyWordName = lazy.Regexp(`^reply[1-9]\d*\.word(0|[1-9]\d*)$`)

// WordInput reports whether a name is that of a slot or of a word of a reply, and spells it as a run does.
func WordInput(name string) (spelt string, ok bool) {
	kind, key, _ := strings.Cut(name, ".")
	if kind != storageKind && kind != transientKind {
		return name, replyWordName().MatchString(name)
	}
	slot, ok := new(big.Int).SetString(key, 0)
	if !ok || slot.Sign() < 0 || slot.BitLen() > Word.Bits {
		return name, false
	}
	return fmt.Sprintf("%s.%#x", kind, slot), true
}

func peekWord(in Input, name string) (z uint256.Int) {
	for i := range z {
		z[i] = in.Peek(name, 8*int64(i), sem.I64)
	}
	return z
}

// wordInput returns the input of a name. A search traces it to its lowest limb.
func (vm *evm) wordInput(name string) datum {
	d, known := vm.inputs[name]
	if known {
		return d
	}
	vm.Input().Offer(name, sem.I64, func(seed uint64) []uint64 { return likelyWord(name, seed) })
	d.taint = vm.Read(name, 0, sem.I64).Taint
	d.value = peekWord(vm.Input(), name)
	for i := 1; i < len(d.value); i++ {
		if d.value[i] != 0 { // so that it tells this input from others
			vm.Read(name, 8*int64(i), sem.I64)
		}
	}
	if environment[name] == addressBits {
		d.value = *account(&d.value)
	}
	vm.inputs[name] = d
	return d
}

// setting takes the input of a name.
func (vm *evm) setting(name string) uint256.Int {
	d := vm.wordInput(name)
	vm.depend(d.taint)
	return d.value
}

// settingOr is setting, unless the user has given only the list in which the word also has a place.
func (vm *evm) settingOr(name, list string, index int64) uint256.Int {
	if vm.lists[list] && peekWord(vm.Input(), name) == (uint256.Int{}) {
		return uint256.Int{vm.input(list, 4*index, sem.I32)}
	}
	return vm.setting(name)
}

// likelyWord returns the limbs that a seed gives an input, or nil to leave it to the usual numbers.
func likelyWord(name string, seed uint64) []uint64 {
	const wideSeeds, rarely = 3, 7
	h := sem.Mix(seed, sem.HashText(name))
	isUsuallyZero := name == "callvalue" || strings.HasPrefix(name, transientKind)
	isEncoded := strings.HasPrefix(name, CalldataInput) || strings.HasPrefix(name, "reply")
	switch {
	case isUsuallyZero && seed%rarely != rarely-1:
		return []uint64{0}
	case sem.Mix(seed, 0)%wideSeeds == 1 && isEncoded && h%2 == 0: // where an array or a string starts
		return []uint64{wordSize * (1 + h/2%4)}
	case sem.Mix(seed, 0)%wideSeeds != 0 || h%2 == 0:
		return nil
	}
	z := wideWord(h>>1, uint(cmp.Or(environment[name], Word.Bits)))
	return z[:]
}

// wideWord returns a number of up to some bits that a hash picks.
func wideWord(h uint64, bits uint) *uint256.Int {
	z := &uint256.Int{sem.Mix(h, 1), sem.Mix(h, 2), sem.Mix(h, 3), sem.Mix(h, 4)}
	small := uint256.NewInt(z[0] % 4)
	switch h % 6 {
	case 0: // negative, or about to overflow
		z.Not(small)
	case 1: // near the end of a signed or an unsigned type
		power := [...]uint{64, 127, 128, addressBits, 255, 255}[z[1]%6]
		z.Lsh(uint256.NewInt(1), power).AddUint64(z, 1).Sub(z, small)
	case 2:
		z = account(z)
	case 3: // short bytes, which start at the top
		z.Lsh(z, 8*uint(z[1]%wordSize))
	}
	spare := uint(Word.Bits) - bits
	return z.Rsh(z.Lsh(z, spare), spare)
}
