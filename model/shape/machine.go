package shape

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

// The words that start the first and the last line of a function of machine IR.
const (
	MachineStart = "# Machine code for function "
	MachineEnd   = "# End machine code for function "
)

// A Dump is some functions of machine IR, as llc prints them between passes.
type Dump struct {
	Text      []byte
	FirstLine int // added to line numbers
}

// IsMachine reports whether data starts as a dump of machine IR does.
func IsMachine(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte(MachineStart))
}

// MachineName returns the name in the first line of a function.
func MachineName(line string) string {
	name := strings.TrimPrefix(line, MachineStart)
	if i := strings.LastIndexByte(name, ':'); i >= 0 {
		return name[:i]
	}
	return name
}

// ReadMachine makes one module of the functions in some dumps. Blocks, their
// successors and SPIR-V's merge instructions are understood; the rest is text.
func ReadMachine(dumps ...Dump) (*ir.Module, error) {
	r := machineReader{m: newModule(machineDialect{}), names: map[string]int{}}
	for _, d := range dumps {
		r.line = int32(d.FirstLine)
		for line := range strings.Lines(string(d.Text)) {
			r.line++
			r.read(strings.TrimSpace(line))
		}
		if r.f != nil {
			message := "the machine code of " + strconv.Quote(r.f.Name) + " is cut off"
			return nil, &ir.ReadError{Line: int(r.line), Msg: message}
		}
	}
	return r.m, nil
}

type machineReader struct {
	m     *ir.Module
	names map[string]int // of functions
	line  int32

	f      *ir.Func
	labels map[string]ir.BlockID // by the number after bb.
	block  *ir.Block
	exit   ir.Instr // will end block
}

func (r *machineReader) read(line string) {
	text := line
	if index, rest, ok := strings.Cut(line, "\t"); ok && strings.Trim(index, "0123456789") == "B" {
		text = strings.TrimSpace(rest) // after a slot index, such as 16B
	}
	switch {
	case strings.HasPrefix(text, MachineStart):
		r.endBlock()
		r.f = &ir.Func{Name: uniqueName(r.names, MachineName(text))}
		r.labels = map[string]ir.BlockID{}
		r.m.Funcs = append(r.m.Funcs, r.f)
	case r.f == nil || text == "" || text[0] == ';':
	case strings.HasPrefix(text, MachineEnd):
		r.endBlock()
		r.f = nil
	case strings.HasPrefix(text, "bb.") && strings.HasSuffix(text, ":"):
		r.startBlock(text)
	case r.block == nil:
		header := &ir.Instr{Op: opaque{"header", text}, ID: r.f.Instrs, Line: r.line, Effect: ir.Other}
		r.f.Head = append(r.f.Head, header)
		r.f.Instrs++
	case strings.HasPrefix(text, "successors:"):
		text, _, _ = strings.Cut(text, ";")
		r.exit = ir.Instr{Op: opaque{"successors", text}, Kind: ir.Indirect, Targets: r.mentioned(text), Line: r.line}
	default:
		emit(r.f, r.block, r.instruction(text))
	}
}

func (r *machineReader) instruction(text string) ir.Instr {
	in := ir.Instr{Op: opaque{"action", text}, Line: r.line, Effect: ir.Other}
	switch word, _, _ := strings.Cut(text, " "); word {
	case "OpLoopMerge":
		if targets := r.mentioned(text); len(targets) == 2 {
			in.Kind, in.Targets = ir.LoopMerge, targets
		}
	case "OpSelectionMerge":
		if targets := r.mentioned(text); len(targets) == 1 {
			in.Kind, in.Targets = ir.SelectionMerge, targets
		}
	case "DBG_VALUE", "DBG_VALUE_LIST", "DBG_LABEL", "DBG_INSTR_REF", "DBG_PHI":
		in.Effect = ir.Debug
	}
	return in
}

func (r *machineReader) startBlock(header string) {
	r.endBlock()
	name, _, _ := strings.Cut(strings.TrimSuffix(header, ":"), " (")
	id := r.label(strings.TrimPrefix(name, "bb."))
	if r.f.Block(id) != nil {
		id = r.f.AddLabel(newSymbol(r.m, name, ir.NoGlobal))
	}
	r.f.Labels[id].Name = name
	r.block = &ir.Block{ID: id, Line: r.line}
	r.exit = ir.Instr{Line: r.line}
	r.f.Append(r.block)
}

// endBlock adds a terminator that stands for the list of successors. Which
// instruction leads to which of them depends on the target.
func (r *machineReader) endBlock() {
	if r.block == nil {
		return
	}
	switch len(r.exit.Targets) {
	case 0:
		r.exit.Op, r.exit.Kind = opaque{"successors", "no successors"}, ir.Halt
	case 1:
		r.exit.Kind = ir.Jump
	}
	emit(r.f, r.block, r.exit)
	r.block = nil
}

// mentioned returns the blocks that a line refers to.
func (r *machineReader) mentioned(text string) []ir.BlockID {
	var blocks []ir.BlockID
	for _, after := range strings.Split(text, "%bb.")[1:] {
		blocks = append(blocks, r.label(after))
	}
	return blocks
}

// label returns the block whose number text starts with.
func (r *machineReader) label(text string) ir.BlockID {
	number := strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789"))
	id, ok := r.labels[number]
	if !ok {
		id = r.f.AddLabel(newSymbol(r.m, "bb."+number, ir.NoGlobal))
		r.labels[number] = id
	}
	return id
}

type machineDialect struct{ untyped }

func (machineDialect) Name() string                            { return "machine IR" }
func (machineDialect) Profile(*ir.Module, *ir.Func) ir.Profile { return ir.Profile{Unchecked: true} }
func (machineDialect) Forms() []string                         { return nil }
func (machineDialect) Builder(*ir.Editor) ir.Builder           { return nil }

// unstated matches an implicit operand, or the registers that a call preserves, with the comma before it.
var unstated = lazy.Regexp(
	`,? (implicit(-def)?( (dead|killed|undef|internal|early-clobber|renamable))* [$%][\w.:]+(\(tied-def \d+\))?` +
		`|<regmask[^>]*>)`)

// Brief leaves out implicit operands.
func (d machineDialect) Brief(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	text := d.untyped.Brief(m, f, in)
	if !strings.Contains(text, " implicit") && !strings.Contains(text, " <regmask") {
		return text
	}
	return unstated().ReplaceAllString(text, "")
}

func (machineDialect) Write(*ir.Module, string) ([]byte, error) {
	return nil, errors.New("machine IR can be viewed, but not written")
}
