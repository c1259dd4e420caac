package external

// This file guesses at the command that runs one pass of a compiler alone. A log
// names a pass by its class, and opt by a name with parameters, so there may be
// several guesses. The caller tries each.

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// The words that stand for a command's input and output.
const (
	InputWord  = "$1"
	OutputWord = "$2"
)

// Whole returns the command that does to a file of IR all that c does to its
// input, or nil if there is none. With asText it stops at a program that can be read.
func (c Compiler) Whole(asText bool) []string {
	if c.family.onProgram == nil {
		return nil
	}
	words := append([]string{c.program}, c.family.onProgram(c)...)
	switch {
	case !asText && c.family == clangDriver:
		words = append(words, "-c", "-fno-crash-diagnostics")
	case !slices.Contains(words, "-S"):
		words = append(words, c.family.asText...)
	}
	return append(words, InputWord, "-o", OutputWord)
}

var (
	spirvOptSetting = lazy.Regexp(`^--(target-env=|relax-|skip-|preserve-|before-hlsl|\S*-layout$|max-id-bound=)`)
	// optPipeline matches the flags of opt that pick passes or the form of the output.
	optPipeline = lazy.Regexp(`^--?(O[0-3sz]|S|f|passes=.*|p=.*|opt-bisect-limit=.*)$`)
	llcTarget   = lazy.Regexp(`^--?(mtriple|mcpu|mattr)=`)
)

// Alone returns commands that may run only one pass, the simplest first. class
// is the pass as the log names it, and alias as -opt-bisect-limit does, if at all.
func (c Compiler) Alone(ctx context.Context, class, alias string) (commands [][]string) {
	files := []string{InputWord, "-o", OutputWord}
	if c.family == spirvOpt {
		settings := slices.DeleteFunc(withoutInput(c), func(arg string) bool { return !spirvOptSetting().MatchString(arg) })
		if i := slices.Index(c.args, "--target-env"); i >= 0 && i+1 < len(c.args) {
			settings = append(settings, "--target-env="+c.args[i+1])
		}
		return [][]string{slices.Concat([]string{c.program, "--" + class}, settings, files)}
	}
	program := c.opt(ctx)
	if program == "" {
		return nil
	}
	settings := [][]string{nil}
	if flags := c.optFlags(); len(flags) > 0 {
		settings = append(settings, flags)
	}
	for _, pass := range c.spellings(ctx, program, class, alias) {
		for _, flags := range settings {
			commands = append(commands, slices.Concat([]string{program, "-passes=" + pass}, flags, []string{"-S"}, files))
		}
	}
	return commands
}

// optFlags returns the flags of the line that may change what one pass does.
func (c Compiler) optFlags() (flags []string) {
	args := withoutInput(c)
	for i := 0; i < len(args); i++ {
		arg := args[i]
		_, llvmArgs, isRust := strings.Cut(arg, "llvm-args=")
		switch {
		case c.family == opt && slices.Contains([]string{"-passes", "--passes", "-p"}, arg):
			i++
		case c.family == opt && !optPipeline().MatchString(arg), c.family == llc && llcTarget().MatchString(arg):
			flags = append(flags, arg)
		case arg == "-mllvm" && i+1 < len(args):
			flags = append(flags, args[i+1])
		case isRust:
			flags = append(flags, strings.Fields(llvmArgs)...)
		}
	}
	return slices.DeleteFunc(flags, optPipeline().MatchString)
}

var (
	llvmProgram = lazy.Regexp(`clang\+\+|clang|llc`)
	llvmMajor   = lazy.Regexp(`(?:LLVM|clang) version:? (\d+)`)
)

// opt returns the opt of the compiler's own LLVM, or "".
func (c Compiler) opt(ctx context.Context) string {
	if c.family == opt {
		return c.program
	}
	major := llvmMajor().FindStringSubmatch(about(ctx, c.program))
	if major == nil {
		return ""
	}
	dir, name := filepath.Split(c.program)
	for _, program := range []string{dir + llvmProgram().ReplaceAllString(name, "opt"), "opt-" + major[1], "opt"} {
		if familyOf(program) != opt {
			continue
		}
		if own := llvmMajor().FindStringSubmatch(about(ctx, program)); own != nil && own[1] == major[1] {
			return program
		}
	}
	return ""
}

