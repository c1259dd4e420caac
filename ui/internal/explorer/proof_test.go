package explorer

import (
	"os"
	"testing"
)

func TestOneKeyGoesToWhereAProofStops(t *testing.T) {
	t.Chdir(t.TempDir())
	files := []string{"first.ll", "proved.ll", "tested.ll"}
	for i, sum := range []string{"fadd double %x, %x", "fadd double %y, %x", "fmul double %x, 2.0"} {
		text := "define double @f(double noundef %x, i1 %c) {\nentry:\n  %y = select i1 true, double %x, double 1.0\n" +
			"  br i1 %c, label %other, label %twice\nother:\n  ret double 0.0\ntwice:\n  %r = " + sum + "\n  ret double %r\n}\n"
		if err := os.WriteFile(files[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	d := explore(t, 160, 40, "", files...).press("]").sees("≡ proved for all inputs")
	d.press("!").sees("! again shows").press("!").sees("step 2/2", "= no difference", "The proof stops in f, at block twice: r may differ")
	if v := d.viewer(); v.Side().Func.Label(v.At.Block) != "twice" {
		t.Errorf("the selection is at %v", v.At)
	}
}
