package pseudo

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachLineKeepsItsOrigin(t *testing.T) {
	key := func(n int32) Origin { return Origin{Key: n} }
	a, b := Atom("a"), Atom("b")
	choice := Stmt{Kind: If, Origin: key(3), Expr: Or(Not(a), b), End: key(6), Clauses: []*Clause{
		{},
		{Origin: key(4), Body: []Stmt{{Kind: Break, Origin: key(5), Expr: Not(Or(a, b))}}},
	}}
	loop := Stmt{Kind: DoWhile, Origin: key(1), Expr: a, End: key(7), Clauses: []*Clause{
		{Body: []Stmt{{Kind: Assign, Origin: key(2), Label: "top", Name: "a", Expr: b}, choice}},
	}}
	cases := Stmt{Kind: Switch, Origin: key(8), Expr: b, End: key(11), Clauses: []*Clause{
		{Origin: key(9), Values: []*Expr{Atom("1"), Atom("2")}, Default: true,
			Body: []Stmt{{Kind: Goto, Origin: key(10), Name: "top"}}},
	}}
	const want = `
 1 do {
 2   top: a = b
 3   if (!a || b) {
 4   } else {
 5     if (!(a || b)) break
 6   }
 7 } while (a)
 8 switch (b) {
 9 case 1, 2: default:
10   goto top
11 }`
	var got strings.Builder
	for _, l := range Print([]Stmt{loop, cases}) {
		fmt.Fprintf(&got, "\n%2d %s%s", l.Key, strings.Repeat("  ", l.Indent), l.Text)
	}
	if got.String() != want {
		t.Errorf("got%s\nwant%s", &got, want)
	}
}
