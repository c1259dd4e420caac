package load

import (
	"bytes"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/shape"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/model/yul"
)

// A language is one row of the table of formats that hold one program.
type language struct {
	name  string            // for the list of what can be read; empty if it is not listed
	form  string            // the extension with which its dialect writes the same format, if it can
	sniff func([]byte) bool // looks only at how the data starts
	read  func(excerpt, Options) (*ir.Module, error)
}

// The first row whose sniff accepts an input reads it.
var languages = []language{
	{"SPIR-V", ".spv", spirv.IsBinary, readSPIRV},
	{"", ".spvasm", spirv.IsText, readSPIRV},
	{"LLVM IR", ".ll", llvm.IsText, readLLVM},
	{"Yul", "", yul.IsText, func(e excerpt, _ Options) (*ir.Module, error) { return yul.Read(e.text, e.skip) }},
	{"DOT", ".dot", shape.IsDOT, func(e excerpt, _ Options) (*ir.Module, error) { return shape.ReadDOT(e.text, e.skip) }},
	{"", "", shape.IsMachine, readMachine},
	{"", "", llvm.IsBitcode, refuse("this is LLVM bitcode; turn it into text first: llvm-dis FILE -o - | cfgstep -")},
	{"", "", isMIRFile, refuse("this is a .mir file; open the log of llc -print-after-all to see machine IR")},
	{"", "", isGlslangListing, refuse("this is glslang's -H listing, which is not SPIR-V assembly; " +
		"open the binary that glslang -V writes, or what spirv-dis prints for it")},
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

// unknownFormat returns the error for data in which locate found nothing.
func unknownFormat(data []byte) error {
	start := bytes.TrimSpace(data)
	if len(start) == 0 {
		return unknown{errorf("the input is empty")}
	}
	var names []string
	for _, l := range languages {
		if l.name != "" {
			names = append(names, l.name)
		}
	}
	first, _, _ := bytes.Cut(start, []byte("\n"))
	return unknown{errorf("this is not %s, a pass log, GLSL or C: it starts with %.24q", strings.Join(names, ", "), bytes.TrimSpace(first))}
}
