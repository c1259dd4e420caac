package spirv

import (
	"math"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A locator reads OpLine, and the DebugLine of NonSemantic.Shader.DebugInfo.
// Either holds until the next of its kind, or the end of the block.
type locator struct {
	m      *ir.Module
	files  map[ir.Global]*ir.SourceFile // by OpString, and by DebugSource
	before map[ir.Global]*ir.Instr      // the instruction that precedes each function
}

// Locate implements ir.Locator.
func (*dialect) Locate(m *ir.Module) func(*ir.Func) []ir.Position {
	l := &locator{m: m, files: map[ir.Global]*ir.SourceFile{}, before: map[ir.Global]*ir.Instr{}}
	l.readFiles()
	var last *ir.Instr
	if len(m.Decls) > 0 {
		last = m.Decls[len(m.Decls)-1].Instr
	}
	for _, f := range m.Funcs {
		l.before[f.Global] = last
		if len(f.Tail) > 0 {
			last = f.Tail[len(f.Tail)-1]
		}
	}
	return l.positions
}

// debugInstruction returns the name and the operands of an instruction from a set of debug information.
func (l *locator) debugInstruction(in *ir.Instr) (string, []ir.Operand) {
	if opcodeOf(in) != opExtInst || len(in.Args) < 2 {
		return "", nil
	}
	set := dialectOf(l.m).sets[l.m.Globals[globalAt(in.Args, 0)].Num]
	inst := set.numbered(literalAt(in.Args, 1))
	if inst == nil || !strings.Contains(set.name, "DebugInfo") {
		return "", nil
	}
	return inst.name, in.Args[2:]
}

// text returns the contents of an OpString.
func (l *locator) text(g ir.Global) string {
	if def := defOf(l.m, g); opcodeOf(def) == opString {
		return stringAt(def.Args)
	}
	return ""
}

// file returns the file that an OpString names or a DebugSource describes, or nil.
func (l *locator) file(g ir.Global) *ir.SourceFile {
	if l.files[g] == nil && opcodeOf(defOf(l.m, g)) == opString {
		l.files[g] = &ir.SourceFile{Name: l.text(g)}
	}
	return l.files[g]
}

// readFiles gathers the text of the files that the module holds.
func (l *locator) readFiles() {
	parts := map[*ir.SourceFile][]string{}
	var open *ir.SourceFile // the one that is continued
	start := func(name ir.Global, text string) {
		open = l.file(name)
		if text != "" {
			parts[open] = []string{text}
		}
	}
	for _, d := range l.m.Decls {
		switch name, args := l.debugInstruction(d.Instr); {
		case opcodeOf(d.Instr) == opSource && len(d.Args) > 3:
			start(globalAt(d.Args, 2), stringAt(d.Args[3:]))
		case opcodeOf(d.Instr) == opSourceContinued:
			parts[open] = append(parts[open], stringAt(d.Args))
		case name == "DebugSource":
			start(globalAt(args, 0), l.text(globalAt(args, 1)))
			l.files[d.Defines] = open
		case name == "DebugSourceContinued":
			parts[open] = append(parts[open], l.text(globalAt(args, 0)))
		}
	}
	for file, texts := range parts {
		if file != nil {
			file.Text = strings.Join(texts, "")
		}
	}
}

func (l *locator) position(file ir.Global, line uint64) ir.Position {
	if line == 0 || line > math.MaxInt32 || l.file(file) == nil {
		return ir.Position{}
	}
	return ir.Position{File: l.file(file), Line: int32(line)}
}

// linesInScope holds what the last OpLine and the last DebugLine said.
type linesInScope struct{ core, extended ir.Position }

func (l *locator) advance(scope *linesInScope, in *ir.Instr) {
	switch name, args := l.debugInstruction(in); {
	case opcodeOf(in) == opLine:
		scope.core = l.position(globalAt(in.Args, 0), uint64(literalAt(in.Args, 1)))
	case opcodeOf(in) == opNoLine:
		scope.core = ir.Position{}
	case name == "DebugLine":
		line, _ := scalarBits(l.m, globalAt(args, 1))
		scope.extended = l.position(globalAt(args, 0), line)
	case name == "DebugNoLine":
		scope.extended = ir.Position{}
	}
}

func (l *locator) positions(f *ir.Func) (all []ir.Position) {
	var scope linesInScope
	if in := l.before[f.Global]; in != nil {
		l.advance(&scope, in)
	}
	for in := range instructions(f) {
		if in.Effect == ir.Debug {
			l.advance(&scope, in)
		}
		at := scope.extended
		if at.File == nil {
			at = scope.core
		}
		if at.File != nil {
			if all == nil {
				all = make([]ir.Position, f.Instrs)
			}
			all[in.ID] = at
		}
		if in.Kind.IsTerminator() {
			scope = linesInScope{}
		}
	}
	return all
}
