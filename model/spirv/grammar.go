package spirv

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

//go:generate go run ./internal/gentables

type (
	opcode uint16
	class  uint8 // the grammar's grouping of opcodes
)

// An opInfo is the grammar's row for an opcode. It serves as an ir.Op.
type opInfo struct {
	name          string
	code          opcode
	class         class
	typed, result bool      // whether a result type and a result id come first
	operands      []operand // those that follow
	needs         *requirement
}

func (op *opInfo) String() string { return op.name }

// leading returns how many words the result type and the result id take.
func (op *opInfo) leading() int {
	switch {
	case op.typed:
		return 2
	case op.result:
		return 1
	}
	return 0
}

type opAlias struct {
	name string
	code opcode
}

// A requirement is met by a version, or by any one of the extensions.
type requirement struct {
	version    version
	extensions []string
}

// lookupOp returns the row of an opcode, or nil if the grammar has none.
func lookupOp(code uint32) *opInfo {
	if code < uint32(len(opTable)) {
		return opTable[code]
	}
	return nil
}

var opsByName = sync.OnceValue(func() map[string]*opInfo {
	byName := make(map[string]*opInfo, 1024)
	for _, op := range opTable {
		if op != nil {
			byName[op.name] = op
		}
	}
	for _, alias := range opAliases {
		byName[alias.name] = opTable[alias.code]
	}
	return byName
})

// An operand is a place in an instruction's syntax.
type operand struct {
	kind  kind
	count count
}

type count uint8

const (
	once count = iota
	optional
	repeated
)

type kind uint8

const (
	kindID kind = iota
	kindWord
	kindString
	kindFloat
	kindNumber  // as wide as the result type
	kindCase    // as wide as the switch's selector
	kindExtInst // a number in an extended instruction set
	kindOpcode  // of OpSpecConstantOp
	kindRaw     // words that the grammar does not explain
	kindCaseAndID
	kindIDAndWord
	kindIDAndID
	firstEnum // the kinds from here on are in enums
)

var pairs = [...][]operand{
	kindCaseAndID: {{kindCase, once}, {kindID, once}},
	kindIDAndWord: {{kindID, once}, {kindWord, once}},
	kindIDAndID:   {{kindID, once}, {kindID, once}},
}

// An enum is a kind of operand that is written as a name, or for a mask as
// names joined by |.
type enum struct {
	name       string
	mask       bool
	enumerants []enumerant // aliases follow the name that is written
}

type enumerant struct {
	name   string
	value  uint32
	params []operand
	needs  *requirement
}

func (k kind) enum() *enum { return &enums[k-firstEnum] }

func (e *enum) named(name string) *enumerant {
	return find(e.enumerants, func(x *enumerant) bool { return x.name == name })
}

// parts appends the enumerants that make up a value, lowest bit first. It
// reports whether the grammar has them all.
func (e *enum) parts(list []*enumerant, value uint32) ([]*enumerant, bool) {
	for {
		part := value
		if e.mask {
			part &= -value
		}
		found := find(e.enumerants, func(x *enumerant) bool { return x.value == part })
		if found == nil {
			return list, false
		}
		list = append(list, found)
		value -= part
		if value == 0 {
			return list, true
		}
	}
}

func find[T any](list []T, match func(*T) bool) *T {
	for i := range list {
		if match(&list[i]) {
			return &list[i]
		}
	}
	return nil
}

// An extSet is an extended instruction set. Its methods accept nil, which is
// a set that we know nothing of.
type extSet struct {
	name   string
	instrs []extInst // by rising number
}

type extInst struct {
	name     string
	number   uint32
	operands []operand
}

const nonSemantic = "NonSemantic."

// lookupSet returns the set that OpExtInstImport names.
func lookupSet(name string) *extSet {
	known := find(extSets[:], func(s *extSet) bool {
		return s.name == name || strings.HasSuffix(s.name, ".") && strings.HasPrefix(name, s.name)
	})
	return cmp.Or(known, &extSet{name: name})
}

func (s *extSet) numbered(number uint32) *extInst {
	if s == nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(s.instrs, number,
		func(x extInst, n uint32) int { return cmp.Compare(x.number, n) })
	if !ok {
		return nil
	}
	return &s.instrs[i]
}

func (s *extSet) named(name string) *extInst {
	if s == nil {
		return nil
	}
	return find(s.instrs, func(x *extInst) bool { return x.name == name })
}

// isNonSemantic reports whether every operand of the set is an id, even in
// instructions that we do not know.
func (s *extSet) isNonSemantic() bool { return s != nil && strings.HasPrefix(s.name, nonSemantic) }

// assemblesByName reports whether spirv-as knows the set's instructions by name.
func (s *extSet) assemblesByName() bool { return !strings.HasPrefix(s.name, nonSemantic+"Debug") }
