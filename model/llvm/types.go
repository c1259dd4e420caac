package llvm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A typ is a type. Types are interned, so equal types are one pointer. Where
// a broken module leaves a type unknown it is nil.
type typ struct {
	text string // its one spelling
	id   ir.Global
	kind typeKind

	// n is the bits of an integer or float, the length of an array or vector,
	// or the address space of a pointer.
	n uint64
	// elems holds the element of an array, vector or typed pointer, the fields
	// of a struct, or a function's result and then its parameters.
	elems []*typ

	packed, scalable, variadic bool
	depth                      int
}

type typeKind uint8

const (
	otherType typeKind = iota // label, x86_amx
	voidType
	intType
	floatType
	pointerType
	tokenType
	metadataType
	arrayType
	vectorType
	structType
	opaqueType // a struct that is declared to have no body
	unseenType // a name whose definition has not been read
	funcType
	targetType
)

var typeWords = map[string]typ{
	"void": {kind: voidType}, "ptr": {kind: pointerType}, "token": {kind: tokenType},
	"metadata": {kind: metadataType}, "label": {}, "x86_amx": {}, "x86_mmx": {kind: targetType},
	"half": {kind: floatType, n: 16}, "bfloat": {kind: floatType, n: 16}, "float": {kind: floatType, n: 32},
	"double": {kind: floatType, n: 64}, "x86_fp80": {kind: floatType, n: 80},
	"fp128": {kind: floatType, n: 128}, "ppc_fp128": {kind: floatType, n: 128},
}

func isIntWord(word string) bool { return len(word) > 1 && word[0] == 'i' && isDigit(word[1]) }

func isTypeWord(word string) bool {
	if isIntWord(word) || word == "target" {
		return true
	}
	_, ok := typeWords[word]
	return ok
}

func (t *typ) global() ir.Global {
	if t == nil {
		return ir.NoGlobal
	}
	return t.id
}

func (t *typ) is(k typeKind) bool { return t != nil && t.kind == k }

// elem returns the type of a field or element, or of what a typed pointer
// points to. It returns nil if there is none.
func (t *typ) elem(i uint64) *typ {
	if !t.is(structType) {
		i = 0
	}
	if t == nil || i >= uint64(len(t.elems)) {
		return nil
	}
	return t.elems[i]
}

// scalar returns the element of a vector, and any other type itself.
func (t *typ) scalar() *typ {
	if t.is(vectorType) {
		return t.elems[0]
	}
	return t
}

// isWideFloat reports whether t, which may be nil, is a float of more than 64 bits or a vector of them.
func (t *typ) isWideFloat() bool { return t != nil && t.scalar().is(floatType) && t.scalar().n > 64 }

// typeOf returns the type that a global is, or nil.
func typeOf(m *ir.Module, g ir.Global) *typ {
	if f := defOf(m, g.Operand()); f.class == typeDef {
		return f.typ
	}
	return nil
}

func (t *typ) def() *ir.Instr {
	return &ir.Instr{Op: &form{name: "type", class: typeDef, text: t.text, key: t.text, typ: t, detail: noDetail}}
}

// newPointer returns a typed pointer, or an opaque one if elem is nil.
func newPointer(elem *typ, space uint64) typ {
	suffix := ""
	if space != 0 {
		suffix = fmt.Sprintf(" addrspace(%d)", space)
	}
	if elem == nil {
		return typ{kind: pointerType, n: space, text: "ptr" + suffix}
	}
	return typ{kind: pointerType, n: space, text: elem.text + suffix + "*", elems: []*typ{elem}}
}

func joinTypes(types []*typ, more ...string) string {
	texts := make([]string, len(types))
	for i, t := range types {
		texts[i] = t.text
	}
	return strings.Join(append(texts, more...), ", ")
}

func (r *reader) internType(t typ) *typ {
	key := internKey{text: t.text}
	if g, ok := r.d.interned[key]; ok {
		return typeOf(r.m, g)
	}
	fresh := new(t)
	for _, e := range t.elems {
		fresh.depth = max(fresh.depth, e.depth+1)
	}
	r.limitNesting(fresh.depth)
	fresh.id = r.addGlobal(ir.GlobalDef{Def: fresh.def()})
	r.d.interned[key] = fresh.id
	return fresh
}

// wordType returns the type that one word names, or nil.
func (r *reader) wordType(word string) *typ {
	if r.recent != nil && r.recent.text == word {
		return r.recent
	}
	if t, ok := r.words[word]; ok {
		r.recent = t
		return t
	}
	t, ok := typeWords[word]
	t.text = word
	if isIntWord(word) {
		bits, err := strconv.ParseUint(word[1:], 10, 24)
		t, ok = typ{kind: intType, n: bits, text: fmt.Sprint("i", bits)}, err == nil && bits > 0
	}
	if !ok {
		return nil
	}
	r.words[word] = r.internType(t)
	return r.words[word]
}

type pointerKey struct {
	elem  *typ
	space uint64
}

func (r *reader) pointerType(elem *typ, space uint64) *typ {
	key := pointerKey{elem, space}
	if r.pointer[key] == nil {
		r.pointer[key] = r.internType(newPointer(elem, space))
	}
	return r.pointer[key]
}

