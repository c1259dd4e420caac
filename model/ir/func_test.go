package ir_test

import (
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
)

func TestWhereCodeIsAddedToABlock(t *testing.T) {
	instrs := map[rune]*ir.Instr{
		'p': {Kind: ir.Phi}, 'v': {Effect: ir.Variable}, 'd': {Effect: ir.Debug},
		'x': {}, 'm': {Kind: ir.LoopMerge}, 'j': {Kind: ir.Jump},
	}
	for _, c := range []struct {
		block      string
		start, end int
	}{
		{"", 0, 0},
		{"j", 0, 0},
		{"pdpdxj", 3, 5},
		{"vvxmmj", 2, 3},
		{"xpj", 0, 2}, // a phi that is out of place
		{"mxj", 0, 2}, // and a merge declaration
		{"px", 1, 2},  // no terminator
	} {
		b := &ir.Block{}
		for _, letter := range c.block {
			b.Instrs = append(b.Instrs, instrs[letter])
		}
		if b.BodyStart() != c.start || b.BodyEnd() != c.end {
			t.Errorf("the body of %q is %d:%d, want %d:%d", c.block, b.BodyStart(), b.BodyEnd(), c.start, c.end)
		}
	}
}

func TestALabelNeedsNoBlock(t *testing.T) {
	f := &ir.Func{}
	undefined := f.AddLabel(ir.Symbol{Num: 7})
	for _, b := range []ir.BlockID{ir.NoBlock, undefined, undefined + 1} {
		if f.Block(b) != nil {
			t.Errorf("%d has a block", b)
		}
	}
	if f.Entry() != ir.NoBlock || f.Label(undefined) != "%7" {
		t.Errorf("the entry is %d, and the label %s", f.Entry(), f.Label(undefined))
	}
}

func TestACopyHasItsOwnOperands(t *testing.T) {
	in := &ir.Instr{Args: []ir.Operand{{N: 1}}, Targets: []ir.BlockID{1}}
	c := in.Copy()
	c.Args[0].N, c.Targets[0] = 2, 2
	if in.Args[0].N != 1 || in.Targets[0] != 1 {
		t.Errorf("the original is now %+v", in)
	}
}

func TestAReadErrorGivesWhatIsKnownOfItsPlace(t *testing.T) {
	for want, err := range map[string]ir.ReadError{
		"a.ll:3:9: bad": {File: "a.ll", Line: 3, Col: 9, Msg: "bad"},
		"a.ll: bad":     {File: "a.ll", Col: 9, Msg: "bad"},
		"line 3:9: bad": {Line: 3, Col: 9, Msg: "bad"},
		"bad":           {Msg: "bad"},
	} {
		if got := err.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
