package external

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// A family says how to drive one compiler, in any of its versions.
type family struct {
	// outputs matches each flag that writes a file or asks for dumps, and
	// separate those of them whose value may be the next word.
	outputs, separate func() *regexp.Regexp
	// carriers are flags whose value is a flag of an inner program, and carried matches such values that are outputs.
	carriers []string
	carried  func() *regexp.Regexp
	// split returns the words of a response file. It is nil if the compiler takes none.
	split func(text string) []string
	// logging returns the arguments that print an exact log, and write only to output.
	logging func(args []string, output string) []string
	// onProgram returns the arguments that do to a file of IR what the line does
	// to its input. It is nil if the compiler reads no IR.
	onProgram func(Compiler) []string
	// asText are the further arguments that make it write a program that can be read.
	asText []string
	// translates says that its output may be a program that its log does not show.
	translates bool
}

const (
	llvmOutputs = `o|pass-remarks-output|info-output-file|stats-file|time-trace-file|split-dwarf-output|` +
		`thin-link-bitcode-file|ir-dump-directory|print-before|print-after|filter-print-funcs|filter-passes`
	llvmSwitches = `print-(before|after)-\S*|print-changed|print-module-scope|print-on-crash\S*|` +
		`print-pipeline-passes|time-trace`
	llvmFlagText = `^--?(` + llvmOutputs + `|` + llvmSwitches + `)(=|$)`
	rustcOutputs = `(incremental|save-temps|codegen-units|extra-filename)\b`
	clangOutputs = `-o|--output|-MF|-MT|-MQ|-MJ|--?serialize-diagnostics|-dependency-file|-dumpdir|-index-store-path`
)

var (
	llvmFlag        = lazy.Regexp(llvmFlagText)
	carriedSeparate = lazy.Regexp(`^--?(` + llvmOutputs + `)$|^(` + clangOutputs + `)$`)
	llvmSeparate    = lazy.Regexp(`^--?(` + llvmOutputs + `)$`)

	spirvOpt = &family{
		outputs:  lazy.Regexp(`^(-o|--print-all)$`),
		separate: lazy.Regexp(`^-o$`),
		logging: func(args []string, output string) []string {
			return slices.Concat(args, []string{"--print-all", "-o", output})
		},
		onProgram: withoutInput,
	}
	opt = &family{
		outputs: llvmFlag, separate: llvmSeparate, split: splitQuoted,
		logging: llvmLogging, onProgram: withoutInput, asText: []string{"-S"},
	}
	llc = &family{
		outputs: llvmFlag, separate: llvmSeparate, split: splitQuoted,
		logging: llvmLogging, onProgram: withoutInput, translates: true,
	}
	clangDriver = &family{
		outputs: lazy.Regexp(`^(` + clangOutputs + `)$|^(-o[^b]|--output=|-M[FTQJ]|-M?MD$|-MP$|-Wp,-M|` +
			`--?save-(temps|stats)|-ftime-trace|-fsave-optimization-record|-foptimization-record|-fproc-stat-report|` +
			`-f(no-)?crash-diagnostics|-gen-reproducer|-fmodule-output|-fthin-link-bitcode=)`),
		separate: lazy.Regexp(`^(` + clangOutputs + `)$`),
		carriers: []string{"-mllvm", "-Xclang"},
		carried:  lazy.Regexp(llvmFlagText + `|^(` + clangOutputs + `)$`),
		split:    splitQuoted,
		logging:  clangLogging, onProgram: clangOnProgram, asText: []string{"-S", "-emit-llvm"}, translates: true,
	}
	rustc = &family{
		outputs:  lazy.Regexp(`^(-o|--out-dir|--emit|(-C|--codegen=)` + rustcOutputs + `)`),
		separate: lazy.Regexp(`^(-o|--out-dir|--emit)$`),
		carriers: []string{"-C", "--codegen"}, carried: lazy.Regexp(`^` + rustcOutputs),
		split: splitLines,
		logging: func(args []string, output string) []string {
			flags := "-Cllvm-args=" + strings.Join(logFlags(args), " ")
			return slices.Concat(args, []string{"-Ccodegen-units=1", flags, "--emit=llvm-ir", "-o", output})
		},
	}

	families = map[string]*family{"spirv-opt": spirvOpt, "opt": opt, "llc": llc, "clang": clangDriver, "rustc": rustc}
)

// withoutOutputs returns the arguments but for those that write a file or ask for dumps.
func (f *family) withoutOutputs(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case slices.Contains(f.carriers, arg) && i+1 < len(args):
			i++
			switch {
			case !f.carried().MatchString(args[i]):
				kept = append(kept, arg, args[i])
			case carriedSeparate().MatchString(args[i]) && i+1 < len(args) && args[i+1] == arg:
				i += 2 // its value has a carrier of its own
			}
		case f.separate().MatchString(arg):
			i++
		case !f.outputs().MatchString(arg):
			kept = append(kept, arg)
		}
	}
	return kept
}

// logFlags returns LLVM's flags for a log that shows and numbers every pass.
func logFlags(args []string) []string {
	flags := []string{"-print-before-all", "-print-after-all", "-print-module-scope"}
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "-opt-bisect-limit") }) {
		flags = append(flags, "-opt-bisect-limit=-1")
	}
	return flags
}

func llvmLogging(args []string, output string) []string {
	return slices.Concat(args, logFlags(args), []string{"-o", output})
}

var picksPTX = lazy.Regexp(`^(--cuda-device-only$|(--target=)?nvptx(64)?(-|$))`)

func clangLogging(args []string, output string) []string {
	logging := slices.Concat([]string{"-fno-discard-value-names"}, args)
	switch {
	case slices.Contains(args, "-S"):
	case slices.ContainsFunc(args, picksPTX().MatchString): // its assembler is no part of LLVM, and may be missing
		logging = append(logging, "-S")
	default:
		logging = append(logging, "-c")
	}
	for _, flag := range logFlags(args) {
		logging = append(logging, "-mllvm", flag)
	}
	return append(logging, "-Qunused-arguments", "-fno-crash-diagnostics", "-fno-color-diagnostics", "-o", output)
}

func withoutInput(c Compiler) []string {
	args := slices.Clone(c.args)
	for _, i := range slices.Backward(c.sources()) {
		args = slices.Delete(args, i, i+1)
	}
	return slices.DeleteFunc(args, func(arg string) bool { return arg == "-" || arg == "-disable-output" })
}

var clangBackEndFlag = lazy.Regexp(`^(-O|-m|-f|--target=)`)

func clangOnProgram(c Compiler) (kept []string) {
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case (arg == "-mllvm" || arg == "-target" || arg == "-Xclang") && i+1 < len(c.args):
			kept = append(kept, arg, c.args[i+1])
			i++
		case clangBackEndFlag().MatchString(arg):
			kept = append(kept, arg)
		}
	}
	return kept
}
