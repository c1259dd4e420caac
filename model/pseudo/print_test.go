package pseudo

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachLineKeepsItsOrigin(t *testing.T) {
	key := func(n int32) Origin { return Origin{Key: n} }
	tree := []Stmt{
		{Kind: Do}, {Kind: Assign, Label: "top", Name: "a", Expr: "b"},
		{Kind: If, Expr: "a"}, {Kind: Else}, {Kind: If, Expr: "b"}, {Kind: Continue},
		{Kind: Else}, {Kind: Break, Expr: "c"}, {Kind: End}, {Kind: End},
		{Kind: If, Expr: "a"}, {Kind: Else}, {Kind: If, Expr: "b"}, {Kind: End}, {Kind: Break}, {Kind: End},
		{Kind: While, Expr: "a"},
		{Kind: Switch, Expr: "b"}, {Kind: Case, Name: "default:"}, {Kind: Goto, Name: "top"}, {Kind: End},
	}
	for i := range tree {
		tree[i].Origin = key(int32(i))
	}
	const want = `
 0 do {
 1   top: a = b
 2   if (a) {
 4   } else if (b) {
 5     continue
 7   } else if (c) break
10   if (a) {
11   } else {
12     if (b) {
13     }
14     break
15   }
16 } while (a)
17 switch (b) {
18 default:
19   goto top
20 }`
	var got strings.Builder
	for _, l := range Layout(tree) {
		fmt.Fprintf(&got, "\n%2d %s%s", l.Key, strings.Repeat("  ", int(l.Indent)), l.Text())
	}
	if got.String() != want {
		t.Errorf("got%s\nwant%s", &got, want)
	}
}
