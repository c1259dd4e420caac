package spirv

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// An assembler turns text into a stream. The first error stops it.
type assembler struct {
	lexer
	pattern
	stream
	err      error
	numbered idSet     // ids that the text writes as numbers
	named    nameTable // the others, which fill the gaps
	lastID   uint32    // the last one given to a name
	earlier  earlierIDs
	typeOf   idTable[uint32]
	numbers  map[uint32]numberType // by the id of the type
	start    int                   // of the current instruction, in words
}

func assemble(data []byte, opt Options) (*stream, error) {
	src := string(data)
	a := assembler{lexer: newLexer(src, opt.FirstLine), numbers: map[uint32]numberType{}}
	if a.token.text == "" {
		return nil, &ir.ReadError{Line: opt.FirstLine + 1, Msg: "no SPIR-V instructions"}
	}
	a.stream = stream{text: true, sets: map[uint32]*extSet{}, needs: map[*requirement]bool{}}
	a.version = cmp.Or(targetVersion(opt.TargetEnv), commentVersion(src[:a.token.at]))
	a.earlier, a.lastID = opt.earlier, max(opt.earlier.bound, 1)-1
	a.reserve()
	for a.err == nil && a.token.text != "" {
		a.statement()
	}
	s := a.stream
	s.comments = a.lexer.comments
	return &s, a.err
}

// reserve finds the numbers that names must avoid, and sizes the tables.
func (a *assembler) reserve() {
	uses, numbers := 0, 0
	for rest, more := a.src, true; more; uses++ {
		_, rest, more = strings.Cut(rest, "%")
		if id, _ := leadingNumber(rest); id != 0 && !a.numbered.has(id) {
			a.numbered.add(id)
			a.bound = max(a.bound, id+1)
			numbers++
		}
	}
	lines := min(strings.Count(a.src, "\n"), uses) + 1
	names := max(0, min(strings.Count(a.src, "="), uses)-numbers)
	ids := min(max(int(a.bound), numbers+names+1), 2*uses)
	a.named = newNameTable(names)
	a.spelled, a.typeOf = newIDTable[string](ids), newIDTable[uint32](ids)
	a.words = make([]uint32, 0, uses+lines+lines/4)
	a.statements = make([]statement, 0, lines)
}

// leadingNumber returns the id that s starts with and its length, or zeros.
// Like %01, a number that cannot be an id is a name.
func leadingNumber(s string) (id uint32, size int) {
	for ; size < len(s) && isDigit(s[size]); size++ {
		id = id*10 + uint32(s[size]-'0')
		if id == 0 || id >= maxBound {
			return 0, 0
		}
	}
	return id, size
}

func (a *assembler) fail(t token, format string, args ...any) {
	if a.err == nil {
		col := t.at - strings.LastIndexByte(a.src[:t.at], '\n')
		a.err = &ir.ReadError{Line: t.line, Col: col, Msg: fmt.Sprintf(format, args...)}
	}
}

func (a *assembler) expected(t token, what string) {
	if t.text == "" {
		a.fail(t, "expected %s, but the text ends", what)
	} else {
		a.fail(t, "expected %s, found %.40q", what, t.text)
	}
}

func (a *assembler) statement() {
	first := a.advance()
	a.start = len(a.words)
	a.statements = append(a.statements, statement{int32(a.start), int32(first.line)})
	switch {
	case first.text[0] == '!':
		a.raw(first)
		a.rawRest()
	case first.text == "OpUnknown":
		a.unknown(first)
	case first.text[0] == '%':
		if t := a.advance(); t.text != "=" {
			a.fail(first, "expected an instruction, found %.40q: it is an operand too many, or lacks \" = \" after it",
				first.text)
			return
		}
		a.instruction(a.advance(), first)
	default:
		a.instruction(first, token{})
	}
	if a.err == nil {
		a.remember(a.words[a.start:])
	}
}

