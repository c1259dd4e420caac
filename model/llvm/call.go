package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The intrinsics that stand for control flow. A suffix may name their types.
const (
	loopMerge      = "llvm.spv.loop.merge"
	selectionMerge = "llvm.spv.selection.merge"
	spvSwitch      = "llvm.spv.switch"
)

// LowersMerges reports whether the target of m has code for the intrinsics that declare merges.
func (d *dialect) LowersMerges(m *ir.Module) bool { return strings.HasPrefix(tripleOf(m), "spirv") }

// call reads a call, an invoke or a callbr.
func (r *reader) call(f *form) *typ {
	if strings.HasSuffix(f.name, "tail") {
		r.expectWord("call")
		f.name = "call"
	}
	start := len(r.text)
	r.keywords(f)
	before := r.spanFrom(start)
	written := r.typ()
	if fn := written.elem(0); written.is(pointerType) && fn.is(funcType) && (fn.variadic || r.d.impliedTypes) {
		written = fn // before LLVM 3.7, the type of the callee
	}
	r.operand(r.pointerType(nil, 0))
	r.expect('(')
	if written.is(funcType) {
		f.typ = written
		r.signature(written.elems[0], func(t *typ) { r.argumentOf(f, t) })
	} else {
		f.typ = r.signature(written, func(t *typ) { r.argumentOf(f, t) })
	}
	start = len(r.text)
	for r.atCallAttribute(f) {
		r.attribute(f)
	}
	if after := r.spanFrom(start); before.from < before.to || after.from < after.to {
		f.more().before, f.more().after = before, after
	}
	if r.accept('[') {
		r.list(']', func() { r.bundle(f) })
	}
	if f.name != "call" {
		f.kind = ir.Indirect
		r.expectWord("to")
		r.target()
		if f.name == "invoke" {
			r.expectWord("unwind")
			r.target()
		} else {
			r.targetList()
		}
	}
	return f.typ.elems[0]
}

// atCallAttribute reports whether an attribute follows the arguments of a call.
func (r *reader) atCallAttribute(f *form) bool {
	k := r.tok.kind
	return (k == tHash || k == tString || k == tWord && r.tok.text != "to") && !r.atEnd(f)
}

func (r *reader) argument(f *form) { r.argumentOf(f, r.typ()) }

// argumentOf reads an argument from after its type.
func (r *reader) argumentOf(f *form, t *typ) {
	var p param
	if t.kind != metadataType {
		p = r.paramAttributes()
	}
	d := f.more()
	d.params = append(d.params, p)
	if t.kind == metadataType && (r.tok.kind != tMeta || r.atMetadataList()) {
		r.metadata(f, 0)
	} else {
		r.operand(t)
	}
}

func (r *reader) bundle(f *form) {
	tag := r.quoted()
	if tag == "convergencectrl" {
		f.flags |= convergent
	}
	r.expect('(')
	params, start := f.params, len(r.args)
	r.list(')', func() { r.argument(f) })
	f.more().params = params
	f.bundles = append(f.bundles, bundle{tag, len(r.args) - start})
}

func (r *reader) atMetadataList() bool {
	return r.tok.text == "!DIArgList" || r.tok.text == "!" && r.peek().kind == '{'
}

// metadata reads a metadata operand, in which a local value is a Mention.
func (r *reader) metadata(f *form, depth int) {
	r.limitNesting(depth)
	r.acceptWord("metadata")
	switch {
	case r.acceptWord("null"):
	case r.atMetadataList():
		closing := tokenKind('}')
		r.take()
		if !r.accept('{') {
			r.expect('(')
			closing = ')'
		}
		r.list(closing, func() { r.metadata(f, depth+1) })
	case r.tok.kind == tMeta:
		r.node(f)
	default:
		r.typed()
		if last := &r.args[len(r.args)-1]; last.Kind == ir.LocalRef {
			last.Kind = ir.Mention
		}
	}
}

// callee returns the name of the function that a call with these Args calls
// directly, or the empty string.
func callee(m *ir.Module, args []ir.Operand) string {
	if g, ok := args[0].Global(); ok {
		return m.Globals[g].Name
	}
	return ""
}

// convergentPrefixes name the intrinsics that are convergent even in a dump
// that lacks their declarations.
var convergentPrefixes = []string{"llvm.experimental.convergence.", "llvm.spv.wave.", "llvm.dx.wave.", "dx.op.wave",
	"dx.op.quad", "dx.op.barrier"}

