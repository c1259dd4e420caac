package llvm

// A kernel of AMDGPU gets its arguments twice: as parameters, and in a segment of
// constant memory. The back end replaces the first by loads from the second, so a
// run fills the segment, and likewise what describes the dispatch. The layouts are
// those of "User Guide for AMDGPU Backend" and of HSA's dispatch packet.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// The variables that a lane of a kernel starts with. Each lane has a copy, so none is raced for.
var (
	kernargSegment    = sem.Variable{Name: "the kernarg segment", Fill: sem.Zeroed, PerLane: true, Ambient: true}
	implicitArguments = sem.Variable{Name: "the implicit arguments", Fill: sem.Zeroed, PerLane: true, Ambient: true}
	dispatchPacket    = sem.Variable{Name: "the dispatch packet", Fill: sem.Zeroed, PerLane: true, Ambient: true}
	workItemIDs       = sem.Variable{Name: "the work-item ids", Fill: sem.Zeroed, PerLane: true, Ambient: true}
)

// usualLanes is the size of the workgroup of a kernel that leaves it open.
const usualLanes = 64

func (s *semantics) isForAMDGPU() bool { return strings.HasPrefix(s.triple, "amdgcn") }

func isKernel(head *form) bool {
	return slices.Contains(strings.Fields(head.before.in(head)), "amdgpu_kernel")
}

var (
	flatSizeText     = lazy.Regexp(`"amdgpu-flat-work-group-size"="(\d{1,4}), *(\d{1,4})"`)
	requiredSizeText = lazy.Regexp(`!reqd_work_group_size +(!\d+|!\{[^}]*\})`)
)

// flatSize returns the least and the most lanes that the workgroup of a function may have.
func (s *semantics) flatSize(head *form) (least, most int) {
	const limit = 1024
	texts := []string{head.text}
	for _, name := range head.groups {
		texts = append(texts, s.groups[name])
	}
	if flat := flatSizeText().FindStringSubmatch(strings.Join(texts, " ")); flat != nil {
		return int(number(flat[1])), int(number(flat[2]))
	}
	return 1, limit
}

// kernelSize returns the size of a function's workgroup. It is not sure if the function
// was printed without its module, and several nodes there could state the size.
func (s *semantics) kernelSize(f *ir.Func) (size [3]int, sure bool) {
	head := s.head(f)
	text := head.text
	least, most := s.flatSize(head)
	var sizes [][3]int
	if required := requiredSizeText().FindStringSubmatch(text); required != nil {
		nodes := required[1:]
		if s.d.info(f).alone {
			nodes = append(nodes, slices.Sorted(maps.Keys(s.nodes()))...)
		}
		for _, node := range nodes {
			size, ok := s.sizeIn(node)
			if n := size[0] * size[1] * size[2]; ok && least <= n && n <= most && !slices.Contains(sizes, size) {
				sizes = append(sizes, size)
			}
		}
		if len(sizes) > 0 {
			return sizes[0], len(sizes) == 1
		}
	}
	return [3]int{max(min(usualLanes, most), least, 1), 1, 1}, !requiredSizeText().MatchString(text)
}

// lanesOf returns how many lanes run a function for AMDGPU: a workgroup
// if it is a kernel or asks for its work-item, and else 0.
func (s *semantics) lanesOf(f *ir.Func) int {
	isID := func(g ir.Global) bool { return strings.HasPrefix(s.m.Globals[g].Name, "llvm.amdgcn.workitem.id.") }
	if !isKernel(s.head(f)) && !slices.ContainsFunc(s.uses(f.Global), isID) {
		return 0
	}
	size, _ := s.kernelSize(f)
	return size[0] * size[1] * size[2]
}

// sizeIn reads a node of three lengths.
func (s *semantics) sizeIn(node string) (size [3]int, ok bool) {
	const longest = 1 << 16
	items := s.items(node)
	for i := range size {
		if len(items) != len(size) || items[i][0] != 'i' {
			return size, false
		}
		size[i] = int(max(min(integerItem(items[i]), longest), 0))
	}
	return size, !slices.Contains(size[:], 0)
}

