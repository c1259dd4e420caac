package shape_test

import (
	"testing"

	"github.com/cfgstep/cfgstep/model/shape"
)

func TestShortMachineCodeLeavesOutImplicitOperands(t *testing.T) {
	for native, want := range map[string]string{
		"%11:gr32 = MOV32r0 implicit-def dead $eflags":                     "%11:gr32 = MOV32r0",
		"CALL64pcrel32 @implicit, <regmask $bh $bl>, implicit killed $rsp": "CALL64pcrel32 @implicit",
		"%1:vgpr_32 = LOAD %0, 0, implicit $exec :: (load (s32))":          "%1:vgpr_32 = LOAD %0, 0 :: (load (s32))",
		"%2:gr32 = IMPLICIT_DEF":                                           "%2:gr32 = IMPLICIT_DEF",
	} {
		text := shape.MachineStart + "f: IsSSA\nbb.0:\n" + native + "\n" + shape.MachineEnd + "f.\n"
		m, err := shape.ReadMachine(shape.Dump{Text: []byte(text)})
		if err != nil {
			t.Fatal(err)
		}
		f := m.Funcs[0]
		in := f.Block(f.Entry()).Instrs[0]
		if short, whole := m.Brief(f, in), m.Dialect.Text(m, f, in); short != want || whole != native {
			t.Errorf("%q is %q in short form and %q in full", native, short, whole)
		}
	}
}