func (a *assembler) instruction(name, result token) {
	op := opsByName()[name.text]
	switch {
	case op == nil && isMnemonic(name.text):
		a.fail(name, "unknown opcode %.40q", name.text)
	case op == nil:
		a.expected(name, "an instruction")
	case op.result && result.text == "":
		a.fail(name, "%s needs a result, as in %%x = %[1]s", op.name)
	case !op.result && result.text != "":
		a.fail(result, "%s has no result", op.name)
	default:
		a.words = append(a.words, 0)
		a.need(op.needs)
		a.operands(op, name, result)
		size := len(a.words) - a.start
		if size > maxWords {
			a.fail(name, "%s has %d words, past the limit of %d", op.name, size, maxWords)
		}
		a.words[a.start] = uint32(size)<<16 | uint32(op.code)
	}
}

func (a *assembler) operands(op *opInfo, name, result token) {
	raw := false // after !number the grammar no longer applies
	if op.typed {
		if a.atBoundary() {
			a.fail(name, "%s lacks its result type", op.name)
			return
		}
		raw = a.operand(kindID)
	}
	if op.result {
		a.words = append(a.words, a.id(result))
	}
	for a.reset(op.operands); !raw && a.err == nil; {
		o, more := a.next()
		if !more {
			return
		}
		if a.atBoundary() {
			if o.count == once {
				a.fail(name, "%s lacks an operand: %s", op.name, describe(o.kind))
			}
			return
		}
		raw = a.operand(o.kind)
	}
	a.rawRest()
}

func describe(k kind) string {
	switch {
	case k == kindID:
		return "an id such as %1"
	case k == kindString:
		return "a quoted string"
	case k == kindExtInst:
		return "an instruction of the extended set"
	case k == kindOpcode:
		return "an operation such as IAdd"
	case k >= firstEnum:
		return "a value of " + k.enum().name
	}
	return "a number"
}

// operand assembles one token, and reports whether it was !number.
func (a *assembler) operand(k kind) (raw bool) {
	t := a.advance()
	if t.text[0] == '!' {
		a.raw(t)
		return true
	}
	switch k {
	case kindID:
		a.words = append(a.words, a.id(t))
	case kindString:
		a.string(t)
	case kindWord:
		a.number(t, uint32Type)
	case kindFloat:
		a.number(t, float32Type)
	case kindNumber:
		a.number(t, cmp.Or(a.numbers[a.words[a.start+1]], guessType(t.text)))
	case kindCase:
		a.number(t, cmp.Or(a.numbers[a.typeOf.get(a.words[a.start+1])], numberType{bits: 32, signed: t.text[0] == '-'}))
	case kindExtInst:
		a.extInst(t)
	case kindOpcode:
		op := specConstantOp(opsByName()["Op"+t.text])
		if op == nil {
			a.expected(t, describe(k))
			break
		}
		a.words = append(a.words, uint32(op.code))
		a.reset(op.operands)
	default:
		a.enum(t, k)
	}
	return false
}

func (a *assembler) id(t token) uint32 {
	name, ok := strings.CutPrefix(t.text, "%")
	if !ok || name == "" {
		a.expected(t, describe(kindID))
		return 0
	}
	if id, size := leadingNumber(name); size == len(name) {
		return id
	}
	if s := a.earlier.named[name]; s != nil && !a.numbered.has(s.Num) {
		return a.earlierID(name, s)
	}
	slot := a.named.slot(name, &a.spelled)
	if slot.id != 0 {
		return slot.id
	}
	for _, c := range []byte(name) {
		if !isNameByte(c) {
			a.fail(t, "the id %.40q may hold only letters, digits and underscores", t.text)
		}
	}
	for a.lastID++; a.numbered.has(a.lastID); {
		a.lastID++
	}
	slot.id, *a.spelled.at(a.lastID) = a.lastID, name
	a.bound = max(a.bound, a.lastID+1)
	return a.lastID
}

// earlierID returns the id of s. Its spelling is its name only if it was before.
func (a *assembler) earlierID(spelled string, s *ir.Symbol) uint32 {
	if s.Name == spelled {
		*a.spelled.at(s.Num) = spelled
	}
	a.earlier.kept[s.Num] = true
	a.bound = max(a.bound, s.Num+1)
	return s.Num
}

