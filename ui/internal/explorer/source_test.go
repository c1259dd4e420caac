package explorer

import (
	"strings"
	"testing"
)

const withSource = `define void @f(i1 %c) {
top:
  br i1 %c, label %yes, label %end, !dbg !2
yes:
  br label %end, !dbg !3
end:
  ret void, !dbg !4
}
!0 = !DIFile(filename: "dir/a.c", source: "if (c)\0A\09act(\1B[2J);\0Adone();\0A")
!1 = distinct !DISubprogram(name: "f", file: !0)
!2 = !DILocation(line: 1, scope: !1)
!3 = !DILocation(line: 2, scope: !1)
!4 = !DILocation(line: 3, scope: !1)
`

func TestSourceIsLinkedBothWaysAndSearched(t *testing.T) {
	d := explore(t, 100, 30, "", tempFile(t, "a.ll", []byte(withSource)))
	d.press("t").selects("yes").sees("dir/a.c:2").press("V").sees("┃ 2 │     act(")
	if strings.Contains(d.View(), "\x1b[2J") {
		t.Error("the source text reaches the terminal unescaped")
	}
	d.press("j").selects("end")
	d.press("/").paste("a.c:2").press("enter").selects("yes")
	d.press("/").paste("done()").press("enter").selects("end")
}

func TestSourceIsNotOfferedWithoutLines(t *testing.T) {
	plain := strings.ReplaceAll(withSource, "!dbg", "!other")
	explore(t, 100, 30, "", tempFile(t, "a.ll", []byte(plain))).sees("Trace").misses("│ Source")
}
