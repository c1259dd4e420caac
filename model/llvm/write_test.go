package llvm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// edit opens the function with a name.
func edit(m *ir.Module, name string) *ir.Editor {
	e := ir.NewEditor(m)
	e.Open(m.FuncNamed(name))
	return e
}

func block(e *ir.Editor, label string) ir.BlockID {
	return ir.BlockID(slices.IndexFunc(e.Func().Labels, func(s ir.Symbol) bool { return s.String() == label }))
}

// rewrite changes a copy of the terminator of a block.
func rewrite(e *ir.Editor, label string, change func(*ir.Instr)) {
	b := e.Block(block(e, label))
	in := b.Term().Copy()
	change(&in)
	e.Replace(b.ID, len(b.Instrs)-1, in)
}

// assembles checks that LLVM accepts the module, and that its text has each part.
func assembles(t *testing.T, m *ir.Module, parts ...string) []byte {
	t.Helper()
	text := write(t, m)
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
	peertest.Run(t, text, "llvm-as")
	return text
}

// withNewEntries starts each function with a new, named block.
func withNewEntries(m *ir.Module) *ir.Module {
	e := ir.NewEditor(m)
	for i, f := range m.Funcs {
		if f.Entry() != ir.NoBlock {
			e.Open(i)
			e.Append(e.NewBlock("start", ir.NoBlock), ir.Instr{Kind: ir.Jump, Targets: []ir.BlockID{f.Entry()}})
		}
	}
	return e.Snapshot()
}

func TestRenumbering(t *testing.T) {
	m := read(t, peertest.Read(t, "testdata/syntax.ll"))
	e := edit(m, "jumps")
	e.MoveBlock(block(e, "%10"), e.Func().Entry())
	assembles(t, e.Snapshot(), "[ptr blockaddress(@jumps, %5), ptr blockaddress(@jumps, %\"5\")]", "ret ptr blockaddress(@jumps, %5)", "ret i32 %4")
	if f := e.Func(); e.Module().Dialect.Text(e.Module(), f, f.Block(block(e, "%10")).Term()) != "ret i32 %20" {
		t.Error("Text does not keep the file's numbers")
	}

	rewrite(e, "%1", func(in *ir.Instr) { in.Targets = in.Targets[1:]; in.Kind, in.Args = ir.Jump, nil })
	e.RemoveBlock(block(e, "%3"))
	phi := e.Block(block(e, "5")).Instrs[0].Copy()
	phi.Args, phi.Targets = phi.Args[:1], phi.Targets[:1]
	e.Replace(block(e, "5"), 0, phi)
	assembles(t, e.Snapshot(), "[ptr inttoptr (i32 1 to ptr), ptr blockaddress", "ret ptr inttoptr (i32 1 to ptr)")

	dxc := withNewEntries(read(t, peertest.Read(t, "testdata/dxc.ll")))
	assembles(t, spill(dxc), "; <label>:2\n", "store float addrspace(3)* %8, float addrspace(3)** %slot", "store [2 x i32]* %3")
}

const debugged = `define i32 @f(i32 %0, i1 %c) !dbg !3 {
entry:
  %1 = add i32 %0, 1
  %2 = add i32 %0, 2
    #dbg_value(i32 %1, !5, !DIExpression(), !4)
    #dbg_value(!DIArgList(i32 %2, i32 %1), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !4)
  switch i32 %0, label %loop [ i32 1, label %out i32 2, label %out ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}, !dbg !4
loop:
  br i1 %c, label %loop, label %out, !dbg !4, !prof !6, !llvm.loop !7
out:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ %2, %loop ]
  ret i32 %r
  uselistorder i32 %0, { 1, 0, 2 }
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "x", scope: !3)
!6 = !{!"branch_weights", i32 1, i32 2}
!7 = distinct !{!7}
`

func TestRewrittenInstructions(t *testing.T) {
	m := read(t, debugged)
	assembles(t, m, "uselistorder", "!prof !6")

	e := edit(m, "f")
	e.Remove(block(e, "entry"), 0)
	assembles(t, e.Snapshot(), "#dbg_value(i32 poison,", "!DIArgList(i32 %1, i32 poison)", "!prof !{")

	rewrite(e, "entry", func(in *ir.Instr) { in.Args, in.Targets = in.Args[:2], in.Targets[:2] })
	assembles(t, e.Snapshot(), "\n  ], !dbg !4\n", "phi i32 [ 1, %entry ], [ %1, %loop ]\n")

	rewrite(e, "loop", func(in *ir.Instr) { in.Targets[0] = in.Targets[1] })
	assembles(t, e.Snapshot(), "[ 1, %entry ], [ %1, %loop ], [ %1, %loop ]\n", "!prof !6")

	rewrite(e, "loop", func(in *ir.Instr) { in.Kind, in.Args, in.Targets = ir.Jump, nil, in.Targets[:1] })
	assembles(t, e.Snapshot(), "br label %out, !dbg !4, !llvm.loop !7\n")
}

