package stacklayout

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/yul"
)

// Assembly returns the code of every object, one opcode a line. A comment
// stands for a function that cannot be laid out.
func Assembly(m *ir.Module) ([]byte, error) {
	program, err := programOf(m)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, o := range program.Objects {
		text = fmt.Appendf(text, "; object %q\n", o.Name)
		for _, fn := range o.Funcs {
			if !fn.Called {
				continue
			}
			if !fn.IsCode() {
				text = fmt.Appendf(text, "; function %s\n", printable(fn.Func.Name))
			}
			code, err := compile(m, m.Funcs[fn.Index])
			if err != nil {
				text = fmt.Appendf(text, "; not laid out: %s\n", printable(err.Error()))
			}
			for _, in := range code {
				text = append(append(text, in.text...), '\n')
			}
		}
	}
	return text, nil
}

// Bytecode returns the code of the file's one outermost object, in hexadecimal.
// It refuses code that needs other objects, data, immutables or link symbols.
func Bytecode(m *ir.Module) ([]byte, error) {
	o, err := outermost(m)
	if err != nil {
		return nil, err
	}
	return bytecodeOf(m, o)
}

// BytecodeAround is Bytecode for the object that holds f.
func BytecodeAround(m *ir.Module, f *ir.Func) ([]byte, error) {
	program, err := programOf(m)
	if err != nil {
		return nil, err
	}
	return bytecodeOf(m, program.Function(f).Object)
}

func bytecodeOf(m *ir.Module, o *yul.Object) ([]byte, error) {
	var all []instruction
	for _, fn := range o.Funcs {
		if !fn.Called {
			continue
		}
		code, err := compile(m, m.Funcs[fn.Index])
		if err != nil {
			return nil, err
		}
		for _, in := range code {
			if in.bytes == nil {
				return nil, fmt.Errorf("%s needs %s, and bytecode is made only of code without sub-objects, data, "+
					"immutables and link symbols; write .evm instead", fn.Func.Name, in.text)
			}
		}
		all = append(all, code...)
	}
	return assemble(all)
}

func outermost(m *ir.Module) (*yul.Object, error) {
	program, err := programOf(m)
	if err != nil {
		return nil, err
	}
	first := program.Objects[0]
	for _, o := range program.Objects[1:] {
		if o.Parent == nil {
			return nil, fmt.Errorf("bytecode is made of one object, and this file has both %q and %q", first.Name,
				o.Name)
		}
	}
	return first, nil
}

func compile(m *ir.Module, f *ir.Func) ([]instruction, error) {
	l, err := layOut(m, f)
	if err != nil {
		return nil, err
	}
	if len(l.faults) > 0 {
		return nil, errors.New(l.message(l.faults[0]))
	}
	return l.instructions(), nil
}

func assemble(all []instruction) ([]byte, error) {
	var code []byte
	addresses, uses := map[string]int{}, map[int]string{}
	for _, in := range all {
		switch {
		case in.label == "":
		case in.bytes[0] == opJUMPDEST:
			addresses[in.label] = len(code)
		default:
			uses[len(code)+1] = in.label
		}
		code = append(code, in.bytes...)
	}
	if len(code) > math.MaxUint16 {
		return nil, fmt.Errorf("the bytecode has %d bytes, and the limit is %d", len(code), math.MaxUint16)
	}
	for at, label := range uses {
		binary.BigEndian.PutUint16(code[at:], uint16(addresses[label]))
	}
	return fmt.Appendf(nil, "%x\n", code), nil
}
