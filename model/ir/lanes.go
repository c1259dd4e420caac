package ir

// Lanes is what a language knows about code that many lanes run side by side.
type Lanes interface {
	// Variation says what makes lanes differ in f. It returns nil if nothing can.
	Variation(m *Module, f *Func) *Variation
}

// A Variation holds the sources of the differences between the lanes that run a function.
type Variation struct {
	Params []bool // whether each may differ
	// Of classifies a Plain or Indirect instruction, but for the accesses to a variable that is followed.
	Of func(*Instr) Spread
	// FollowsVariables says that a load from a variable of the function depends on what was
	// stored there. Otherwise Of decides.
	FollowsVariables bool
	IsUndefined      func(Operand) bool
}

// Spread says whether the result of an instruction may differ between the lanes that run it together.
type Spread uint8

// The spreads.
const (
	AsOperands Spread = iota // only if an operand does
	Varying
	Uniform // whatever its operands are
)

// Masks is what a language knows about instructions that switch lanes off and on, as AMDGPU's do.
type Masks interface {
	// MaskOp returns the part that in plays, and the operand that it takes: a
	// mask, or for MaskFlag and MaskSaved, the result of a MaskIf or a MaskElse.
	MaskOp(m *Module, f *Func, in *Instr) (MaskOp, Operand)
}

// MaskOp names the instructions that handle masks of lanes.
type MaskOp uint8

// The parts that an instruction may play.
const (
	NoMask    MaskOp = iota
	MaskIf           // switches off the lanes that skip a branch, and gives a flag and their mask
	MaskElse         // does the same, after switching on those of a mask
	MaskBreak        // adds the lanes that leave a loop to a mask
	MaskLoop         // switches off those of such a mask, and gives the flag that none is left
	MaskEnd          // switches on those of a mask
	MaskFlag         // may take the flag from a pair
	MaskSaved        // may take the mask from a pair
)
