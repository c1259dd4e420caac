package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// MayPrecedePhi holds for OpLine and for the older sets of debug information. spirv-val counts a non-semantic
// instruction as code.
func (d *dialect) MayPrecedePhi(m *ir.Module, in *ir.Instr) bool {
	if code := opcodeOf(in); code != opExtInst && code != opExtInstWithForwardRefsKHR {
		return true
	}
	set := d.sets[m.Globals[globalAt(in.Args, 0)].Num]
	return set == nil || !strings.HasPrefix(set.name, "NonSemantic.")
}

// learnFlaws notes what is wrong among the declarations, so that Flaws need not read them for each function.
func (d *dialect) learnFlaws(m *ir.Module) {
	d.usedByGlobal = map[uint32]int32{}
	for _, decl := range m.Decls {
		if d.strayControl == nil && infoOf(decl.Instr).class == classControlFlow {
			d.strayControl = decl.Instr
		}
		if decl.Defines == ir.NoGlobal || decl.Effect == ir.Debug {
			continue
		}
		for _, arg := range decl.Args {
			if g, ok := arg.Global(); ok && defOf(m, g) == nil {
				d.usedByGlobal[m.Globals[g].Num] = decl.Line
			}
		}
	}
}

// A flawFinder collects the flaws of one function.
type flawFinder struct {
	*dialect
	m        *ir.Module
	f        *ir.Func
	block    ir.BlockID
	confined map[ir.Operand]ir.BlockID // the results of OpSampledImage, with their blocks
	flaws    []ir.Flaw
}

func (d *dialect) Flaws(m *ir.Module, f *ir.Func) []ir.Flaw {
	if f.Entry() == ir.NoBlock || f.Partial {
		return nil
	}
	ff := flawFinder{dialect: d, m: m, f: f, block: f.Entry(), confined: map[ir.Operand]ir.BlockID{}}
	if d.strayControl != nil && !d.fragment && f.Global == m.Funcs[0].Global {
		ff.add(ir.OutsideBlock, d.strayControl, ir.Operand{})
	}
	for _, in := range f.Head {
		ff.checkResults(in)
		if code := opcodeOf(in); code != opFunction && code != opFunctionParameter {
			ff.checkOutside(in)
		}
	}
	for b := range f.Blocks() {
		ff.block = b.ID
		if d.redefined.has(f.Labels[b.ID].Num) {
			ff.add(ir.Redefined, nil, ir.Operand{Kind: ir.LabelRef, N: uint32(b.ID)})
		}
		for _, in := range b.Instrs {
			ff.checkResults(in)
			ff.checkInside(in)
		}
	}
	for _, in := range f.Tail {
		if code := opcodeOf(in); code != opFunctionEnd && code != opExtInst && code != opExtInstWithForwardRefsKHR {
			ff.checkOutside(in)
		}
	}
	return ff.flaws
}

func (ff *flawFinder) add(kind ir.FlawKind, in *ir.Instr, o ir.Operand) {
	ff.flaws = append(ff.flaws, ir.Flaw{Kind: kind, Block: ff.block, Instr: in, Operand: o})
}

func (ff *flawFinder) checkResults(in *ir.Instr) {
	for _, v := range in.Results {
		id := ff.f.Values[v].Num
		if ff.redefined.has(id) {
			ff.add(ir.Redefined, in, v.Operand())
		}
		if line, used := ff.usedByGlobal[id]; used {
			flaw := ir.Flaw{Kind: ir.UsedByGlobal, Block: ff.block, Instr: in, Operand: v.Operand(), Line: line}
			ff.flaws = append(ff.flaws, flaw)
		}
	}
}

// checkOutside checks an instruction that stands before the first block or after the function's end.
func (ff *flawFinder) checkOutside(in *ir.Instr) {
	if in.Effect != ir.Debug && infoOf(in).class != classUnknown && !ff.fragment {
		ff.add(ir.OutsideBlock, in, ir.Operand{})
	}
}

func (ff *flawFinder) checkInside(in *ir.Instr) {
	switch code := opcodeOf(in); code {
	case opFunctionParameter:
		ff.add(ir.InsideBlock, in, ir.Operand{})
	case opSampledImage:
		for _, v := range in.Results {
			ff.confined[v.Operand()] = ff.block
		}
	case opPhi, opLoopMerge, opSelectionMerge:
		if in.Kind == ir.Plain {
			ff.add(ir.Malformed, in, ir.Operand{})
		}
	}
	if in.Kind == ir.Phi {
		if t := ff.f.Values[in.Results[0]].Type; !ff.phiMayHave(t) {
			ff.add(ir.BadPhiType, in, t.Operand())
		}
	}
	for _, arg := range in.Args {
		if home, ok := ff.confined[arg]; ok && home != ff.block {
			ff.add(ir.UsedOutsideBlock, in, arg)
		}
	}
	if in.Kind != ir.Plain && in.Kind != ir.Halt {
		if i := slices.IndexFunc(in.Args, ff.isLabelOrType); i >= 0 {
			ff.add(ir.NotAValue, in, in.Args[i])
		}
	}
}

func (ff *flawFinder) isLabelOrType(o ir.Operand) bool {
	if g, ok := o.Global(); ok && defOf(ff.m, g) != nil {
		return infoOf(defOf(ff.m, g)).class == classTypeDeclaration
	}
	return o.Kind == ir.LabelRef
}

func (ff *flawFinder) phiMayHave(t ir.Global) bool {
	switch opcodeOf(defOf(ff.m, t)) {
	case opTypeVoid:
		return false
	case opTypePointer, opTypeUntypedPointerKHR:
		return !ff.logical || ff.capabilities[capVariablePointersStorageBuffer]
	case opTypeSampledImage:
		return ff.fragment || ff.capabilities[capBindlessTexture]
	case opTypeImage, opTypeSampler:
		return !ff.capabilities[capShader] || ff.capabilities[capBindlessTexture]
	}
	return true
}
