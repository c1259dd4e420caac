package stacklayout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes a random program that ends. Loops count up to a small
// bound, and a function calls only earlier ones, or itself with less fuel.
type generator struct {
	*rand.Rand
	strings.Builder
	funcs    []signature // that may be called
	vars     []string    // that may be assigned
	counters []string    // that may only be read
	names    int
	crowd    int // how many variables a scope tends to gather

	inLoop, inFunc bool
}

type signature struct {
	name    string
	in, out int
}

func generate(seed int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 6))}
	g.crowd = []int{3, 6, 12, 20}[seed%4]
	g.WriteString("{\n")
	for range g.IntN(4) {
		g.function()
	}
	g.vars, g.counters, g.inFunc = nil, nil, false
	g.gather()
	g.statements(3+g.IntN(g.crowd), 3)
	g.observe()
	if g.IntN(2) == 0 {
		g.line("return(%d, %d)", g.IntN(40), g.IntN(130))
	}
	g.WriteString("}\n")
	return g.String()
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) fresh(n int) (names []string) {
	for range n {
		g.names++
		names = append(names, fmt.Sprint("v", g.names))
	}
	return names
}

func (g *generator) function() {
	f := signature{fmt.Sprint("f", len(g.funcs)), g.IntN(5), g.IntN(4)}
	params, results := g.fresh(f.in), g.fresh(f.out)
	g.vars, g.counters, g.inFunc = slices.Concat(params, results), []string{"fuel"}, true
	g.line("function %s(%s) %s {", f.name, strings.Join(append(params, "fuel"), ", "), strings.Repeat("-> ", min(f.out, 1))+strings.Join(results, ", "))
	if g.IntN(4) == 0 {
		g.line("if fuel { %s }", g.assignCall(f, "sub(fuel, 1)"))
	}
	g.gather()
	g.statements(1+g.IntN(g.crowd), 2)
	if g.observe(); g.IntN(15) == 0 {
		g.line("return(0, 64)")
	}
	g.line("}")
	g.funcs = append(g.funcs, f)
}

// gather declares up to a crowd of variables that cannot be computed again.
func (g *generator) gather() {
	for _, name := range g.fresh(g.IntN(g.crowd)) {
		g.line("let %s := calldataload(%d)", name, g.IntN(70))
		g.vars = append(g.vars, name)
	}
}

// observe makes some of the variables part of the outcome.
func (g *generator) observe() {
	for _, i := range g.Perm(len(g.vars)) {
		if g.IntN(3) > 0 {
			g.line("sstore(%d, %s)", 100+g.IntN(400), g.vars[i])
		}
	}
}

func (g *generator) statements(n, depth int) {
	for range n {
		g.statement(depth)
	}
}

func (g *generator) block(depth int) {
	scope := len(g.vars)
	g.line("{")
	if g.statements(g.IntN(4), depth-1); g.IntN(4) == 0 {
		g.escape()
	}
	g.line("}")
	g.vars = g.vars[:scope]
}

func (g *generator) escape() {
	switch n := g.IntN(8); {
	case g.inLoop && n < 5:
		g.line("%s", []string{"break", "continue"}[n%2])
	case g.inFunc && n < 7:
		g.line("leave")
	case n == 7:
		g.line("%s", []string{"revert(3, 40)", "return(0, 96)", "stop()"}[g.IntN(3)])
	}
}

func (g *generator) statement(depth int) {
	switch n := g.IntN(16); {
	case n < 5 && len(g.vars) < g.crowd || len(g.vars) == 0:
		name := g.fresh(1)[0]
		g.line("let %s := %s", name, g.expression(2))
		g.vars = append(g.vars, name)
	case n == 5:
		names := g.fresh(1 + g.IntN(2))
		g.line("let %s", strings.Join(names, ", "))
		g.vars = append(g.vars, names...)
	case n < 8:
		g.line("%s := %s", g.vars[g.IntN(len(g.vars))], g.expression(2))
	case n < 10 && len(g.funcs) > 0:
		g.line("%s", g.assignCall(g.funcs[g.IntN(len(g.funcs))], fmt.Sprint(g.IntN(3))))
	case n < 12 || depth == 0:
		g.effect()
	case n < 14:
		g.line("if %s", g.expression(2))
		g.block(depth)
	case n == 14:
		g.choice(depth)
	default:
		g.loop(depth)
	}
}

