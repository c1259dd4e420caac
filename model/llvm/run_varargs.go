package llvm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// A caller lays the variable arguments out in memory, as an ABI does with those
// that do not fit in registers, and passes their address as one more argument.
// va_start says that the registers are used up, so the code that a front end
// writes for va_arg finds them all there.

// A vaList says how a target's va_list is laid out.
type vaList struct {
	size, area int64 // its bytes, and where it holds the address of the next argument
	usedUp     []vaField
}

type vaField struct {
	offset int64
	value  uint64
}

func (s *semantics) vaList() vaList {
	switch unix := !strings.Contains(s.triple, "windows"); {
	case strings.HasPrefix(s.triple, "x86_64") && unix:
		return vaList{24, 8, []vaField{{0, 48}, {4, 176}}}
	case strings.HasPrefix(s.triple, "aarch64") && unix && !strings.Contains(s.triple, "apple"):
		return vaList{32, 0, []vaField{{24, 0}, {28, 0}}}
	}
	return vaList{size: s.vaSlot()}
}

// vaSlot returns the bytes that an argument takes at least.
func (s *semantics) vaSlot() int64 { return int64(s.target.pointerBits(0) / 8) }

var plainPointer = &typ{kind: pointerType, text: "ptr"}

// passed returns the arguments of a call to a function of the module.
func (l lowering) passed() sem.Value {
	if !l.f.typ.variadic {
		return l.all()
	}
	b, fixed := l.b, len(l.f.typ.elems)-1
	offsets, size := make([]int64, len(l.values)), int64(0)
	for i := fixed; i < len(l.values); i++ {
		sh := l.shape(cmp.Or(byval(l.f, i), l.types[i]))
		offsets[i] = roundUp(size, max(sh.align, l.vaSlot()))
		size = offsets[i] + roundUp(sh.size, l.vaSlot())
	}
	area := b.Allocate(b.Const(sem.I64, uint64(size)))
	for i := fixed; i < len(l.values); i++ {
		at := b.Offset(area, b.Const(sem.I64, uint64(offsets[i])))
		if t := byval(l.f, i); t != nil {
			b.Copy(at, l.at(i), b.Const(sem.I64, uint64(l.shape(t).size)))
		} else {
			l.store(sem.Access{}, at, l.types[i], l.values[i])
		}
	}
	return append(slices.Concat(l.values[:fixed]...), area)
}

// overArea returns what is left of a call's promises once its variable arguments lie in a local of the caller.
func (l lowering) overArea(c sem.Contract) sem.Contract {
	if l.f.typ.variadic {
		fixed := slices.Concat(l.values[:len(l.f.typ.elems)-1]...)
		cells := 0
		for _, x := range fixed {
			cells += l.b.Scalar(x).Limbs()
		}
		c.Params = c.Params[:min(cells, len(c.Params))]
		c.Promise &^= sem.NoCallerLocals
	}
	return c
}

// vaArea returns the address at which a va_list holds that of the next argument.
func (l lowering) vaArea(list sem.Reg) sem.Reg {
	return l.b.Offset(list, l.b.Const(sem.I64, uint64(l.vaList().area)))
}

// vaNext returns the address of the next argument, given a va_list as a function gets it.
func (l lowering) vaNext(list sem.Reg) sem.Reg {
	if l.vaList().usedUp == nil { // it is only a pointer, and is passed by value
		return list
	}
	return l.b.Load(l.vaArea(list), 0, sem.Ptr)
}

func (l lowering) vaStart(list sem.Reg) {
	if !l.head(l.b.Func()).typ.variadic {
		sem.Refuse("the function has no variable arguments")
	}
	l.b.Set(list, l.b.Zero(sem.I8), l.b.Const(sem.I64, uint64(l.vaList().size)))
	for _, field := range l.vaList().usedUp {
		l.b.Store(list, field.offset, l.b.Const(sem.I32, field.value))
	}
	l.store(sem.Access{}, l.vaArea(list), plainPointer, sem.Value{l.body.varargs})
}

func (l lowering) vaArg(list sem.Reg, t *typ) sem.Value {
	b, sh := l.b, l.shape(t)
	at := l.load(sem.Access{}, l.vaArea(list), plainPointer)[0]
	if sh.align > l.vaSlot() {
		at = b.Offset(at, b.Op(sem.And, b.Negate(b.Retype(at, sem.I64)), b.Const(sem.I64, uint64(sh.align-1))))
	}
	l.store(sem.Access{}, l.vaArea(list), plainPointer, sem.Value{b.Offset(at, b.Const(sem.I64, uint64(roundUp(sh.size, l.vaSlot()))))})
	return l.load(sem.Access{}, at, t)
}
