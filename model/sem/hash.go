package sem

// Mix combines hashes. It is the finalizer of SplitMix64.
func Mix(h, x uint64) uint64 {
	h = (h ^ x) + 0x9E3779B97F4A7C15 + h<<7
	h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>27) * 0x94D049BB133111EB
	return h ^ h>>31
}

// HashText returns a hash that is the same in every process.
func HashText(s string) uint64 {
	h := uint64(len(s))
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 0x100000001B3
	}
	return Mix(h, 0)
}
