package host

import (
	"fmt"
	"math"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds libstdc++'s std::string. It must leave what the bodies in the header
// leave, capacity included, since a compiler inlines some calls and not others.
//
// Most members take some characters in one of a few ways, so the table is the
// product of the members and those ways.

// The fields of a string. A short one keeps its characters where a long one has its capacity.
const (
	stringData, stringLength, stringBuffer = 0, 8, 16

	shortCapacity = 15
	longestString = 1<<62 - 1
	notFound      = -1
)

// A cxxString is the object at an address.
type cxxString struct {
	*Call
	this sem.Cell
}

func (c *Call) stringAt(arg int) cxxString { return cxxString{c, c.args[arg]} }

func (s cxxString) data() sem.Cell { return s.pointer(s.this, stringData) }

func (s cxxString) isShort() bool { return s.data().Bits == s.this.Bits+stringBuffer }

func (s cxxString) field(offset int64) int64 {
	return int64(min(s.number(s.this, offset, sem.I64), math.MaxInt32))
}

func (s cxxString) length() int64 { return s.field(stringLength) }

func (s cxxString) capacity() int64 {
	if s.isShort() {
		return shortCapacity
	}
	return s.field(stringBuffer)
}

func (s cxxString) setLength(n int64) {
	s.Store(s.this, stringLength, sem.I64, s.derived(uint64(n)))
	s.Store(s.data(), n, sem.I8, sem.Cell{})
}

func (s cxxString) makeShort() { s.Store(s.this, stringData, sem.Ptr, plus(s.this, stringBuffer)) }

func (s cxxString) makeLong(block sem.Cell, capacity int64) {
	s.Store(s.this, stringData, sem.Ptr, block)
	s.Store(s.this, stringBuffer, sem.I64, s.derived(uint64(capacity)))
}

func (s cxxString) dispose() {
	if !s.isShort() {
		s.Free(s.data())
	}
}

// create returns a block for a string that outgrows a capacity, and the capacity of that block.
func (c *Call) create(wanted, old int64) (sem.Cell, int64) {
	if wanted > old {
		wanted = max(wanted, 2*old)
	}
	return c.Allocate(wanted+1, mallocAlign, false), wanted
}

// characters are what a member is given: some at an address, or one repeated.
type characters struct {
	start, repeated sem.Cell
	isRepeated      bool
	count           int64
}

func (c *Call) put(to sem.Cell, from characters) {
	switch {
	case from.isRepeated:
		c.Set(to, from.repeated, from.count)
	case from.start.Bits != 0:
		c.Copy(to, from.start, from.count)
	}
}

func (c *Call) textOf(from characters) string {
	if from.isRepeated {
		return string([]byte{byte(from.repeated.Bits)})
	}
	return c.bytes(from.start, from.count)
}

// part returns up to n characters from a position, which the member of a name checks.
func (s cxxString) part(member string, position, n sem.Cell) (int64, characters) {
	length := uint64(s.length())
	s.Decide(position)
	s.Decide(n)
	if position.Bits > length {
		const message = "basic_string::%s: __pos (which is %d) > this->size() (which is %d)"
		s.throwStandard("out_of_range", fmt.Sprintf(message, member, position.Bits, length))
	}
	at := int64(position.Bits)
	return at, characters{start: plus(s.data(), at), count: int64(min(n.Bits, length-position.Bits))}
}

func (s cxxString) whole() characters { return characters{start: s.data(), count: s.length()} }

// mutate is splice into a new block, short of setting the length.
func (s cxxString) mutate(at, removed int64, added characters, wanted int64) {
	old, rest := s.data(), s.length()-at-removed
	block, capacity := s.create(wanted, s.capacity())
	s.Copy(block, old, at)
	s.put(plus(block, at), added)
	s.Copy(plus(block, at+added.count), plus(old, at+removed), max(rest, 0))
	s.dispose()
	s.makeLong(block, capacity)
}

// splice replaces some characters by others, which may be the string's own.
func (s cxxString) splice(at, removed int64, added characters) sem.Cell {
	length := s.length() - removed + added.count
	if at+removed > s.length() {
		s.Fail(sem.ReachesUnreachable)
	}
	if length > s.capacity() {
		s.mutate(at, removed, added, length)
		s.setLength(length)
		return s.this
	}
	data, rest := s.data(), s.length()-at-removed
	var saved sem.Cell
	if rest > 0 && !added.isRepeated && sem.ObjectOf(added.start.Bits) == sem.ObjectOf(data.Bits) {
		saved = s.Allocate(added.count, 1, false)
		s.put(saved, added)
		added.start = saved
	}
	s.Copy(plus(data, at+added.count), plus(data, at+removed), rest)
	s.put(plus(data, at), added)
	s.Free(saved)
	s.setLength(length)
	return s.this
}

func (s cxxString) construct(from characters) {
	s.makeShort()
	if from.count > shortCapacity {
		s.makeLong(s.create(from.count, 0))
	}
	s.put(s.data(), from)
	s.setLength(from.count)
}

// steal constructs the string from another, which it leaves empty.
func (s cxxString) steal(other cxxString) {
	if other.isShort() {
		s.construct(other.whole())
	} else {
		s.makeLong(other.data(), other.capacity())
		s.setLength(other.length())
	}
	other.makeShort()
	other.setLength(0)
}

func (s cxxString) swap(other cxxString) {
	const size = stringBuffer + shortCapacity + 1
	if s.this.Bits == other.this.Bits {
		return
	}
	spare := cxxString{s.Call, s.Allocate(size, mallocAlign, false)}
	spare.steal(s)
	s.steal(other)
	other.steal(spare)
	s.Free(spare.this)
}

func (s cxxString) moveAssign() sem.Cell {
	switch other := s.stringAt(1); {
	case s.this.Bits == other.this.Bits:
		s.setLength(0)
	case other.isShort():
		s.splice(0, s.length(), other.whole())
		other.setLength(0)
	default:
		s.swap(other)
		other.setLength(0)
	}
	return s.this
}

func (s cxxString) resize(fill sem.Cell) {
	n, length := s.count(1, "_M_replace_aux"), s.length()
	if n > length {
		s.splice(length, 0, characters{repeated: fill, isRepeated: true, count: n - length})
	} else if n < length {
		s.setLength(n)
	}
}

// count returns an argument that says how long a string is to be.
func (c *Call) count(arg int, member string) int64 {
	if c.args[arg].Bits > longestString {
		c.throwStandard("length_error", "basic_string::"+member)
	}
	return c.size(arg)
}

func (s cxxString) compare(own, other characters) sem.Cell {
	if order := s.compareBytes(own.start, other.start, min(own.count, other.count)); order.Bits != 0 {
		return order
	}
	return sem.Cell{Bits: uint64(own.count - other.count)}
}

// A way is one in which members take characters: its part of the symbol and of the signature.
type way struct {
	mangled, signature string
	read               func(c *Call, arg int) characters
}

var (
	byText = way{"PKc", "P", func(c *Call, arg int) characters {
		return characters{start: c.args[arg], count: c.length(c.args[arg])}
	}}
	byArray = way{"PKcm", "Pl", func(c *Call, arg int) characters {
		return characters{start: c.args[arg], count: c.count(arg+1, "_M_replace")}
	}}
	byString = way{"RKS4_", "P", func(c *Call, arg int) characters { return c.stringAt(arg).whole() }}
	byPart   = way{"RKS4_mm", "Pll", func(c *Call, arg int) characters {
		_, part := c.stringAt(arg).part("basic_string", c.args[arg+1], c.args[arg+2])
		return part
	}}
	byFill = way{"mc", "lc", func(c *Call, arg int) characters {
		return characters{repeated: c.args[arg+1], isRepeated: true, count: c.count(arg, "_M_replace_aux")}
	}}
	byChar = way{"c", "c", func(c *Call, arg int) characters {
		return characters{repeated: c.args[arg], isRepeated: true, count: 1}
	}}
)

// members collects rows by what follows the class in their symbols. A K in front marks one as const.
type members rows

func (all members) add(names, signature string, do func(s cxxString) sem.Cell) {
	const class = "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
	row := runs(signature, func(c *Call) { copy(c.results, []sem.Cell{do(c.stringAt(0))}) },
		vtableOf("length_error"), vtableOf("out_of_range"))
	for name := range strings.FieldsSeq(names) {
		if rest, isConst := strings.CutPrefix(name, "K"); isConst {
			all["_ZNK"+class+rest] = row
		} else {
			all["_ZN"+class+name] = row
		}
	}
}

func (all members) addVoid(names, signature string, do func(s cxxString)) {
	all.add(names, signature, func(s cxxString) sem.Cell {
		do(s)
		return sem.Cell{}
	})
}

func (all members) addCount(names, signature string, do func(s cxxString) int64) {
	all.add(names, signature, func(s cxxString) sem.Cell { return sem.Cell{Bits: uint64(do(s))} })
}

func cxxStringRows() rows {
	all := members{}
	all.addAccessors()
	all.addStorage()
	all.addSearches()
	for _, w := range []way{byText, byArray, byString, byPart, byFill, byChar} {
		all.addEdits(w)
	}
	return rows(all)
}

func (all members) addEdits(w way) {
	with := func(names string) string { return strings.ReplaceAll(names, "*", w.mangled) }
	appends := func(s cxxString) sem.Cell { return s.splice(s.length(), 0, w.read(s.Call, 1)) }
	assigns := func(s cxxString) sem.Cell { return s.splice(0, s.length(), w.read(s.Call, 1)) }
	constructs := func(s cxxString) { s.construct(w.read(s.Call, 1)) }
	all.add(with("6appendE* 9_M_appendE* pLE*"), "p:P"+w.signature, appends)
	all.add(with("9push_backE*"), ":P"+w.signature, appends)
	all.add(with("6assignE* aSE*"), "p:P"+w.signature, assigns)
	all.add(with("9_M_assignE*"), ":P"+w.signature, assigns)
	all.addVoid(with("C1E* C2E* 12_M_constructE*"), ":P"+w.signature, constructs)
	all.addVoid(with("C1E*RKS3_ C2E*RKS3_"), ":P"+w.signature+"P", constructs)
	all.add(with("6insertEm*"), "p:Pl"+w.signature, func(s cxxString) sem.Cell {
		at, _ := s.part("insert", s.args[1], sem.Cell{})
		return s.splice(at, 0, w.read(s.Call, 2))
	})
	all.add(with("7replaceEmm* 10_M_replaceEmm* 14_M_replace_auxEmm*"), "p:Pll"+w.signature, func(s cxxString) sem.Cell {
		at, old := s.part("replace", s.args[1], s.args[2])
		return s.splice(at, old.count, w.read(s.Call, 3))
	})
	all.add(with("K7compareE*"), "i:P"+w.signature, func(s cxxString) sem.Cell {
		return s.compare(s.whole(), w.read(s.Call, 1))
	})
	all.add(with("K7compareEmm*"), "i:Pll"+w.signature, func(s cxxString) sem.Cell {
		_, own := s.part("compare", s.args[1], s.args[2])
		return s.compare(own, w.read(s.Call, 3))
	})
}

func (all members) addAccessors() {
	end := func(s cxxString) sem.Cell { return plus(s.data(), s.length()) }
	all.add("K7_M_dataEv K4dataEv 4dataEv K5c_strEv K5beginEv 5beginEv K6cbeginEv K5frontEv 5frontEv", "p:P", cxxString.data)
	all.add("K3endEv 3endEv K4cendEv", "p:P", end)
	all.add("K4backEv 4backEv", "p:P", func(s cxxString) sem.Cell { return plus(end(s), -1) })
	all.add("KixEm ixEm", "p:Pl", func(s cxxString) sem.Cell { return plus(s.data(), s.size(1)) })
	all.add("K2atEm 2atEm", "p:Pl", func(s cxxString) sem.Cell {
		if s.size(1) >= s.length() {
			const message = "basic_string::at: __n (which is %d) >= this->size() (which is %d)"
			s.throwStandard("out_of_range", fmt.Sprintf(message, s.args[1].Bits, s.length()))
		}
		return plus(s.data(), s.size(1))
	})
	all.add("K13_M_local_dataEv 13_M_local_dataEv", "p:P", func(s cxxString) sem.Cell { return plus(s.this, stringBuffer) })
	all.addCount("K4sizeEv K6lengthEv", "l:P", cxxString.length)
	all.addCount("K8capacityEv", "l:P", cxxString.capacity)
	all.addCount("K5emptyEv", "b:P", func(s cxxString) int64 { return 1 - min(s.length(), 1) })
	all.addVoid("K6substrEmm", ":PPll", func(s cxxString) {
		_, part := s.stringAt(1).part("substr", s.args[2], s.args[3])
		s.construct(part)
	})
}

func (all members) addStorage() {
	all.addVoid("C1Ev C2Ev", ":P", func(s cxxString) { s.construct(characters{}) })
	all.addVoid("C1EOS4_ C2EOS4_", ":PP", func(s cxxString) { s.steal(s.stringAt(1)) })
	all.addVoid("D1Ev D2Ev 10_M_disposeEv", ":P", cxxString.dispose)
	all.add("aSEOS4_ 6assignEOS4_", "p:PP", cxxString.moveAssign)
	all.addVoid("4swapERS4_", ":PP", func(s cxxString) { s.swap(s.stringAt(1)) })
	all.addVoid("5clearEv", ":P", func(s cxxString) { s.setLength(0) })
	all.addVoid("8pop_backEv", ":P", func(s cxxString) { s.setLength(s.length() - 1) })
	all.addVoid("13_M_set_lengthEm", ":Pl", func(s cxxString) { s.setLength(s.size(1)) })
	all.addVoid("6resizeEm", ":Pl", func(s cxxString) { s.resize(sem.Cell{}) })
	all.addVoid("6resizeEmc", ":Plc", func(s cxxString) { s.resize(s.args[2]) })
	all.addVoid("8_M_eraseEmm", ":Pll", func(s cxxString) { s.splice(s.size(1), s.size(2), characters{}) })
	all.add("5eraseEmm", "p:Pll", func(s cxxString) sem.Cell {
		at, old := s.part("erase", s.args[1], s.args[2])
		return s.splice(at, old.count, characters{})
	})
	all.addVoid("7reserveEm", ":Pl", func(s cxxString) {
		if wanted := s.count(1, "_M_create"); wanted > s.capacity() {
			s.mutate(s.length(), 0, characters{}, wanted)
			s.setLength(s.length())
		}
	})
	all.addVoid("9_M_mutateEmmPKcm", ":PllPl", func(s cxxString) {
		added := byArray.read(s.Call, 3)
		s.mutate(s.size(1), s.size(2), added, max(s.length()-s.size(2)+added.count, 0))
	})
	all.add("9_M_createERmm", "p:PPl", func(s cxxString) sem.Cell {
		wanted := s.number(s.args[1], 0, sem.I64)
		if wanted > longestString {
			s.throwStandard("length_error", "basic_string::_M_create")
		}
		block, capacity := s.create(int64(wanted), s.size(2))
		s.Store(s.args[1], 0, sem.I64, s.derived(uint64(capacity)))
		return block
	})

	// These are called where the header's templates have not been inlined.
	setData := func(s cxxString) { s.Store(s.this, stringData, sem.Ptr, s.args[1]) }
	all.addVoid("7_M_dataEPc", ":PP", setData)
	all.addVoid("12_Alloc_hiderC1EPcRKS3_ 12_Alloc_hiderC2EPcRKS3_ 12_Alloc_hiderC1EPcOS3_", ":PPP", setData)
	all.addVoid("11_M_capacityEm", ":Pl", func(s cxxString) { s.Store(s.this, stringBuffer, sem.I64, s.args[1]) })
	all.addVoid("13_S_copy_charsEPcPKcS7_ 13_S_copy_charsEPcS5_S5_", ":PPP", func(s cxxString) {
		s.Copy(s.args[0], s.args[1], int64(min(s.args[2].Bits-s.args[1].Bits, math.MaxInt32)))
	})
}

func (all members) addSearches() {
	starts := strings.HasPrefix
	isIn := func(rest, key string) bool { return rest != "" && strings.Contains(key, rest[:1]) }
	isNotIn := func(rest, key string) bool { return rest != "" && !isIn(rest, key) }
	for _, search := range []struct {
		name    string
		step    int64
		matches func(rest, key string) bool
	}{
		{"K4findE", 1, starts}, {"K13find_first_ofE", 1, isIn}, {"K17find_first_not_ofE", 1, isNotIn},
		{"K5rfindE", -1, starts}, {"K12find_last_ofE", -1, isIn}, {"K16find_last_not_ofE", -1, isNotIn},
	} {
		find := func(s cxxString, key characters) int64 {
			text, wanted, at := s.textOf(s.whole()), s.textOf(key), s.size(2)
			if search.step < 0 {
				at = min(at, int64(len(text)))
			}
			for ; 0 <= at && at <= int64(len(text)); at += search.step {
				if search.matches(text[at:], wanted) {
					return at
				}
			}
			return notFound
		}
		for _, w := range []way{byText, byString, byChar} {
			all.addCount(search.name+w.mangled+"m", "l:P"+w.signature+"l", func(s cxxString) int64 {
				return find(s, w.read(s.Call, 1))
			})
		}
		all.addCount(search.name+"PKcmm", "l:PPll", func(s cxxString) int64 {
			return find(s, characters{start: s.args[1], count: s.size(3)})
		})
	}
}
