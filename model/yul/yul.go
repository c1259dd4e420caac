// Package yul reads Yul, Solidity's intermediate language, in its EVM dialect.
//
// The code of each object is a function, and so is each function that it
// defines. A variable is an ir.Variable that is loaded and stored, and a
// statement is the instructions of its expression, arguments right to left:
//
//	x := add(a, 1)    =>    a#1 = load a;  add#2 = add(a#1, 1);  store x, add#2
//
// The dialect is an ir.Nester, so that listings show the statement again.
// Blocks stand in the order of the source, except that a loop's post block
// follows its body. Yul is written from its text, so only as it was read.
package yul

import (
	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Program is the dialect of a module that Read made. It holds what the
// source says beyond its functions' code.
type Program struct {
	// Objects lists every object in file order, each before those inside it.
	Objects []*Object

	text     string // without the banners around a lone object
	funcs    map[ir.Global]*Function
	outdated map[ir.Symbol]bool // the parameters whose variables are assigned
	nestings nestings
	marks    func() []mark
}

// An Object is code with the data and the objects that it can refer to.
// A bare block is an object named object, as solc has it.
type Object struct {
	Name   string
	Parent *Object     // nil at the top of the file
	Funcs  []*Function // its code, then the functions of that in file order

	// Grouped is set if its code is one block and then functions, as solc's optimizer leaves it.
	Grouped bool

	parts map[string]*part // by name
}

// A part is an object inside another, or else data.
type part struct {
	object *Object
	data   []byte
}

// A Function is an object's code, or a function that is defined in it.
type Function struct {
	Func   *ir.Func // as it was read
	Index  int      // in the Funcs of every version of the module
	Object *Object

	Params, Results []ir.Value // their variables

	// CanReturn is set if a path reaches its end or a leave, through calls
	// that can return. Loop conditions count as unknown.
	CanReturn bool
	// Called is set if the object's code can come to it.
	Called bool
	// Cycle is equal for two functions exactly if each can come to the other.
	Cycle int

	offsets []int32 // in the text, by InstrID
}

// IsCode reports whether f is an object's code, rather than a function in it.
func (f *Function) IsCode() bool { return f == f.Object.Funcs[0] }

// Function returns what was read of a function of the module.
func (p *Program) Function(f *ir.Func) *Function { return p.funcs[f.Global] }

// Callee returns the function that an instruction calls, or nil.
func (p *Program) Callee(in *ir.Instr) *Function {
	if in.Effect != ir.Call {
		return nil
	}
	return p.funcs[ir.Global(in.Args[0].N)]
}

// A Literal is the Op that defines a constant.
type Literal struct {
	Value uint256.Int
	text  string
}

// String returns the literal as the source spells it.
func (l *Literal) String() string { return l.text }

// Key is equal for literals of equal value.
func (l *Literal) Key() string { return l.Value.Hex() }

// LiteralOf returns the constant that an operand is, or nil.
func LiteralOf(m *ir.Module, o ir.Operand) *Literal {
	g, ok := o.Global()
	if !ok || m.Globals[g].Def == nil {
		return nil
	}
	l, _ := m.Globals[g].Def.Op.(*Literal)
	return l
}

// A Store is the Op of an assignment to one variable.
type Store struct {
	// Implicit marks the stores that give parameters and results their first
	// values, which no statement spells.
	Implicit bool
	// More is set if the statement goes on to assign another variable.
	More bool

	declares, bare bool // let x := …, and let x
}

func (Store) String() string { return "assign" }

// A Keyword is the Op of an instruction that is neither a builtin nor a store.
type Keyword string

func (k Keyword) String() string { return string(k) }

// The keywords that a compiler must tell apart from the kind of an instruction.
const (
	// End is the Halt at which an object's code runs out.
	End Keyword = "end"
	// Discard is a switch that has only a default, and so ends no block.
	Discard Keyword = "switch"

	variableOp Keyword = "variable"
	loadOp     Keyword = "load"
	callOp     Keyword = "call"
	selectOp   Keyword = "select" // only passes make it
	breakOp    Keyword = "break"
	continueOp Keyword = "continue"
)

// The globals that every module starts with.
const (
	wordType    ir.Global = iota + 1
	addressType           // of a variable
)

// Read reads bare blocks and objects, with or without the banners that solc
// prints around them. skip is how many lines of the file come before text.
// An error is an *ir.ReadError.
func Read(text []byte, skip int) (m *ir.Module, err error) {
	defer func() {
		if p := recover(); p != nil {
			bad, ok := p.(*ir.ReadError)
			if !ok {
				panic(p)
			}
			m, err = nil, bad
		}
	}()
	p := &parser{lexer: lexer{src: string(text), line: int32(skip) + 1}}
	p.file()
	for _, o := range p.objects {
		resolve(&p.lexer, o)
	}
	m = assemble(p.objects, p.src)
	m.Dialect.(*Program).text = p.withoutBanners()
	return m, nil
}
