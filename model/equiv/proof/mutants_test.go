package proof_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

func mutation(kind, pattern, rewrite string) peertest.Mutation {
	return peertest.Mutation{Kind: kind, Pattern: regexp.MustCompile(pattern), Rewrite: rewrite}
}

// subtleMutations change what few runs of a generated program come to. One of inputs shows the rare one.
var (
	inputs          = []uint32{0, 1, 2, 77, 0x9e3779b1, 0xffffffff}
	subtleMutations = []peertest.Mutation{
		mutation("after 100 rounds", `(%n\d+) = add i32 (%ni\d+), 1\n`,
			"$1.late = icmp ugt i32 $2, 100\n$1.step = select i1 $1.late, i32 2, i32 1\n$1 = add i32 $2, $1.step\n"),
		mutation("one input", `(%x0) = xor i32 (%hi0), (\d+)\n`,
			"$1.rare = icmp eq i32 $2, 2654435761\n$1.key = select i1 $1.rare, i32 0, i32 $3\n$1 = xor i32 $2, $1.key\n"),
		mutation("flag", `((?:store|phi) i\d+ .*)\b(true|1)\b`, "${1}0"),
		mutation("flag", `(?m)(OpStore \S+|OpPhi %bool.*) %true\b`, "$1 %false"),
		mutation("bound", `icmp ult i32 (%n\d+)`, "icmp ule i32 $1"),
	}
)

// The mutants are of restructured programs, so the prover must find the fault among flags and added blocks.
func TestNoMutantThatAPeerShowsWrongIsProved(t *testing.T) {
	mutations := slices.Concat(peertest.FlowMutations, subtleMutations)
	wrong, proved := map[string]int{}, 0
	for n := range peertest.Scale(2, 80) {
		pass := []string{"structurize", "goto-elim"}[n/3%2]
		format, form, run := "spvasm", ".spvasm", peertest.Runner(peertest.OnLavapipe)
		if n%4 != 3 {
			format, form, run = "ll-cpu", ".ll", peertest.OnLLI
			pass += ",strip-merges"
		}
		text := generated(t, n+n/4, 10+10*(n%3), format, "irreducible", "reducible")
		modules, ok := applied(t, text, pass)
		if !ok {
			t.Fatal("program", n, "is refused")
		}
		right, err := modules[1].Dialect.Write(modules[1], form)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := run(t, right, inputs)
		for i := range uint64(peertest.Scale(3, 6)) {
			mutant, kind := peertest.Mutate(rand.New(rand.NewPCG(uint64(n), i)), right, mutations)
			isProved := prove(t, ends(t, timelineOf(t, text, mutant)), nil) == ""
			got, valid := run(t, mutant, inputs)
			switch {
			case valid && got != want && isProved:
				t.Errorf("program %d, mutant %d (%s) is wrong, and is proved", n, i, kind)
			case valid && got != want:
				wrong[kind]++
			case isProved:
				proved++
			}
		}
	}
	t.Logf("wrong, and not proved: %v; right, and proved: %d", wrong, proved)
	if len(wrong) == 0 {
		t.Error("no mutant was wrong")
	}
}

// countedBranch is taken at most a few times, so that loops end.
const countedBranch = `%old# = load i8, ptr %n, align 1
%new# = add i8 %old#, 1
store i8 %new#, ptr %n, align 1
%early# = icmp ule i8 %new#, 5
%frozen# = freeze i1 %c#
%go# = and i1 %frozen#, %early#
br i1 %go#, `

// smallFunction returns random LLVM IR whose arguments have so few bits that a search tries them all.
// It has loops, memory, calls, undef and poison.
func smallFunction(rng *rand.Rand) string {
	blocks := 1 + rng.IntN(4)
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	var text strings.Builder
	fmt.Fprintf(&text, "declare i4 @g(i4)\ndefine i4 @f(i4 %s %%a, i4 %s %%b, ptr %%p, ptr %%q) {\n",
		pick("", "noundef"), pick("", "noundef"))
	text.WriteString("%x = alloca i4\n%y = alloca i4\n%n = alloca i8\n")
	text.WriteString("store i4 %a, ptr %x\nstore i4 %b, ptr %y\nstore i8 0, ptr %n, align 1\nbr label %b0\n")
	for b := range blocks {
		fmt.Fprintf(&text, "b%d:\n", b)
		values := []string{"0", "1", "-1", "2", pick("undef", "poison", "7", "7"), "%a", "%b", pick("%a", "%b")}
		value := func() string { // often the latest, so that little code is dead
			return pick(values[len(values)-1], pick(values...))
		}
		place := func() string { return pick("%x", "%x", "%y", "%p", "%q") }
		test := func(name string) {
			fmt.Fprintf(&text, "%s = icmp %s i4 %s, %s\n", name, pick("eq", "ne", "ult", "slt", "ule"), value(), value())
		}
		for i := range 1 + rng.IntN(4) {
			name := fmt.Sprintf("%%v%d%d", b, i)
			switch rng.IntN(12) {
			case 0, 1:
				fmt.Fprintf(&text, "store i4 %s, ptr %s\n", value(), place())
				continue
			case 2, 3:
				fmt.Fprintf(&text, "%s = load i4, ptr %s\n", name, place())
			case 4:
				test(name + ".c")
				fmt.Fprintf(&text, "%s = select i1 %[1]s.c, i4 %s, i4 %s\n", name, value(), value())
			case 5:
				fmt.Fprintf(&text, "%s = %s\n", name, fmt.Sprintf(pick("freeze i4 %s", "call i4 @g(i4 %s)"), value()))
			default:
				op := pick("add", "add nsw", "sub", "sub nuw", "mul", "and", "or", "xor", "shl", "lshr", "udiv", "srem")
				fmt.Fprintf(&text, "%s = %s i4 %s, %s\n", name, op, value(), value())
			}
			values = append(values, name)
		}
		if b == blocks-1 || rng.IntN(5) == 0 {
			fmt.Fprintf(&text, "ret i4 %s\n", value())
			continue
		}
		test(fmt.Sprintf("%%c%d", b))
		text.WriteString(strings.ReplaceAll(countedBranch, "#", fmt.Sprint(b)))
		fmt.Fprintf(&text, "label %%b%d, label %%b%d\n", rng.IntN(blocks), b+1)
	}
	return text.String() + "}\n"
}

