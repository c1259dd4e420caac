package llvm

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The mnemonics of the constants that have no keyword.
const (
	intConst       = "integer"      // form.bits is its value
	wideConst      = "wide integer" // it needs more than 64 bits; form.text is its value
	floatConst     = "float"        // form.bits is its value
	rawFloatConst  = "raw float"    // 0xH, 0xR, 0xK, 0xL or 0xM, and the bits of its own format
	stringConst    = "string"
	aggregateConst = "aggregate"
	metadataConst  = "metadata"
)

const zeroConst = "zeroinitializer"

var constantWords = wordSet(`true false null none undef poison zeroinitializer c asm
	blockaddress dso_local_equivalent no_cfi ptrauth splat`)

// An internKey identifies a type by its text, an integer by its type and
// bits, and any other constant by its type, text and operands.
type internKey struct {
	text string
	bits uint64
	typ  ir.Global
}

func (r *reader) addGlobal(g ir.GlobalDef) ir.Global {
	r.m.Globals = append(r.m.Globals, g)
	return ir.Global(len(r.m.Globals) - 1)
}

// global returns the function or variable with a name. t is the type that
// this use gives it, which holds until it is defined.
func (r *reader) global(s ir.Symbol, t *typ) ir.Global {
	g, ok := r.globals[s]
	if !ok {
		g = r.addGlobal(ir.GlobalDef{Symbol: ir.Symbol{Name: s.Name, Num: s.Num, Type: t.global()}})
		r.globals[s] = g
	}
	return g
}

// typed reads a type and an operand.
func (r *reader) typed() *typ {
	t := r.typ()
	r.operand(t)
	return t
}

// operand reads a value of type t, adds it to args and leaves a hole for it.
func (r *reader) operand(t *typ) {
	r.space()
	var o ir.Operand
	switch {
	case r.tok.kind == tLocal && r.body != nil && r.depth == 0:
		o = r.value(r.symbol(), t).Operand()
		r.skip()
	case r.tok.kind == tGlobal:
		o = r.global(r.symbol(), t).Operand()
		r.skip()
	default:
		o = r.constant(t)
	}
	r.args = append(r.args, o)
	r.text = append(r.text, argHole)
}

// constant reads a constant, and leaves no trace of it in text or args.
func (r *reader) constant(t *typ) ir.Operand {
	if t.is(intType) {
		if bits, ok := smallInt(r.tok.text, t.n); ok {
			g := r.internConstant(internKey{typ: t.id, bits: bits}, t, nil,
				func() *form { return intForm(t, bits, r.tok.text) })
			r.skip()
			return g.Operand()
		}
	}
	text, args := len(r.text), len(r.args)
	f := form{class: constantDef, detail: noDetail}
	r.enter()
	t = r.constantBody(&f, t)
	r.leave()
	end, elems := len(r.text), r.args[args:]
	var o ir.Operand
	if f.name == "blockaddress" && r.depth == 0 && r.body != nil && elems[0] == r.f.Global.Operand() {
		o = ir.Operand{Kind: ir.LabelRef, N: uint32(r.label(f.label))}
	} else {
		for _, e := range elems {
			r.text = binary.LittleEndian.AppendUint32(r.text, e.N)
		}
		key := internKey{typ: t.global(), text: string(r.text[text:])}
		o = r.internConstant(key, t, elems, func() *form { return finishConstant(f, t, key.text[:end-text]) }).Operand()
	}
	r.text, r.args = r.text[:text], r.args[:args]
	return o
}

func (r *reader) internConstant(key internKey, t *typ, args []ir.Operand, build func() *form) ir.Global {
	g, ok := r.d.interned[key]
	if !ok {
		f := build()
		def := &r.instrs.clone(ir.Instr{Op: f, Args: r.operands.clone(args...)})[0]
		g = r.addGlobal(ir.GlobalDef{Symbol: ir.Symbol{Type: t.global()}, Def: def})
		r.d.interned[key] = g
		if f.name == "blockaddress" {
			r.labels = append(r.labels, def)
		}
	}
	return g
}

func intForm(t *typ, bits uint64, text string) *form {
	return &form{name: intConst, class: constantDef, typ: t, bits: bits, text: text, detail: noDetail}
}

// finishConstant completes the form of a constant of type t.
func finishConstant(f form, t *typ, text string) *form {
	if f.typ == nil {
		f.typ = t
	}
	f.text, f.attached = text, len(text)
	return &f
}

// smallInt parses an integer of a given width, if 64 bits can hold it.
func smallInt(text string, width uint64) (bits uint64, ok bool) {
	switch {
	case text == "true":
		return 1, true
	case text == "false" || text == zeroConst:
		return 0, true
	case text == "" || !isDigit(text[len(text)-1]) && !isHexInt(text):
		return 0, false
	}
	bits, err := strconv.ParseUint(strings.TrimPrefix(text, "-"), 10, 64)
	if err != nil {
		return bigInt(text, width)
	}
	if text[0] == '-' {
		return truncate(-bits, width), width <= 64
	}
	return truncate(bits, width), true
}

func isHexInt(text string) bool {
	return strings.HasPrefix(text, "u0x") || strings.HasPrefix(text, "s0x")
}

// bigInt is smallInt for hexadecimal and for numbers that their type truncates.
func bigInt(text string, width uint64) (uint64, bool) {
	const longest = 64
	base, digits := 10, text
	if isHexInt(text) {
		base, digits = 16, text[3:]
	}
	if len(digits) > longest {
		return 0, false
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return 0, false
	}
	if text[0] == 's' && n.Sign() > 0 { // its highest set bit is the sign
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
	}
	fits := width <= 64 || n.IsUint64()
	return truncate(n.And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64(), width), fits
}

