package pseudo_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/pseudo"
)

func folded(t *testing.T, source string) string {
	t.Helper()
	m := mustRead(t, []byte(source))
	return listed(m, flow.Analyze(m.Funcs[m.FuncNamed("f")]), pseudo.Options{Fold: true})
}

// A machine has the variables a and b, and g, to which p points and which each call changes.
type machine struct {
	names map[string]int32
	calls []int32
}

func (m *machine) call(x int32) int32 {
	m.calls = append(m.calls, x)
	m.names["g"] = 3*m.names["g"] + x + 1
	return m.names["g"]
}

var arithmetic = map[token.Token]func(x, y int32) int32{
	token.ADD: func(x, y int32) int32 { return x + y },
	token.SUB: func(x, y int32) int32 { return x - y },
	token.MUL: func(x, y int32) int32 { return x * y },
	token.XOR: func(x, y int32) int32 { return x ^ y },
}

func (m *machine) eval(e ast.Expr, rightFirst bool) int32 {
	switch e := e.(type) {
	case *ast.Ident:
		return m.names[e.Name]
	case *ast.StarExpr:
		return m.names["g"]
	case *ast.ParenExpr:
		return m.eval(e.X, rightFirst)
	case *ast.CallExpr:
		return m.call(m.eval(e.Args[0], rightFirst))
	case *ast.BinaryExpr:
		if rightFirst {
			y := m.eval(e.Y, rightFirst)
			return arithmetic[e.Op](m.eval(e.X, rightFirst), y)
		}
		return arithmetic[e.Op](m.eval(e.X, rightFirst), m.eval(e.Y, rightFirst))
	}
	n, _ := strconv.Atoi(e.(*ast.BasicLit).Value)
	return int32(n)
}

// straightLine returns a function, and the arguments of the calls that it makes.
func straightLine(rng *rand.Rand) (string, []int32) {
	m := &machine{names: map[string]int32{}}
	text := []byte("@g = global i32 0\ndeclare i32 @h(i32)\ndefine void @f(ptr %p) {\n%a = alloca i32\n%b = alloca i32\n")
	var unused []string
	operand := func() (string, int32) {
		if len(unused) == 0 {
			n := rng.Int32N(100)
			return fmt.Sprint(n), n
		}
		i := rng.IntN(len(unused))
		name := unused[i]
		if rng.IntN(8) > 0 {
			unused = slices.Delete(unused, i, i+1)
		}
		return "%" + name, m.names[name]
	}
	for i := range 40 {
		name, at := fmt.Sprint("v", i), rng.IntN(4)
		address, cell := []string{"%a", "%b", "@g", "%p"}[at], []string{"a", "b", "g", "g"}[at]
		switch rng.IntN(7) {
		case 0:
			x, n := operand()
			text = fmt.Appendf(text, "store i32 %s, ptr %s\n", x, address)
			m.names[cell] = n
			continue
		case 1:
			x, n := operand()
			text = fmt.Appendf(text, "%%%s = call i32 @h(i32 %s)\n", name, x)
			m.names[name] = m.call(n)
		case 2, 3:
			x, n := operand()
			y, k := operand()
			text = fmt.Appendf(text, "%%%s = %s i32 %s, %s\n", name, []string{"add", "sub", "mul", "xor"}[at], x, y)
			m.names[name] = arithmetic[[]token.Token{token.ADD, token.SUB, token.MUL, token.XOR}[at]](n, k)
		default:
			text = fmt.Appendf(text, "%%%s = load i32, ptr %s\n", name, address)
			m.names[name] = m.names[cell]
		}
		unused = append(unused, name)
	}
	for i, name := range unused {
		text = fmt.Appendf(text, "%%w%d = call i32 @h(i32 %%%s)\n", i, name)
		m.call(m.names[name])
	}
	return string(text) + "ret void\n}\n", m.calls
}

