package equiv_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// scrambled returns code that mixes %a and %b into %k, and what that is for some values of them.
// No step loses a bit of %a, so one pair in 2^32 gives any one result.
func scrambled(rng *rand.Rand, a, b uint32) (code string, k uint32) {
	code, k = "  %k0 = add i32 %a, 0\n", a
	steps := 2 + rng.IntN(3)
	for i := range steps {
		n, shift := rng.Uint32()|1, 5+rng.IntN(20)
		var step string
		switch rng.IntN(6) {
		case 0:
			step, k = fmt.Sprint("mul i32 OLD, ", n), k*n
		case 1:
			step, k = fmt.Sprint("xor i32 OLD, ", n), k^n
		case 2:
			step, k = "add i32 OLD, %b", k+b
		case 3:
			step, k = "xor i32 OLD, %b", k^b
		case 4:
			step, k = fmt.Sprintf("call i32 @llvm.fshl.i32(i32 OLD, i32 OLD, i32 %d)", shift), bits.RotateLeft32(k, shift)
		default:
			code += fmt.Sprintf("  %%s%d = lshr i32 %%k%[1]d, %d\n", i, shift)
			step, k = fmt.Sprintf("xor i32 OLD, %%s%d", i), k^k>>shift
		}
		code += fmt.Sprintf("  %%k%d = %s\n", i+1, strings.ReplaceAll(step, "OLD", fmt.Sprint("%k", i)))
	}
	return code + fmt.Sprintf("  %%k = add i32 %%k%d, 0\n", steps), k
}

// rareFaults are the ends of a function in which FAULT matters only if %rare holds.
var rareFaults = []string{
	"%r = select i1 %rare, i32 FAULT, i32 0\n ret i32 %r",
	"br i1 %rare, label %x, label %y\nx:\n ret i32 FAULT\ny:\n ret i32 0",
	"%z = zext i1 %rare to i32\n %r = mul i32 %z, FAULT\n store i32 %r, ptr %p\n ret i32 0",
	"%also = icmp eq i32 %b, SECOND\n %both = and i1 %rare, %also\n %r = select i1 %both, i32 FAULT, i32 0\n" +
		" call void @use(i32 %r)\n ret i32 0",
	"br label %x\nx:\n %i = phi i32 [0, %entry], [%j, %x]\n %s = phi i32 [0, %entry], [%t, %x]\n" +
		" %r = select i1 %rare, i32 FAULT, i32 %i\n %t = add i32 %s, %r\n %j = add i32 %i, 1\n" +
		" %c = icmp ult i32 %j, 5\n br i1 %c, label %x, label %y\ny:\n ret i32 %t",
}

func TestFaultsThatNeedOneRareInputAreFound(t *testing.T) {
	found, all := 0, peertest.Scale(20, 200)
	for seed := range all {
		rng := rand.New(rand.NewPCG(uint64(seed), 18))
		a, b := rng.Uint32(), rng.Uint32()
		code, k := scrambled(rng, a, b)
		text := "declare void @use(i32)\ndeclare i32 @llvm.fshl.i32(i32, i32, i32)\n" +
			"define i32 @f(i32 noundef %a, i32 noundef %b, ptr %p) {\nentry:\n" + code +
			fmt.Sprintln("  %rare = icmp eq i32 %k,", k) + rareFaults[seed%len(rareFaults)] + "\n}\n"
		var inputs []load.Input
		for _, fault := range []string{"7", "8"} {
			version := strings.NewReplacer("FAULT", fault, "SECOND", fmt.Sprint(b)).Replace(text)
			inputs = append(inputs, load.Input{Name: fault + ".ll", Data: []byte(version)})
		}
		steps, err := load.Timeline(t.Context(), inputs, load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		switch r, err := triage.Search(t.Context(), steps, triage.Options{}); {
		case err != nil:
			t.Fatal(err)
		case r.IsProved():
			t.Errorf("seed %d is wrong, and is proved", seed)
		case r.Verdict == triage.Differs:
			found++
		default:
			t.Logf("seed %d: %s", seed, r.Summary())
		}
	}
	t.Logf("%d of %d are found", found, all)
	if 100*found < peertest.Scale(85, 95)*all { // a busy machine may cut a query short
		t.Error("that is too few")
	}
}
