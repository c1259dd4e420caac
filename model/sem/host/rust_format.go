package host

import (
	"strings"
	"unicode/utf8"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds the core of Rust's formatting, as core::fmt of Rust 1.95 lays it out: templates,
// the Formatter and where it writes to. With a Formatter from the input, these functions are calls to the outside.

// The fields of a Formatter, and the methods in the vtables of Write and of Debug.
const (
	formatterOutput, formatterVtable, formatterOptions, formatterSize = 0, 8, 16, 24

	firstMethod = 24
)

// options are those of a Formatter: the fill, the flags, the width and the precision.
type options uint64

// The flags.
const (
	signPlus     options = 1 << 21
	alternate    options = 1 << 23
	zeroPadded   options = 1 << 24
	hasPrecision options = 1 << 28

	fillMask, alignShift, widthShift, precisionShift = 1<<21 - 1, 29, 32, 48

	defaultOptions = ' ' | unaligned<<alignShift
)

// The alignments.
const (
	alignLeft = iota
	alignRight
	alignCenter
	unaligned
)

func (o options) has(flag options) bool { return o&flag != 0 }

func (o options) width() int { return int(uint16(o >> widthShift)) }

// precision is negative if there is none.
func (o options) precision() int {
	if !o.has(hasPrecision) {
		return -1
	}
	return int(o >> precisionShift)
}

// pad fills the field, with an alignment that holds unless the options have one.
func (o options) pad(text string, align options) string {
	if own := o >> alignShift & unaligned; own != unaligned {
		align = own
	}
	missing := max(o.width()-utf8.RuneCountInString(text), 0)
	before := [...]int{alignLeft: 0, alignRight: missing, alignCenter: missing / 2}[align]
	fill := string(rune(o & fillMask))
	return strings.Repeat(fill, before) + text + strings.Repeat(fill, missing-before)
}

// A textBuffer collects the text of a Formatter that the host has made.
type textBuffer struct {
	text []byte
	from sem.Cell // what the text depends on
}

const bufferVtable = "the vtable of a buffer"

// The operations behind the methods of a buffer.
const (
	writeString = "write_str"
	writeChar   = "write_char"
	writeFormat = "write_fmt"
)

var bufferOps = map[string]Op{
	writeString: func(c *Call) { c.writerOf(c.args[0]).write(c.bytes(c.args[1], c.size(2))) },
	writeChar:   func(c *Call) { c.writerOf(c.args[0]).write(string(rune(c.args[1].Bits))) },
	writeFormat: func(c *Call) {
		f := c.writerOf(c.args[0])
		f.expand(c.args[1], c.args[2])
		f.report()
	},
}

func bufferVariables() map[string]variable {
	v := sem.Variable{Size: firstMethod + 3*8, Fill: sem.Zeroed, ReadOnly: true, Exported: true}
	return map[string]variable{bufferVtable: {v, func(b *sem.Builder, address sem.Reg) {
		method := func(name string, params ...sem.Scalar) sem.Reg {
			return b.Synthetic(name, params, func(b *sem.Builder, x sem.Value) sem.Value {
				return b.Host(name, "", x, sem.Type{sem.Bool})
			})
		}
		b.Initialize(address, firstMethod, method(writeString, sem.Ptr, sem.Ptr, sem.I64))
		b.Initialize(address, firstMethod+8, method(writeChar, sem.Ptr, sem.I32))
		b.Initialize(address, firstMethod+16, method(writeFormat, sem.Ptr, sem.Ptr, sem.Ptr))
	}}}
}

// A formatter is a Formatter that an operation has read or made.
type formatter struct {
	*Call
	options
	output, vtable sem.Cell
	failed         bool
}

func (c *Call) writerOf(output sem.Cell) *formatter {
	return &formatter{Call: c, options: defaultOptions, output: output, vtable: c.Address(bufferVtable)}
}

func (c *Call) formatterAt(address sem.Cell) *formatter {
	return &formatter{
		Call: c, options: options(c.number(address, formatterOptions, sem.I64)),
		output: c.pointer(address, formatterOutput), vtable: c.pointer(address, formatterVtable),
	}
}

// isOwnVtable reports whether a vtable is one of the program or of the host.
func (c *Call) isOwnVtable(vtable sem.Cell) bool {
	name := c.NameOf(vtable)
	return vtable.IsDefined() && (name == bufferVtable || strings.HasPrefix(name, "@"))
}

// formats returns the row of a function that writes to the Formatter in an argument, and returns whether that failed.
func formats(params string, arg int, do func(f *formatter)) Function {
	row := runs("b:"+params, func(c *Call) {
		f := c.formatterAt(c.args[arg])
		do(f)
		f.report()
	}, bufferVtable)
	row.Applies = func(c *Call) bool { return c.isOwnVtable(c.Load(c.args[arg], formatterVtable, sem.Ptr)) }
	return row
}

func (f *formatter) report() {
	if f.failed {
		f.results[0].Bits = 1
	}
}

// call calls a function that returns a fmt::Result, unless one has failed.
func (f *formatter) call(function sem.Cell, args ...sem.Cell) {
	if !f.failed {
		result := f.Call.Call(function, args...)[0]
		f.Decide(result)
		f.failed = result.Bits != 0
	}
}

func (f *formatter) write(text string) {
	f.Spend(len(text), 0)
	if b := f.buffers[f.output.Bits]; b != nil {
		f.Spend(0, len(text))
		b.text = append(b.text, text...)
		b.from = sem.Summary([]sem.Cell{b.from, f.taken})
		return
	}
	if text == "" {
		return
	}
	block := f.Allocate(int64(len(text)), 1, false)
	f.Call.write(block, text)
	f.call(f.pointer(f.vtable, firstMethod), f.output, block, f.derived(uint64(len(text))))
	f.Free(block)
}

// format calls a method of a formatting trait on a value.
func (f *formatter) format(value, method sem.Cell) {
	object := f.Allocate(formatterSize, mallocAlign, false)
	f.Store(object, formatterOutput, sem.Ptr, f.output)
	f.Store(object, formatterVtable, sem.Ptr, f.vtable)
	f.Store(object, formatterOptions, sem.I64, sem.Cell{Bits: uint64(f.options)})
	f.call(method, value, object)
	f.Free(object)
}

// collect returns what some code writes to a new buffer, and whether it failed.
func (c *Call) collect(o options, do func(f *formatter)) (text string, failed bool) {
	f, b := c.writerOf(c.Allocate(1, 1, false)), new(textBuffer)
	f.options = o
	if c.buffers == nil {
		c.buffers = map[uint64]*textBuffer{}
	}
	c.buffers[f.output.Bits] = b
	do(f)
	delete(c.buffers, f.output.Bits)
	c.Free(f.output)
	c.take(b.from)
	return string(b.text), f.failed
}

// The first byte of each part of a template is the length of some text, or one of these.
const (
	longText    = 0x80
	placeholder = 0xC0
)

// The other bits of a placeholder say which fields follow it.
const (
	withFlags = 1 << iota
	withWidth
	withPrecision
	withIndex
	indirectWidth
	indirectPrecision
)

// expand writes a fmt::Arguments. If its second word is odd, that holds the length of a plain text.
func (f *formatter) expand(template, args sem.Cell) {
	const argumentSize, method, dynamicCount = 16, 8, 8
	if args.Bits&1 != 0 {
		f.write(f.bytes(template, int64(min(args.Bits>>1, widestField<<8))))
		return
	}
	next := func(s sem.Scalar) int64 {
		n := f.number(template, 0, s)
		template = plus(template, int64(s.Bytes()))
		return int64(n)
	}
	short := sem.Scalar{Bits: 16}
	for index, kind := int64(0), next(sem.I8); kind != 0 && !f.failed; kind = next(sem.I8) {
		if kind < placeholder {
			length := kind
			if kind == longText {
				length = next(short)
			}
			f.write(f.bytes(template, length))
			template = plus(template, length)
			continue
		}
		amount := func(present, indirect int64) options {
			if kind&present == 0 {
				return 0
			}
			if kind&indirect == 0 {
				return options(next(short))
			}
			return options(f.number(args, next(short)*argumentSize+dynamicCount, short))
		}
		f.options = defaultOptions
		if kind&withFlags != 0 {
			f.options = options(next(sem.I32))
		}
		f.options |= amount(withWidth, indirectWidth) << widthShift
		f.options |= amount(withPrecision, indirectPrecision) << precisionShift
		if kind&withIndex != 0 {
			index = next(short)
		}
		f.format(f.pointer(args, index*argumentSize), f.pointer(args, index*argumentSize+method))
		index++
	}
}

// expanded returns the text of the fmt::Arguments in two arguments.
func (c *Call) expanded(arg int) string {
	text, failed := c.collect(defaultOptions, func(f *formatter) { f.expand(c.args[arg], c.args[arg+1]) })
	if failed {
		c.Refuse("a formatting trait returns an error")
	}
	return text
}

func rustFormatRows() rows {
	write := runs("b:PPPP", func(c *Call) {
		f := &formatter{Call: c, output: c.args[0], vtable: c.args[1]}
		f.expand(c.args[2], c.args[3])
		f.report()
	}, bufferVtable)
	write.Applies = func(c *Call) bool { return c.isOwnVtable(c.args[1]) }
	return rows{
		"stdio::_print":  runs(":PP", func(c *Call) { c.print(standardOutput, c.expanded(0)) }, bufferVtable),
		"stdio::_eprint": runs(":PP", func(c *Call) { c.print(standardError, c.expanded(0)) }, bufferVtable),
		"fmt::write":     write,

		"format::format_inner": runs(":PPP", func(c *Call) { c.makeString(c.args[0], c.expanded(1)) }, bufferVtable),
		"Formatter::write_str": formats("PPl", 0, func(f *formatter) { f.write(f.bytes(f.args[1], f.size(2))) }),
		"Formatter::pad":       formats("PPl", 0, func(f *formatter) { f.padText(f.bytes(f.args[1], f.size(2))) }),
	}
}

// makeString makes a String that has no room to spare.
func (c *Call) makeString(object sem.Cell, text string) {
	const capacity, data, length = 0, 8, 16
	block := sem.Cell{Bits: 1}
	if text != "" {
		block = c.Allocate(int64(len(text)), mallocAlign, false)
		c.write(block, text)
	}
	c.Store(object, capacity, sem.I64, c.derived(uint64(len(text))))
	c.Store(object, data, sem.Ptr, block)
	c.Store(object, length, sem.I64, c.derived(uint64(len(text))))
}