func truncate(bits, width uint64) uint64 { return bits & (1<<width - 1) }

// constantBody reads any constant but a small integer into f, and returns its
// type. t is nil where the syntax leaves the type to the constant.
func (r *reader) constantBody(f *form, t *typ) *typ {
	switch word := r.tok.text; {
	case r.tok.kind == tNumber || isHexInt(word):
		r.numeral(f, t)
	case r.tok.kind == tMeta && t.is(metadataType):
		f.name = metadataConst
		r.node(f)
	case r.tok.kind == '[' || r.tok.kind == '{' || r.tok.kind == '<':
		f.name = aggregateConst
		r.aggregate()
	case r.tok.kind != tWord:
		r.expected("a value")
	case word == "c":
		r.take()
		f.name, f.more().data = stringConst, r.quoted()
	case word == "asm":
		for f.name = r.take(); r.tok.kind == tWord; {
			r.take()
		}
		r.quoted()
		r.expect(',')
		r.quoted()
	case word == "blockaddress":
		f.name = r.take()
		r.blockAddress(f)
	case word == "dso_local_equivalent" || word == "no_cfi":
		f.name = r.take()
		r.operand(t)
	case word == "splat" || word == "ptrauth":
		return r.expression(f, t)
	case constantWords[word]:
		f.name = r.take()
	case opcodes[word] != unknownOp && !r.tok.first || r.peek().kind == '(':
		return r.expression(f, t)
	case opcodes[word] != unknownOp && flagWords[r.peek().text] != 0:
		return r.expression(f, t)
	default:
		r.expected("a value")
	}
	return t
}

// numeral reads a float or a wide integer.
func (r *reader) numeral(f *form, t *typ) {
	text := r.tok.text
	hex, isHex := strings.CutPrefix(text, "0x")
	var err error
	switch {
	case t.is(intType) && (isHexInt(text) || strings.Trim(text[1:], "0123456789") == ""):
		f.name = wideConst
	case !t.is(floatType):
		r.fail("%s is not a value of this type", r.found())
	case isHex && hex != "" && strings.ContainsAny(hex[:1], "HRKLM"):
		f.name = rawFloatConst
	case isHex:
		f.name = floatConst
		f.bits, err = strconv.ParseUint(hex, 16, 64)
	default:
		var x float64
		if x, err = strconv.ParseFloat(text, 64); math.IsInf(x, 0) {
			err = nil
		}
		f.name, f.bits = floatConst, math.Float64bits(x)
	}
	if err != nil {
		r.expected("a number")
	}
	r.take()
}

func (r *reader) aggregate() {
	element := func() { r.typed() }
	switch open := r.take(); {
	case open == "[":
		r.list(']', element)
	case open == "{":
		r.list('}', element)
	case r.tok.kind == '{':
		r.take()
		r.list('}', element)
		r.expect('>')
	default:
		r.list('>', element)
	}
}

func (r *reader) blockAddress(f *form) {
	r.expect('(')
	if r.tok.kind != tGlobal {
		r.expected("a function")
	}
	r.operand(nil)
	r.expect(',')
	if r.tok.kind != tLocal {
		r.expected("a label")
	}
	f.more().label, f.more().block = r.symbol(), ir.NoBlock
	r.take()
	r.expect(')')
}

// expression reads a constant expression: an opcode, its keywords, and its
// operands in parentheses.
func (r *reader) expression(f *form, t *typ) *typ {
	f.name = r.take()
	for r.tok.kind == tWord {
		switch {
		case r.tok.text == "inrange":
			r.attribute(f)
		case opcodes[f.name] == compareOp:
			f.pred = r.take()
		default:
			f.flags |= flagWords[r.take()]
		}
	}
	r.expect('(')
	var own *typ
	r.list(')', func() {
		r.acceptWord("inrange")
		if r.tok.kind == tNumber {
			d := f.more()
			d.indices = append(d.indices, r.number())
			return
		}
		operand := r.typ()
		if r.tok.kind == ',' {
			f.typ = operand
			return
		}
		r.operand(operand)
		if r.acceptWord("to") {
			own = r.typ()
		} else if own == nil {
			own = operand
		}
	})
	if f.name == "getelementptr" && f.typ == nil {
		f.typ = own.scalar().elem(0)
	}
	if t == nil {
		return own
	}
	return t
}

// resolveLabels finds the block of each blockaddress constant.
func (r *reader) resolveLabels() {
	byFunc := map[ir.Global][]*form{}
	for _, def := range r.labels {
		g := ir.Global(def.Args[0].N)
		byFunc[g] = append(byFunc[g], formOf(def))
	}
	for _, f := range r.m.Funcs {
		if len(byFunc[f.Global]) == 0 {
			continue
		}
		blocks := make(map[ir.Symbol]ir.BlockID, len(f.Labels))
		for b, s := range f.Labels {
			blocks[s] = ir.BlockID(b)
		}
		keys := addressKeys(f)
		for _, address := range byFunc[f.Global] {
			if b, ok := blocks[address.label]; ok {
				address.block, address.key = b, keys[b]
			}
		}
	}
}

// addressKeys tells the targets of f's first indirectbr apart by their places
// in it, which renumbering leaves alone.
func addressKeys(f *ir.Func) map[ir.BlockID]string {
	keys := map[ir.BlockID]string{}
	for b := range f.Blocks() {
		if formOf(b.Term()).name == "indirectbr" {
			for i, to := range b.Targets() {
				keys[to] = "blockaddress " + strconv.Itoa(i)
			}
			break
		}
	}
	return keys
}
