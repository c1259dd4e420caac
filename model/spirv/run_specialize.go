package spirv

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// Specialize implements sem.Specializer.
func (s *semantics) Specialize(constants *sem.Builder, values map[string]uint64) {
	s.constants, s.specialized = constants, values
}

// parameterName returns the name of the input that sets a constant, or nothing.
func (s *semantics) parameterName(g ir.Global) string {
	if id, ok := s.decoration(g, whole, decorationSpecID); ok {
		return fmt.Sprint("spec", id)
	}
	return ""
}

// Parameters implements sem.Specializer.
func (s *semantics) Parameters() (all []sem.Parameter) {
	index := map[ir.Global]int{}
	for _, d := range s.m.Decls {
		code := opcodeOf(d.Instr)
		if code != opSpecConstant && code != opSpecConstantTrue && code != opSpecConstantFalse {
			continue
		}
		if bits, scalar, ok := s.constants.Evaluate(d.Defines); ok && s.parameterName(d.Defines) != "" {
			index[d.Defines] = len(all)
			all = append(all, sem.Parameter{Name: s.parameterName(d.Defines), Scalar: scalar, Default: bits})
		}
	}
	if all == nil {
		return nil
	}
	note := func(in *ir.Instr) {
		for i := range in.Args {
			if at, isParameter := index[globalAt(in.Args, i)]; isParameter {
				all[at].Peers = append(all[at].Peers, s.numbersIn(in, all[at].Scalar)...)
			}
		}
	}
	for _, d := range s.m.Decls {
		note(d.Instr)
	}
	for _, f := range s.m.Funcs {
		for in := range instructions(f) {
			note(in)
		}
	}
	return all
}

// numbersIn returns the values of one type that an instruction suggests for a constant that it uses.
func (s *semantics) numbersIn(in *ir.Instr, scalar sem.Scalar) (numbers []uint64) {
	code := opcodeOf(in)
	if code == opSpecConstantOp {
		code = lookupOp(literalAt(in.Args, 0)).code
	}
	if code == opBitcast && scalar == sem.I32 { // it stands for a float
		return []uint64{sem.F32.Encode(0.75)}
	}
	if slices.Contains([]opcode{opSDiv, opSRem, opSMod, opShiftRightArithmetic, opSConvert}, code) {
		return []uint64{sem.Mask(scalar.Bits) - 2} // -3, where the sign counts
	}
	if relations[code] == 0 && code != opBitwiseAnd && code != opExtInst && in.Kind != ir.Switch {
		return nil
	}
	for i := range in.Args {
		if g := globalAt(in.Args, i); opcodeOf(defOf(s.m, g)) == opConstant {
			if bits, own, ok := s.constants.Evaluate(g); ok && own == scalar {
				numbers = append(numbers, bits)
			}
		}
	}
	return numbers
}

// kernelLanes is the size of a kernel's workgroup, if it asks for its ids and leaves the size to the host.
const kernelLanes = sem.SubgroupSize

// workgroup returns the size of an entry point's workgroup, or zeros. A size that is not valid is -1.
func (s *semantics) workgroup(f *ir.Func) (size [3]int) {
	set := func(args []ir.Operand) {
		for i, o := range args[:min(len(args), 3)] {
			n := uint64(o.N)
			if g, isGlobal := o.Global(); isGlobal {
				n, _, _ = s.constants.Evaluate(g)
			}
			size[i] = int(min(n, 1<<10+1))
			if n == 0 {
				size[i] = -1
			}
		}
	}
	for _, d := range s.m.Decls {
		switch mode := literalAt(d.Args, 1); opcodeOf(d.Instr) {
		case opExecutionMode, opExecutionModeId:
			if globalAt(d.Args, 0) == f.Global && (mode == modeLocalSize || mode == modeLocalSizeID) {
				set(d.Args[2:])
			}
			if globalAt(d.Args, 0) == f.Global && enumName(kindExecutionMode, mode) == "OutputVertices" && s.isOnly(patchStage) {
				size = [3]int{1, 1, 1}
				set(d.Args[2:])
			}
		case opConstantComposite, opSpecConstantComposite:
			if s.builtIn(d.Defines) == "WorkgroupSize" {
				set(d.Args)
			}
		case opVariable:
			if s.d.physical && size[0] == 0 && slices.Contains(laneIDs, s.builtIn(d.Defines)) {
				size = [3]int{kernelLanes, 1, 1}
			}
		}
	}
	return size
}