func (g *generator) effect() {
	forms := []string{"sstore(and(%s, 7), %s)", "sstore(%s, %s)", "mstore(and(%s, 127), %s)", "mstore8(and(%s, 127), %s)",
		"log1(3, and(%s, 63), %s)", "tstore(and(%s, 3), %s)", "mcopy(and(%s, 63), and(%s, 63), 40)",
		"calldatacopy(and(%s, 63), %s, 35)", "pop(add(%s, %s))"}
	g.line(forms[g.IntN(len(forms))], g.expression(1), g.expression(2))
}

func (g *generator) choice(depth int) {
	g.line("switch and(%s, 3)", g.expression(1))
	cases := g.Perm(4)[:g.IntN(4)]
	for _, value := range cases {
		g.line("case %d", value)
		g.block(depth)
	}
	if len(cases) == 0 || g.IntN(2) == 0 {
		g.line("default")
		g.block(depth)
	}
}

func (g *generator) loop(depth int) {
	i, outer, bound := g.fresh(1)[0], g.inLoop, 1+g.IntN(3)
	g.counters, g.inLoop = append(g.counters, i), true
	switch n := g.IntN(8); n {
	case 0:
		g.line("for { let %s := 0 } 0 {} {", i)
	case 1, 2:
		g.line("for { let %s := 0 } 1 { %[1]s := add(%[1]s, 1) } { if gt(%[1]s, %d) { break }", i, bound)
	default:
		g.line("for { let %s := 0 } lt(%[1]s, %d) { %[1]s := add(%[1]s, 1) } {", i, bound)
	}
	g.block(depth)
	g.line("}")
	g.counters, g.inLoop = g.counters[:len(g.counters)-1], outer
}

func (g *generator) assignCall(f signature, fuel string) string {
	call := g.call(f.name, f.in, 1, fuel)
	switch {
	case f.out == 0:
		return call
	case f.out > len(g.vars):
		names := g.fresh(f.out)
		g.vars = append(g.vars, names...)
		return "let " + strings.Join(names, ", ") + " := " + call
	}
	var names []string
	for _, i := range g.Perm(len(g.vars))[:f.out] {
		names = append(names, g.vars[i])
	}
	return strings.Join(names, ", ") + " := " + call
}

func (g *generator) call(name string, n, depth int, more ...string) string {
	args := make([]string, n)
	for i := range args {
		args[i] = g.expression(depth)
	}
	return name + "(" + strings.Join(append(args, more...), ", ") + ")"
}

var arithmetic = [][]string{
	1: {"iszero", "not", "calldataload", "sload", "tload"},
	2: strings.Fields("add add sub mul div sdiv mod smod exp signextend lt gt slt sgt eq and or xor byte shl shr sar"),
	3: {"addmod", "mulmod"},
}

func (g *generator) expression(depth int) string {
	readable := slices.Concat(g.vars, g.counters)
	switch n := g.IntN(20); {
	case (depth == 0 && n < 15 || n < 5) && len(readable) > 0:
		return readable[g.IntN(len(readable))]
	case depth == 0 || n < 7:
		return []string{"0", "1", "2", "0x02", "7", "31", "255", "0x1234", "true", `"ab"`}[g.IntN(10)]
	case n < 9:
		return fmt.Sprintf([]string{"calldataload(%d)", "mload(%d)", "keccak256(%d, 40)", "add(calldatasize(), %d)"}[g.IntN(4)], g.IntN(70))
	case n == 9 && len(g.funcs) > 0:
		if f := g.funcs[g.IntN(len(g.funcs))]; f.out == 1 {
			return g.call(f.name, f.in, depth-1, "0")
		}
	}
	arity := []int{1, 1, 2, 2, 2, 2, 2, 3}[g.IntN(8)]
	return g.call(arithmetic[arity][g.IntN(len(arithmetic[arity]))], arity, depth-1)
}
