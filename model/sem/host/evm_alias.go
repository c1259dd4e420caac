package host

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An optimizer may wrongly take two places to be apart, and no branch of the program tests
// that. So each access is shown to the search as a comparison of its place with those of the
// last stores. The search then looks for an input on which they are equal, or lie side by side.

// RecentStores is with how many stores an access is compared.
const RecentStores = 2

// accesses holds the load and then the stores of each space.
var accesses = [...][]string{{"mload", "mstore", "mstore8"}, {"sload", "sstore"}, {"tload", "tstore"}}

// spaceOf returns the index of the space that a builtin accesses, or -1.
func spaceOf(builtin string) int {
	return slices.IndexFunc(accesses[:], func(names []string) bool { return slices.Contains(names, builtin) })
}

// MayAlias reports whether a builtin makes such comparisons.
func MayAlias(builtin string) bool { return spaceOf(builtin) >= 0 }

// observeAliases compares the places that have at most 64 bits. Two that come from one input move together, and are left out.
func (vm *evm) observeAliases() {
	if vm.args[1].Bits|vm.args[2].Bits|vm.args[3].Bits != 0 {
		return
	}
	place, recent := vm.args[0], &vm.recent[spaceOf(vm.builtin())]
	for i, other := range recent {
		if other.Source != place.Source {
			vm.Observe(vm.site.Sites[i], sem.I64, place, other)
		}
	}
	if isStore := len(vm.results) == 0; isStore {
		copy(recent[1:], recent[:])
		recent[0] = place
	}
}
