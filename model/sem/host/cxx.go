package host

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds the support that C++ itself needs, and the exception classes of
// its library. Such an object is a pointer to its vtable and one to its message,
// which is never freed.

var cxxRows = rows{
	"_Znwm _Znam _Znwj _Znaj":                             computes("p:z", allocate),
	"_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t":             computes("p:zp", allocate),
	"_ZnwmSt11align_val_t _ZnamSt11align_val_t":           points("p:zz", (*Call).allocateAligned),
	"_ZdlPv _ZdaPv":                                       lowers(":p", free),
	"_ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t":           lowers(":pp", free),
	"_ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj":                     lowers(":p_", free),
	"_ZdlPvSt11align_val_t _ZdaPvSt11align_val_t":         lowers(":p_", free),
	"_ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t":       lowers(":p__", free),
	"_ZnwmSt11align_val_tRKSt9nothrow_t":                  points("p:zzp", (*Call).allocateAligned),
	"_ZnamSt11align_val_tRKSt9nothrow_t":                  points("p:zzp", (*Call).allocateAligned),
	"_ZdlPvSt11align_val_tRKSt9nothrow_t":                 lowers(":p_p", free),
	"_ZdaPvSt11align_val_tRKSt9nothrow_t":                 lowers(":p_p", free),
	"_ZNSaIcEC1Ev _ZNSaIcEC2Ev _ZNSaIcED1Ev _ZNSaIcED2Ev": lowers(":p", nothing),
	"_ZNSaIcEC1ERKS_ _ZNSaIcEC2ERKS_":                     lowers(":pp", nothing),
	"_ZNSt8ios_base4InitC1Ev _ZNSt8ios_base4InitD1Ev":     lowers(":p", nothing),
	"__cxa_guard_abort":                                   lowers(":p", nothing),

	"__cxa_guard_acquire": computes("i:p", func(b *sem.Builder, x sem.Value) sem.Reg {
		return b.Convert(b.Compare(sem.Equal, b.Load(x[0], 0, sem.I8), b.Zero(sem.I8)), sem.I32, false)
	}),
	"__cxa_guard_release": lowers(":p", func(b *sem.Builder, x sem.Value) sem.Value {
		b.Store(x[0], 0, b.Const(sem.I8, 1))
		return nil
	}),
	"__dynamic_cast":  points("p:PPPl", (*Call).dynamicCast),
	"_ZSt9terminatev": runs(":", func(c *Call) { c.Exit("@_ZSt9terminatev", nil) }),
}

func (c *Call) allocateAligned() sem.Cell { return c.Allocate(c.size(0), c.alignment(1), false) }

// pointer reads a pointer that the operation is going to follow or to test.
func (c *Call) pointer(at sem.Cell, offset int64) sem.Cell {
	c.Spend(2, 0)
	p := c.Load(at, offset, sem.Ptr)
	c.Decide(sem.Cell{Bits: p.Bits, Undef: p.Undef, Taint: p.ThroughAddress()})
	return p
}

// number reads an integer on which all that the operation does then depends.
func (c *Call) number(at sem.Cell, offset int64, s sem.Scalar) uint64 {
	n := c.Load(at, offset, s)
	c.Decide(n)
	c.take(n)
	return n.Bits
}

func (c *Call) dynamicCast() sem.Cell {
	const offsetToTop, typeInfo = -16, -8
	vtable := c.pointer(c.args[0], 0)
	whole := plus(c.args[0], int64(c.number(vtable, offsetToTop, sem.I64)))
	parts := c.findBases(whole, c.pointer(vtable, typeInfo), c.NameOf(c.args[2]), 0)
	if len(parts) == 0 {
		return sem.Cell{}
	}
	for _, part := range parts {
		if part.Bits != parts[0].Bits {
			c.Refuse("__dynamic_cast is asked for a class that the object has more than once")
		}
	}
	return parts[0]
}

// mangledClass returns how a symbol spells a class of namespace std.
func mangledClass(name string) string { return "St" + strconv.Itoa(len(name)) + name }

// standardBases gives the base class of each exception of C++'s library.
var standardBases = map[string]string{
	"exception": "", "logic_error": "exception", "runtime_error": "exception", "bad_alloc": "exception",
	"bad_cast": "exception", "bad_typeid": "exception", "bad_function_call": "exception",
	"invalid_argument": "logic_error", "domain_error": "logic_error", "length_error": "logic_error",
	"out_of_range": "logic_error", "range_error": "runtime_error", "overflow_error": "runtime_error",
	"underflow_error": "runtime_error", "system_error": "runtime_error", "bad_array_new_length": "bad_alloc",
}

