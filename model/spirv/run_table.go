package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// These tables hold every decoration and execution mode that a run can account
// for. A difference on a path that meets any other is only suspect, and names it.

// modelledDecorations change what a run does, or what it leaves open.
var modelledDecorations = strings.Fields(`
	SpecId Block BufferBlock RowMajor ColMajor ArrayStride MatrixStride Offset BuiltIn Flat
	Location Component Index Binding DescriptorSet LinkageAttributes NonUniform NoSignedWrap NoUnsignedWrap
	NoPerspective Centroid Sample RelaxedPrecision NoContraction FPFastMathMode`)

// inertDecorations have no effect on the results of a run.
var inertDecorations = slices.Concat(
	// They say how values reach the shader or leave it, which is outside a run.
	strings.Fields(`Patch Invariant Stream XfbBuffer XfbStride InputAttachmentIndex
		PerPrimitiveEXT PerVertexKHR PerViewNV PerTaskNV ExplicitInterpAMD GLSLShared GLSLPacked`),
	// Resources never overlap, lie at aligned addresses, and are coherent.
	strings.Fields(`Restrict Aliased RestrictPointer AliasedPointer Volatile Coherent Constant NonWritable NonReadable
		Alignment AlignmentId`),
	// They are for tools.
	strings.Fields(`CounterBuffer UserSemantic UserTypeGOOGLE`),
)

// inertParameterAttributes are the operands of FuncParamAttr that have no effect.
var inertParameterAttributes = strings.Fields(`Zext Sext Sret NoAlias NoCapture NoWrite NoReadWrite`)

// modelledModes change what a run does, or what it leaves open.
var modelledModes = strings.Fields(`
	LocalSize LocalSizeId MaximallyReconvergesKHR SubgroupUniformControlFlowKHR DerivativeGroupLinearKHR
	QuadDerivativesKHR RequireFullQuadsKHR RoundingModeRTE DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve
	ContractionOff FPFastMathDefault`)

// stageModes steer the stages around the shader, so versions must agree on them.
var stageModes = strings.Fields(`
	Invocations SpacingEqual SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw PointMode
	PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests PostDepthCoverage EarlyAndLateFragmentTestsAMD
	InputPoints InputLines InputLinesAdjacency Triangles InputTrianglesAdjacency Quads Isolines
	OutputVertices OutputPoints OutputLineStrip OutputTriangleStrip OutputLinesEXT OutputTrianglesEXT OutputPrimitivesEXT
	PixelInterlockOrderedEXT PixelInterlockUnorderedEXT SampleInterlockOrderedEXT SampleInterlockUnorderedEXT`)

// inertModes have no effect on the results of a run: those above, and hints.
var inertModes = slices.Concat(stageModes, strings.Fields(`
	Xfb DepthReplacing DepthGreater DepthLess DepthUnchanged StencilRefReplacingEXT LocalSizeHint LocalSizeHintId VecTypeHint`))

// name returns what a decoration of an id or of a member is called.
func (d decoration) name() string {
	if containsAny(d.op.name, "Member") {
		return enumName(kindDecoration, literalAt(d.args, 1))
	}
	return enumName(kindDecoration, d.kind())
}

// noteDecoration remembers a decoration of an id if the tables lack it.
func (s *semantics) noteDecoration(id uint32, d decoration) {
	name := d.name()
	if name == "FuncParamAttr" {
		name = enumName(kindFunctionParameterAttribute, literalAt(d.args, 1))
	}
	if !slices.Contains(modelledDecorations, name) && !slices.Contains(inertDecorations, name) &&
		!slices.Contains(inertParameterAttributes, name) {
		s.unlisted[id] = name
	}
}

func (s *semantics) relyOnDecoration(b *sem.Builder, id uint32) {
	if name, ok := s.unlisted[id]; ok {
		b.Rely(sem.Approximation{Kind: sem.Unmodelled, Subject: "the decoration " + name})
	}
}

// relyOnInstruction accounts for the decorations of an instruction's results and operands.
func (s *semantics) relyOnInstruction(b *sem.Builder, in *ir.Instr) {
	if len(s.unlisted) == 0 {
		return
	}
	for _, v := range in.Results {
		s.relyOnDecoration(b, b.Func().Values[v].Num)
	}
	for _, o := range in.Args {
		if g, ok := o.Global(); ok {
			s.relyOnDecoration(b, s.m.Globals[g].Num)
		} else if o.Kind == ir.LocalRef {
			s.relyOnDecoration(b, b.Func().Values[o.N].Num)
		}
	}
}

// relyOnModule accounts for the execution modes of an entry point, and the decorations of it and of types.
func (s *semantics) relyOnModule(b *sem.Builder, f *ir.Func) {
	s.relyOnDecoration(b, s.m.Globals[f.Global].Num)
	for _, d := range s.m.Decls {
		switch op := infoOf(d.Instr); {
		case op.class == classTypeDeclaration && d.Defines != ir.NoGlobal:
			s.relyOnDecoration(b, s.m.Globals[d.Defines].Num)
		case (op.code == opExecutionMode || op.code == opExecutionModeId) && globalAt(d.Args, 0) == f.Global:
			name := enumName(kindExecutionMode, literalAt(d.Args, 1))
			if !slices.Contains(modelledModes, name) && !slices.Contains(inertModes, name) {
				b.Rely(sem.Approximation{Kind: sem.Unmodelled, Subject: "the execution mode " + name})
			}
		}
	}
}

// wraps returns the ways in which the result of an instruction is promised not to overflow.
func (s *semantics) wraps(f *ir.Func, in *ir.Instr) (wrap sem.Wrap) {
	for _, v := range in.Results {
		if _, ok := s.marks[target{f.Values[v].Num, decorationNoSignedWrap, whole}]; ok {
			wrap |= sem.SignedWrap
		}
		if _, ok := s.marks[target{f.Values[v].Num, decorationNoUnsignedWrap, whole}]; ok {
			wrap |= sem.UnsignedWrap
		}
	}
	return wrap
}

// controlsFloats reports whether a module limits what a compiler may do with some float operation.
func (s *semantics) controlsFloats() bool {
	return slices.ContainsFunc(s.m.Decls, func(d ir.Decl) bool {
		switch opcodeOf(d.Instr) {
		case opDecorate, opExecutionMode, opExecutionModeId:
			k := kindExecutionMode
			if opcodeOf(d.Instr) == opDecorate {
				k = kindDecoration
			}
			return containsAny(enumName(k, literalAt(d.Args, 1)), "Contraction", "FPFastMath", "Preserve", "Rounding")
		}
		return false
	})
}
