package llvm

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A builder makes instructions in the syntax of the file that was read.
type builder struct {
	e     *ir.Editor
	d     *dialect
	added map[internKey]ir.Global // the types and constants that passes added
	forms map[string]*form
}

func (d *dialect) Builder(e *ir.Editor) ir.Builder {
	b := &builder{e: e, d: d, added: map[internKey]ir.Global{}, forms: map[string]*form{}}
	for i, g := range e.Module().Globals[d.globals:] {
		b.added[keyOfAdded(g.Def, g.Type)] = ir.Global(d.globals + i)
	}
	return b
}

// keyOfAdded returns the key of a type or a constant.
func keyOfAdded(def *ir.Instr, t ir.Global) internKey {
	f := formOf(def)
	if f.name == intConst {
		return internKey{typ: t, bits: f.bits}
	}
	return constantKey(t, f.text, def.Args)
}

// constantKey returns the key that the reader gives a constant.
func constantKey(t ir.Global, text string, args []ir.Operand) internKey {
	key := []byte(text)
	for _, o := range args {
		key = binary.LittleEndian.AppendUint32(key, o.N)
	}
	return internKey{typ: t, text: string(key)}
}

// intern returns the global with a key, and adds it if the module lacks it.
func (b *builder) intern(key internKey, def func() *ir.Instr) ir.Global {
	g := cmp.Or(b.d.interned[key], b.added[key])
	if g == ir.NoGlobal {
		g = b.e.NewGlobal("", key.typ, def())
		b.added[key] = g
	}
	return g
}

func (b *builder) internType(t typ) ir.Global {
	return b.intern(internKey{text: t.text}, func() *ir.Instr {
		fresh := new(t)
		fresh.id = ir.Global(len(b.e.Module().Globals))
		return fresh.def()
	})
}

// typ returns the type that g is. An unknown type is void, which LLVM rejects.
func (b *builder) typ(g ir.Global) *typ {
	if t := typeOf(b.e.Module(), g); t != nil {
		return t
	}
	return b.typ(b.internType(typ{kind: voidType, text: "void"}))
}

func (b *builder) typeOf(o ir.Operand) *typ {
	if o.Kind == ir.LabelRef {
		byteType := b.typ(b.internType(typ{kind: intType, n: 8, text: "i8"}))
		return b.typ(b.internType(b.d.addressOf(byteType, b.d.info(b.e.Func()).space)))
	}
	return b.typ(b.e.Module().TypeOf(b.e.Func(), o))
}

func (b *builder) IntType() ir.Global { return b.internType(typ{kind: intType, n: 32, text: "i32"}) }

func (b *builder) BoolType() ir.Global { return b.internType(typ{kind: intType, n: 1, text: "i1"}) }

func (b *builder) Const(g ir.Global, bits uint64) ir.Operand {
	t := b.typ(g)
	bits = truncate(bits, t.n)
	return b.intern(internKey{typ: t.id, bits: bits}, func() *ir.Instr {
		text := strconv.FormatUint(bits, 10)
		if t.n == 1 {
			text = strconv.FormatBool(bits != 0)
		} else if t.n <= 64 {
			text = strconv.FormatInt(int64(bits<<(64-t.n))>>(64-t.n), 10)
		}
		return &ir.Instr{Op: intForm(t, bits, text)}
	}).Operand()
}

func (b *builder) Case(t ir.Global, bits uint64) ir.Operand { return b.Const(t, bits) }

func (b *builder) Undef(g ir.Global) ir.Operand {
	return b.constantOf("undef", b.typ(g), "undef", nil)
}

// instr makes an instruction from the parts of its text, the first of which
// is the mnemonic.
func (b *builder) instr(f form, effect ir.Effect, args []ir.Operand, parts ...string) ir.Instr {
	text := strings.Join(parts, " ")
	shared := b.forms[text]
	if shared == nil {
		shared = new(f)
		shared.name = parts[0]
		shared.class = opcodes[parts[0]]
		shared.detail = noDetail
		shared.text = text
		shared.attached = len(text)
		shared.args = len(args)
		shared.key = shared.Key()
		b.forms[text] = shared
	}
	return ir.Instr{Op: shared, Args: args, Effect: effect}
}

func (b *builder) withResult(name string, t ir.Global, in ir.Instr) ir.Instr {
	in.Results = []ir.Value{b.e.NewValue(name, t)}
	return in
}

// The holes for an operand that is last, and for one that is not.
const (
	last  = string(argHole)
	inner = last + ","
)

func (b *builder) Variable(name string, g ir.Global) ir.Instr {
	t, space := b.typ(g), b.d.layout.space("A")
	text := t.text
	if space != 0 {
		text += fmt.Sprintf(", addrspace(%d)", space)
	}
	in := b.instr(form{typ: t}, ir.Variable, nil, "alloca", text)
	return b.withResult(name, b.internType(b.d.addressOf(t, space)), in)
}

func (b *builder) Load(name string, g ir.Global, addr ir.Operand) ir.Instr {
	t, types := b.typ(g), b.typeOf(addr).text
	if !b.d.impliedTypes {
		types = t.text + ", " + types
	}
	return b.withResult(name, g, b.instr(form{typ: t}, ir.Load, []ir.Operand{addr}, "load", types, last))
}

func (b *builder) Store(addr, v ir.Operand) ir.Instr {
	t := b.typeOf(v)
	return b.instr(form{typ: t}, ir.Store, []ir.Operand{addr, v}, "store", t.text, inner, b.typeOf(addr).text, last)
}

func (b *builder) Equal(name string, x, y ir.Operand) ir.Instr {
	in := b.instr(form{pred: "eq"}, ir.Pure, []ir.Operand{x, y}, "icmp", "eq", b.typeOf(x).text, inner, last)
	return b.withResult(name, b.BoolType(), in)
}

func (b *builder) binary(op, name string, x, y ir.Operand) ir.Instr {
	t := b.typeOf(x)
	return b.withResult(name, t.id, b.instr(form{}, ir.Pure, []ir.Operand{x, y}, op, t.text, inner, last))
}

func (b *builder) Not(name string, x ir.Operand) ir.Instr {
	return b.binary("xor", name, x, b.Const(b.BoolType(), 1))
}

func (b *builder) And(name string, x, y ir.Operand) ir.Instr { return b.binary("and", name, x, y) }

func (b *builder) Or(name string, x, y ir.Operand) ir.Instr { return b.binary("or", name, x, y) }

func (b *builder) Select(name string, cond, yes, no ir.Operand) ir.Instr {
	t := b.typeOf(yes)
	args := []ir.Operand{cond, yes, no}
	in := b.instr(form{}, ir.Pure, args, "select", b.typeOf(cond).text, inner, t.text, inner, t.text, last)
	return b.withResult(name, t.id, in)
}

func (b *builder) Clone(in *ir.Instr) ir.Instr {
	c := in.Copy()
	if len(in.Results) == 0 {
		return c
	}
	old := b.e.Func().Values[in.Results[0]]
	return b.withResult(old.Name, old.Type, c)
}
