package ir_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
)

const (
	entry ir.BlockID = iota
	body
	exit
)

// twoFuncs returns a module of f and g, each with the blocks entry, body and
// exit. Its slices have spare room, as a reader's do, so that an append which
// ought to copy would write into what other modules share.
func twoFuncs() *ir.Module {
	const spare = 16
	m := &ir.Module{Globals: make([]ir.GlobalDef, 1, spare), Decls: make([]ir.Decl, 0, spare), Bound: 100}
	for _, name := range []string{"f", "g"} {
		f := &ir.Func{Name: name, Values: make([]ir.Symbol, 0, spare), Labels: make([]ir.Symbol, 0, spare)}
		f.Values = append(f.Values, ir.Symbol{Name: name + "_arg"})
		for _, label := range []string{"entry", "body", "exit"} {
			b := &ir.Block{ID: f.AddLabel(ir.Symbol{Name: label}), Instrs: make([]*ir.Instr, 0, spare)}
			for _, kind := range []ir.Kind{ir.Plain, ir.Return} {
				b.Instrs = append(b.Instrs, &ir.Instr{Kind: kind, ID: f.Instrs, Line: 1 + int32(f.Instrs)})
				f.Instrs++
			}
			f.Append(b)
		}
		m.Funcs = append(m.Funcs, f)
	}
	return m
}

func edit(m *ir.Module) *ir.Editor {
	e := ir.NewEditor(m)
	e.Open(0)
	return e
}

// dump spells all that a module holds, so that equal dumps mean equal modules.
func dump(m *ir.Module) string {
	var out strings.Builder
	fmt.Fprintln(&out, "bound", m.Bound)
	for _, g := range m.Globals {
		fmt.Fprintf(&out, "global %q %d %d %v\n", g.Name, g.Num, g.Type, g.Def)
	}
	for _, d := range m.Decls {
		fmt.Fprintln(&out, "decl", d.Defines, *d.Instr)
	}
	for _, f := range m.Funcs {
		fmt.Fprintln(&out, "func", f.Name, f.Instrs)
		for _, s := range slices.Concat(f.Labels, f.Values) {
			fmt.Fprintln(&out, " symbol", s.Name, s.Num, s.Type)
		}
		for b := range f.Blocks() {
			fmt.Fprintln(&out, " block", b.ID, b.Line, b.Step, "after", f.Prev(b.ID))
			for _, in := range b.Instrs {
				fmt.Fprintln(&out, "  ", *in)
			}
		}
	}
	return out.String()
}

func TestAnEditCopiesOnlyWhatItTouches(t *testing.T) {
	m := twoFuncs()
	e := edit(m)
	e.Insert(body, 0, ir.Instr{})
	after := e.Snapshot()
	was, now := m.Funcs[0], after.Funcs[0]
	if was == now || was.Block(body) == now.Block(body) {
		t.Fatal("the edited function or block is shared")
	}
	if m.Funcs[1] != after.Funcs[1] {
		t.Error("the other function was copied")
	}
	if was.Block(entry) != now.Block(entry) || was.Block(exit) != now.Block(exit) {
		t.Error("another block was copied")
	}
	if !slices.Equal(was.Block(body).Instrs, now.Block(body).Instrs[1:]) {
		t.Error("the other instructions were copied")
	}
}

func TestABlockIsCopiedOnceBetweenSnapshots(t *testing.T) {
	e := edit(twoFuncs())
	e.Append(body, ir.Instr{})
	first := e.Block(body)
	e.Append(body, ir.Instr{})
	if e.Block(body) != first || !e.Func().Draft() {
		t.Error("the second edit did not go to the draft of the first")
	}
	if e.Snapshot().Funcs[0].Draft() {
		t.Error("a snapshot holds a draft")
	}
	e.Append(body, ir.Instr{})
	if e.Block(body) == first {
		t.Error("an edit went to the block of a snapshot")
	}
}

func TestAnInstructionKeepsItsIdentity(t *testing.T) {
	e := edit(twoFuncs())
	old := e.Block(body).Instrs[0]
	e.Cut(7)
	rewritten := e.Replace(body, 0, ir.Instr{Effect: ir.Call, ID: 99, Line: 99, Step: 99})
	if rewritten.ID != old.ID || rewritten.Line != old.Line || rewritten.Step != 0 || rewritten.Effect != ir.Call {
		t.Errorf("%+v was rewritten as %+v", old, rewritten)
	}
	e.Move(body, 0, exit, 1)
	if e.Block(exit).Instrs[1] != rewritten || slices.Contains(e.Block(body).Instrs, rewritten) {
		t.Error("the instruction did not move")
	}
}

func TestWhatIsNewHasAFreshIDAndItsStep(t *testing.T) {
	e := edit(twoFuncs())
	e.Cut(7)
	e.Remove(exit, 1) // the instruction with the highest id
	e.RemoveBlock(exit)
	b := e.NewBlock("exit", ir.NoBlock)
	in := e.Append(b, ir.Instr{ID: 1, Line: 99})
	if in.ID != 6 || in.Line != 0 || in.Step != 7 {
		t.Errorf("the new instruction is %+v", in)
	}
	if b != 3 || e.Block(b).Step != 7 || e.Func().Entry() != b {
		t.Errorf("the new block is %+v, and the entry %d", e.Block(b), e.Func().Entry())
	}
	if e.Block(exit) != nil || e.Func().Label(exit) != "exit" {
		t.Error("a removed block must keep its label, and only that")
	}
}

func TestNewNamesAreUniqueIdentifiers(t *testing.T) {
	e := edit(twoFuncs())
	for i, c := range []struct{ hint, want string }{
		{"x", "x"},
		{"x", "x_2"},
		{"x_3", "x_3"},
		{"x", "x_4"},
		{"body", "body_2"},
		{"g_arg", "g_arg_2"}, // of another function
		{"", "t"},
		{"7up", "_7up"},
		{"a.b\x1b[é", "a_b____"},
		{"lost" + strings.Repeat("n", 48), strings.Repeat("n", 48)},
	} {
		v := e.NewValue(c.hint, ir.NoGlobal)
		if got := e.Func().Values[v]; got.Name != c.want || got.Num != uint32(100+i) {
			t.Errorf("%q gave %q with the number %d, want %q", c.hint, got.Name, got.Num, c.want)
		}
	}
	g := e.NewGlobal("", ir.NoGlobal, nil)
	if got := e.Module().Globals[g].String(); got != "%110" {
		t.Errorf("a global without a name is shown as %s", got)
	}
}
