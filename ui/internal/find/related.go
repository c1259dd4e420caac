package find

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Exits returns the targets of a block's terminator, each with when it is taken.
func Exits(m *ir.Module, f *ir.Func, b ir.BlockID) (hits []Hit) {
	term := f.Block(b).Term()
	for i, to := range f.Block(b).Targets() {
		when := ""
		switch {
		case term.Kind == ir.Branch:
			when = [2]string{"if ", "unless "}[i] + m.OperandText(f, term.Args[0])
		case term.Kind == ir.Switch && i == 0:
			when = "default"
		case term.Kind == ir.Switch:
			when = "case " + m.OperandText(f, term.Args[i])
		}
		hits = append(hits, location{f, to, nil}.hit(f.Label(to), theme.Text(when, theme.Dim)))
	}
	return hits
}

// Callees returns the entry of each function with a body that some instructions call.
func Callees(m *ir.Module, instrs []*ir.Instr) (hits []Hit) {
	called := map[ir.Operand]bool{}
	for _, in := range instrs {
		calls := in.Effect == ir.Call || in.Effect == ir.Convergent || in.Kind == ir.Indirect
		if calls && len(in.Args) > 0 {
			called[in.Args[0]] = true
		}
	}
	for _, f := range m.Funcs {
		if called[f.Global.Operand()] && f.Entry() != ir.NoBlock {
			hits = append(hits, location{f, f.Entry(), nil}.hit(f.Name, theme.Text("called here", theme.Dim)))
		}
	}
	return hits
}

// Instr returns the instruction that a row shows, or nil for a label.
func Instr(f *ir.Func, at listing.Row) *ir.Instr {
	b := f.Block(at.Block)
	for _, in := range slices.Concat(b.Instrs, b.Stray) {
		if in.ID == at.Instr {
			return in
		}
	}
	return nil
}

// Uses returns the instructions that use a value, in file order, each under
// the name of its block.
func Uses(m *ir.Module, f *ir.Func, v ir.Value) (hits []Hit) {
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if slices.Contains(in.Args, v.Operand()) {
				hits = append(hits, location{f, b.ID, in}.hit(f.Label(b.ID), nil))
				if len(hits) <= Most {
					hits[len(hits)-1].Detail = theme.Text(Text(m, f, in), theme.Plain)
				}
			}
		}
	}
	return hits
}

// Related returns what there is to know of a row, each fact under its
// relation: of an instruction where its operands are defined and its results
// used, and then the edges, dominators, constructs and loops of its block.
func Related(m *ir.Module, x *flow.Facts, at listing.Row) []Hit {
	r := &relations{m: m, x: x, f: x.Func}
	block := r.f.Block(at.Block)
	if in := Instr(r.f, at); in != nil {
		r.values(in)
		r.madeBy("line made by", in.Step)
	}
	r.block(at.Block)
	r.madeBy("block made by", block.Step)
	if at.Instr == listing.NoInstr {
		for _, in := range block.Instrs {
			if len(in.Results) > 0 {
				detail := theme.Text(Text(m, r.f, in), theme.Plain)
				r.hits = append(r.hits, location{r.f, at.Block, in}.hit("defines", detail))
			}
		}
	}
	return r.hits
}

type relations struct {
	m    *ir.Module
	x    *flow.Facts
	f    *ir.Func
	hits []Hit
}

func (r *relations) add(relation string, b ir.BlockID, note string) {
	if r.f.Block(b) != nil {
		detail := theme.Text(r.f.Label(b), theme.Strong).Add("  "+note, theme.Dim)
		r.hits = append(r.hits, location{r.f, b, nil}.hit(relation, detail))
	}
}

func (r *relations) addLine(relation string, h Hit) {
	h.Detail = slices.Concat(theme.Text(h.Name+"  ", theme.Strong), h.Detail)
	h.Name = relation
	r.hits = append(r.hits, h)
}

func (r *relations) madeBy(relation string, step int32) {
	if step > 0 {
		detail := theme.Text(fmt.Sprint("step ", step), theme.Strong)
		r.hits = append(r.hits, Hit{Name: relation, Detail: detail, Step: int(step)})
	}
}

func (r *relations) values(in *ir.Instr) {
	operands := map[ir.Operand]bool{}
	for _, o := range in.Args {
		operands[o] = true
	}
	for b := range r.f.Blocks() {
		for _, def := range b.Instrs {
			for _, v := range def.Results {
				if operands[v.Operand()] {
					r.addLine(r.f.Values[v].String()+" is defined in", location{r.f, b.ID, def}.listed(r.m, r.f.Name))
				}
			}
		}
	}
	for _, v := range in.Results {
		for _, use := range Uses(r.m, r.f, v) {
			r.addLine(r.f.Values[v].String()+" is used in", use)
		}
	}
}

func (r *relations) block(b ir.BlockID) {
	for _, from := range r.x.Graph().Preds(b) {
		r.add("entered from", from, "")
	}
	for _, exit := range Exits(r.m, r.f, b) {
		r.add("goes to", exit.At.Block, exit.Detail.String())
	}
	if r.f.Partial {
		return
	}
	dom := r.x.Dom()
	r.add("dominated by", dom.Idom(b), "")
	for _, child := range dom.Children(b) {
		note := ""
		if n := dom.Size(child) - 1; n > 0 {
			note = fmt.Sprintf("and %d under it", n)
		}
		r.add("dominates", child, note)
	}
	r.add("post-dominated by", r.x.PostDom().Idom(b), "")
	for c := r.x.Constructs().Of(b); c != nil; c = c.Parent {
		r.add("in the "+c.Kind.String(), c.Head, "which merges at "+r.f.Label(c.Merge))
	}
	for l := r.x.Loops().Of(b); l != nil; l = l.Parent {
		r.add("in the cycle of", l.Header, fmt.Sprint("size ", len(l.Blocks)))
	}
}