const structured = `define i32 @main() {
entry:
  br label %head

head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void (...) @llvm.spv.loop.merge(ptr blockaddress(@main, %done), ptr blockaddress(@main, %latch), i32 1)
  br label %body

body:
  call void @llvm.spv.selection.merge.p0(ptr blockaddress(@main, %join), i32 2)
  call void (i32, ...) @llvm.spv.switch.i32(i32 %i, ptr blockaddress(@main, %join), i32 7, ptr blockaddress(@main, %done))
  indirectbr ptr null, [label %join, label %done]

join:
  br label %latch

latch:
  %next = add i32 %i, 1
  br label %head

done:
  %status = sub i32 %i, 7
  ret i32 %status
}
`

func TestMergeIntrinsics(t *testing.T) {
	m := read(t, structured)
	f := m.Funcs[0]
	sameLines(t, string(write(t, m)), structured)
	var control []string
	for _, in := range instrs(f) {
		if in.Kind.IsMerge() || in.Kind == ir.Switch {
			control = append(control, m.Brief(f, in)+" "+m.OperandText(f, in.Args[0]))
		}
	}
	want := []string{"loop: merge done, continue latch 1", "selection: merge join 2", "switch i {7: done, default: join} i"}
	if !slices.Equal(control, want) || !m.Dialect.Profile(m, f).Structured {
		t.Errorf("got %q, want %q", control, want)
	}

	e := edit(m, "main")
	for _, label := range []string{"head", "body"} {
		e.Remove(block(e, label), e.Block(block(e, label)).BodyEnd())
	}
	if m.Dialect.Profile(e.Module(), e.Func()).Structured {
		t.Error("a function without merges is structured")
	}
	peertest.Run(t, assembles(t, e.Snapshot(), "switch i32 %i, label %join [\n    i32 7, label %done\n  ]"), "lli")

	e.Insert(block(e, "head"), 1, ir.Instr{Kind: ir.LoopMerge, Targets: []ir.BlockID{block(e, "done"), block(e, "latch")}})
	e.Insert(block(e, "body"), 0, ir.Instr{Kind: ir.SelectionMerge, Targets: []ir.BlockID{block(e, "join")}})
	bare := strings.NewReplacer("), i32 1)", "), i32 0)", "), i32 2)", "), i32 0)").Replace(structured)
	assembles(t, e.Snapshot(), bare, "declare void @llvm.spv.loop.merge(...)", "declare void @llvm.spv.selection.merge.p0(ptr, i32)")
}

func TestSwitchWhoseBranchDisagreesStaysApart(t *testing.T) {
	text := strings.Replace(structured, "[label %join, label %done]", "[label %latch, label %done]", 1)
	m := read(t, text)
	sameLines(t, string(write(t, m)), text)
	if e := edit(m, "main"); e.Block(block(e, "body")).Term().Kind != ir.Indirect {
		t.Error("the indirectbr's own targets were lost")
	}
}

func TestBuilder(t *testing.T) {
	e := edit(read(t, "define i8 @main() {\n  %1 = sub i8 0, 1\n  ret i8 %1\n}"), "main")
	b, entry := e.Build(), e.Func().Entry()
	add := func(in ir.Instr) ir.Operand {
		return e.Insert(entry, e.Block(entry).BodyEnd(), in).Results[0].Operand()
	}
	first := e.Block(entry).Instrs[0]
	i8, minusOne := e.Func().Result, add(b.Clone(first))
	yes := add(b.Equal("yes", minusOne, b.Case(i8, 255)))
	no := add(b.And("no", yes, add(b.Not("not", yes))))
	status := add(b.Select("status", add(b.Or("any", no, yes)), b.Const(i8, 0), b.Const(i8, 1)))
	add(b.Select("unused", no, b.Undef(b.IntType()), b.Const(b.IntType(), 1<<31)))
	rewrite(e, "%0", func(in *ir.Instr) { in.Args[0] = status })
	text := assembles(t, e.Snapshot(), "icmp eq i8 %t, -1", "i32 undef, i32 -2147483648")
	peertest.Run(t, append(text, "\ndefine i32 @run() { %1 = call i8 @main() %2 = zext i8 %1 to i32 ret i32 %2 }"...), "lli", "-entry-function=run")

	again := edit(e.Snapshot(), "main").Build()
	if b.Const(i8, 0) != first.Args[0] || again.IntType() != b.IntType() || again.Undef(b.IntType()) != b.Undef(b.IntType()) {
		t.Error("a type or a constant was made twice")
	}
}

func TestLargeFunctions(t *testing.T) {
	const blocks, cases = 100_000, 16_000
	text := []byte("define void @f(i32 %x) {\n  switch i32 %x, label %1 [\n")
	for i := range cases {
		text = fmt.Appendf(text, "    i32 %d, label %%%d\n", i, i+1)
	}
	text = append(text, "  ]\n"...)
	for i := 1; i < blocks; i++ {
		text = fmt.Appendf(text, "\n%d:\n  br label %%%d\n", i, i+1)
	}
	text = fmt.Appendf(text, "\n%d:\n  ret void\n}\n", blocks)
	sameLines(t, string(write(t, read(t, text))), string(text))
}

func BenchmarkRead(b *testing.B) {
	text := peertest.Gencfg(b, "irreducible", 10_000, 1, "--format=ll-cpu")
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := llvm.Read(text, llvm.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWriteEdited(b *testing.B) {
	m := withNewEntries(read(b, peertest.Gencfg(b, "irreducible", 10_000, 1, "--format=ll-cpu")))
	b.ReportAllocs()
	for b.Loop() {
		write(b, m)
	}
}
