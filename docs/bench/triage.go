//go:build unix

package main

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// containers is C++ on which clang runs some 25,000 passes.
const containers = `#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>
using Counts = std::map<std::string, int>;
Counts count(const std::string& s) {
  Counts m; std::istringstream in(s); std::string w;
  while (in >> w) m[w]++;
  return m;
}
std::vector<std::pair<std::string, int>> top(const Counts& m, size_t n) {
  std::vector<std::pair<std::string, int>> v(m.begin(), m.end());
  std::sort(v.begin(), v.end(), [](auto& a, auto& b) { return a.second > b.second; });
  if (v.size() > n) v.resize(n);
  return v;
}
int dups(const std::vector<int>& v) {
  std::unordered_map<int, int> h; int d = 0;
  for (int x : v) d += h[x]++ > 0;
  return d;
}
`

const vector = `#include <vector>
int sum(int n) {
  std::vector<int> v;
  for (int i = 0; i < n; i++) v.push_back(i * i);
  int s = 0;
  for (int x : v) s += x;
  return s;
}
`

// written returns the name of an input that holds some text.
func written(name string, text func() string) string {
	makers[name] = sync.OnceFunc(func() { check(os.WriteFile(name, []byte(text()), 0o600)) })
	return name
}

// made returns the name of an input that a command writes.
func made(name string, maker command) string {
	makers[name] = sync.OnceFunc(func() { maker.once() })
	return name
}

// triage returns a command that succeeds unless triage fails or accuses a pass.
func triage(files ...string) command {
	return append(command{"sh", "-c", `"$0" triage "$@" 2> progress.txt || [ $? = 3 ]`, self}, files...)
}

// logRows compares triage of a log of clang with writing it.
func logRows(work, source, flags string) []row {
	const gibibyte = 1024
	log := source + ".log"
	script := `clang-22 -w -O2 -c -mllvm -print-after-all ` + flags + ` "$0" -o out.o 2> ` + log
	write := command{"sh", "-c", script, source}
	judge := triage(made(log, write))
	return []row{
		{"`triage`, " + work, "`clang` writing it", "at most 1x", judge.millis, write.millis, "ms", times},
		{"Peak memory, " + work, "the limit", "at most 1x", judge.mebibytes, constant(gibibyte), "MiB", times},
	}
}

func constant(x float64) func() float64 { return func() float64 { return x } }

// manyFunctions returns triage of a pair of modules in which each of n functions has changed.
func manyFunctions(n int) command {
	const function = `define i32 @f%d(i32 %%x) {
  %%c = icmp slt i32 %%x, %[1]d
  br i1 %%c, label %%a, label %%b
a:
  %%y = %s
  ret i32 %%y
b:
  ret i32 %[1]d
}`
	module := func(side, doubling string) string {
		return written(fmt.Sprintf("functions-%d.%s.ll", n, side), func() string {
			return lines(n, func(i int) string { return fmt.Sprintf(function, i, doubling) })
		})
	}
	return triage(module("before", "mul i32 %x, 2"), module("after", "shl i32 %x, 1"))
}

func triageRows() (rows []row) {
	source := func(name, text string) string { return written(name, func() string { return text }) }
	random := made("csmith.c", command{"csmith", "--seed", "7", "--max-funcs", "12", "-o", "./csmith.c"})
	rows = append(rows, logRows("a log of C++ containers", source("containers.cpp", containers), "")...)
	rows = append(rows, logRows("a log with module scope", source("vector.cpp", vector), "-mllvm -print-module-scope")...)
	rows = append(rows, logRows("a log of a csmith program", random, "-I/usr/include/csmith")...)
	few, many := manyFunctions(2000), manyFunctions(20_000)
	const work = "a pair of 20,000 functions"
	return append(rows,
		row{"Peak memory, a pair of 2,000 functions", "the limit", "at most 1x", few.mebibytes, constant(300), "MiB", times},
		row{"`triage`, " + work, "2,000 functions", "at most 13x", many.millis, few.millis, "ms", times},
		row{"Peak memory, " + work, "2,000 functions", "at most 13x", many.mebibytes, few.mebibytes, "MiB", times},
		latency("Key to frame while a log of C++ containers is judged, 99th percentile", 16*time.Millisecond,
			command{self, "containers.cpp.log"}.helpToFrame),
	)
}
