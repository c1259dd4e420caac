package llvm

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A dialect holds the facts of one file.
type dialect struct {
	layout        dataLayout
	typedPointers bool // i8* rather than ptr
	impliedTypes  bool // load i32* %p rather than load i32, i32* %p
	oldLabels     bool // ; <label>:5 rather than 5:

	interned  map[internKey]ir.Global // the types and constants that were read
	globals   int                     // how many globals were read
	funcs     map[ir.Global]*funcInfo
	names     symbols
	addresses bool   // some constant is the address of a block
	epilogue  string // the comments after the last statement
}

// funcInfo is what the writer needs of a function besides its code.
type funcInfo struct {
	read        *ir.Func // as it was read: any other has been edited
	piece       *piece
	index       int    // in Module.Funcs
	decls       int    // how many Decls precede it
	firstNumber uint32 // after those of the parameters
	space       uint64 // its address space
	open        bool
	alone       bool // see Piece
}

func (d *dialect) info(f *ir.Func) *funcInfo {
	if info := d.funcs[f.Global]; info != nil {
		return info
	}
	return &funcInfo{}
}

func (*dialect) Name() string { return "LLVM IR" }

func (*dialect) Forms() []string { return []string{".ll"} }

func (d *dialect) Profile(_ *ir.Module, f *ir.Func) ir.Profile {
	return ir.Profile{
		Structured:  declaresMerge(f),
		FreeEntry:   f.Partial,
		PhiPerEdge:  true,
		CountsEdges: d.info(f).read == f, // in an edited function, the writer repeats the entries
		UniqueCases: true,
		Open:        f.Partial || d.info(f).open,
	}
}

func declaresMerge(f *ir.Func) bool {
	for b := range f.Blocks() {
		for range b.Merges() {
			return true
		}
	}
	return false
}

func (*dialect) Type(m *ir.Module, g ir.Global) ir.Type {
	t := typeOf(m, g)
	if t == nil {
		return ir.Type{}
	}
	switch t.kind {
	case voidType:
		return ir.Type{Class: ir.VoidType}
	case tokenType:
		return ir.Type{Class: ir.TokenType}
	case intType:
		if t.n == 1 {
			return ir.Type{Class: ir.BoolType, Bits: 1, Storable: true}
		}
		return ir.Type{Class: ir.IntType, Bits: int(t.n), Storable: true}
	case floatType:
		return ir.Type{Class: ir.FloatType, Bits: int(t.n), Storable: true}
	case pointerType:
		return ir.Type{Class: ir.PointerType, Storable: true}
	case arrayType, vectorType, structType, unseenType:
		return ir.Type{Storable: true}
	case targetType:
		for _, prefix := range storableTargets {
			if strings.HasPrefix(t.text, prefix) {
				return ir.Type{Storable: true}
			}
		}
	}
	return ir.Type{}
}

// storableTargets start the target types that LLVM allows in an alloca.
var storableTargets = []string{`target("spirv.`, `target("dx.`, `target("aarch64.svcount"`, `target("riscv.vector.tuple"`, "x86_mmx"}

func (*dialect) Int(m *ir.Module, o ir.Operand) (uint64, bool) {
	if f := defOf(m, o); f.name == intConst {
		return f.bits, true
	}
	return 0, false
}

func (*dialect) Repeatable(_ *ir.Module, _ *ir.Func, in *ir.Instr) bool {
	return in.Kind == ir.Plain && in.Effect == ir.Pure
}

func (d *dialect) Text(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	p := printer{m: m, d: d, f: f}
	p.instr(in)
	return string(p.out)
}

// undefined returns the word for a value that is gone. Typed pointers are older than poison.
func (d *dialect) undefined() string {
	if d.typedPointers {
		return "undef"
	}
	return "poison"
}

// addressOf returns the type of a pointer to t in the module's style.
func (d *dialect) addressOf(t *typ, space uint64) typ {
	if !d.typedPointers {
		t = nil
	}
	return newPointer(t, space)
}

// NamesMayHaveDots makes the dialect an ir.Dotted.
func (*dialect) NamesMayHaveDots() {}
