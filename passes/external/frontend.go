package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/load"
)

var (
	clang = Tool{
		Names:   versioned("clang"),
		Missing: "C is compiled by clang, which is not on PATH; install it (apt install clang, brew install llvm)",
	}
	glslang = Tool{
		Names: []string{"glslang", "glslangValidator"},
		Missing: "GLSL is compiled by glslang, which is not on PATH; " +
			"install it (apt install glslang-tools, brew install glslang, or the Vulkan SDK)",
	}
)

// disassemble turns bitcode into text with the first llvm-dis that can read it.
func disassemble(ctx context.Context, bitcode []byte) (Result, error) {
	var first error // an older version has less to say
	for _, name := range versioned("llvm-dis") {
		if !IsProgram(name) {
			continue
		}
		result, err := Tool{Names: []string{name}}.Run(ctx, Job{Args: []string{"-"}, Input: bitcode})
		if err == nil {
			return result, nil
		}
		first = cmp.Or(first, err)
	}
	return Result{}, cmp.Or(first, errNoDisassembler)
}

var errNoDisassembler = errors.New("this is LLVM bitcode, and llvm-dis is not on PATH; install it (apt install llvm, " +
	"brew install llvm), or turn it into text first: llvm-dis FILE -o - | cfgstep -")

// versioned returns the names under which distributions install a tool of LLVM.
func versioned(tool string) []string {
	const oldest, newest = 11, 30
	names := []string{tool}
	for version := newest; version >= oldest; version-- {
		names = append(names, fmt.Sprint(tool, "-", version))
	}
	return names
}

var clangLanguages = map[load.SourceLanguage]string{load.C: "c", load.CPlusPlus: "c++", load.OpenCL: "cl"}

// linesOfStdin rewrites how the front ends name a line of their standard input.
var linesOfStdin = strings.NewReplacer("<stdin>:", "line ", "ERROR: 0:", "line ", "ERROR: stdin:", "line ")

// Compile is the load.FrontEnd that runs glslang, clang or llvm-dis.
func Compile(ctx context.Context, source load.Source) (load.Compiled, error) {
	if source.Language == load.Bitcode {
		result, err := disassemble(ctx, source.Text)
		return load.Compiled{Program: result.Output, Command: result.Command}, err
	}
	job := Job{Input: source.Text}
	if _, err := os.Stat(source.File); err == nil {
		job.Dir = filepath.Dir(source.File) // where included files are
	}
	compile := compileC
	if source.Language == load.GLSL {
		compile = compileGLSL
	}
	result, err := compile(ctx, source, job)
	if failure, ok := errors.AsType[*Failure](err); ok {
		return load.Compiled{}, errors.New(linesOfStdin.Replace(failure.Error()))
	}
	return load.Compiled{Program: result.Output, Command: result.Command}, err
}

// compileC does not let clang assume that a loop ends. It would for a while and not for
// a goto, and then neither could be proved to do what the other does.
func compileC(ctx context.Context, source load.Source, job Job) (Result, error) {
	job.Args = []string{"-S", "-emit-llvm", "-fno-discard-value-names", "-fno-finite-loops", "-x", clangLanguages[source.Language], "-"}
	if source.Lines {
		job.Args = append(job.Args, "-gline-tables-only")
	}
	return clang.Run(ctx, job)
}

// compileGLSL compiles for the environment that the user named, or else for the
// oldest Vulkan that has all that the shader uses. The last try lets one that was
// written for OpenGL have loose uniforms, and no bindings or locations.
func compileGLSL(ctx context.Context, source load.Source, job Job) (Result, error) {
	var targets [][]string
	for _, env := range []string{"vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"} {
		targets = append(targets, glslangTarget(env))
	}
	targets = append(targets, append(glslangTarget("vulkan1.3"), "-R", "--amb", "--aml"))
	if source.TargetEnv != "" {
		targets = [][]string{glslangTarget(source.TargetEnv)}
	}
	var result Result
	var err error
	for _, target := range targets {
		job.Args = slices.Concat(target, []string{"--stdin", "-S", source.Stage})
		if source.Lines {
			job.Args = append(job.Args, "-g")
		}
		result, err = glslang.Run(ctx, job)
		if err == nil {
			break
		}
	}
	return result, err
}

// glslangTarget returns glslang's flags for an environment as spirv-as names it.
func glslangTarget(env string) []string {
	if strings.HasPrefix(env, "opengl") {
		return []string{"-G", "--target-env", "opengl"}
	}
	args := []string{"-V"}
	for part := range strings.FieldsSeq(strings.Replace(env, "spv", " spirv", 1)) {
		args = append(args, "--target-env", part)
	}
	return args
}
