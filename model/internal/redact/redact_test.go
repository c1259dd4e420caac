package redact_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/internal/redact"
)

func TestPackedTextIsReplacedInEitherByteOrder(t *testing.T) {
	var p redact.Packed
	for _, text := range []string{"key", "key\x00", "%d\n", "k\x00e\x00y\x00", "k\x00\x00\x00e", "秘密の"[:8], "ключ"[1:]} {
		data := []byte(text)
		for range 2 {
			if _, ok := p.Replace(new(big.Int).SetBytes(data)); !ok {
				t.Errorf("%q is kept", data)
			}
			slices.Reverse(data)
		}
	}
}

func TestCommonNumbersAreKept(t *testing.T) {
	var p redact.Packed
	for _, n := range []uint64{
		0, 'k', 65535, 1000000, 16777619, 0x55555555, 0x7fffffff, 0xffffffff, 0x9e3779b9, 0xdeadbeef, 0x4024000000000000,
	} {
		if _, ok := p.Replace(new(big.Int).SetUint64(n)); ok {
			t.Errorf("%#x is replaced", n)
		}
	}
}
