package yul

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Builtin is the Op of a call that the language itself defines.
type Builtin struct {
	Name    string
	In, Out int  // the words that it takes from the stack, and leaves there
	Opcode  byte // unless it has a Fixed argument

	// Fixed is the argument that must be a literal, if it has one: the bytes of
	// a string, or of memoryguard's word. It is not among the operands.
	Fixed []byte

	fixedAt   int // its position, from 1
	fixedText string
	traits    traits
}

type traits uint8

const (
	pure   traits = 1 << iota // its result depends only on its arguments and on the call being run
	halts                     // it ends the run
	recent                    // older programs may define the name themselves
)

func (b *Builtin) String() string { return b.Name }

// Key tells apart calls that differ in their fixed argument.
func (b *Builtin) Key() string { return b.Name + " " + string(b.Fixed) }

// HasFixed reports whether one argument must be a literal. Such a builtin is
// not an instruction of the EVM.
func (b *Builtin) HasFixed() bool { return b.fixedAt > 0 }

// Spell returns a call of b, given the text of its operands.
func (b *Builtin) Spell(operands []string) string {
	if b.HasFixed() {
		operands = slices.Insert(operands, b.fixedAt-1, b.fixedText)
	}
	return b.Name + "(" + strings.Join(operands, ", ") + ")"
}

func (b *Builtin) arity() int { return b.In + min(b.fixedAt, 1) }

// instr returns an instruction that calls b.
func (b *Builtin) instr() ir.Instr {
	switch {
	case b.traits&halts != 0:
		return ir.Instr{Op: b, Kind: ir.Halt, Effect: ir.Other}
	case b.traits&pure != 0:
		return ir.Instr{Op: b, Effect: ir.Pure}
	}
	return ir.Instr{Op: b, Effect: ir.Other}
}

// opcodes lists runs of consecutive opcodes. Each is name/inputs/outputs.
var opcodes = []struct {
	first  byte
	traits traits
	run    string
}{
	{0x00, halts, "stop/0/0"},
	{0x01, pure, "add/2/1 mul/2/1 sub/2/1 div/2/1 sdiv/2/1 mod/2/1 smod/2/1 addmod/3/1 mulmod/3/1 exp/2/1 " +
		"signextend/2/1"},
	{0x10, pure, "lt/2/1 gt/2/1 slt/2/1 sgt/2/1 eq/2/1 iszero/1/1 and/2/1 or/2/1 xor/2/1 not/1/1 byte/2/1 shl/2/1 " +
		"shr/2/1 sar/2/1"},
	{0x1e, pure | recent, "clz/1/1"},
	{0x20, 0, "keccak256/2/1"},
	{0x30, pure, "address/0/1"},
	{0x31, 0, "balance/1/1"},
	{0x32, pure, "origin/0/1 caller/0/1 callvalue/0/1 calldataload/1/1 calldatasize/0/1"},
	{0x37, 0, "calldatacopy/3/0 codesize/0/1 codecopy/3/0 gasprice/0/1 extcodesize/1/1 extcodecopy/4/0 " +
		"returndatasize/0/1 " +
		"returndatacopy/3/0 extcodehash/1/1"},
	{0x39, 0, "datacopy/3/0"},
	{0x40, pure, "blockhash/1/1 coinbase/0/1 timestamp/0/1 number/0/1"},
	{0x44, pure | recent, "prevrandao/0/1"},
	{0x44, pure | recent, "difficulty/0/1"},
	{0x45, pure, "gaslimit/0/1 chainid/0/1"},
	{0x47, 0, "selfbalance/0/1"},
	{0x48, pure | recent, "basefee/0/1 blobhash/1/1 blobbasefee/0/1 slotnum/0/1"},
	{0x50, 0, "pop/1/0 mload/1/1 mstore/2/0 mstore8/2/0 sload/1/1 sstore/2/0"},
	{0x58, 0, "pc/0/1 msize/0/1 gas/0/1"},
	{0x5c, recent, "tload/1/1 tstore/2/0 mcopy/3/0"},
	{0xa0, 0, "log0/2/0 log1/3/0 log2/4/0 log3/5/0 log4/6/0"},
	{0xf0, 0, "create/3/1 call/7/1 callcode/7/1"},
	{0xf3, halts, "return/2/0"},
	{0xf4, 0, "delegatecall/6/1 create2/4/1"},
	{0xfa, 0, "staticcall/6/1"},
	{0xfd, halts, "revert/2/0 invalid/0/0 selfdestruct/1/0"},
}

var builtins = sync.OnceValue(func() map[string]*Builtin {
	all := map[string]*Builtin{"setimmutable": {Name: "setimmutable", In: 2, fixedAt: 2}}
	for _, name := range []string{"datasize", "dataoffset", "loadimmutable", "linkersymbol", "memoryguard"} {
		all[name] = &Builtin{Name: name, Out: 1, fixedAt: 1, traits: pure}
	}
	for _, row := range opcodes {
		for i, entry := range strings.Fields(row.run) {
			name, counts, _ := strings.Cut(entry, "/")
			all[name] = &Builtin{Name: name, In: int(counts[0] - '0'), Out: int(counts[2] - '0'),
				Opcode: row.first + byte(i), traits: row.traits}
		}
	}
	return all
})

// builtinNamed returns the builtin of a name, or nil.
func builtinNamed(name string) *Builtin {
	const form, most = "verbatim_%di_%do", 99
	if !strings.HasPrefix(name, "verbatim_") {
		return builtins()[name]
	}
	b := &Builtin{Name: name, fixedAt: 1}
	if _, err := fmt.Sscanf(name, form, &b.In, &b.Out); err != nil || max(b.In, b.Out) > most ||
		fmt.Sprintf(form, b.In, b.Out) != name {
		return nil
	}
	return b
}

// IsVerbatim reports whether b stands for the bytecode in its fixed argument.
func (b *Builtin) IsVerbatim() bool { return strings.HasPrefix(b.Name, "verbatim_") }
