package pseudo_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/pseudo"
)

func read(t testing.TB, data []byte, env string) (*ir.Module, error) {
	tl, err := load.Timeline(t.Context(), []load.Input{{Name: "input", Data: data}}, load.Options{TargetEnv: env})
	if err != nil {
		return nil, err
	}
	return tl.At(0)
}

func mustRead(t testing.TB, data []byte) *ir.Module {
	t.Helper()
	m, err := read(t, data, "")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// A reader follows the text as a person would, by its words and indentation.
type reader struct {
	m     *ir.Module
	f     *ir.Func
	lines []line
}

type line struct {
	pseudo.Origin
	Kind   pseudo.Kind
	Indent int
	Text   string
}

// newReader writes each else-if out as an if inside an else, and indents by the braces.
func newReader(m *ir.Module, x *flow.Facts) reader {
	r, code := reader{m: m, f: x.Func}, pseudo.Build(m, x, pseudo.Options{Debug: true})
	var owed []int // for each open brace, how many more close with it
	add := func(l line) {
		l.Indent = len(owed)
		r.lines = append(r.lines, l)
	}
	brace := func(text string) line {
		return line{Origin: pseudo.Origin{Block: ir.NoBlock}, Kind: pseudo.End, Text: text}
	}
	for i, s := range code.Lines {
		l, more := line{s.Origin, s.Kind, 0, code.Text(i)}, 0
		if s.Kind <= pseudo.LabelStmt {
			add(l)
			continue
		}
		if strings.HasPrefix(l.Text, "}") {
			more = owed[len(owed)-1]
			owed = owed[:len(owed)-1]
		}
		if rest, ok := strings.CutPrefix(l.Text, "} else if"); ok {
			add(brace("} else {"))
			owed = append(owed, 0)
			l.Text = "if" + rest
			more++
		}
		add(l)
		if s.Kind == pseudo.Case {
			r.lines[len(r.lines)-1].Indent--
		}
		if strings.HasSuffix(l.Text, "{") {
			owed = append(owed, more)
			continue
		}
		for range more {
			owed = owed[:len(owed)-1]
			add(brace("}"))
		}
	}
	return r
}

func (r reader) String() string { return listed(r.m, flow.Analyze(r.f), pseudo.Options{}) }

func listed(m *ir.Module, x *flow.Facts, opt pseudo.Options) string {
	var out strings.Builder
	code := pseudo.Build(m, x, opt)
	for i, l := range code.Lines {
		text := code.Text(i)
		if l.Starts {
			text += " ; " + x.Func.Label(l.Block)
		}
		out.WriteString(strings.Repeat("  ", int(l.Indent)) + strings.TrimSpace(text) + "\n")
	}
	return out.String()
}

func (r reader) control(i int, prefixes ...string) bool {
	text := r.lines[i].Text
	if strings.HasSuffix(text, ": loop {") && slices.Contains(prefixes, "loop") {
		return true
	}
	starts := func(p string) bool { return strings.HasPrefix(text, p) }
	return r.lines[i].Kind > pseudo.LabelStmt && slices.ContainsFunc(prefixes, starts)
}

// peer returns the next line after i, at its indentation, that starts in some way.
func (r reader) peer(i int, prefixes ...string) int {
	for at := i + 1; ; at++ {
		if r.lines[at].Indent == r.lines[i].Indent && r.control(at, prefixes...) {
			return at
		}
	}
}

func (r reader) closing(i int) int {
	for i = r.peer(i, "}"); r.lines[i].Text != "}"; {
		i = r.peer(i, "}")
	}
	return i
}

// around returns the line that opens the innermost statement of some kinds round line i.
func (r reader) around(i, indent int, prefixes ...string) int {
	for ; ; i-- {
		if r.lines[i].Indent < indent && strings.HasSuffix(r.lines[i].Text, "{") && !r.control(i, "}") {
			if indent = r.lines[i].Indent; r.control(i, prefixes...) {
				return i
			}
		}
	}
}

// from returns the name of the block that runs when control comes to line i.
func (r reader) from(i int) string {
	switch l := r.lines[i]; {
	case l.Starts:
		return r.f.Label(l.Block)
	case l.Kind <= pseudo.LabelStmt, r.control(i, "loop", "before"), l.Text == "} continuing {":
		return r.from(i + 1)
	case l.Text == "} else {":
		return r.from(r.closing(i) + 1)
	case l.Text == "}":
		if open := r.around(i, l.Indent+1, ""); r.control(open, "loop") {
			return r.from(open)
		}
		return r.from(i + 1)
	}
	return r.obey(i, r.lines[i].Text)
}

// obey returns the name of the block to which a statement on line i leads.
func (r reader) obey(i int, statement string) string {
	switch indent := r.lines[i].Indent; statement {
	case "break":
		return r.from(r.closing(r.around(i, indent, "loop", "switch")) + 1)
	case "break loop":
		return r.from(r.closing(r.around(i, indent, "loop")) + 1)
	case "continue":
		return r.from(r.peer(r.around(i, indent, "loop"), "}"))
	case "fallthrough":
		for r.lines[i].Indent >= indent {
			i++
		}
		return r.from(i + 1)
	}
	if name, ok := strings.CutPrefix(statement, "break to "); ok {
		return r.from(r.closing(r.around(i, r.lines[i].Indent, "before "+name+" {")) + 1)
	}
	if name, ok := strings.CutPrefix(statement, "continue "); ok {
		return r.from(r.peer(r.around(i, r.lines[i].Indent, name+": loop {"), "}"))
	}
	name, ok := strings.CutPrefix(statement, "goto ")
	if !ok {
		return "the line " + statement
	}
	if at := slices.IndexFunc(r.lines, func(l line) bool { return l.Kind == pseudo.LabelStmt && l.Text == name+":" }); at >= 0 {
		return r.from(at)
	}
	return "undefined " + name
}

// next returns where the block that starts on line i goes, if its terminator
// takes the target with some index.
func (r reader) next(i, index int) string {
	b := r.f.Block(r.lines[i].Block)
	term := b.Term()
	goesOn := func(i int) bool { return r.lines[i].Block == b.ID && r.lines[i].Instr != nil || r.control(i, "before") }
	for r.lines[i].Instr != term && goesOn(i+1) && !r.control(i+1, "}") {
		i++
	}
	switch text := r.lines[i].Text; {
	case r.lines[i].Instr != term || r.lines[i].Kind == pseudo.CommentStmt:
		return r.from(i + 1)
	case r.control(i, "switch"):
		return r.selected(i, r.m.OperandText(r.f, term.Args[index]), index == 0)
	case !r.control(i, "if ("):
		return r.obey(i, text)
	}
	line := r.lines[i].Text
	end := strings.LastIndex(line, ") ")
	cond, then := line[len("if ("):end], line[end+2:]
	switch holds := (cond == r.m.OperandText(r.f, term.Args[0])) == (index == 0); {
	case then == "{" && !holds:
		return r.from(r.peer(i, "}") + 1)
	case then == "{" || then == "{}" || !holds:
		return r.from(i + 1)
	}
	return r.obey(i, then)
}

func (r reader) selected(i int, value string, fallback bool) string {
	for i = r.peer(i, "case", "default", "}"); r.lines[i].Text != "}"; i = r.peer(i, "case", "default", "}") {
		values, rest, _ := strings.Cut(strings.TrimPrefix(r.lines[i].Text, "case "), ":")
		if fallback && (values == "default" || rest != "") || !fallback && slices.Contains(strings.Split(values, ", "), value) {
			break
		}
	}
	return r.from(i + 1)
}

// check demands that the text has each block and instruction once, and leads
// along the edges of the function. It returns how many gotos reachable blocks have.
func check(t *testing.T, m *ir.Module, f *ir.Func) (gotos int) {
	t.Helper()
	x := flow.Analyze(f)
	r := newReader(m, x)
	var starts []ir.BlockID
	code := map[ir.BlockID][]*ir.Instr{}
	for i, l := range r.lines {
		if l.Kind == pseudo.InstrStmt {
			code[l.Block] = append(code[l.Block], l.Instr)
		} else if strings.Contains(l.Text, "goto ") && x.Graph().Reachable(l.Block) {
			gotos++
		}
		if !l.Starts {
			continue
		}
		starts = append(starts, l.Block)
		if term := f.Block(l.Block).Term(); term != nil && term.Kind != ir.Indirect {
			for index, to := range term.Targets {
				want := f.Label(to)
				if f.Block(to) == nil {
					want = "undefined " + want
				}
				if index > 0 && term.Kind == ir.Switch && slices.Index(term.Args[1:], term.Args[index]) != index-1 {
					continue
				}
				if got := r.next(i, index); got != want {
					t.Fatalf("target %d of %s is %s, but the text leads to %s:\n%v", index, f.Label(l.Block), want, got, r)
				}
			}
		}
	}
	if len(starts) > 0 && starts[0] != f.Entry() || !slices.Equal(slices.Sorted(slices.Values(starts)), slices.Sorted(slices.Values(x.Graph().Blocks))) {
		t.Fatalf("the text starts the blocks %v:\n%v", starts, r)
	}
	for b := range f.Blocks() {
		want := slices.DeleteFunc(slices.Clone(b.Instrs), func(in *ir.Instr) bool {
			return ir.LoopMerge <= in.Kind && in.Kind <= ir.Switch || m.Nested(f, in)
		})
		if !slices.Equal(code[b.ID], want) {
			t.Fatalf("the code of %s differs:\n%v", f.Label(b.ID), r)
		}
	}
	checkFolded(t, m, x)
	if gotos > 0 && isPlain(x) {
		t.Fatalf("%d gotos for a reducible graph:\n%v", gotos, r)
	}
	return gotos
}

// checkFolded demands that folded code names each block once, and shows each instruction on some line.
func checkFolded(t *testing.T, m *ir.Module, x *flow.Facts) {
	t.Helper()
	code := pseudo.Build(m, x, pseudo.Options{Fold: true})
	named, shown := map[ir.BlockID]int{}, map[ir.InstrID]bool{}
	for i, l := range code.Lines {
		if l.Starts {
			named[l.Block]++
		}
		if l.HasVia {
			named[l.Via]++
		}
		if l.Instr != nil && (code.Text(i) != "" || l.Kind == pseudo.InstrStmt) {
			shown[l.Instr.ID] = true
		}
	}
	for b := range x.Func.Blocks() {
		lost := func(in *ir.Instr) bool {
			return in.Kind == ir.Plain && in.Effect != ir.Debug && !m.Nested(x.Func, in) && !shown[code.Host(in.ID)]
		}
		if named[b.ID] != 1 || slices.ContainsFunc(b.Instrs, lost) {
			t.Fatalf("%s is not shown whole, once:\n%s", x.Func.Label(b.ID), listed(m, x, pseudo.Options{Fold: true}))
		}
	}
}

// isPlain reports whether a graph is reducible and has all its targets.
func isPlain(x *flow.Facts) bool {
	for b := range x.Func.Blocks() {
		if slices.ContainsFunc(b.Targets(), func(to ir.BlockID) bool { return x.Func.Block(to) == nil }) {
			return false
		}
	}
	return !slices.ContainsFunc(x.Loops().All, (*flow.Loop).Irreducible)
}

func TestStatements(t *testing.T) {
	m := mustRead(t, []byte(`digraph { node [label=""];
entry -> head; head -> pick [label=T]; head -> done [label=F];
head -> done [label=merge, style=dashed]; head -> latch [label=continue, style=dotted];
pick -> picked [label=merge, style=dashed]; pick -> other [label=default]; pick -> one [label=1]; pick -> two [label=2]; pick -> two [label=3];
one -> other; two -> done; other -> picked;
picked -> joined [label=merge, style=dashed]; picked -> yes [label=T]; picked -> no [label=F];
yes -> latch; no -> joined; joined -> latch; latch -> head }`))
	peertest.Golden(t, "testdata/statements.txt", listed(m, flow.Analyze(m.Funcs[0]), pseudo.Options{}))
	check(t, m, m.Funcs[0])
}

func TestStructuredProgramsNeedNoGoto(t *testing.T) {
	for seed := range peertest.Scale(4, 200) {
		m := mustRead(t, peertest.Gencfg(t, []string{"structured", "nested"}[seed%4/3], 300, seed))
		if gotos := check(t, m, m.Funcs[0]); gotos > 0 {
			t.Errorf("seed %d has %d gotos", seed, gotos)
		}
	}
}

func TestReducibleGraphsNeedNoGoto(t *testing.T) {
	reducible := 0
	for seed := range uint64(peertest.Scale(2000, 50000)) {
		rng := rand.New(rand.NewPCG(seed, 2))
		size := 2 + rng.IntN(24)
		text := []byte("define void @f(i1 %c, i32 %x) {\n")
		for b := range size {
			to := func() string {
				if b > 0 && rng.IntN(7) == 0 {
					return fmt.Sprintf("label %%b%d", 1+rng.IntN(b))
				}
				return fmt.Sprintf("label %%b%d", min(b+1+rng.IntN(4), size))
			}
			text = fmt.Appendf(text, "b%d:\n  %s\n", b, []string{
				"br " + to(), "br i1 %c, " + to() + ", " + to(), "br i1 %c, " + to() + ", " + to(),
				"switch i32 %x, " + to() + " [i32 1, " + to() + " i32 2, " + to() + "]",
			}[rng.IntN(4)])
		}
		m := mustRead(t, fmt.Appendf(nil, "%sb%d:\n  ret void\n}\n", text, size))
		check(t, m, m.Funcs[0])
		if isPlain(flow.Analyze(m.Funcs[0])) {
			reducible++
		}
	}
	if reducible < 500 {
		t.Errorf("only %d graphs are reducible", reducible)
	}
}

// The graphs have merge declarations at random, so nearly all are wrong.
func TestTextHasTheEdgesOfAnyGraph(t *testing.T) {
	for seed := range uint64(peertest.Scale(1500, 50000)) {
		p, rng := peertest.RandomProgram(seed, 14), rand.New(rand.NewPCG(seed, 1))
		e := ir.NewEditor(mustRead(t, p.Shader()))
		e.Open(0)
		blocks := flow.New(e.Func()).Blocks
		for range rng.IntN(2 * len(blocks)) {
			at := rng.IntN(len(blocks))
			near := func() ir.BlockID { return blocks[(at+rng.IntN(5))%len(blocks)] }
			decl := ir.Instr{Kind: ir.SelectionMerge, Targets: []ir.BlockID{near()}}
			if rng.IntN(3) == 0 {
				decl = ir.Instr{Kind: ir.LoopMerge, Targets: []ir.BlockID{near(), near()}}
			}
			e.Insert(blocks[at], e.Block(blocks[at]).BodyEnd(), decl)
		}
		if rng.IntN(8) == 0 {
			e.RemoveBlock(blocks[1+rng.IntN(len(blocks)-1)])
		}
		check(t, e.Module(), e.Func())
	}
}

func TestCorpus(t *testing.T) {
	funcs := 0
	for _, file := range slices.Concat(peertest.Corpus(t, "spirv"), peertest.Corpus(t, "llvm"), peertest.Corpus(t, "yul")) {
		t.Run(file.Name, func(t *testing.T) {
			m, err := read(t, peertest.Read(t, file.Path), "")
			if err != nil {
				t.Skip(err)
			}
			for _, f := range m.Funcs {
				funcs++
				if gotos := check(t, m, f); gotos > 0 && file.Verdict == "valid" && m.Dialect.Profile(m, f).Structured {
					t.Errorf("%s has %d gotos", f.Name, gotos)
				}
			}
		})
	}
	t.Log(funcs, "functions")
}

func BenchmarkLines(b *testing.B) {
	for _, family := range []string{"structured", "nested"} {
		for _, size := range []int{10000, 100000} {
			b.Run(fmt.Sprint(family, size), func(b *testing.B) {
				m := mustRead(b, peertest.Gencfg(b, family, size, 1))
				for b.Loop() {
					pseudo.Build(m, flow.Analyze(m.Funcs[0]), pseudo.Options{Fold: true})
				}
			})
		}
	}
}
