package explorer

import (
	"strings"
	"testing"
)

const caller = `define i32 @main(i32 %x) {
entry:
  %r = call i32 @twice(i32 %x)
  %s = add i32 %r, 1
  ret i32 %s
}
define i32 @twice(i32 %x) {
body:
  %y = mul i32 %x, 2
  ret i32 %y
}
`

func TestEnterOpensTheCallee(t *testing.T) {
	file := tempFile(t, "a.ll", []byte(caller))
	d := explore(t, 80, 24, "", file).press("/", "twice(x)", "enter", "v", "enter").selects("body")
	d.press("u").selects("entry").press("S").sees("return twice(x) + 1").press("enter").selects("body")
	explore(t, 80, 24, "", file).press("/", "entry", "enter", "enter").sees("called here").press("enter").selects("body")
}

func TestAMessageIsFoundAtALaterStep(t *testing.T) {
	first := tempFile(t, "a.ll", []byte(caller))
	second := tempFile(t, "b.ll", []byte(strings.Replace(caller, "  ret i32 %s", "  br label %new.exit\nnew.exit:\n  ret i32 %s", 1)))
	d := explore(t, 80, 24, "", first, second).press("{").sees("step 0/").press("/")
	d.paste("error: line 9: Block '3[%new_exit]' is already a merge block for another header").sees("Step 1 has")
	d.press("enter").sees("step 1/", "The message names new.exit").selects("new.exit")
}

func TestTheDiffFillsItsPaneWithContext(t *testing.T) {
	body := strings.Repeat("  store i32 1, ptr %p\n", 12)
	program := func(value string) []byte {
		return []byte("define void @f(ptr %p) {\ntop:\n  store i32 77, ptr %p\n  br label %b\nb:\n" + body +
			"  store i32 " + value + ", ptr %p\n  ret void\n}\n")
	}
	files := []string{tempFile(t, "a.ll", program("5")), tempFile(t, "b.ll", program("6"))}
	for height, want := range map[int]string{35: "*p = 77", 18: "unchanged lines"} {
		d := explore(t, 120, height, "", files...).press("}")
		for i := 0; i < 4 && !strings.Contains(d.View(), "• "); i++ {
			d.press("v")
		}
		d.sees("• ", want)
	}
}
