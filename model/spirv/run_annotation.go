package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

var _ sem.Annotator = (*semantics)(nil)

// Annotations gives all decorations and modes of the module as one promise, so that none may come or go.
func (s *semantics) Annotations(*ir.Func) sem.Annotations {
	if s.annotations.Promises != nil {
		return s.annotations
	}
	var lines []string
	for _, d := range s.m.Decls {
		switch op := infoOf(d.Instr); op.code {
		case opSpecConstant, opSpecConstantTrue, opSpecConstantFalse:
			s.annotations.Specialized = true
			lines = append(lines, s.d.Text(s.m, nil, d.Instr))
		case opExecutionMode, opExecutionModeId, opMemoryModel:
			lines = append(lines, s.d.Text(s.m, nil, d.Instr))
		default:
			if op.class == classAnnotation {
				lines = append(lines, s.d.Text(s.m, nil, d.Instr))
			}
		}
	}
	slices.Sort(lines)
	s.annotations.Promises = []string{strings.Join(lines, "\n")}
	return s.annotations
}

// Ordering describes an instruction by its opcode and its constant operands, which hold its scope and semantics.
func (s *semantics) Ordering(_ *ir.Func, in *ir.Instr) string {
	op := infoOf(in)
	switch op.code {
	case opLifetimeStart, opLifetimeStop, opAssumeTrueKHR, opBeginInvocationInterlockEXT, opEndInvocationInterlockEXT:
	case opLoad, opStore, opCopyMemory, opCopyMemorySized:
		if !slices.ContainsFunc(in.Args, func(o ir.Operand) bool { return o.Kind == ir.Literal && o.N != 0 }) {
			return ""
		}
	default:
		if op.class != classAtomic && op.class != classBarrier {
			return ""
		}
	}
	text := op.name
	for i, o := range in.Args {
		bits, isInt := s.d.Int(s.m, o)
		switch {
		case o.Kind == ir.Literal:
			text += fmt.Sprint(" ", i, ":", o.N)
		case isInt && op.class != classMemory:
			text += fmt.Sprint(" ", i, ":", bits)
		}
	}
	return text
}