// namesOfClasses has the common passes whose class does not spell their name.
var namesOfClasses = map[string]string{
	"PromotePass": "mem2reg", "PostOrderFunctionAttrsPass": "function-attrs", "InlinerPass": "inline",
	"ReversePostOrderFunctionAttrsPass": "rpo-function-attrs", "InferFunctionAttrsPass": "inferattrs",
	"CorrelatedValuePropagationPass": "correlated-propagation", "DeadArgumentEliminationPass": "deadargelim",
	"ArgumentPromotionPass": "argpromotion", "IndVarSimplifyPass": "indvars", "LoopFullUnrollPass": "loop-unroll-full",
	"LoopIdiomRecognizePass": "loop-idiom", "MergedLoadStoreMotionPass": "mldst-motion",
	"LoopLoadEliminationPass": "loop-load-elim", "ConstantMergePass": "constmerge", "AlwaysInlinerPass": "always-inline",
	"LowerExpectIntrinsicPass": "lower-expect", "SLPVectorizerPass": "slp-vectorizer",
}

var pipelineEntry = lazy.Regexp(`([\w-]+)(<[^>]*>)?`)

// spellings returns a pass's name as opt takes it, and then with each set of parameters that the pipeline gives it.
func (c Compiler) spellings(ctx context.Context, program, class, alias string) []string {
	letters := func(s string) string {
		notLetter := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		return strings.Join(strings.FieldsFunc(strings.ToLower(s), notLetter), "")
	}
	known := []string{letters(strings.TrimSuffix(class, "Pass")), letters(alias), letters(namesOfClasses[class])}
	var names, variants []string
	for _, entry := range pipelineEntry().FindAllStringSubmatch(c.pipeline(ctx, program), -1) {
		if !slices.Contains(known, letters(entry[1])) {
			continue
		}
		if !slices.Contains(names, entry[1]) {
			names = append(names, entry[1])
		}
		if len(entry[2]) > len("<>") && !slices.Contains(variants, entry[0]) {
			variants = append(variants, entry[0])
		}
	}
	for _, name := range []string{alias, class} {
		if len(names) == 0 && name != "" && name == strings.ToLower(name) {
			names = append(names, name)
		}
	}
	return append(names, variants...)
}

var optimizationLevel = lazy.Regexp(`^-(O[0-3sz])$`)

// pipeline returns the passes that the line runs, as opt lists them, or something like them.
func (c Compiler) pipeline(ctx context.Context, program string) string {
	level := "O3"
	for _, arg := range c.args {
		if found := optimizationLevel().FindStringSubmatch(arg); found != nil {
			level = found[1]
		}
	}
	args := []string{"-passes=default<" + level + ">"}
	if c.family == opt {
		args = withoutInput(c)
	}
	return ask(ctx, program, append(args, "-print-pipeline-passes", "-disable-output")...)
}

// ask returns what a program prints in answer to some flags, or "" if it cannot be run.
func ask(ctx context.Context, program string, args ...string) string {
	dir, err := newScratch()
	if err != nil {
		return ""
	}
	defer dir.remove()
	var answer tail
	_, _ = dir.run(ctx, 10*time.Second, func(ctx context.Context) *exec.Cmd { // some print, and then fail
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stdout, cmd.Stderr = &answer, &answer
		return cmd
	})
	return string(answer.data)
}

func about(ctx context.Context, program string) string {
	if familyBehind(program) == rustc {
		return ask(ctx, program, "--version", "--verbose")
	}
	return ask(ctx, program, "--version")
}

var versionLine = lazy.Regexp(`(?m)^.*(\d+\.\d+).*$`)

// Versions returns what each known compiler among some words says of its version.
// No other program is run, since it might take --version for a file.
func Versions(ctx context.Context, words []string) (versions []string) {
	seen := map[string]bool{}
	for _, word := range words {
		if familyBehind(word) == nil || seen[word] {
			continue
		}
		seen[word] = true
		if line := versionLine().FindString(about(ctx, word)); line != "" {
			versions = append(versions, filepath.Base(word)+": "+strings.TrimSpace(line))
		}
	}
	return versions
}