var smallMutations = slices.Concat(peertest.FlowMutations[1:2], []peertest.Mutation{
	mutation("dropped store", `(?m)^store i4 .*$`, ""),
	mutation("flag", `= (add|sub|mul|shl) i4`, "= $1 nsw i4"), mutation("flag", `= (add|sub|mul|shl) i4`, "= $1 nuw i4"),
	mutation("flag", ` n[su]w `, " "), mutation("flag", `= lshr`, "= lshr exact"),
	mutation("operand", `(?m)(, |ret i4 |select .* i4 )(%[ab]|-?\d|undef|poison)$`, "${1}undef"),
	mutation("operand", `(?m)(, |ret i4 |select .* i4 )(%[ab]|-?\d|undef)$`, "${1}poison"),
	mutation("operand", `(?m)(, |ret i4 |select .* i4 )(%b|%v\d+|-?\d|undef|poison)$`, "${1}%a"),
	mutation("operand", `(?m)(, |ret i4 |select .* i4 )(%[ab]|%v\d+|-?\d|undef|poison)$`, "${1}0"),
	mutation("operands", `(?m)(= \w+ (?:\w+ )?i4) (\S+), (\S+)$`, "$1 $3, $2"),
	mutation("twice", `(?m)mul i4 (\S+), 2$`, "add i4 $1, $1"), mutation("twice", `(?m)(add|or|xor) i4 (\S+), \S+$`, "$1 i4 $2, $2"),
	mutation("operation", `= (add|xor) i4`, "= or i4"), mutation("operation", `icmp \w+ i4`, "icmp ult i4"),
	mutation("freeze", `(?m)freeze i4 (\S+)$`, "add i4 $1, 0"),
	mutation("place", `(?m)ptr %[xypq]$`, "ptr %q"), mutation("place", `(?m)ptr %[xypq]$`, "ptr %y"),
	mutation("order", `(?m)^(store .*)\n(store .*|.* = (?:load|call|udiv).*)$`, "$2\n$1"),
	mutation("order", `(?m)^(.* = (?:load|call).*)\n(store i4 (?:%[ab]|-?\d), .*|.* = load.*)$`, "$2\n$1"),
	mutation("promise", `\(i4  %a`, "(i4 noundef %a"),
})

// No peer shows poison, so here the judge is the interpreter, which shares no code with the prover's logic.
func TestNoMutantThatRunsShowWrongIsProved(t *testing.T) {
	proved, refuted := 0, 0
	for seed := range uint64(peertest.Scale(150, 10_000)) {
		rng := rand.New(rand.NewPCG(seed, 0))
		text := []byte(smallFunction(rng))
		mutant, kind := peertest.Mutate(rng, text, smallMutations)
		modules := ends(t, timelineOf(t, text, mutant))
		if seed%2 == 0 { // the later has phis where the earlier has memory
			promoted, _ := applied(t, mutant, "mem2reg")
			modules[1] = promoted[1]
		}
		isProved := prove(t, modules, nil) == ""
		if !isProved && seed%16 != 0 {
			continue
		}
		switch w := witness(t, modules); {
		case w != nil && isProved:
			t.Errorf("seed %d (%s) is proved, but %s goes from %q:\n%s\n%s", seed, kind, w.What, w.Values, text, mutant)
		case w != nil:
			refuted++
		case isProved:
			proved++
		}
	}
	t.Logf("%d are proved, and no run differs; runs refute %d of a sixteenth of the others", proved, refuted)
	if proved == 0 || refuted == 0 {
		t.Error("one of the two judges was never heard")
	}
}

func witness(t *testing.T, modules [2]*ir.Module) *equiv.Witness {
	var routines [2]*interp.Routine
	for side, m := range modules {
		p, err := interp.Load(m)
		if err != nil {
			t.Fatal(err)
		}
		routines[side] = p.Routine("f")
	}
	search := equiv.Searcher{Brief: true}
	o, err := search.Compare(t.Context(), routines[0], routines[1])
	if err != nil {
		t.Fatal(err)
	}
	return o.Witness
}