func (r *reader) callEffect(in *ir.Instr) ir.Effect {
	name := callee(r.m, in.Args)
	var all flags
	for _, f := range []*form{formOf(in), defOf(r.m, in.Args[0])} {
		all |= f.flags
		for _, group := range f.groups {
			all |= r.groups[group]
		}
	}
	switch {
	case strings.HasPrefix(name, "llvm.dbg."):
		return ir.Debug
	case all&convergent != 0 ||
		slices.ContainsFunc(convergentPrefixes, func(p string) bool { return strings.HasPrefix(name, p) }):
		return ir.Convergent
	case all&speculatable != 0 && all&noMemory != 0 && strings.HasPrefix(name, "llvm."):
		return ir.Pure
	}
	return ir.Call
}

// foldIntrinsic turns the instruction just read into a merge or a switch, if
// it is a well-formed use of their intrinsics.
func (r *reader) foldIntrinsic(f *form) {
	switch {
	case f.name == "indirectbr":
		r.foldSwitch(f)
	case f.name != "call" || !f.typ.elems[0].is(voidType) || len(r.args) != len(f.params)+1:
	case strings.HasPrefix(callee(r.m, r.args), loopMerge):
		r.foldMerge(f, ir.LoopMerge, 2)
	case strings.HasPrefix(callee(r.m, r.args), selectionMerge):
		r.foldMerge(f, ir.SelectionMerge, 1)
	}
}

func (r *reader) foldMerge(f *form, kind ir.Kind, labels int) {
	if len(r.args) <= labels {
		return
	}
	var targets []ir.BlockID
	var controls []ir.Operand
	for i, o := range r.args[1:] {
		switch c := defOf(r.m, o); {
		case i < labels && o.Kind == ir.LabelRef:
			targets = append(targets, ir.BlockID(o.N))
		case i >= labels && c.name == intConst && c.typ.n == 32:
			controls = append(controls, ir.Operand{Kind: ir.Literal, N: uint32(c.bits)})
		default:
			return
		}
	}
	f.open, f.close = r.aroundArguments(string(r.text), r.args)
	f.name = callee(r.m, r.args)
	f.class = controlOp
	f.kind = kind
	r.text = append(r.text[:0], f.name...)
	r.args = append(r.args[:0], controls...)
	r.targets = append(r.targets, targets...)
	f.attached, f.weights = len(r.text), [2]int{}
}

// aroundArguments returns the text of a direct call before and after its arguments.
func (r *reader) aroundArguments(text string, args []ir.Operand) (before, after string) {
	before = text[:strings.IndexByte(text, argHole)] + spell('@', r.m.Globals[args[0].N].Symbol) + "("
	return before, text[strings.LastIndexByte(text, argHole)+1:]
}

// foldSwitch joins an indirectbr with the llvm.spv.switch before it, if they
// list the same blocks.
func (r *reader) foldSwitch(f *form) {
	at := len(r.code) - 1
	for at >= 0 && r.code[at].Kind.IsMerge() {
		at--
	}
	if at < 0 || defOf(r.m, r.args[0]).name != "null" {
		return
	}
	call := r.code[at]
	if formOf(call).name != "call" || !strings.HasPrefix(callee(r.m, call.Args), spvSwitch) ||
		len(r.targets) == 0 || len(call.Args) != 1+2*len(r.targets) || len(call.Results) > 0 {
		return
	}
	var args []ir.Operand
	for i, b := range r.targets {
		if call.Args[2+2*i] != (ir.Operand{Kind: ir.LabelRef, N: uint32(b)}) {
			return
		}
		args = append(args, call.Args[1+2*i])
	}
	f.more().open, f.more().close = r.aroundArguments(formOf(call).text, call.Args)
	f.name = "switch"
	f.kind = ir.Switch
	f.typ = formOf(call).typ
	shift := f.attached - len(f.name)
	r.text = slices.Replace(r.text, 0, f.attached, []byte(f.name)...)
	f.attached = len(f.name)
	f.weights = [2]int{max(f.weights[0]-shift, 0), max(f.weights[1]-shift, 0)}
	r.args = append(r.args[:0], args...)
	r.code = slices.Delete(r.code, at, at+1)
}
