package llvm

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/internal/comments"
	"github.com/cfgstep/cfgstep/model/ir"
)

// The holes in a form's text. Each takes the next of its kind, except that a
// store has its two Args in the reverse of their written order.
const (
	argHole    = '\x01'
	targetHole = '\x02'
)

// A form is the ir.Op of an instruction, a constant, a type or a declaration:
// all of it but the operands. Instructions that differ only in operands share one.
//
// The Args of a call are the callee, the arguments, and then the operands of
// its bundles. Those of an aggregate are its elements, and that of a global
// variable is its initializer. Everything else has them in written order.
type form struct {
	name  string // the mnemonic
	text  string // the template; of a phi or a switch, without the operand list
	key   string // Key, where it is worth keeping or is not derived from text
	class class
	kind  ir.Kind // of the instruction as it was read
	flags flags
	args  int // how many Args it was read with
	edges int // and how many Targets

	// typ is the type that a type's form defines, that alloca makes, that
	// getelementptr indexes, that a cast gives or that a global variable holds.
	// For a function or a call it is the function type, and for any other
	// constant its own.
	typ  *typ
	pred string // a comparison's predicate, or atomicrmw's operation
	bits uint64 // of an integer constant; of a float constant, as a float64

	attached int    // where in text the metadata attachments start
	weights  [2]int // the range in text of the !prof attachment
	*detail
}

// detail is the part of a form that most instructions and constants lack.
type detail struct {
	indices       []uint64 // of extractvalue and insertvalue
	params        []param  // of a function or a call
	groups        []string // attribute groups, such as #0
	bundles       []bundle // of a call
	before, after span     // the attributes of a function or a call: ahead of its type, and behind its parameters
	linkage       string
	data          string // the bytes of a string constant
	lead          string // the comments and blank lines before a declaration

	comments []comments.Comment // inside a declaration or a function, and on its last line

	label ir.Symbol  // of a blockaddress
	block ir.BlockID // the same in its function, or NoBlock

	// A merge or a switch that was read from a call has the call's text before
	// and after its arguments.
	open, close string
}

// noDetail is the detail of every form that has none of its own.
var noDetail = &detail{}

// more returns f's detail for writing.
func (f *form) more() *detail {
	if f.detail == noDetail {
		f.detail = &detail{}
	}
	return f.detail
}

// A param holds the attributes of a parameter or an argument.
type param struct {
	flags      flags
	byval      *typ
	pointee    *typ // of sret and its kin, which promise that one is there
	attributes span
}

// A span is a range of a form's text.
type span struct{ from, to int32 }

func (s span) in(f *form) string { return f.text[s.from:s.to] }

// spanFrom returns the range of the statement's text that has been read since it had some length.
func (r *reader) spanFrom(start int) span { return span{int32(start), int32(len(r.text))} }

// A bundle is the tag of an operand bundle, and how many operands it has.
type bundle struct {
	tag      string
	operands int
}

// A class is a group of mnemonics with one syntax.
type class uint8

const (
	unknownOp class = iota
	unaryOp
	binaryOp
	compareOp
	castOp
	listOp // its operands are a list of typed values
	memoryOp
	callOp
	controlOp
	exceptionOp
	debugOp
	useListOp
	constantDef
	typeDef
	declaration
)

var opcodes = byWord(map[class]string{
	unaryOp:   "fneg freeze",
	binaryOp:  "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem",
	compareOp: "icmp fcmp",
	castOp: "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast " +
		"addrspacecast",
	listOp:      "select extractelement insertelement shufflevector extractvalue insertvalue",
	memoryOp:    "alloca load store getelementptr cmpxchg atomicrmw fence va_arg",
	callOp:      "call tail musttail notail invoke callbr",
	controlOp:   "phi br switch indirectbr ret unreachable",
	exceptionOp: "resume landingpad catchswitch catchpad cleanuppad catchret cleanupret",
	useListOp:   "uselistorder uselistorder_bb",
})

// flags are the keywords and attributes that affect what code computes.
type flags uint32

const (
	noSignedWrap flags = 1 << iota
	noUnsignedWrap
	noUnsignedSignedWrap
	exact
	disjoint
	nonNegative
	sameSign
	inBounds
	noNaNs
	noInfs
	noSignedZeros
	inexactMath // any other fast-math flag
	volatile
	atomic
	specialSlot // an alloca that the calling convention owns
	convergent
	speculatable
	noMemory
	noReturn
	noUndef
	nonNull
	noAlias
	signExtend
	zeroExtend
	immutable // a global that is constant
	fastMath  = noNaNs | noInfs | noSignedZeros | inexactMath
)

var flagWords = byWord(map[flags]string{
	noSignedWrap: "nsw", noUnsignedWrap: "nuw", noUnsignedSignedWrap: "nusw", exact: "exact",
	disjoint: "disjoint", nonNegative: "nneg", sameSign: "samesign", inBounds: "inbounds",
	noNaNs: "nnan", noInfs: "ninf", noSignedZeros: "nsz", inexactMath: "arcp contract afn reassoc", fastMath: "fast",
	volatile: "volatile", atomic: "atomic", specialSlot: "inalloca swifterror",
	convergent: "convergent noduplicate", speculatable: "speculatable", noMemory: "readnone", noReturn: "noreturn",
	noUndef: "noundef", nonNull: "nonnull", noAlias: "noalias", signExtend: "signext", zeroExtend: "zeroext",
})

// byWord inverts a table whose values are lists of words.
func byWord[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for v, list := range lists {
		for word := range strings.FieldsSeq(list) {
			table[word] = v
		}
	}
	return table
}

func wordSet(list string) map[string]bool { return byWord(map[bool]string{true: list}) }

// String returns the mnemonic.
func (f *form) String() string { return f.name }

// Key returns what f means apart from its operands. Spacing, attachments, and
// the numbers of metadata and attribute groups do not affect it.
func (f *form) Key() string {
	if f.key != "" {
		return f.key
	}
	var words []string
	if f.class == constantDef && f.typ != nil {
		if f.name == intConst || f.name == floatConst {
			return f.typ.text + " " + strconv.FormatUint(f.bits, 10)
		}
		words = append(words, f.typ.text)
	}
	for l := (lexer{src: f.text[:f.attached]}); l.next() != tEnd; {
		switch t := l.tok; {
		case t.kind == tBad: // a hole
			words = append(words, "_")
		case t.kind == tHash && isNumbered(t):
		case t.kind == tMeta && isNumbered(t):
			words = append(words, "!")
		default:
			words = append(words, t.text)
		}
	}
	return strings.Join(words, " ")
}

// isNumbered reports whether a token is a sigil and a number, as #0 and !7 are.
func isNumbered(t token) bool { return len(t.text) > 1 && isDigit(t.text[1]) }

// opaque is the form of an instruction that has none.
var opaque = &form{detail: noDetail}

// formOf returns the form of an instruction, which may be nil or lack an Op.
func formOf(in *ir.Instr) *form {
	if in != nil {
		if f, ok := in.Op.(*form); ok {
			return f
		}
	}
	return opaque
}

// defOf returns the form that defines an operand, if it is a defined global.
func defOf(m *ir.Module, o ir.Operand) *form {
	if g, ok := o.Global(); ok {
		return formOf(m.Globals[g].Def)
	}
	return opaque
}
