package interp

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/cfgstep/cfgstep/model/ir"
)

// An address has an object's id in its upper half, and a signed offset below.
// The id of a variable is a hash of its name, so that two programs agree on it.
// An id that nothing has is an input of its own.
const (
	firstVariable = 1 << 16
	firstLocal    = 1 << 30
	firstHeap     = 1 << 31
	nullSize      = 4096
)

func objectOf(address uint64) uint32 { return uint32((address + 1<<31) >> 32) }
func offsetOf(address uint64) int64  { return int64(int32(address)) }
func addressOf(id uint32) uint64     { return uint64(id) << 32 }

// Fill says what a variable holds where it was neither initialized nor written.
type Fill uint8

// The fills.
const (
	Unset  Fill = iota // undefined bits
	Zeroed             // zeros
	Given              // the input of the variable's name
	Preset             // zeros; an input may replace these and the initial values
)

// A Variable is memory that lasts for a whole run.
type Variable struct {
	Name     string // the same in each version of the program, if it is an input or observed
	Size     int64  // in bytes; 0 if any offset will do
	Fill     Fill
	PerLane  bool
	Observed bool // what is written to it is a result
	ReadOnly bool
	Doubt    string   // if not empty, why its contents and its being observed are a guess
	Func     *ir.Func // the function whose address it stands for
}

type variable struct {
	Variable
	id      uint32
	doubt   mark
	initial object
}

func (v *variable) isInput() bool { return v.Fill >= Given }

const (
	pageSize = 64
	pageCost = int(unsafe.Sizeof(page{}))
)

// A page holds some bytes of an object. Each mask has a bit for each byte.
type page struct {
	present, written, floats uint64
	bits, undef              [pageSize + 8]byte // padded, so that 8 can be read anywhere
	marks                    [pageSize]mark
}

// An object is a variable in one run, a local, or a block of the heap.
type object struct {
	v      *variable // nil in a local or on the heap
	name   string    // of a variable, with its lane
	size   int64     // negative if any offset will do
	zeroed bool
	first  page
	pages  map[int64]*page // the others
}

func (o *object) existing(index int64) *page {
	if index == 0 {
		return &o.first
	}
	return o.pages[index]
}

// page returns the page with an offset, and the place in it.
func (o *object) page(offset int64) (*page, uint) {
	p := o.existing(offset >> 6)
	if p == nil {
		if p = new(page); o.pages == nil {
			o.pages = map[int64]*page{}
		}
		o.pages[offset>>6] = p
	}
	return p, uint(offset & (pageSize - 1))
}

func (o *object) forget() { o.first.present, o.first.written, o.pages = 0, 0, nil }

func (p *page) get(at, size uint) cell {
	keep := ones(8 * int(size))
	c := cell{bits: binary.LittleEndian.Uint64(p.bits[at:]) & keep, undef: binary.LittleEndian.Uint64(p.undef[at:]) & keep}
	for _, m := range p.marks[at : at+size] {
		c.mark = max(c.mark, m)
	}
	return c
}

func (p *page) set(at, size uint, c cell) {
	for i := at; i < at+size; i++ {
		p.bits[i], p.undef[i], p.marks[i] = byte(c.bits), byte(c.undef), c.mark
		c.bits, c.undef = c.bits>>8, c.undef>>8
	}
}

// stored notes that the program has set some bytes, as scalars of one type.
func (p *page) stored(at, size uint, s Scalar) {
	span := ones(int(size)) << at
	p.present, p.written, p.floats = p.present|span, p.written|span, p.floats&^span
	if s == (Scalar{Float, 32}) {
		p.floats |= span
	}
}

func (c cell) from(byteIndex uint) cell {
	return cell{c.bits >> (8 * byteIndex), c.undef >> (8 * byteIndex), c.mark}
}

func bytesOf(s Scalar) uint { return uint(s.Bits+7) / 8 }

