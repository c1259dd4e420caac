package llvm

// DXIL describes its entry points, signatures and resources in metadata, as "DirectX
// Intermediate Language" (DXIL.rst) lays them out.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// record returns the text of each operand of a node, or nothing if it is not one.
func (s *semantics) record(node string) (all record) {
	if !strings.HasPrefix(node, "!{") {
		node = s.nodes()[node]
	}
	_, text, _ := strings.Cut(node, "{")
	depth, start, quoted := 0, 0, false
	for i, c := range text {
		switch {
		case c == '"' || quoted:
			quoted = quoted != (c == '"')
		case depth == 0 && (c == ',' || c == '}'):
			all = append(all, strings.TrimSpace(text[start:i]))
			start = i + 1
		case strings.ContainsRune("([{<", c):
			depth++
		case strings.ContainsRune(")]}>", c):
			depth--
		}
	}
	return all
}

// A record is the operands of a node. What it lacks reads as empty or as 0.
type record []string

func (r record) at(i int) string {
	if i < len(r) {
		return r[i]
	}
	return ""
}

func (r record) integer(i int) int64 { return integerItem(r.at(i)) }

// tagged returns the value of a tag in a list of tags and values.
func (r record) tagged(tag int64) string {
	for i := 0; i+1 < len(r); i += 2 {
		if r.integer(i) == tag {
			return r[i+1]
		}
	}
	return ""
}

// numbered returns the record of a list whose first operand is an id.
func (s *semantics) numbered(list string, id uint64) record {
	for _, node := range s.record(list) {
		if r := s.record(node); len(r) > 0 && r.integer(0) == int64(id) {
			return r
		}
	}
	return nil
}

// entryPoint returns the record of a function: itself, its name, its signatures, its resources and its properties.
func (s *semantics) entryPoint(f *ir.Func) record {
	if !s.isDXIL() {
		return nil
	}
	for _, node := range s.record("!dx.entryPoints") {
		if r := s.record(node); strings.HasSuffix(r.at(0), " "+spell('@', s.m.Globals[f.Global].Symbol)) {
			return r
		}
	}
	return nil
}

// threadsOf returns the size of the workgroup of an entry point, if it has one.
func (s *semantics) threadsOf(f *ir.Func) (size [3]int, ok bool) {
	const numThreadsTag, meshTag, amplificationTag = 4, 9, 10
	properties := s.record(s.entryPoint(f).at(4))
	for _, node := range []string{
		properties.tagged(numThreadsTag),
		s.record(properties.tagged(meshTag)).at(0), s.record(properties.tagged(amplificationTag)).at(0),
	} {
		if size, ok := s.sizeIn(node); ok {
			return size, true
		}
	}
	return size, false
}

// The signatures of an entry point.
const (
	inputSignature = iota
	outputSignature
)

// interpolations names the modes of an element. The first is that of an output.
var interpolations = []string{
	"", flatInterpolation, "linear", "centroid", "noperspective", "noperspective centroid", "sample", "noperspective sample",
}

const flatInterpolation = "nointerpolation"

// element names an element of a signature by its semantic, since a pass may renumber the ids.
func (s *semantics) element(f *ir.Func, signature int, id uint64) (name, interpolation string) {
	r := s.numbered(s.record(s.entryPoint(f).at(2)).at(signature), id)
	if r == nil {
		return fmt.Sprint(id), ""
	}
	return fmt.Sprint(strings.Trim(r.at(1), `!"`), s.record(r.at(4)).integer(0)), record(interpolations).at(int(uint8(r.integer(5))))
}

func (s *semantics) isDXIL() bool { return strings.HasPrefix(s.triple, "dxil") }

// hasPreciseFloats reports whether DXIL forbids reordering some operation. It marks a call so, and arithmetic by leaving out fast.
func (s *semantics) hasPreciseFloats() bool {
	isPrecise := func(in *ir.Instr) bool {
		f := formOf(in)
		isArithmetic := slices.Contains([]string{"fadd", "fsub", "fmul", "fdiv"}, f.name)
		return isArithmetic && f.flags&inexactMath == 0 || strings.Contains(f.text, "!dx.precise")
	}
	for _, f := range s.m.Funcs {
		for b := range f.Blocks() {
			if slices.ContainsFunc(b.Instrs, isPrecise) {
				return true
			}
		}
	}
	return false
}

// A resourceClass is one of the four lists of resources.
type resourceClass uint64

const (
	readOnlyClass resourceClass = iota
	writableClass
	constantClass
	samplerClass
)

// A resourceKind is the shape of a resource.
type resourceKind uint64

const (
	texture1D resourceKind = iota + 1
	texture2D
	texture2DMS
	texture3D
	textureCube
	texture1DArray
	texture2DArray
	texture2DMSArray
	textureCubeArray
	typedBuffer
	rawBuffer
	structuredBuffer
)

// A resource is what is known of a range of registers.
type resource struct {
	name         string // of its variable
	class        resourceClass
	space, first uint64
	kind         resourceKind // 0 if it is not known
	stride       int64        // of a structured buffer
	channels     int          // of a typed buffer or a texture
}

// declaredResource returns the range that has an id in its class, and whether the module declares it.
func (s *semantics) declaredResource(class resourceClass, id uint64) (resource, bool) {
	const strideTag = 1
	lists := s.record(s.record("!dx.resources").at(0))
	r := s.numbered(lists.at(int(class)), id)
	found := resource{class: class, space: uint64(r.integer(3)), first: uint64(r.integer(4)), channels: 4}
	if r != nil && class <= writableClass {
		found.kind = resourceKind(r.integer(6))
		found.stride = integerItem(s.record(r[len(r)-1]).tagged(strideTag))
	}
	return found, r != nil
}