func hasMessage(class string) bool {
	return strings.HasSuffix(class, "_error") || standardBases[class] == "logic_error"
}

func typeInfoOf(class string) string { return typeInfoPrefix + mangledClass(class) }

func vtableOf(class string) string { return "@_ZTV" + mangledClass(class) }

const (
	firstVirtual  = 16 // the offset in a vtable to which objects point
	messageOffset = 8
)

// what lowers the method of that name.
func what(class string) func(b *sem.Builder, x sem.Value) sem.Value {
	return func(b *sem.Builder, x sem.Value) sem.Value {
		if hasMessage(class) {
			return sem.Value{b.Load(x[0], messageOffset, sem.Ptr)}
		}
		return sem.Value{addressOf(b, "the name std::"+class)}
	}
}

func constantText(text string) variable {
	v := sem.Variable{Size: int64(len(text) + 1), Fill: sem.Zeroed, ReadOnly: true, Exported: true}
	return variable{v, func(b *sem.Builder, address sem.Reg) {
		for i := range len(text) {
			b.Initialize(address, int64(i), b.Const(sem.I8, uint64(text[i])))
		}
	}}
}

func standardVariables() map[string]variable {
	all := map[string]variable{}
	for class := range standardBases {
		all["the name std::"+class] = constantText("std::" + class)
		all[typeInfoOf(class)] = variable{Variable: sem.Variable{Fill: sem.Given, ReadOnly: true, Exported: true}}
		table := sem.Variable{Size: firstVirtual + 3*8, Fill: sem.Zeroed, ReadOnly: true, Exported: true}
		all[vtableOf(class)] = variable{table, func(b *sem.Builder, address sem.Reg) {
			this := sem.Type{sem.Ptr}
			b.Initialize(address, 8, addressOf(b, typeInfoOf(class)))
			b.Initialize(address, firstVirtual, b.Synthetic("std::exception::~exception", this, nothing))
			b.Initialize(address, firstVirtual+8, b.Synthetic("std::exception::delete", this, free))
			b.Initialize(address, firstVirtual+16, b.Synthetic("std::"+class+"::what", this, what(class)))
		}}
	}
	return all
}

func standardRows() rows {
	const fromString = "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
	all := rows{
		"_ZSt24__throw_out_of_range_fmtPKcz": runs(":P.", func(c *Call) {
			c.throwStandard("out_of_range", c.format(c.args[0], fromCall(c, 0)))
		}, vtableOf("out_of_range")),
	}
	for class := range standardBases {
		member := func(rest string) string { return "_ZN" + mangledClass(class) + rest + " " }
		constructor := func(params string) string { return member("C1E"+params) + member("C2E"+params) }
		thrower := "_ZSt" + strconv.Itoa(len("__throw_"+class)) + "__throw_" + class
		vtable := vtableOf(class)
		all[member("D1Ev")+member("D2Ev")] = lowers(":P", nothing)
		all[member("D0Ev")] = lowers(":P", free)
		all["_ZNK"+mangledClass(class)+"4whatEv"] = lowers("p:P", what(class))
		if !hasMessage(class) {
			all[thrower+"v __cxa_"+class+" __cxa_throw_"+class] = runs(":", func(c *Call) { c.throwStandard(class, "") }, vtable)
			continue
		}
		constructs := func(message func(c *Call) string) Function {
			return runs(":PP", func(c *Call) { c.constructStandard(c.args[0], class, message(c)) }, vtable)
		}
		all[thrower+"PKc"] = runs(":P", func(c *Call) { c.throwStandard(class, c.text(c.args[0])) }, vtable)
		all[constructor("PKc")] = constructs(func(c *Call) string { return c.text(c.args[1]) })
		all[constructor(fromString)] = constructs(func(c *Call) string { return c.text(c.pointer(c.args[1], 0)) })
		all[constructor("RKS_")+constructor("OS_")] = constructs(func(c *Call) string {
			return c.text(c.pointer(c.args[1], messageOffset))
		})
	}
	return all
}

func (c *Call) constructStandard(object sem.Cell, class, message string) {
	c.Store(object, 0, sem.Ptr, plus(c.Address(vtableOf(class)), firstVirtual))
	c.Store(object, messageOffset, sem.Ptr, c.duplicate(message))
}

// throwStandard throws an exception of a class whose vtable has been declared. It does not return.
func (c *Call) throwStandard(class, message string) {
	object := c.Allocate(messageOffset+8, mallocAlign, false)
	c.constructStandard(object, class, message)
	c.raise(&exception{object: object, typ: c.Address(typeInfoOf(class))})
	c.Throw()
}
