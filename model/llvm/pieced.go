package llvm

// Most logs print a function without its module. Such a function, put back into
// the last module that the log printed, is good to look at but is not valid IR:
// LLVM numbered its metadata and attribute groups afresh, and it may use globals
// that a pass has added since. So the writer detaches it from those numbers, and
// declares what the module lacks. A type cannot be guessed, and is an error.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// piecedNotice starts a module that has such functions.
const piecedNotice = "; Pieced together from dumps of functions, without their metadata and attribute groups.\n" +
	"; For the exact module, make the log with -print-module-scope.\n"

// needs is what the functions that were printed alone use and the module lacks.
type needs struct {
	declarations map[ir.Global]string
	missing      string // the first thing that cannot be declared
}

func (n *needs) lack(what string) { n.missing = cmp.Or(n.missing, what) }

// declareNeeds ends the module with the declarations that it lacks.
func (w *writer) declareNeeds() error {
	if w.d.addresses {
		w.needAddressedBlocks()
	}
	if w.needs.missing != "" {
		return &ir.IncompleteError{Missing: w.needs.missing, Draft: w.out}
	}
	for _, text := range slices.Sorted(maps.Values(w.needs.declarations)) {
		w.put("\n" + text + "\n")
	}
	return nil
}

// needAddressedBlocks notes a block whose address the module holds under a label
// that the later dump of its function no longer has.
func (w *writer) needAddressedBlocks() {
	for _, g := range w.m.Globals {
		if f := formOf(g.Def); f.name == "blockaddress" && f.block == ir.NoBlock {
			if info := w.d.funcs[ir.Global(g.Def.Args[0].N)]; info != nil && info.alone {
				w.needs.lack("the addresses of the blocks of " + info.read.Name)
			}
		}
	}
}

// functionAttrs starts the comment in which LLVM spells out a function's attribute group.
const functionAttrs = "; Function Attrs: "

// onlyDescribes reports whether an instruction is there for its metadata alone.
func onlyDescribes(m *ir.Module, in *ir.Instr) bool {
	return in.Effect == ir.Debug ||
		formOf(in).class == callOp && callee(m, in.Args) == "llvm.experimental.noalias.scope.decl"
}

// detach returns the text of f without references to metadata and attribute
// groups, and notes what f needs. The function's own attributes are taken from
// the comment above it.
func (w *writer) detach(f *ir.Func, text string) []byte {
	w.needGlobals(f.Head[0])
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if !onlyDescribes(w.m, in) {
				w.needGlobals(in)
			}
		}
	}
	_, attrs, _ := strings.Cut(formOf(f.Head[0]).lead, functionAttrs)
	attrs, _, _ = strings.Cut(attrs, "\n")
	r := newRewriter(text)
	return r.rewrite(func() string {
		switch t := r.tok; {
		case r.skipAttachment(func(string) bool { return true }) || r.skipComdat():
			return ""
		case t.kind == tHash:
			own := attrs // the first group is the function's, and the others belong to calls
			attrs = ""
			return own
		case t.kind == tMeta && isNumbered(t):
			w.needs.lack("the metadata that " + f.Name + " passes to a call")
		case t.kind == tLocal && w.d.names.named[symbolOf(t)].is(unseenType):
			w.needs.lack("the type " + t.text)
		}
		return r.tok.text
	})
}

// needGlobals notes the globals that an instruction or a constant uses, and that
// the module does not declare.
func (w *writer) needGlobals(in *ir.Instr) {
	user := formOf(in)
	for i, o := range in.Args {
		g, ok := o.Global()
		if !ok {
			continue
		}
		def, called := w.m.Globals[g].Def, i == 0 && user.class == callOp
		switch {
		case formOf(def).class == constantDef:
			w.needGlobals(def)
		case def != nil && def.Line != 0:
			if called && w.d.typedPointers && formOf(def).typ != user.typ {
				w.needs.lack("the present type of " + spell('@', w.m.Globals[g].Symbol))
			}
		case called:
			w.declare(g, user.typ)
		case user.class == callOp && strings.HasPrefix(callee(w.m, in.Args), "llvm.threadlocal.address"):
			w.needs.declarations[g] = spell('@', w.m.Globals[g].Symbol) + " = external thread_local global i8"
		case w.needs.declarations[g] == "":
			w.declare(g, typeOf(w.m, w.m.Globals[g].Type).elem(0))
		}
	}
}

// declare notes a declaration of g as a function or a variable of type t, which
// is nil if only an opaque pointer to it was seen.
func (w *writer) declare(g ir.Global, t *typ) {
	s := w.m.Globals[g].Symbol
	name := spell('@', s)
	space := ""
	if address := typeOf(w.m, s.Type); address.is(pointerType) && address.n != 0 {
		space = fmt.Sprintf(" addrspace(%d)", address.n)
	}
	switch {
	case s.Name == "": // its number is as short-lived as those of metadata
		w.needs.lack("the global " + name)
	case t.is(funcType):
		result := t.elems[0].text
		w.needs.declarations[g] = "declare " + result + " " + name + t.text[len(result)+1:] + space
	case t == nil:
		w.needs.declarations[g] = name + " = external" + space + " global i8"
	default:
		w.needs.declarations[g] = name + " = external" + space + " global " + t.text
	}
}
