package spirv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// semantics gives one module its meaning.
type semantics struct {
	m        *ir.Module
	d        *dialect
	marks    map[target]uint32 // the first operand of each decoration
	funcs    map[ir.Global]*ir.Func
	shapes   map[ir.Global]*shape
	matrices map[pointerKey]matrixLayout // of the pointers that lead into a matrix
	indexed  map[pointerKey]bool         // the pointers into one of an array of resources
	unlisted map[uint32]string           // by id, a decoration that is in no table

	constants     *sem.Builder // works out the lengths of arrays and the size of a workgroup
	specialized   map[string]uint64
	models        []string // see stages
	indexesImages bool     // the module has an array of images or samplers

	annotated *decorated           // once a proof has asked
	ownNames  map[ir.Global]string // see ownName
}

// A target is a decoration of an id, or of a member of it.
type target struct {
	id, decoration uint32
	member         int
}

const whole = -1

func (d *dialect) Semantics(m *ir.Module) sem.Semantics {
	s := &semantics{
		m: m, d: d, marks: map[target]uint32{}, funcs: map[ir.Global]*ir.Func{},
		shapes: map[ir.Global]*shape{}, matrices: map[pointerKey]matrixLayout{},
		indexed: map[pointerKey]bool{}, unlisted: map[uint32]string{},
	}
	s.indexesImages = slices.ContainsFunc(m.Decls, func(d ir.Decl) bool {
		code := opcodeOf(d.Instr)
		return (code == opTypeArray || code == opTypeRuntimeArray) && isDescriptor(m, globalAt(d.Args, 0))
	})
	for _, f := range m.Funcs {
		s.funcs[f.Global] = f
	}
	own := map[uint32][]decoration{}
	for id, d := range decorations(m) {
		if !containsAny(d.op.name, "Group") {
			s.noteDecoration(id, d)
		}
		switch d.op.code {
		case opDecorate:
			s.marks[target{id, literalAt(d.args, 0), whole}], own[id] = literalAt(d.args, 1), append(own[id], d)
		case opMemberDecorate:
			s.marks[target{id, literalAt(d.args, 1), int(literalAt(d.args, 0))}] = literalAt(d.args, 2)
		case opGroupDecorate:
			for _, d := range own[m.Globals[globalAt(d.args, 0)].Num] {
				s.marks[target{id, literalAt(d.args, 0), whole}] = literalAt(d.args, 1)
				s.noteDecoration(id, d)
			}
		}
	}
	return s
}

func (s *semantics) decoration(g ir.Global, member int, decoration uint32) (uint32, bool) {
	value, ok := s.marks[target{s.m.Globals[g].Num, decoration, member}]
	return value, ok
}

func enumName(k kind, value uint32) string {
	if parts, known := k.enum().parts(nil, value); known {
		return parts[0].name
	}
	return fmt.Sprint(value)
}

func (s *semantics) builtIn(g ir.Global) string {
	if value, ok := s.decoration(g, whole, decorationBuiltIn); ok {
		return enumName(kindBuiltIn, value)
	}
	return ""
}

func (s *semantics) Traits() sem.Traits {
	return sem.Traits{FiniteFloats: !s.d.physical, LooseFloats: !s.d.physical && !s.controlsFloats(),
		NullIsInvalid: s.d.physical}
}

// Entries returns the entry points, and then the other functions, which are
// internal unless they are exported or have a name in a module with no entry point.
func (s *semantics) Entries() (entries []sem.Entry) {
	taken, started := map[string]bool{}, map[*ir.Func]bool{}
	add := func(e sem.Entry) {
		if !taken[e.Name] && e.Func.Entry() != ir.NoBlock {
			taken[e.Name], entries = true, append(entries, e)
		}
	}
	for _, d := range s.m.Decls {
		if f := s.funcs[globalAt(d.Args, 1)]; opcodeOf(d.Instr) == opEntryPoint && f != nil {
			model, size := enumName(kindExecutionModel, literalAt(d.Args, 0)), s.workgroup(f)
			e := sem.Entry{Name: stringAt(d.Args[2:]), Func: f, Signature: s.signature(f), Stage: true}
			e.Modes = s.modesOf(f)
			e.Lanes = max(size[0]*size[1]*size[2], 0)
			if started[f] = true; taken[e.Name] {
				e.Name += " (" + model + ")"
			}
			add(e)
		}
	}
	for _, f := range s.m.Funcs {
		if _, linked := s.decoration(f.Global, whole, decorationLinkage); !started[f] {
			add(sem.Entry{Name: f.Name, Func: f, Signature: s.signature(f), Internal: !linked && (len(started) > 0 || s.m.Globals[f.Global].Name == "")})
		}
	}
	return entries
}

