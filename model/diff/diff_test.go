package diff

import (
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/shape"
	"github.com/cfgstep/cfgstep/model/spirv"
)

func read[T string | []byte](t testing.TB, input T) *ir.Module {
	t.Helper()
	data := []byte(input)
	m, err := spirv.Read(data, spirv.Options{})
	if !spirv.IsBinary(data) && llvm.IsText(data) {
		m, err = llvm.Read(data, llvm.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func readCase(t testing.TB, name string) []byte {
	t.Helper()
	return peertest.Read(t, peertest.Cases(t, "cases/"+name)[0])
}

// allChanges returns the changes of a module and of all its functions.
func allChanges(d *Module) []Change {
	all := slices.Clone(d.Changes())
	for _, f := range d.Funcs {
		all = append(all, f.Changes()...)
	}
	return all
}

func words(d *Module) string {
	var text []string
	for _, c := range allChanges(d) {
		text = append(text, c.Text)
	}
	return strings.Join(text, "\n")
}

func kindsOf(d *Module) []Kind {
	var all []Kind
	for _, c := range allChanges(d) {
		all = append(all, c.Kind)
	}
	return all
}

// checkConsistent tests what holds of any comparison: the matching is one to
// one, the rows show every line once, and words come with every difference.
func checkConsistent(t testing.TB, d *Module) {
	t.Helper()
	for _, f := range d.Funcs {
		if f.Changed() != (len(f.Changes()) > 0) {
			t.Errorf("%s is %s, with %d changes in words", f.Name, f.State(), len(f.Changes()))
		}
		shown := [2]map[Place]int{{}, {}}
		for _, sec := range f.Sections() {
			for _, r := range f.matched().rows(sec) {
				for _, s := range sides {
					if r.At[s] != nowhere && r.State != onlyOn[s.Other()] && len(sec.Blocks[s]) > 0 {
						shown[s][r.At[s]]++
					}
				}
			}
		}
		for _, s := range sides {
			if f.Funcs[s] != nil {
				checkSide(t, f, s, shown[s])
			}
		}
	}
}

func checkSide(t testing.TB, f *Func, s Side, shown map[Place]int) {
	t.Helper()
	for b := range f.Funcs[s].Blocks() {
		if mate := f.Block(s, b.ID); mate != ir.NoBlock && f.Block(s.Other(), mate) != b.ID || shown[Place{Block: b.ID}] != 1 {
			t.Fatalf("%s: block %s is not matched or shown once", f.Name, f.Funcs[s].Label(b.ID))
		}
		for _, in := range Shown(b, f.Module.Options.Debug) {
			here := Place{b.ID, in}
			mate, ok := f.Instr(s, b.ID, in.ID)
			if ok {
				here, _ = f.Instr(s.Other(), mate.Block, mate.Instr.ID)
			}
			if here.Instr != in || shown[here] != 1 {
				t.Fatalf("%s: the instruction of line %d is not matched or shown once", f.Name, in.Line)
			}
		}
	}
}

// anonymous returns a program without its names, and perhaps renumbered.
func anonymous(t testing.TB, text []byte, more ...string) []byte {
	t.Helper()
	if llvm.IsText(text) {
		return peertest.Run(t, text, "opt", "-S", "-passes=strip")
	}
	binary := peertest.Run(t, text, "spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-")
	return peertest.Run(t, binary, "spirv-opt", append(more, "--skip-validation", "--strip-debug", "-", "-o", "-")...)
}

func TestMiscompilesAreNamed(t *testing.T) {
	for _, c := range []struct {
		before, after string
		first         string
		kinds         []Kind // all of them, or if it is one of a real pass, the first
	}{
		{"pair_break_became_continue.before*", "", "Break became continue: leave now goes to latch, not to done.", []Kind{EdgeRetargeted}},
		{"pair_differs_for_one_input.before*", "", "Phi r in join now takes x from special (was 1).", []Kind{PhiChanged}},
		{"pair_wrong_phi_after_block_merge.before*", "",
			"The operands of phi r in join are crossed: it now takes big from right and 7 from left.", []Kind{PhiChanged, BlockMerged}},
		{"pair_subgroup_op_left_loop.before*", "",
			"`total = groupNonUniformIAdd(3, Reduce, 1)` and `*pout = total` moved from serve to done and left the loop at head.", []Kind{CrossedLoop}},
		{"pair_illegal_loop_fission.before*", "", "Loop added: head_b, body_b and latch_b.",
			[]Kind{LoopChanged, CrossedLoop, BranchChanged, InstrChanged, InstrChanged, BlockAdded}},
		{"pair_subgroup_op_left_loop.before*", "spirv_opt_merge_blocks*", "The merge block of head is now serve, not done.",
			[]Kind{MergeChanged, CrossedLoop, BlockMerged}},
		{"spirv_opt_ssa_rewrite_drops_add.before*", "",
			"The new phi %81 in %17 stands for total and takes 10 from %49, but that block stored %61 last.", []Kind{PhiSuspect, InstrChanged}},
		{"opt_fix_irreducible_moves_phis.before*", "",
			"The phis of b8 moved to irr.guard, but the edge from b7 still goes straight to b8.", []Kind{PhiSuspect, EdgeRetargeted}},
	} {
		if c.after == "" {
			c.after = strings.Replace(c.before, "before", "after", 1)
		}
		before, after := readCase(t, c.before), readCase(t, c.after)
		check := func(t *testing.T, before, after []byte) *Module {
			d := Compare(read(t, before), read(t, after), Options{})
			checkConsistent(t, d)
			got := kindsOf(d)
			if c.kinds[0] == PhiSuspect {
				got = got[:min(len(got), len(c.kinds))]
			}
			if !slices.Equal(got, c.kinds) {
				t.Errorf("want %v, got %v:\n%s", c.kinds, got, words(d))
			}
			return d
		}
		t.Run(c.after, func(t *testing.T) {
			if got, _, _ := strings.Cut(words(check(t, before, after)), "\n"); got != c.first {
				t.Errorf("the first change is %q", got)
			}
		})
		t.Run(c.after+" anonymous", func(t *testing.T) {
			before, after := anonymous(t, before), anonymous(t, after, "--compact-ids")
			if c.kinds[0] != LoopChanged {
				check(t, before, after)
			} else if d := Compare(read(t, before), read(t, after), Options{}); !slices.Contains(kindsOf(d)[:3], CrossedLoop) {
				t.Error(words(d)) // without names, either loop may be the old one
			}
		})
	}
}

func TestABlockAddressChangesOnlyWithItsBlock(t *testing.T) {
	const text = "@t = global ptr blockaddress(@f, %a)\ndefine void @f(ptr %p) {\n  indirectbr ptr %p, [label %a, label %b]\na:\n  ret void\nb:\n  unreachable\n}\n"
	renamed := strings.NewReplacer("%a", "%x", "a:", "x:").Replace(text)
	for after, want := range map[string]bool{renamed: false, strings.Replace(text, "%a)", "%b)", 1): true} {
		if d := Compare(read(t, text), read(t, after), Options{}); d.Changed() != want {
			t.Errorf("changed is %v for\n%s%s", !want, after, words(d))
		}
	}
}

func TestGraphsArePairedByName(t *testing.T) {
	const f, g = "digraph f { a -> b }", "digraph g { x -> y -> x }"
	for _, c := range []struct {
		before, after string
		changed       int
	}{{f + g, f + g, 0}, {f + g, g + f, 0}, {f + g, f + "digraph g { x -> y }", 1}, {f + g, g, 1}, {f, "digraph h { a -> c }", 1}} {
		before, _ := shape.ReadDOT([]byte(c.before), 0)
		after, _ := shape.ReadDOT([]byte(c.after), 0)
		d := Compare(before, after, Options{})
		if changed := slices.DeleteFunc(slices.Clone(d.Funcs), func(f *Func) bool { return !f.Changed() }); len(changed) != c.changed {
			t.Errorf("%s against %s: %s", c.before, c.after, words(d))
		}
	}
}

func TestDeclarationsThatCameAreOneChange(t *testing.T) {
	const f = "define void @f() {\n  ret void\n}\n"
	d := Compare(read(t, f), read(t, f+"declare void @a()\ndeclare void @b()\n"), Options{})
	if got := words(d); got != "Declarations of a and b added." {
		t.Error(got)
	}
}

func TestOfASplitBlockThePartThatKeepsTheNameIsNotNew(t *testing.T) {
	const text = "declare void @h(i32)\ndefine i32 @f(i1 %c) {\ne: br i1 %c, label %a, label %END\n" +
		"a: call void @h(i32 1)\nbr label %END\nEND: %p = phi i32 [0, %e], [1, %a]\ncall void @h(i32 %p)\ncall void @h(i32 2)\n"
	before := read(t, strings.ReplaceAll(text, "END", "end")+"ret i32 %p\n}")
	after := read(t, strings.ReplaceAll(text, "END", "join")+"br label %end\nend: ret i32 %p\n}")
	d := Compare(before, after, Options{})
	checkConsistent(t, d)
	f := d.Func(After, "f")
	for b := range f.Funcs[After].Blocks() {
		name := f.Funcs[After].Label(b.ID)
		if isNew := f.BlockState(After, b.ID) == Added; isNew != (name == "join") {
			t.Errorf("%s is new: %v", name, isNew)
		}
	}
	if got := words(d); !strings.Contains(got, "Block end split into join and end") {
		t.Error(got)
	}
}
