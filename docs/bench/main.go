//go:build unix

// Command bench runs cfgstep and its peers side by side on the same generated
// inputs, and prints a Markdown table of the ratios. Run it from the top of a
// clone, with the peers of .ci/run on PATH.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

var (
	dir    = flag.String("dir", filepath.Join(os.TempDir(), "cfgstep-bench"), "where inputs are generated and kept")
	only   = flag.String("only", "", "run only the rows that match this `regexp`")
	limits = flag.Bool("limits", false, "try inputs at and past the limits instead")
	runs   = flag.Int("runs", 15, "take the median of this many runs, or of at least 3 if they take over 30 s")
)

// A row compares two measurements of the same unit.
type row struct {
	work, against string
	target        string
	ours, theirs  func() float64
	unit          string
	ratio         func(ours, theirs float64) string
}

func faster(ours, theirs float64) string { return fmt.Sprintf("%.1fx faster", theirs/ours) }
func times(ours, theirs float64) string  { return fmt.Sprintf("%.2fx", ours/theirs) }

func race(work, target string, ours, theirs command) row {
	return row{work, "`" + theirs[0] + "`", target, ours.millis, theirs.millis, "ms", faster}
}

func scaling(work string, run func(blocks int) command) row {
	return row{work + ", 100,000 blocks", "10,000 blocks", "at most 13x", run(100_000).millis, run(10_000).millis, "ms", times}
}

func latency(work string, limit time.Duration, measure func() float64) row {
	return row{work, "the limit", "at most 1x", measure, func() float64 { return millis(limit) }, "ms", times}
}

func rows() []row {
	const llvmPasses = "-passes=lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg"
	text, binary := input("structured", 10_000, "spvasm"), input("structured", 10_000, "spv")
	tangle, nest, huge := input("irreducible", 10_000, "ll"), input("nested", 1000, "ll"), input("structured", 100_000, "spv")
	disassemble := command{"spirv-dis", binary, "-o", "out.spvasm"}
	optimize := command{"sh", "-c", `spirv-opt -O --print-all "$0" -o out.spv 2> out.log`, input("structured", logBlocks, "spv")}
	passLog := input("structured", logBlocks, "log")
	stepping := command{self, input("irreducible", 10_000, "spv"), "-p", "structurize", "--step", "5000"}
	return []row{
		race("`check`, 10,000 `structured` blocks", "20x faster", command{self, "check", binary}, command{"spirv-val", "--target-env", "vulkan1.1", binary}),
		race("Assemble them", "2x faster", command{self, "apply", text, "-o", "out.spv"}, command{"spirv-as", "--target-env", "vulkan1.1", text, "-o", "out.spv"}),
		race("Disassemble them", "2x faster", command{self, "apply", binary, "-o", "out.spvasm"}, disassemble),
		race("`structurize`, 10,000 `irreducible` blocks of `.ll`", "25x faster",
			command{self, "apply", tangle, "-p", "structurize", "-o", "out.ll"}, command{"opt-22", llvmPasses, tangle, "-o", "out.bc"}),
		race("`structurize`, 1,000 `nested` blocks of `.ll`", "100x faster",
			command{self, "apply", nest, "-p", "structurize", "-o", "out.ll"}, command{"llc-22", "-O0", "-filetype=obj", nest, "-o", "out.spv"}),
		race("`show --view graph`, 1,000 blocks", "30x faster",
			command{self, "show", input("structured", 1000, "spv")}, command{"dot", "-Tplain", input("structured", 1000, "dot"), "-o", "out.txt"}),
		{"`triage` of a 5 MB log", "`spirv-opt` writing it", "at most 2x", command{self, "triage", passLog}.millis, optimize.millis, "ms", times},
		{"First frame, 10,000 blocks", "`spirv-dis` on them", "at most 1x", command{self, binary}.firstFrame, disassemble.millis, "ms", times},
		{"First frame, that log", "the same", "at most 1x", command{self, passLog}.firstFrame, disassemble.millis, "ms", times},
		latency("Key to frame, 10,000 blocks, 99th percentile", 16*time.Millisecond, command{self, binary}.keyToFrame),
		latency("A new step's graph, 10,000 `irreducible` blocks", 150*time.Millisecond, stepping.stepToFrame),
		fuzzRow(),
		scaling("Load and write", func(n int) command { return command{self, "apply", input("structured", n, "spvasm"), "-o", "out.spv"} }),
		scaling("`check`", func(n int) command { return command{self, "check", input("structured", n, "spv")} }),
		scaling("`structurize`", func(n int) command {
			return command{self, "apply", input("irreducible", n, "spv"), "-p", "structurize", "-o", "out.spv"}
		}),
		scaling("`show --view graph`", func(n int) command { return command{self, "show", input("structured", n, "spv")} }),
		{"Peak memory, `check` on 100,000 blocks", "`spirv-dis`", "at most 1x",
			command{self, "check", huge}.mebibytes, command{"spirv-dis", huge, "-o", "out.spvasm"}.mebibytes, "MiB", times},
	}
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	wanted, err := regexp.Compile(*only)
	check(err)
	if prepare(); *limits {
		tryLimits(wanted.MatchString)
		return
	}
	fmt.Println("| Work | cfgstep | Against | Ratio | Target |\n| --- | --: | --- | --- | --- |")
	for _, r := range append(rows(), triageRows()...) {
		if wanted.MatchString(r.work) {
			ours, theirs := medians(r.ours, r.theirs)
			fmt.Printf("| %s | %.1f %s | %s, %.0f %[3]s | %[6]s | %s |\n", r.work, ours, r.unit, r.against, theirs, r.ratio(ours, theirs), r.target)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal("bench: ", err)
	}
}
