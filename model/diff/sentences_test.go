package diff

import (
	"strings"
	"testing"
)

func TestEachEditHasItsSentence(t *testing.T) {
	const before = `@g = global i32 1
define i32 @f(i32 %x, i1 %c) {
entry:
  switch i32 %x, label %head [i32 1, label %side
                              i32 2, label %done]
head:
  br i1 %c, label %body, label %done
body:
  store i32 %x, ptr @g
  br label %head
side:
  store i32 7, ptr @g
  br label %done
done:
  ret i32 %x
}
`
	for _, c := range []struct{ old, new, want string }{
		{"global i32 1", "global i64 1", "`@g = global i32 1` became `@g = global i64 1`."},
		{"label %head [", "label %done [", "Block entry now goes to done by default, not to head."},
		{"i32 2, label %done", "i32 2, label %side", "Block entry now goes to side in case 2, not to done."},
		{"i32 2, label", "i32 3, label", "The cases of entry are changed, 1 added and 1 removed: "},
		{"label %body, label %done", "label %done, label %body", "The targets of head are swapped: "},
		{"label %body, label %done", "label %body, label %head", "Loop exit became back edge: head now goes to head"},
		{"br label %head", "br label %done", "The loop at head is gone."},
		{"i32 2, label %done", "i32 2, label %body", "The loop entered at head is now entered at "},
		{"ret i32 %x", "ret i32 0", "In done, `return 0` uses 0 in place of x."},
		{"ret i32 %x", "unreachable", "Block done now ends in `unreachable`, not `return x`."},
	} {
		d := Compare(read(t, before), read(t, strings.Replace(before, c.old, c.new, 1)), Options{})
		checkConsistent(t, d)
		if got := words(d); !strings.Contains(got, c.want) {
			t.Errorf("with %q for %q, want %q in:\n%s", c.new, c.old, c.want, got)
		}
	}
}

func TestSentencesSayWhatAPersonWould(t *testing.T) {
	function := func(body string) string { return "define i32 @f(i32 %x, i1 %c, ptr %p) {\nentry:\n" + body + "\n}\n" }
	shader := func(body string) string {
		return "OpCapability Shader\nOpMemoryModel Logical GLSL450\n%v = OpTypeVoid\n%i = OpTypeInt 32 1\n" +
			"%k = OpConstant %i 1\n%t = OpTypeFunction %v\n%f = OpFunction %v None %t\n%e = OpLabel\n" +
			body + "%b = OpIMul %i %a %a\nOpReturn\nOpFunctionEnd\n"
	}
	const exits = "\nyes:\nret i32 1\nno:\nret i32 2\nother:\nret i32 3"
	for _, c := range []struct{ before, after, want, not string }{
		{function("%a = add i32 %x, 1\n%b = mul i32 %a, %a\nret i32 %b"), function("%b = mul i32 %a, %a\nret i32 %b"),
			"`a = x + 1` removed", "became"},
		{shader("%a = OpIAdd %i %k %k\n"), shader(""), "uses a, which is not defined", "became"},
		{function("%k = icmp eq i32 %x, 0\nbr i1 %k, label %yes, label %no" + exits),
			function("%k = icmp eq i32 %x, 0\nbr label %fresh\nfresh:\nbr i1 %k, label %yes, label %other" + exits),
			"The edge from entry to no became one from the new block fresh to other", "now goes"},
		{function("br i1 %c, label %yes, label %edge\nedge:\nbr label %no" + exits),
			function("br i1 %c, label %yes, label %a\na:\nstore i32 5, ptr %p\nbr i1 %c, label %other, label %edge\n" +
				"edge:\nstore i32 0, ptr %p\nbr label %z\nz:\nstore i32 7, ptr %p\nbr i1 %c, label %no, label %other" + exits),
			"In edge, ", "old edge"},
	} {
		d := Compare(read(t, c.before), read(t, c.after), Options{})
		checkConsistent(t, d)
		if got := words(d); !strings.Contains(got, c.want) || strings.Contains(got, c.not) {
			t.Errorf("want %q and not %q in:\n%s", c.want, c.not, got)
		}
	}
}

func TestFindingsPastTheLimitAreCounted(t *testing.T) {
	program := func(value string) string {
		return "define void @f(ptr %p) {\n" + strings.Repeat("  store i32 "+value+", ptr %p\n", 7) + "  ret void\n}\n"
	}
	changes := allChanges(Compare(read(t, program("1")), read(t, program("2")), Options{}))
	if len(changes) != 3 || changes[2].Text != "And 5 more instructions changed." {
		t.Errorf("got %v", changes)
	}
}
