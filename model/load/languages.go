package load

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/shape"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/model/yul"
)

// A language is one row of the table of formats that hold one program.
type language struct {
	name       string
	extensions []string          // with their dot, that files in this format have; the first names its form
	sniff      func([]byte) bool // looks only at how the data starts
	read       func(excerpt, Options) (*ir.Module, error)
	// pair, if not nil, returns the two versions in a text that holds both, or nil.
	pair func(m *ir.Module, text []byte, linesBefore int) [][]byte

	unlisted        bool // left out of the list of what can be read
	verbatim        bool // it is written as it was read, but for a compiler's other output around it
	sharedExtension bool // files of other kinds have its extensions too
}

// The first row whose sniff accepts an input reads it.
var languages = []language{
	{name: "SPIR-V", extensions: []string{".spv"}, sniff: spirv.IsBinary, read: readSPIRV},
	{name: "SPIR-V", extensions: []string{".spvasm"}, sniff: spirv.IsText, read: readSPIRV},
	{name: "LLVM IR", extensions: []string{".ll"}, sniff: llvm.IsText, read: readLLVM, pair: llvm.Pair},
	{name: "Yul", extensions: []string{".yul"}, sniff: yul.IsText, read: readYul, verbatim: true},
	{
		name: "DOT", extensions: []string{".dot", ".gv"}, sniff: shape.IsDOT, read: readDOT,
		sharedExtension: true,
	},
	{name: "machine IR", sniff: shape.IsMachine, read: readMachine, unlisted: true},
	{
		name: "LLVM bitcode", extensions: []string{".bc"}, sniff: llvm.IsBitcode, unlisted: true, sharedExtension: true,
		read: refuse("this is LLVM bitcode; turn it into text first: llvm-dis FILE -o - | cfgstep -"),
	},
	{
		name: "MIR", extensions: []string{".mir"}, sniff: isMIRFile, unlisted: true, sharedExtension: true,
		read: refuse("this is a .mir file; open the log of llc -print-after-all to see machine IR"),
	},
	{
		name: "glslang's listing", sniff: isGlslangListing, unlisted: true,
		read: refuse("this is glslang's -H listing, which is not SPIR-V assembly; " +
			"open the binary that glslang -V writes, or what spirv-dis prints for it"),
	},
}

// sourceExtensions settle the language of source code. A header's .h does not.
var sourceExtensions = map[string]SourceLanguage{
	".c": C, ".i": C,
	".C": CPlusPlus, ".cc": CPlusPlus, ".cpp": CPlusPlus, ".cxx": CPlusPlus, ".c++": CPlusPlus, ".hpp": CPlusPlus,
	".cl":   OpenCL,
	".hlsl": hlsl, ".hlsli": hlsl, ".fx": hlsl,
}

// shaderStages are the extensions by which glslang tells the stage of a shader.
var shaderStages = []string{
	".vert", ".frag", ".comp", ".geom", ".tesc", ".tese", ".mesh", ".task",
	".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall",
}

// FormOf returns the form that an extension promises, such as .dot for .gv. It
// is empty for an extension that belongs to no language of programs.
func FormOf(extension string) string {
	for _, l := range languages {
		if slices.Contains(l.extensions, extension) {
			return l.extensions[0]
		}
	}
	return ""
}

// otherSourceExtensions are those of source code whose language they do not settle, or that only a compiler after -- reads.
var otherSourceExtensions = []string{".h", ".hh", ".hxx", ".inc", ".m", ".mm", ".cu", ".hip", ".glsl", ".rs", ".sol"}

// IsSourceExtension reports whether files with this extension hold source code, which cfgstep never writes.
func IsSourceExtension(extension string) bool {
	return sourceExtensions[extension] != 0 || slices.Contains(shaderStages, extension) ||
		slices.Contains(otherSourceExtensions, extension)
}

// PromisesProgram reports whether a file with this extension can only be a
// program, so that it is an error if it is in no known format.
func PromisesProgram(extension string) bool {
	return slices.ContainsFunc(languages, func(l language) bool {
		return !l.sharedExtension && slices.Contains(l.extensions, extension)
	})
}

// formOf returns the language's form, if the program that starts t can be written in it with no loss of text.
func (l *language) formOf(t *timeline.Timeline, text []byte) string {
	m, err := t.At(0)
	if err != nil || len(l.extensions) == 0 || !slices.Contains(m.Dialect.Forms(), l.extensions[0]) {
		return ""
	}
	if l.verbatim {
		if written, err := m.Dialect.Write(m, l.extensions[0]); err != nil || !bytes.Equal(written, text) {
			return ""
		}
	}
	return l.extensions[0]
}

func languageOf(data []byte) *language {
	for i := range languages {
		if languages[i].sniff(data) {
			return &languages[i]
		}
	}
	return nil
}

func readSPIRV(e excerpt, opt Options) (*ir.Module, error) {
	return spirv.Read(e.text, spirv.Options{TargetEnv: opt.TargetEnv, FirstLine: e.skip})
}

func readLLVM(e excerpt, _ Options) (*ir.Module, error) {
	return llvm.Read(e.text, llvm.Options{FirstLine: e.skip})
}

func readYul(e excerpt, _ Options) (*ir.Module, error) { return yul.Read(e.text, e.skip) }

func readDOT(e excerpt, _ Options) (*ir.Module, error) { return shape.ReadDOT(e.text, e.skip) }

func readMachine(e excerpt, _ Options) (*ir.Module, error) {
	return shape.ReadMachine(shape.Dump{Text: e.text, FirstLine: e.skip})
}

func refuse(advice string) func(excerpt, Options) (*ir.Module, error) {
	return func(excerpt, Options) (*ir.Module, error) { return nil, errorf("%s", advice) }
}

func isMIRFile(data []byte) bool { return hasPrefix(data, "--- |") || hasPrefix(data, "---\nname:") }

func isGlslangListing(data []byte) bool {
	return hasPrefix(bytes.TrimSpace(data), "// Module Version ")
}

// compiledElsewhere says, by extension, what to do with source code for which there is no front end.
var compiledElsewhere = map[string]string{
	".rs":  "this is Rust; give its compiler's command line: cfgstep -- rustc -O --crate-type=lib FILE",
	".cu":  "this is CUDA; give its compiler's command line: cfgstep -- clang -O2 --cuda-device-only FILE",
	".sol": "this is Solidity; compile it to Yul first: solc --ir FILE | cfgstep -",
}

// unknownFormat returns the error for data in which locate found nothing.
func unknownFormat(data []byte, extension string) error {
	start := bytes.TrimSpace(data)
	if len(start) == 0 {
		return unknown{errorf("the input is empty")}
	}
	if advice := compiledElsewhere[extension]; advice != "" {
		return unknown{errorf("%s", advice)}
	}
	var names []string
	for _, l := range languages {
		if !l.unlisted {
			names = append(names, l.name)
		}
	}
	known := strings.Join(slices.Compact(names), ", ") + ", a pass log, GLSL or C"
	first, _ := cutLine(start)
	if isBinary(data) || !isPrintable(first) {
		return unknown{errorf("this is a binary file, or text that is not UTF-8; it is not %s", known)}
	}
	return unknown{errorf("this is not %s: it starts with %.24q", known, bytes.TrimSpace(first))}
}
