package load_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
)

func TestATableOfBlockAddressesFollowsRenumbering(t *testing.T) {
	const log = `*** IR Dump At Start ***
; ModuleID = 'a'
@t = global [2 x ptr] [ptr blockaddress(@f, %3), ptr blockaddress(@f, %4)]

define void @f(ptr %0) {
  %2 = alloca i32
  indirectbr ptr %0, [label %3, label %4]
3:
  ret void
4:
  unreachable
}
*** IR Dump After SROAPass on f ***
define void @f(ptr %0) {
  indirectbr ptr %0, [label %2, label %3]
2:
  ret void
3:
  unreachable
}
*** IR Dump After SimplifyCFGPass on f ***
define void @f(ptr %0) {
  ret void
}
`
	line := open(t, "a.log", []byte(log))
	for n, want := range []string{"%3), ptr blockaddress(@f, %4)", "%2), ptr blockaddress(@f, %3)", "(@f, %not.in.the.log)]"} {
		m := at(t, line, n)
		text, err := m.Dialect.Write(m, ".ll")
		incomplete, refused := errors.AsType[*ir.IncompleteError](err)
		if refused {
			text = incomplete.Draft
		}
		if refused != (n == 2) || !strings.Contains(string(text), want) {
			t.Errorf("step %d lacks %s (%v):\n%s", n, want, err, text)
		}
	}
}