func (s *semantics) signature(f *ir.Func) string {
	if len(f.Params) == 0 && opcodeOf(defOf(s.m, f.Result)) == opTypeVoid {
		return sem.ShaderSignature
	}
	text := []string{s.typeKey(f.Result)}
	for _, p := range f.Params {
		text = append(text, s.typeKey(f.Values[p].Type))
	}
	return strings.Join(text, ", ")
}

// typeKey describes a type without its id.
func (s *semantics) typeKey(t ir.Global) string {
	def := defOf(s.m, t)
	if def == nil {
		return "?"
	}
	return fmt.Sprint(def.Op, len(def.Args), literalAt(def.Args, 0), literalAt(def.Args, 1))
}

func (s *semantics) Start(b *sem.Builder, e sem.Entry) sem.Value {
	s.relyOnModule(b, e.Func)
	size := s.workgroup(e.Func)
	if slices.Min(size[:]) < 0 {
		sem.Refuse("its workgroup has no lanes")
	}
	for _, d := range s.m.Decls {
		if name := s.builtIn(d.Defines); name != "" && opcodeOf(d.Instr) == opVariable && s.computed(name) {
			_, t := pointerOf(s.m, s.m.Globals[d.Defines].Type)
			v := builtIn(b, name, size)
			s.store(b, b.Operand(d.Defines.Operand())[0], t, matrixLayout{}, sem.Each(len(s.Type(t)), func(i int) sem.Reg {
				return b.Convert(v[i], s.Type(t)[i], false)
			}))
		}
	}
	var args sem.Value
	for i, p := range e.Func.Params {
		t := e.Func.Values[p].Type
		args = append(args, b.Argument(i, s.Type(t))...)
		if class, _ := pointerOf(s.m, t); class == storageWorkgroup && e.Stage { // the host gives only its size
			args[len(args)-1], _ = b.Address(sem.Variable{Name: sem.ArgumentName(i) + "#local"})
		}
	}
	return b.Call(e.Func, args, s.Type(e.Func.Result))
}

func (s *semantics) Constant(b *sem.Builder, g ir.Global) sem.Value {
	def, t := defOf(s.m, g), s.m.Globals[g].Type
	if def == nil {
		sem.Refuse("%s is not defined", s.m.Globals[g])
	}
	if bits, isSet := s.specialized[s.parameterName(g)]; isSet {
		return sem.Value{b.Const(s.Type(t)[0], bits)}
	}
	switch opcodeOf(def) {
	case opConstantTrue, opSpecConstantTrue:
		return sem.Value{b.Const(sem.Bool, 1)}
	case opConstantFalse, opSpecConstantFalse, opConstantNull:
		return sem.Map(s.Type(t), b.Zero)
	case opConstant, opSpecConstant:
		bits := uint64(def.Args[0].N)
		if len(def.Args) > 1 {
			bits |= uint64(def.Args[1].N) << 32
		}
		return sem.Value{b.Const(s.Type(t)[0], bits)}
	case opVariable, opUntypedVariableKHR:
		return sem.Value{s.variable(b, g)}
	case opFunction:
		v := sem.Variable{Name: "function " + s.funcs[g].Name, Size: 1}
		if s.funcs[g].Entry() != ir.NoBlock {
			v.Func = s.funcs[g]
		}
		address, _ := b.Address(v)
		return sem.Value{address}
	case opSpecConstantOp:
		return lowering{s, b, lookupOp(def.Args[0].N), def.Args[1:], t, ir.Pure}.lower()
	case opUndef, opPoisonKHR, opConstantComposite, opSpecConstantComposite, opConstantCompositeReplicateEXT, opSpecConstantCompositeReplicateEXT:
		return lowering{s, b, infoOf(def), def.Args, t, ir.Pure}.lower()
	}
	// Anything else, such as a string or a sampler, is known by its literals.
	hash := uint64(opcodeOf(def))
	for _, o := range def.Args {
		if o.Kind == ir.Literal {
			hash = hash*31 + uint64(o.N)
		}
	}
	return sem.Value{b.Const(sem.I64, hash)}
}

// variable returns the address of a global variable.
func (s *semantics) variable(b *sem.Builder, g ir.Global) sem.Reg {
	def := defOf(s.m, g)
	class, t := pointerOf(s.m, s.m.Globals[g].Type)
	v, initializer := s.describe(g, class, t), globalAt(def.Args, 1)
	if opcodeOf(def) == opUntypedVariableKHR {
		t, initializer = initializer, globalAt(def.Args, 2)
	}
	if v.Name == "" || initializer != ir.NoGlobal && class != storageOutput {
		v = sem.Variable{Name: s.ownName(g), Size: s.shape(t).size}
		v.PerLane = class != storageWorkgroup && (!s.d.physical || class == storagePrivate || class == storageFunction)
	}
	v.Slots = s.slots(g, t)
	address, fresh := b.Address(v)
	if fresh && initializer != ir.NoGlobal {
		value := b.Operand(initializer.Operand())
		for i, offset := range s.offsets(t, matrixLayout{}) {
			b.Initialize(address, offset, value[i])
		}
	}
	return address
}