// write stores a scalar of up to 64 bits.
func (o *object) write(offset int64, s Scalar, c cell) {
	for size := bytesOf(s); size > 0; {
		p, at := o.page(offset)
		n := min(size, pageSize-at)
		p.set(at, n, c)
		p.stored(at, n, s)
		c, offset, size = c.from(n), offset+int64(n), size-n
	}
}

// read returns a scalar of up to 64 bits, and first fills in what it lacks.
func (run *Run) read(o *object, offset int64, s Scalar) (c cell) {
	size := bytesOf(s)
	if p, at := o.page(offset); at+size <= pageSize && p.present>>at&ones(int(size)) == ones(int(size)) {
		c = p.get(at, size)
	} else {
		c = run.fill(o, offset, s)
	}
	c.bits, c.undef = c.bits&ones(s.Bits), c.undef&ones(s.Bits)
	return c
}

func (run *Run) fill(o *object, offset int64, s Scalar) (c cell) {
	var origin mark
	if o.v != nil && o.v.isInput() {
		origin = max(run.draw(o, offset, s), o.v.doubt)
	}
	for i := range bytesOf(s) {
		p, at := o.page(offset + int64(i))
		if p.present>>at&1 == 0 {
			b := run.initialByte(o, offset+int64(i))
			b.mark = max(b.mark, origin)
			p.set(at, 1, b)
			p.present |= 1 << at
		}
		b := p.get(at, 1)
		c = cell{c.bits | b.bits<<(8*i), c.undef | b.undef<<(8*i), max(c.mark, b.mark)}
	}
	return c
}

func (run *Run) initialByte(o *object, offset int64) cell {
	if o.v != nil {
		if o.v.isInput() {
			if w, ok := run.input.words[place{o.name, offset >> 2}]; ok {
				return cell{bits: uint64(w.bits)}.from(uint(offset & 3))
			}
		}
		if p, at := o.v.initial.existing(offset>>6), uint(offset&(pageSize-1)); p != nil && p.present>>at&1 != 0 {
			return p.get(at, 1)
		}
	}
	if o.zeroed {
		return cell{}
	}
	return undefined(8)
}

func laneName(name string, lane int) string {
	if lane == 0 {
		return name
	}
	return fmt.Sprint(name, ".lane", lane)
}

func (v *variable) instance(name string) *object {
	o := &object{v: v, name: name, size: v.Size, zeroed: v.Fill != Unset}
	if v.Size == 0 {
		o.size = -1
	}
	return o
}

// object returns the object with an id, or nil if there is none any more.
func (l *lane) object(id uint32) *object {
	if id >= firstLocal && id < firstHeap {
		if i := int(id - firstLocal); i < len(l.locals) {
			return l.locals[i]
		}
		return nil
	}
	o := l.shared[id]
	if o == nil {
		o = l.private[id]
	}
	if o != nil || id >= firstHeap && id < firstHeap+l.allocations {
		return o
	}
	v := l.program.byID[id]
	if v == nil {
		v = &variable{Variable: Variable{Name: fmt.Sprint("memory", id), Fill: Given, Observed: true}, id: id}
	}
	l.hold(pageCost)
	if o = v.instance(v.Name); v.PerLane {
		if o.name = laneName(v.Name, l.index); l.private == nil {
			l.private = map[uint32]*object{}
		}
		l.private[id] = o
	} else {
		l.shared[id] = o
	}
	if v.Observed {
		l.observed = append(l.observed, o)
	}
	return o
}

// reach returns the object and the offset of an access, which must be valid.
func (l *lane) reach(pointer *cell, extra, size int64) (*object, int64) {
	if pointer.poisoned() {
		l.fail(pointer.mark, "it uses an address that is poison or out of bounds")
	} else if pointer.undef != 0 {
		l.guess("an address is valid")
	}
	id, offset := objectOf(pointer.bits), offsetOf(pointer.bits)+extra
	if id == 0 && offset < nullSize && l.program.traits.NullIsInvalid {
		l.fail(pointer.mark, "it uses a null pointer")
	}
	o := l.object(id)
	if o == nil {
		l.fail(pointer.mark, "it uses memory that is gone")
	}
	if o.size >= 0 && (offset < 0 || offset+size > o.size) {
		l.fail(pointer.mark, "it goes out of the bounds of "+l.program.addressText(addressOf(id)))
	}
	for index := offset >> 6; index <= (offset+size-1)>>6; index++ {
		if o.existing(index) == nil {
			l.hold(pageCost)
		}
	}
	return o, offset
}

