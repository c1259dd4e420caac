//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A trial is an input at or past a limit, and how cfgstep must answer it.
type trial struct {
	name, args string
	text       func() string // the file named input; nil if args needs none
	status     int
	says       string
}

func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func digraph(n int, edges func(i int) string) func() string {
	return func() string { return "digraph {\n" + lines(n, edges) + "}\n" }
}

func nested(before, open, inside, end string, depth int) func() string {
	return func() string {
		return before + strings.Repeat(open, depth) + inside + strings.Repeat(end, depth) + "\n"
	}
}

func llvmMain(body string) func() string {
	return func() string { return "define i32 @main() {\n" + body + "\n}\n" }
}

func hugeBound() string {
	words, err := binary.Append(nil, binary.LittleEndian, []uint32{0x07230203, 0x10000, 0, 1<<32 - 1, 0, 2<<16 | 17, 1})
	check(err)
	return string(words)
}

var trials = []trial{
	{"A file of 257 MiB", "check input", func() string { return strings.Repeat("\n", 257<<20) }, 2, "256 MiB"},
	{"An endless pipe", "check - < /dev/zero", nil, 2, "256 MiB"},
	{"An id bound of 2³² − 1", "check input", hugeBound, 2, "past the limit"},
	{"An LLVM type nested a million deep", "check input", nested("@g = external global ", "[1 x ", "i8", "]", 1e6), 2, "256"},
	{"Yul nested a million deep", "check input", nested("", "{ ", "let x", "}", 1e6), 2, "4096"},
	{"DOT nested a million deep", "check input", nested("digraph ", "{", "a -> b", "}", 1e6), 2, "100"},
	{"DOT with four million edges", "check input", digraph(2, func(side int) string {
		return "{" + lines(2000, func(i int) string { return fmt.Sprint("n", side, "_", i) }) + []string{"} ->", "}"}[side]
	}), 2, "edges"},
	{"A log of two million banners", "check input", func() string { return strings.Repeat("; IR before pass x\n", 2e6) }, 2, "1000000"},
	{"A run that fills 4 GiB at once", "run input",
		llvmMain("%p = alloca i8, i64 4294967296\ncall void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4294967296, i1 false)\nret i32 0"), 1, "memory"},
	{"A run that takes memory without end", "run input",
		llvmMain("br label %a\na:\n%p = alloca i8\nstore i8 0, ptr %p\nbr label %a"), 1, "memory"},
	{"A run that recurses without end", "run input", llvmMain("%r = call i32 @main()\nret i32 %r"), 1, "deep"},
	{"A run that loops without end", "run input", llvmMain("br label %a\na:\nbr label %a"), 1, "operations"},
	{"The same, multiplying 4,096 bits", "run input",
		llvmMain("br label %a\na:\n%i = phi i4096 [3, %0], [%j, %a]\n%j = mul i4096 %i, -3\nbr label %a"), 1, "operations"},
	{"`goto-elim` on 4,400 jumps that cross", "apply input -p goto-elim", digraph(1100, func(i int) string {
		const n = 1100
		return fmt.Sprintf("%d -> {%d %d}; %d -> {%d %d}", i, i+1, n+1+i*389%n, n+i, n+i+1, 1+i*577%n)
	}), 1, "limit on growth"},
	{"`structurize` on a chain of 100,000 blocks", "apply input -p structurize",
		digraph(100_000, func(i int) string { return fmt.Sprintf("%d -> %d", i, i+1) }), 0, ""},
	{"`structurize` on a nest 1,000 deep", "apply input -p structurize",
		digraph(1000, func(i int) string {
			return fmt.Sprintf("in%d -> {in%d out%[1]d}; out%[2]d -> out%[1]d; in1000 -> out1000", i, i+1)
		}), 0, ""},
	{"`structurize` on a switch of 16,000 cases", "apply input -p structurize",
		digraph(16_000, func(i int) string { return fmt.Sprintf("top -> %d -> end", i) }), 0, ""},
}

// tryLimits runs each trial with 2 GiB of address space, and prints a table.
func tryLimits(wanted func(string) bool) {
	fmt.Println("| Input | Outcome | Time |\n| --- | --- | --: |")
	wrong := 0
	for _, t := range trials {
		if !wanted(t.name) {
			continue
		}
		if t.text != nil {
			check(os.WriteFile("input", []byte(t.text()), 0o600))
		}
		cmd, start := exec.Command("sh", "-c", "ulimit -v 2097152; exec "+self+" "+t.args), time.Now()
		out, _ := cmd.CombinedOutput() // the status is judged below
		elapsed := time.Since(start)
		if cmd.ProcessState.ExitCode() != t.status || !strings.Contains(string(out), t.says) {
			fmt.Printf("| %s | WRONG: %v: %.300q | %.2f s |\n", t.name, cmd.ProcessState, out, elapsed.Seconds())
			wrong++
			continue
		}
		fmt.Printf("| %s | %s | %.2f s |\n", t.name, []string{"Works", "Stopped", "Refused"}[t.status], elapsed.Seconds())
	}
	if check(os.RemoveAll("input")); wrong > 0 {
		check(fmt.Errorf("%d inputs got the wrong answer", wrong))
	}
}
