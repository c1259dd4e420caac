package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

var _ sem.Annotator = (*semantics)(nil)

func (s *semantics) Annotations(*ir.Func) sem.Annotations {
	if s.annotations.Promises == nil {
		s.annotations = s.annotationsOfModule()
	}
	return s.annotations
}

// annotationsOfModule gives all decorations and modes as one promise, so that none may come or go.
func (s *semantics) annotationsOfModule() (a sem.Annotations) {
	var lines []string
	for _, d := range s.m.Decls {
		op := infoOf(d.Instr)
		a.Specialized = a.Specialized || isSpecialized(op.code)
		isMode := op.code == opExecutionMode || op.code == opExecutionModeId || op.code == opMemoryModel
		if isMode || isSpecialized(op.code) || op.code == opTypeImage || op.class == classAnnotation {
			lines = append(lines, s.d.Text(s.m, nil, d.Instr))
		}
	}
	slices.Sort(lines)
	a.Promises = []string{strings.Join(lines, "\n")}
	return a
}

func isSpecialized(code opcode) bool {
	return opSpecConstantTrue <= code && code <= opSpecConstantOp || code == opSpecConstantCompositeReplicateEXT
}

func (s *semantics) Definition(g ir.Global) string {
	if def := defOf(s.m, g); isSpecialized(opcodeOf(def)) {
		return s.d.Text(s.m, nil, def)
	}
	return ""
}

// isMadeUp reports whether a run must choose what an instruction does: what an image holds, or how large a subgroup is.
func isMadeUp(in *ir.Instr) bool {
	switch op := infoOf(in); op.class {
	case classImage:
		return op.code != opSampledImage && op.code != opImage
	case classDerivative, classGroup, classNonUniform:
		return in.Kind == ir.Plain
	}
	return false
}

// Remark describes an instruction by its opcode and its constant operands, which hold its scope and semantics.
func (s *semantics) Remark(in *ir.Instr) sem.Remark {
	op := infoOf(in)
	switch op.code {
	case opLifetimeStart, opLifetimeStop, opAssumeTrueKHR, opBeginInvocationInterlockEXT, opEndInvocationInterlockEXT:
	case opLoad, opStore, opCopyMemory, opCopyMemorySized:
		if !slices.ContainsFunc(in.Args, func(o ir.Operand) bool { return o.Kind == ir.Literal && o.N != 0 }) {
			return sem.Remark{}
		}
	default:
		if op.class != classAtomic && op.class != classBarrier && !isMadeUp(in) {
			return sem.Remark{}
		}
	}
	words := []string{op.name}
	for i, o := range in.Args {
		bits, isInt := s.d.Int(s.m, o)
		switch {
		case o.Kind == ir.Literal:
			words = append(words, fmt.Sprint(i, ":", o.N))
		case isInt && op.class != classMemory:
			words = append(words, fmt.Sprint(i, ":", bits))
		}
	}
	return sem.Remark{Text: strings.Join(words, " "), MadeUp: isMadeUp(in)}
}