func (l *lane) load(pointer *cell, extra int64, s Scalar) cell {
	o, offset := l.reach(pointer, extra, int64(bytesOf(s)))
	c := l.read(o, offset, s)
	if len(l.input.words) > maxInputWords+l.input.given {
		l.stop(Exhausted, fmt.Sprintf("it reads more than %d words of input", maxInputWords))
	}
	c.mark = max(c.mark, pointer.mark.throughAddress())
	return c
}

// store returns the object and the offset that it wrote to.
func (l *lane) store(pointer *cell, extra int64, s Scalar, c cell) (*object, int64) {
	o, offset := l.reach(pointer, extra, int64(bytesOf(s)))
	if o.v != nil && o.v.ReadOnly {
		l.fail(pointer.mark, "it writes to the constant "+o.name)
	}
	l.rely(pointer.mark)
	o.write(offset, s, c)
	return o, offset
}

// stores runs a store, and those straight after it that go on with an array in
// the same page. They need none of its checks.
func (l *lane) stores(f *frame, first *instr) {
	s := first.scalar()
	o, offset := l.store(&f.regs[first.a], int64(first.aux), s, f.regs[first.b])
	if f.fn.code[f.pc].op != opStore {
		return
	}
	p, start := o.page(offset)
	size, room := bytesOf(s), uint(pageSize)
	if o.size >= 0 {
		room = min(room, start+uint(o.size-offset))
	}
	at, aux, done := start+size, first.aux+int32(size), int32(0)
	for code, r := f.fn.code[f.pc:], f.regs; at+size <= room; at, aux, done = at+size, aux+int32(size), done+1 {
		in := &code[done]
		if in.op != opStore || in.a != first.a || in.aux != aux || in.scalar() != s {
			break
		}
		p.set(at, size, r[in.b])
	}
	p.stored(start, min(at, pageSize)-start, s)
	f.pc += done
}

// allocate makes a local, which lasts until the function returns.
func (l *lane) allocate(size int64) cell {
	l.hold(pageCost)
	n := len(l.locals)
	if n == cap(l.locals) || l.locals[:n+1][n] == nil {
		l.locals = append(l.locals, new(object))
	}
	l.locals = l.locals[:n+1]
	l.locals[n].forget()
	l.locals[n].size = size
	return cell{bits: addressOf(firstLocal + uint32(n)), mark: addressDoubt}
}

// variable returns the variable of v's name, and whether it is new.
func (p *Program) variable(v Variable) (*variable, bool) {
	if old := p.variables[v.Name]; old != nil {
		return old, false
	}
	fresh := &variable{Variable: v, id: firstVariable + uint32(hashText(v.Name)%(firstLocal/2))}
	for p.byID[fresh.id] != nil {
		fresh.id++
	}
	if v.Doubt != "" {
		fresh.doubt = p.doubt(v.Doubt)
	}
	p.variables[v.Name], p.byID[fresh.id] = fresh, fresh
	return fresh, true
}

func (p *Program) addressText(address uint64) string {
	id, text := objectOf(address), ""
	switch v := p.byID[id]; {
	case address == 0:
		return "null"
	case v != nil:
		text = "&" + v.Name
	case id >= firstHeap:
		text = "the heap"
	case id >= firstLocal:
		text = "a local"
	default:
		text = fmt.Sprint("&memory", id)
	}
	if offset := offsetOf(address); offset != 0 {
		text += fmt.Sprintf("%+d", offset)
	}
	return text
}
