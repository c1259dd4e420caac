package spirv

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/internal/comments"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A dialect holds the facts of one file.
type dialect struct {
	header
	bound    uint32 // of the module as read; symbols from here on were made by passes
	defined  idSet  // the ids that the file defines
	text     bool
	opaque   bool // it has words that the grammar does not explain
	fragment bool // it is text with neither a capability nor a memory model

	sets         map[uint32]*extSet // by the id of the import
	capabilities map[uint32]bool    // declared or implied
	physical     bool               // every pointer is an address
	storable     idSet              // by Global: the composite types that a variable may hold
	reconverging idSet              // by Global
	logical      bool               // no pointer is one
	redefined    idSet              // the ids that the file defines more than once
	usedByGlobal map[uint32]int32   // by id that no global has: the line of a declaration that uses it
	strayControl *ir.Instr          // the first control instruction among the declarations
	spelling     func() *spelling
	members      func() map[member]string

	comments map[ir.Global][]comments.Comment // by function; those of the declarations are under ir.NoGlobal
}

func dialectOf(m *ir.Module) *dialect { return m.Dialect.(*dialect) }

// learn gathers the facts that the declarations give.
func (d *dialect) learn(m *ir.Module) {
	d.capabilities, d.fragment = map[uint32]bool{}, d.text
	for _, decl := range m.Decls {
		switch args := decl.Args; opcodeOf(decl.Instr) {
		case opCapability:
			d.fragment = false
			d.declare(literalAt(args, 0))
		case opMemoryModel:
			d.fragment = false
			d.logical = literalAt(args, 0) == addressingLogical
			d.physical = literalAt(args, 0) == addressingPhysical32 || literalAt(args, 0) == addressingPhysical64
		case opTypeVector, opTypeMatrix, opTypeArray, opTypeCooperativeMatrixKHR, opTypeCooperativeMatrixNV, opTypeVectorIdEXT:
			d.learnComposite(m, decl.Defines, args[:min(1, len(args))])
		case opTypeStruct:
			d.learnComposite(m, decl.Defines, args)
		}
	}
}

// declare adds a capability and those that it implies.
func (d *dialect) declare(capability uint32) {
	if d.capabilities[capability] {
		return
	}
	d.capabilities[capability] = true
	for _, pair := range &impliedCapabilities {
		if pair[0] == capability {
			d.declare(pair[1])
		}
	}
}

func (d *dialect) learnComposite(m *ir.Module, t ir.Global, parts []ir.Operand) {
	for i := range parts {
		if !d.Type(m, globalAt(parts, i)).Storable {
			return
		}
	}
	d.storable.add(uint32(t))
}

// reconverging returns the functions that an entry point with the mode
// MaximallyReconvergesKHR can reach.
func reconverging(m *ir.Module) (reached idSet) {
	var work []ir.Global
	for _, d := range m.Decls {
		if opcodeOf(d.Instr) == opExecutionMode && literalAt(d.Args, 1) == modeMaximallyReconverges {
			work = append(work, globalAt(d.Args, 0))
		}
	}
	if work == nil {
		return nil
	}
	funcs := make([]*ir.Func, len(m.Globals))
	for _, f := range m.Funcs {
		funcs[f.Global] = f
	}
	for i := 0; i < len(work); i++ {
		if g := work[i]; funcs[g] != nil && !reached.has(uint32(g)) {
			reached.add(uint32(g))
			for in := range instructions(funcs[g]) {
				if in.Effect == ir.Call {
					work = append(work, globalAt(in.Args, 0))
				}
			}
		}
	}
	return reached
}

func (*dialect) Name() string { return "SPIR-V" }

func (d *dialect) Profile(_ *ir.Module, f *ir.Func) ir.Profile {
	return ir.Profile{
		Structured:      d.capabilities[capShader] || d.fragment,
		StrictMentions:  true,
		Ordered:         true,
		DistinctTargets: d.version >= version16,
		Reconverges:     d.reconverging.has(uint32(f.Global)),
		Open:            d.opaque || d.fragment,
	}
}

func (d *dialect) Type(m *ir.Module, t ir.Global) ir.Type {
	def := defOf(m, t)
	switch opcodeOf(def) {
	case opTypeVoid:
		return ir.Type{Class: ir.VoidType}
	case opTypeBool:
		return ir.Type{Class: ir.BoolType, Storable: true}
	case opTypeInt:
		bits := int(literalAt(def.Args, 0))
		return ir.Type{Class: ir.IntType, Bits: bits, Storable: d.computes(bits != 8, capInt8) && d.computes(bits != 16, capInt16)}
	case opTypeFloat:
		bits := int(literalAt(def.Args, 0))
		return ir.Type{Class: ir.FloatType, Bits: bits, Storable: d.computes(bits != 16 || len(def.Args) > 1, capFloat16)}
	case opTypePointer, opTypeUntypedPointerKHR:
		return ir.Type{Class: ir.PointerType, Storable: d.storablePointer(literalAt(def.Args, 0))}
	}
	return ir.Type{Storable: d.storable.has(uint32(t)) || d.fragment && def == nil && t != ir.NoGlobal}
}

// computes reports whether a scalar may leave its buffer. A shader can load
// and store narrow ones without the capability to do anything else with them.
func (d *dialect) computes(wide bool, capability uint32) bool {
	return wide || d.capabilities[capability] || !d.capabilities[capShader]
}

func (d *dialect) storablePointer(class uint32) bool {
	return d.physical || class == storagePhysicalBuffer ||
		class == storageBuffer && d.capabilities[capVariablePointersStorageBuffer] ||
		class == storageWorkgroup && d.capabilities[capVariablePointers]
}

func (*dialect) Int(m *ir.Module, o ir.Operand) (bits uint64, ok bool) {
	g, ok := o.Global()
	if !ok || numberOf(m, m.Globals[g].Type).fraction > 0 {
		return 0, false
	}
	return scalarBits(m, g)
}

const (
	textForm   = ".spvasm"
	binaryForm = ".spv"
)

func (*dialect) Forms() []string { return []string{textForm, binaryForm} }

// undefinedGlobal returns an id that the module uses and never defines, or nil.
func (d *dialect) undefinedGlobal(m *ir.Module) *ir.Symbol {
	globals := m.Globals[1:]
	if i := slices.IndexFunc(globals, func(g ir.GlobalDef) bool { return g.Def == nil && !d.defined.has(g.Num) }); i >= 0 {
		return &globals[i].Symbol
	}
	return nil
}