// Go's parser reads the lines, and they are run with operands in either order.
func TestFoldedCodeComputesTheSame(t *testing.T) {
	for seed := range uint64(peertest.Scale(400, 20000)) {
		source, want := straightLine(rand.New(rand.NewPCG(seed, 3)))
		text := folded(t, source)
		for _, rightFirst := range []bool{false, true} {
			m := &machine{names: map[string]int32{}}
			for line := range strings.Lines(text) {
				left, right, ok := strings.Cut(line, " = ")
				if !ok {
					continue
				}
				right, _, _ = strings.Cut(right, " ; ")
				e, err := parser.ParseExpr(right)
				if err != nil {
					t.Fatal(err)
				}
				left = strings.TrimSuffix(strings.TrimPrefix(left, "var "), ": i32")
				m.names[strings.Replace(left, "*p", "g", 1)] = m.eval(e, rightFirst)
			}
			if !slices.Equal(m.calls, want) {
				t.Fatalf("seed %d:\n%s\nbecame\n%s", seed, source, text)
			}
		}
	}
}

func TestWhatIsFolded(t *testing.T) {
	llvm := func(body string) string {
		return "declare i32 @h()\ndefine i32 @f(i1 %c, i32 %x, float %t) {\ne:\n" + body + "\n}\n"
	}
	const skip = "\nbr i1 %k, label %z, label %y\ny:\n%u = call i32 @h()\nbr label %z\nz:\nret i32 0"
	for _, c := range []struct{ source, want string }{
		{llvm("%v = alloca i32\n%a = load i32, ptr %v\n%b = mul i32 %x, 17\n%s = add i32 %a, %b\n" +
			"store i32 %s, ptr %v\nret i32 0"), "v = v + x * 17\n"},
		{llvm("%a = call i32 @h()\n%s = select i1 %c, i32 %a, i32 0\nret i32 %s"), "a = h() ; e\nreturn c ? a : 0"},
		{llvm("%k = icmp slt i32 %x, 3" + skip), "if (x >= 3) {"},
		{llvm("%k = fcmp olt float %t, 0.5" + skip), "if (!(t < 0.5)) {"},
		// A variable is declared in its first store, if all other uses come after that.
		{llvm("%v = alloca i32\nbr i1 %c, label %y, label %z\ny:\nstore i32 %x, ptr %v\n%a = load i32, ptr %v\n" +
			"ret i32 %a\nz:\nret i32 0"), "var v: i32 = x"},
		{llvm("%v = alloca i32\nbr i1 %c, label %y, label %z\ny:\nstore i32 %x, ptr %v\nbr label %z\n" +
			"z:\n%a = load i32, ptr %v\nret i32 %a"), "var v: i32 ; e\n"},
		{"{ function f(x) { let a := add(x, 1) let b := a sstore(0, b) } }", "sstore(0, add(x, 1))"},
		{"{ function f(x) { let a := add(x, 1) x := 2 sstore(x, a) } }", "sstore(x, a)"},
		{"{ function f() { let a := sload(0) sstore(0, 1) sstore(1, a) } }", "sstore(1, a)"},
		// Yul evaluates arguments from the right.
		{"{ function f() { let a := mload(0) sstore(a, create(0, 0, 0)) } }", "sstore(a, create(0, 0, 0))"},
	} {
		if got := folded(t, c.source); !strings.Contains(got, c.want) {
			t.Errorf("want %q in:\n%s", c.want, got)
		}
	}
}

func TestEmptyBlocksShareALine(t *testing.T) {
	const want = `loop { ; head
  if (c) break ; test
  if (d) { ; pick
    h(1) ; one
  } else if (e) { ; other
    h(2) ; two
  } ; inner
  ; outer
} ; leave
`
	got := folded(t, `declare void @h(i32)
define void @f(i1 %c, i1 %d, i1 %e) {
entry: br label %head
head: br label %test
test: br i1 %c, label %leave, label %pick
leave: br label %done
pick: br i1 %d, label %one, label %other
one: call void @h(i32 1)
  br label %outer
other: br i1 %e, label %two, label %inner
two: call void @h(i32 2)
  br label %inner
inner: br label %outer
outer: br label %head
done: ret void
}`)
	if !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