func (a *assembler) string(t token) {
	s, ok := unquote(t.text)
	if !ok && t.text[0] == '"' {
		a.fail(t, "the string has no closing quote")
	} else if !ok || strings.Contains(s, "\x00") {
		a.expected(t, describe(kindString))
	}
	a.words = appendString(a.words, s)
}

func (a *assembler) number(t token, typ numberType) {
	bits, err := typ.parse(t.text)
	if err != nil {
		a.fail(t, "%.40q %v", t.text, err)
	}
	a.words = typ.appendWords(a.words, bits)
}

func (a *assembler) enum(t token, k kind) {
	e, value := k.enum(), uint32(0)
	for name := range strings.SplitSeq(t.text, "|") {
		found := e.named(name)
		if found == nil || !e.mask && name != t.text {
			a.expected(t, describe(k))
			return
		}
		value |= found.value
		a.need(found.needs)
	}
	a.words = append(a.words, value)
	a.choose(e, value)
}

func (a *assembler) extInst(t token) {
	id := a.words[len(a.words)-1]
	if a.sets[id] == nil { // a fragment lacks its imports
		a.sets[id] = find(extSets[:], func(s *extSet) bool { return s.named(t.text) != nil })
	}
	set := a.sets[id]
	switch inst := set.named(t.text); {
	case inst != nil:
		a.words = append(a.words, inst.number)
		a.reset(inst.operands)
	case !isDigit(t.text[0]):
		a.expected(t, describe(kindExtInst))
	case set.isNonSemantic():
		a.number(t, uint32Type)
	default:
		a.number(t, uint32Type)
		a.rawRest()
	}
}

func (a *assembler) need(r *requirement) {
	if r != nil {
		a.needs[r] = true
	}
}

// unknown assembles OpUnknown(opcode, word count) and its operands.
func (a *assembler) unknown(name token) {
	var numbers [2]uint64
	for i, before := range []string{"(", ","} {
		if t := a.advance(); t.text != before {
			a.expected(t, before+" in OpUnknown(opcode, word count)")
		}
		t := a.advance()
		var err error
		if numbers[i], err = parseInt(t.text, numberType{bits: 16}); err != nil {
			a.fail(t, "%.40q %v", t.text, err)
		}
	}
	if t := a.advance(); t.text != ")" {
		a.expected(t, ") in OpUnknown(opcode, word count)")
	}
	a.words = append(a.words, uint32(numbers[1]<<16|numbers[0]))
	size := int(numbers[1])
	for len(a.words)-a.start < size && a.err == nil && !a.atBoundary() {
		a.raw(a.advance())
	}
	if got := len(a.words) - a.start; got != size {
		a.fail(name, "OpUnknown declares %d words and has %d", size, got)
	}
}

func (a *assembler) rawRest() {
	for a.err == nil && !a.atBoundary() {
		a.raw(a.advance())
	}
}

// raw assembles a token by its looks alone.
func (a *assembler) raw(t token) {
	switch t.text[0] {
	case '!':
		t.text = t.text[1:]
		a.number(t, uint32Type)
	case '%':
		a.rawIDs.add(uint32(len(a.words)))
		a.words = append(a.words, a.id(t))
	case '"':
		a.string(t)
	default:
		a.number(t, guessType(t.text))
	}
}

// remember notes what later literals depend on: types, and extended sets.
func (a *assembler) remember(words []uint32) {
	switch op := lookupOp(words[0] & 0xffff); {
	case op == nil || len(words) < 3:
	case op.typed:
		*a.typeOf.at(words[2]) = words[1]
	// Uses go to the first definition.
	case (op.code == opTypeInt || op.code == opTypeFloat) && a.numbers[words[1]].bits == 0:
		a.numbers[words[1]] = declaredNumber(op.code, words[2:])
	case op.code == opExtInstImport:
		a.sets[words[1]] = lookupSet(decodeString(words[2:]))
	}
}