// pointerTo returns the type of the address of an elem, in the module's style.
func (r *reader) pointerTo(elem *typ, space uint64) *typ {
	if !r.d.typedPointers {
		elem = nil
	}
	return r.pointerType(elem, space)
}

// shaped returns elem, or a vector of it as long as like if that is a vector.
func (r *reader) shaped(elem, like *typ) *typ {
	if elem == nil || !like.is(vectorType) {
		return elem
	}
	return r.vectorOf(elem, like.n, like.scalable)
}

func (r *reader) vectorOf(elem *typ, n uint64, scalable bool) *typ {
	format := "<%d x %s>"
	if scalable {
		format = "<vscale x %d x %s>"
	}
	return r.internType(typ{kind: vectorType, n: n, scalable: scalable, elems: []*typ{elem},
		text: fmt.Sprintf(format, n, elem.text)})
}

func (r *reader) structOf(fields []*typ, packed bool) *typ {
	text := "{}"
	if len(fields) > 0 {
		text = "{ " + joinTypes(fields) + " }"
	}
	if packed {
		text = "<" + text + ">"
	}
	return r.internType(typ{kind: structType, packed: packed, elems: fields, text: text})
}

// funcOf returns the function type whose result is elems[0].
func (r *reader) funcOf(elems []*typ, variadic bool) *typ {
	var dots []string
	if variadic {
		dots = []string{"..."}
	}
	return r.internType(typ{kind: funcType, variadic: variadic, elems: elems,
		text: elems[0].text + " (" + joinTypes(elems[1:], dots...) + ")"})
}

// namedType returns the type with a name, which may be defined later or never.
func (r *reader) namedType(s ir.Symbol) *typ {
	t, ok := r.named[s]
	if !ok {
		t = r.internType(typ{kind: unseenType, text: spell('%', s)})
		r.m.Globals[t.id].Symbol = s
		r.named[s] = t
	}
	return t
}

func (r *reader) atType() bool {
	k := r.tok.kind
	return k == tLocal || k == '[' || k == '{' || k == '<' || k == tWord && isTypeWord(r.tok.text)
}

// typ reads a type.
func (r *reader) typ() *typ {
	r.enter()
	t := r.baseType()
	for {
		switch {
		case r.accept('*'):
			t = r.pointerType(t, 0)
		case r.tok.text == "addrspace":
			if space := r.addressSpace(); t.text == "ptr" {
				t = r.pointerType(nil, space)
			} else {
				r.expect('*')
				t = r.pointerType(t, space)
			}
		case r.accept('('):
			t = r.signature(t, func(*typ) { r.paramAttributes() })
		default:
			r.leave()
			return t
		}
	}
}

func (r *reader) baseType() *typ {
	switch r.tok.kind {
	case tWord:
		if t := r.wordType(r.tok.text); t != nil {
			r.take()
			return t
		}
		if r.acceptWord("target") {
			return r.targetType()
		}
	case tLocal:
		t := r.namedType(r.symbol())
		r.take()
		return t
	case '[':
		r.take()
		n, elem := r.lengthAndElem(']')
		return r.internType(typ{kind: arrayType, n: n, elems: []*typ{elem},
			text: fmt.Sprintf("[%d x %s]", n, elem.text)})
	case '{':
		return r.structOf(r.fields(), false)
	case '<':
		r.take()
		if r.tok.kind == '{' {
			t := r.structOf(r.fields(), true)
			r.expect('>')
			return t
		}
		scalable := r.acceptWord("vscale")
		if scalable {
			r.expectWord("x")
		}
		n, elem := r.lengthAndElem('>')
		return r.vectorOf(elem, n, scalable)
	}
	r.expected("a type")
	return nil
}

func (r *reader) lengthAndElem(closing tokenKind) (uint64, *typ) {
	n := r.number()
	r.expectWord("x")
	elem := r.typ()
	r.expect(closing)
	return n, elem
}

func (r *reader) fields() (fields []*typ) {
	r.expect('{')
	r.list('}', func() { fields = append(fields, r.typ()) })
	return fields
}

// targetType reads the ("name", types, numbers) of a target extension type.
func (r *reader) targetType() *typ {
	r.expect('(')
	t := typ{kind: targetType}
	parts := []string{`"` + escape(r.quoted()) + `"`}
	for r.accept(',') {
		if r.tok.kind == tNumber {
			parts = append(parts, fmt.Sprint(r.number()))
		} else {
			elem := r.typ()
			t.elems = append(t.elems, elem)
			parts = append(parts, elem.text)
		}
	}
	r.expect(')')
	t.text = "target(" + strings.Join(parts, ", ") + ")"
	return r.internType(t)
}

// signature reads a parameter list from after its parenthesis, and returns
// the function type. param reads what follows the type of each parameter.
func (r *reader) signature(result *typ, param func(*typ)) *typ {
	elems, variadic := []*typ{result}, false
	r.list(')', func() {
		variadic = r.acceptWord("...")
		if !variadic {
			t := r.typ()
			elems = append(elems, t)
			param(t)
		}
	})
	return r.funcOf(elems, variadic)
}

// addressSpace reads addrspace(N), where N may name one of the data layout.
func (r *reader) addressSpace() (space uint64) {
	r.take()
	r.expect('(')
	if r.tok.kind == tString {
		space = r.d.layout.space(r.quoted())
	} else {
		space = r.number()
	}
	r.expect(')')
	return space
}