// dispatch fills in what an entry for AMDGPU may read besides its arguments.
func (s *semantics) dispatch(b *sem.Builder, f *ir.Func, args sem.Value) {
	const gridDimensions = 64 // the offset among the implicit arguments
	size, sure := s.kernelSize(f)
	if !sure {
		b.Rely(sem.Approximation{Kind: sem.NotShown, Subject: "the size of the workgroup"})
	}
	if isKernel(s.head(f)) {
		s.fillKernargSegment(b, f, args)
	}
	ids, implicit, packet := addressOf(b, workItemIDs), addressOf(b, implicitArguments), addressOf(b, dispatchPacket)
	short := sem.Scalar{Bits: 16}
	for axis := range int64(3) {
		length := b.Const(sem.I32, uint64(size[axis]))
		local, _ := b.Position(size, int(axis))
		groups := b.Op(sem.Add, b.Workgroup(int(axis)), b.Const(sem.I32, 1)) // it is the last of its grid
		b.Store(ids, 4*axis, local)
		b.Store(implicit, 4*axis, groups)
		b.Store(implicit, 12+2*axis, b.Convert(length, short, false))
		b.Store(packet, 4+2*axis, b.Convert(length, short, false))
		b.Store(packet, 12+4*axis, b.Op(sem.Mul, groups, length))
	}
	b.Store(implicit, gridDimensions, b.Const(short, 3))
	b.Store(packet, 2, b.Const(short, 3))
}

func addressOf(b *sem.Builder, v sem.Variable) sem.Reg {
	address, _ := b.Address(v)
	return address
}

// fillKernargSegment lays out the arguments in order, each at its alignment. They
// come from the host's memory, so none is poison.
func (s *semantics) fillKernargSegment(b *sem.Builder, f *ir.Func, args sem.Value) {
	const legacyHeader = 36 // precedes the arguments unless the triple names a system
	head, segment := s.head(f), addressOf(b, kernargSegment)
	start := int64(legacyHeader)
	if systemWithoutHeader().MatchString(s.triple) {
		start = 0
	}
	var offset int64
	for i, t := range head.typ.elems[1:] {
		v := args[:len(s.scalars(t))]
		args = args[len(v):]
		for _, x := range v {
			b.RequireDefined(x)
		}
		held, align := t, s.shape(t).align
		if byref := head.params[i].pointee; byref != nil {
			held, align = byref, cmp.Or(s.paramFacts(head, i).align, s.shape(byref).align)
		}
		offset = roundUp(offset, align)
		place := b.Offset(segment, b.Const(sem.I64, uint64(start+offset)))
		if held == t {
			s.storeArgument(b, place, t, v)
		} else {
			b.Copy(place, v[0], b.Const(sem.I64, uint64(s.shape(held).size)))
		}
		offset += s.shape(held).size
	}
}

// loadsKernelArgument reports whether the instruction is a load as the back end makes them from the segment.
func (l lowering) loadsKernelArgument() bool {
	const constantSpace = 4
	return l.f.name == "load" && l.meta.class != nil && l.meta.class.Invariant && l.typeAt(0).n == constantSpace &&
		isKernel(l.head(l.b.Func()))
}

var systemWithoutHeader = lazy.Regexp(`amdhsa|amdpal|mesa3d`)

// storeArgument stores a value, and leaves its padding as it is: the back end loads whole words.
func (s *semantics) storeArgument(b *sem.Builder, place sem.Reg, t *typ, v sem.Value) {
	if whole, ok := s.packed(t); ok {
		b.Store(place, 0, b.Convert(b.Bitcast(v, whole)[0], sem.Scalar{Bits: 8 * int(s.shape(t).size)}, false))
		return
	}
	for i, slot := range s.slots(t) {
		x := b.ConvertAddress(v[i], slot.Scalar)
		if slot.Bits%8 != 0 {
			x = b.Convert(x, sem.Scalar{Bits: int(roundUp(int64(slot.Bits), 8))}, false)
		}
		b.Store(place, slot.offset, x)
	}
}