// ownName names a variable that only the module can see. Namesakes are numbered in file order,
// so that the name outlasts a change to other declarations.
func (s *semantics) ownName(g ir.Global) string {
	if s.ownNames == nil {
		s.ownNames = map[ir.Global]string{}
		counts := map[string]int{}
		for _, d := range s.m.Decls {
			if code := opcodeOf(d.Instr); d.Defines != ir.NoGlobal && (code == opVariable || code == opUntypedVariableKHR) {
				name := s.m.Globals[d.Defines].Name
				counts[name]++
				s.ownNames[d.Defines] = fmt.Sprint(name, "#", counts[name])
			}
		}
	}
	return cmp.Or(s.ownNames[g], s.m.Globals[g].String()+"#")
}

// describe says how the outside knows a variable. It gives no name to one that
// only the module can see.
func (s *semantics) describe(g ir.Global, class uint32, t ir.Global) sem.Variable {
	className, place := enumName(kindStorageClass, class), s.place(g, t)
	set, _ := s.decoration(g, whole, decorationSet)
	binding, bound := s.decoration(g, whole, decorationBinding)
	switch {
	case class == storagePrivate || class == storageWorkgroup || class == storageFunction:
		return sem.Variable{}
	case bound:
		v := sem.Buffer(uint64(set), uint64(binding))
		if class == storageUniformConstant {
			v.Space = sem.ImageSpace
		}
		return v
	case class == storageOutput && s.isOnly(patchStage, "MeshEXT", "MeshNV"):
		return sem.Variable{Name: "out." + place, Observed: true, Space: sem.WorkgroupSpace}
	case class == storageOutput:
		return sem.Variable{Name: "out." + place, PerLane: true, Observed: true}
	case class == storageInput && s.computed(s.builtIn(g)):
		return sem.Variable{Name: "own " + place, PerLane: true}
	case class == storageInput && (place == helperBuiltIn || place == "GlobalOffset"):
		return sem.Variable{Name: place, Fill: sem.Optional, PerLane: true}
	case class == storageInput:
		v := sem.Variable{Name: place, Fill: sem.Given, PerLane: !s.d.physical && !s.isOnly(patchStage)}
		if slices.Contains(s.stages(), "Fragment") {
			v.Interpolation = s.interpolation(g, t)
			v.Flat = v.Interpolation == "Flat" || slices.Contains(flatBuiltIns, place)
		}
		return v
	case class == storagePushConstant:
		return sem.Variable{Name: "push", Fill: sem.Given}
	case strings.HasPrefix(className, "RayPayload") || strings.HasPrefix(className, "CallableData"):
		return sem.Variable{}
	case class == storageUniformConstant || class == storageUniform || class == storageBuffer || s.d.physical:
		return sem.Variable{Name: className + "." + place, Fill: sem.Given, Observed: true}
	}
	return sem.Variable{Name: className, Fill: sem.Given, Observed: true, PerLane: !containsAny(className, "Workgroup", "Buffer")}
}

// interpolation returns the decorations that say how an input, or the first member of its block,
// is interpolated. They mean nothing on a built-in.
func (s *semantics) interpolation(g, t ir.Global) string {
	var names []string
	for _, name := range []string{"Flat", "NoPerspective", "Centroid", "Sample"} {
		decoration := kindDecoration.enum().named(name).value
		_, onVariable := s.decoration(g, whole, decoration)
		_, onMember := s.decoration(t, 0, decoration)
		if (onVariable || onMember) && s.builtIn(g) == "" && !slices.Contains(names, "Flat") {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, " "), "smooth")
}

// place names an input or an output by its built-in or its location, or those
// of the first member of its block.
func (s *semantics) place(g, t ir.Global) string {
	for i := 0; i < deepestType && opcodeOf(defOf(s.m, t)) == opTypeArray; i++ {
		t = elementOf(s.m, t, 0)
	}
	for _, at := range []struct {
		g      ir.Global
		member int
	}{{g, whole}, {t, 0}} {
		if value, ok := s.decoration(at.g, at.member, decorationBuiltIn); ok {
			return enumName(kindBuiltIn, value)
		}
		if location, ok := s.decoration(at.g, at.member, decorationLocation); ok {
			name := fmt.Sprint("location", location)
			if component, _ := s.decoration(at.g, at.member, decorationComponent); component > 0 {
				name += fmt.Sprint(".component", component)
			}
			if index, _ := s.decoration(g, whole, decorationIndex); index > 0 {
				name += fmt.Sprint(".index", index)
			}
			return name
		}
	}
	return strings.TrimPrefix(s.m.Globals[g].String(), "%")
}
