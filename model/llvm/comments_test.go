package llvm_test

import (
	"strings"
	"testing"
)

const commented = `; RUN: opt %s | FileCheck %s
@g = global i32 0 ; a global

/* a block
   comment */
define i32 @f(i32 %x) { ; the header
; CHECK-LABEL: @f(
entry: ; the entry
  ; CHECK: add
  %dead = add i32 %x, 1 ; unused
  switch i32 %x, label %a [
    i32 1, label %b
  ]

; about a
a:
  ret i32 0 /* zero */

b:
  ret i32 1
} ; the end

; CHECK: attributes
`

func TestCommentsAreWrittenBack(t *testing.T) {
	withPreds := strings.Replace(commented, "\nb:\n", "\nb:    ; preds = %entry\n", 1)
	m := read(t, withPreds)
	sameLines(t, string(write(t, m)), commented)
	sameLines(t, string(write(t, read(t, strings.ReplaceAll(withPreds, "\n", "\r\n")))), commented)

	e := edit(m, "f")
	e.Remove(block(e, "entry"), 0)
	e.MoveBlock(block(e, "b"), block(e, "entry"))
	assembles(t, e.Snapshot(), "entry: ; the entry\n; unused\n  ; CHECK: add\n  switch", "ret i32 1\n\n; about a\na:")
}

func TestAnyConstantMayBeCalled(t *testing.T) {
	for _, callee := range []string{"undef", "null", "poison", "zeroinitializer", "inttoptr (i64 1 to ptr)"} {
		judge(t, []byte("define void @f() {\n  call void "+callee+"()\n  ret void\n}\n"))
	}
}
