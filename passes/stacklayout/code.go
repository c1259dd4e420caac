package stacklayout

import (
	"fmt"
	"strings"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/yul"
)

// The opcodes that layouts and control flow need. Builtins know their own.
const (
	opSTOP     = 0x00
	opEQ       = 0x14
	opPOP      = 0x50
	opJUMP     = 0x56
	opJUMPI    = 0x57
	opJUMPDEST = 0x5b
	opPUSH0    = 0x5f
	opDUP1     = 0x80
	opSWAP1    = 0x90

	labelSize = 2 // bytes
)

// An instruction is one line of assembly.
type instruction struct {
	text  string
	bytes []byte // nil if only a linker could give them
	label string // that a JUMPDEST defines, or else that is pushed
}

// A coder lists the instructions of one function that has no fault.
type coder struct {
	*graph
	code    []instruction
	written []bool // by block
}

// instructions puts each block, where it can, right after one that goes to it:
// the zero side of a branch first, with all that follows from it.
func (g *graph) instructions() []instruction {
	c := &coder{graph: g, written: make([]bool, len(g.blocks))}
	if !g.IsCode() {
		c.define(g.Func.Name)
	}
	c.shuffleTo(g.places[0])
	for pending := []*block{g.blocks[0]}; len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if c.written[b.index] {
			continue
		}
		c.block(b)
		if b.kind == branches {
			pending = append(pending, b.succs[1])
		}
		if len(b.succs) > 0 && c.written[b.succs[0].index] {
			c.jump(c.labelOf(b.succs[0]), opJUMP, "JUMP")
		} else if len(b.succs) > 0 {
			pending = append(pending, b.succs[0])
		}
	}
	return c.code
}

func (c *coder) block(b *block) {
	c.written[b.index] = true
	if len(b.preds) > 1 || len(b.preds) == 1 && b.preds[0].kind == branches && b.preds[0].succs[1] == b {
		c.define(c.labelOf(b))
	}
	for _, op := range b.ops {
		c.shuffleTo(&op.place)
		c.operation(op)
	}
	c.shuffleTo(&b.exit)
	switch b.kind {
	case ends:
		c.add("STOP", opSTOP)
	case returns:
		c.add("JUMP", opJUMP)
	case branches:
		c.jump(c.labelOf(b.succs[1]), opJUMPI, "JUMPI")
	}
}

func (c *coder) operation(op *operation) {
	switch b := op.builtin; {
	case op.callee != nil:
		c.jump(op.callee.Func.Name, opJUMP, "JUMP")
		if op.callee.CanReturn {
			c.define(c.returnLabel(op.in[0]))
		}
	case b == nil:
	case b.IsVerbatim():
		c.add(fmt.Sprintf("VERBATIM 0x%x", b.Fixed), append([]byte{}, b.Fixed...)...)
	case b.Name == "memoryguard":
		c.push(new(uint256.Int).SetBytes(b.Fixed))
	case b.Name == "setimmutable":
		c.add(fmt.Sprintf("SETIMMUTABLE %q", b.Fixed))
	case b.HasFixed():
		c.add(fmt.Sprintf("PUSH %s(%q)", b.Name, b.Fixed))
	default:
		c.add(opcodeName(b), b.Opcode)
	}
}

func opcodeName(b *yul.Builtin) string {
	if b.Name == "datacopy" {
		return "CODECOPY"
	}
	return strings.ToUpper(b.Name)
}

func (c *coder) shuffleTo(p *place) {
	for _, m := range p.moves {
		switch info := c.slotTable[m.slot]; {
		case m.kind == swap:
			c.add(c.mnemonic(m), opSWAP1+byte(m.depth-1))
		case m.kind == pop:
			c.add(c.mnemonic(m), opPOP)
		case c.copies(m):
			c.add(c.mnemonic(m), opDUP1+byte(m.depth))
		case info.kind == returnLabel:
			c.pushLabel(c.returnLabel(m.slot))
		case info.kind == literal:
			c.push(info.value)
		default: // junk, or a return variable that is not set yet
			c.push(new(uint256.Int))
		}
	}
}

func (c *coder) labelOf(b *block) string   { return c.Func.Name + "/" + b.name }
func (c *coder) returnLabel(x slot) string { return fmt.Sprint(c.Func.Name, "/return#", x) }

func (c *coder) add(text string, bytes ...byte) {
	c.code = append(c.code, instruction{text: text, bytes: bytes})
}

func (c *coder) push(n *uint256.Int) {
	if data := n.Bytes(); len(data) > 0 {
		c.add(fmt.Sprintf("PUSH%d 0x%x", len(data), data), append([]byte{opPUSH0 + byte(len(data))}, data...)...)
	} else {
		c.add("PUSH0", opPUSH0)
	}
}

func (c *coder) define(label string) {
	c.code = append(c.code, instruction{"JUMPDEST ; " + printable(label), []byte{opJUMPDEST}, label})
}

func (c *coder) pushLabel(label string) {
	c.code = append(c.code,
		instruction{fmt.Sprint("PUSH", labelSize, " @", printable(label)), []byte{opPUSH0 + labelSize, 0, 0}, label})
}

func (c *coder) jump(label string, opcode byte, text string) {
	c.pushLabel(label)
	c.add(text, opcode)
}

// printable keeps a name on its line. That of an object may hold any byte.
func printable(name string) string {
	quoted := fmt.Sprintf("%q", name)
	return quoted[1 : len(quoted)-1]
}
