package llvm

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/internal/comments"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A writer prints a whole module.
type writer struct {
	printer
	missing  []string           // declarations of the intrinsics that passes brought in
	known    map[string]bool    // the intrinsics that have been looked up
	comments comments.Placement // of the function or declaration being written
	needs    needs              // of the functions that were printed alone
}

func (d *dialect) Write(m *ir.Module, form string) ([]byte, error) {
	if form != ".ll" {
		return nil, fmt.Errorf("LLVM IR is written as .ll, not as %s", form)
	}
	const bytesPerInstr = 40
	w := writer{known: map[string]bool{}, needs: needs{declarations: map[ir.Global]string{}}}
	w.printer = printer{m: m, d: d, multiline: true, edits: map[ir.Global]*edited{}}
	instrs := len(m.Decls)
	for _, f := range m.Funcs {
		if f.Partial {
			return nil, &ir.IncompleteError{Missing: "some blocks of " + f.Name}
		}
		if info := d.info(f); info.read != f {
			w.edits[f.Global] = newEdited(f, info.firstNumber)
		}
		instrs += int(f.Instrs)
	}
	w.out = make([]byte, 0, instrs*bytesPerInstr)
	if slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return d.info(f).alone }) {
		w.put(piecedNotice)
	}
	done := 0
	for _, f := range m.Funcs {
		for ; done < min(d.info(f).decls, len(m.Decls)); done++ {
			w.declaration(m.Decls[done].Instr)
		}
		start := len(w.out)
		w.function(f)
		if d.info(f).alone {
			w.out = append(w.out[:start], w.detach(f, string(w.out[start:]))...)
		}
	}
	for _, decl := range m.Decls[done:] {
		w.declaration(decl.Instr)
	}
	for _, decl := range w.missing {
		w.put("\ndeclare void @" + decl + "\n")
	}
	if err := w.declareNeeds(); err != nil {
		return nil, err
	}
	if d.epilogue != "" {
		w.put(d.epilogue + "\n")
	}
	return w.out, nil
}

func (w *writer) declaration(in *ir.Instr) {
	w.comments = comments.Placement{}
	if list := formOf(in).comments; len(list) > 0 {
		w.comments = comments.Place(list, []int32{in.Line})
	}
	w.line("", in)
}

func (w *writer) line(indent string, in *ir.Instr) {
	f := formOf(in)
	if f.class == useListOp && len(w.edits) > 0 { // it must list every use
		return
	}
	w.put(f.lead)
	w.out = w.comments.StartLine(w.out, in.Line)
	w.put(indent)
	w.instr(in)
	w.out = w.comments.EndLine(w.out, in.Line)
}

func (w *writer) function(f *ir.Func) {
	w.f, w.edit = f, w.edits[f.Global]
	w.comments = comments.Placement{}
	if list := formOf(f.Head[0]).comments; len(list) > 0 {
		w.comments = comments.Place(list, comments.Lines(f))
	}
	for _, in := range f.Head {
		w.line("", in)
	}
	alone := w.d.info(f).alone
	for b := range f.Blocks() {
		w.blockLabel(b)
		if w.edit != nil {
			w.edit.block = b.ID
		}
		for _, in := range b.Instrs {
			if alone && onlyDescribes(w.m, in) {
				continue
			}
			w.line("  ", in)
			if in.Kind.IsMerge() && formOf(in).kind != in.Kind {
				w.declareMerge(in.Kind)
			}
		}
	}
	for _, in := range f.Tail {
		w.line("", in)
	}
	w.f, w.edit = nil, nil
}

func (w *writer) blockLabel(b *ir.Block) {
	s, entry := w.labelSymbol(w.f, b.ID), b.ID == w.f.Entry()
	if !entry {
		w.put("\n")
	}
	w.out = w.comments.StartLine(w.out, b.Line)
	implicit := s.Name == "" && entry && s.Num == w.d.info(w.f).firstNumber && len(b.Instrs) > 0
	switch {
	case implicit && !w.comments.Follows(b.Line) || implicit && b.Line == b.Instrs[0].Line:
		return
	case s.Name == "" && w.d.oldLabels:
		w.out = appendSymbol(append(w.out, oldLabel...), s)
	default:
		w.out = append(appendSymbol(w.out, s), ':')
	}
	if len(b.Instrs) > 0 && b.Instrs[0].Line == b.Line {
		w.put("\n") // a comment on this line is the instruction's
		return
	}
	w.out = w.comments.EndLine(w.out, b.Line)
}

func (w *writer) declareMerge(kind ir.Kind) {
	name, params := loopMerge, "(...)"
	if kind == ir.SelectionMerge {
		name, params = w.selectionIntrinsic(), "("+w.addressType(w.f)+", i32)"
	}
	if !w.known[name] && w.m.FuncNamed(name) < 0 {
		w.missing = append(w.missing, name+params)
	}
	w.known[name] = true
}

// edited holds what must be worked out anew to write a function that a pass changed.
type edited struct {
	f              *ir.Func
	values, labels []uint32 // the new numbers of those without a name
	defined        []bool   // by Value
	structured     bool

	repeats map[[2]ir.BlockID]int // by source and target, the edges beyond the first
	block   ir.BlockID            // the one being written
	listed  []*ir.Instr           // by BlockID, the last phi that had an entry for it
}

func newEdited(f *ir.Func, firstNumber uint32) *edited {
	e := &edited{
		f: f, values: make([]uint32, len(f.Values)), labels: make([]uint32, len(f.Labels)),
		defined: make([]bool, len(f.Values)), structured: declaresMerge(f),
		repeats: map[[2]ir.BlockID]int{}, listed: make([]*ir.Instr, len(f.Labels)),
	}
	e.renumber(firstNumber)
	lastSource := slices.Repeat([]ir.BlockID{ir.NoBlock}, len(f.Labels))
	for b := range f.Blocks() {
		for _, to := range b.Targets() {
			if lastSource[to] == b.ID {
				e.repeats[[2]ir.BlockID{b.ID, to}]++
			}
			lastSource[to] = b.ID
		}
	}
	return e
}

// renumber counts the unnamed blocks and values in file order, as LLVM
// demands. Those that nothing defines come last, and so stay undefined.
func (e *edited) renumber(next uint32) {
	number := func(s ir.Symbol, n *uint32) {
		if s.Name == "" {
			*n = next
			next++
		}
	}
	f := e.f
	for _, v := range f.Params {
		e.values[v], e.defined[v] = f.Values[v].Num, true
	}
	for b := range f.Blocks() {
		number(f.Labels[b.ID], &e.labels[b.ID])
		for _, in := range b.Instrs {
			for _, v := range in.Results {
				number(f.Values[v], &e.values[v])
				e.defined[v] = true
			}
		}
	}
	for v, s := range f.Values {
		if !e.defined[v] {
			number(s, &e.values[v])
		}
	}
	for b, s := range f.Labels {
		if f.Block(ir.BlockID(b)) == nil {
			number(s, &e.labels[b])
		}
	}
}

// entries returns how often to write a phi's next entry for pred. LLVM wants
// one for each edge, where a pass may leave any number for each predecessor.
func (e *edited) entries(phi *ir.Instr, pred ir.BlockID) int {
	if e == nil {
		return 1
	}
	if e.listed[pred] == phi {
		return 0
	}
	e.listed[pred] = phi
	return 1 + e.repeats[[2]ir.BlockID{pred, e.block}]
}
