package spirv

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// function lifts one span. All its instructions share one list, which Head,
// the blocks and Tail divide.
func (l *lifter) function(sp span) *ir.Func {
	f := &ir.Func{}
	l.f = f
	l.bindLocals(sp)
	list := l.lists.take(sp.instrs - sp.labels)[:0]
	cut := func() []*ir.Instr {
		part := slices.Clip(list)
		list = list[len(list):]
		return part
	}
	add := func(in *ir.Instr) {
		in.ID, list = f.Instrs, append(list, in)
		f.Instrs++
	}
	var block *ir.Block
	for l.at < sp.bodyEnd {
		op, words := l.read(l.at)
		if op.code == opFunctionEnd {
			break
		}
		switch {
		case isLabel(op, words):
			l.fill(block, cut())
			next := l.blocks.put(ir.Block{Line: l.line()})
			if block != nil {
				next.ID = block.ID + 1
			}
			block = next
			f.Append(block)
			l.skip(words)
		case op.code == opFunction:
			add(l.global())
			f.Global = globalOf(list[0])
			f.Result = l.m.Globals[f.Global].Type
		default:
			add(l.local(op, words))
		}
	}
	l.fill(block, cut())
	l.unbindLocals()
	for l.at < sp.end {
		add(l.global())
	}
	f.Tail = cut()
	return f
}

// fill gives a block its instructions. With no block, they are the Head.
func (l *lifter) fill(b *ir.Block, list []*ir.Instr) {
	if b == nil {
		l.f.Head = list
		for _, in := range list {
			if opcodeOf(in) == opFunctionParameter {
				l.f.Params = append(l.f.Params, in.Results...)
			}
		}
		return
	}
	end := slices.IndexFunc(list, func(in *ir.Instr) bool { return in.Kind.IsTerminator() }) + 1
	if end == 0 {
		end = len(list)
		if end > 0 && infoOf(list[end-1]).class == classUnknown { // a terminator newer than the grammar
			list[end-1].Kind = ir.Halt
		}
	}
	b.Instrs = list[:end:end]
	if end < len(list) {
		b.Stray = list[end:]
	}
}

// local lifts an instruction of the current function.
func (l *lifter) local(op *opInfo, words []uint32) *ir.Instr {
	in := &l.instrs.take(1)[0]
	in.Op, in.Line = op, l.line()
	args := words
	if defines(op, words) {
		in.Results, args = l.values.take(1), words[op.leading():]
		in.Results[0] = l.nextValue
		l.nextValue++
	}
	if op.class != classControlFlow || !l.control(in, op.code, args) {
		l.plain(in, op, words, args)
	}
	if halts(op.code) {
		in.Kind = ir.Halt
	}
	l.skip(words)
	return in
}

func halts(code opcode) bool {
	switch code {
	case opKill, opTerminateInvocation, opIgnoreIntersectionKHR, opTerminateRayKHR, opEmitMeshTasksEXT, opAbortKHR:
		return true
	}
	return false
}

// control lays out a phi, merge or terminator as its ir.Kind demands. It
// reports false for anything else, and for operands that do not fit.
func (l *lifter) control(in *ir.Instr, code opcode, args []uint32) bool {
	switch n := len(args); {
	case code == opPhi && n%2 == 0 && in.Results != nil:
		in.Kind = ir.Phi
		in.Args = l.operands.take(n / 2)
		in.Targets = l.targets.take(n / 2)
		for i := range in.Args {
			in.Args[i], in.Targets[i] = l.operand(args[2*i]), l.labelFor(args[2*i+1])
		}
	case code == opLoopMerge && n >= 3:
		l.layOut(in, ir.LoopMerge, args, 0, 2)
	case code == opSelectionMerge && n >= 2:
		l.layOut(in, ir.SelectionMerge, args, 0, 1)
	case code == opBranch && n >= 1:
		l.layOut(in, ir.Jump, args, 0, 1)
	case code == opBranchConditional && n >= 3:
		l.layOut(in, ir.Branch, args, 1, 2)
	case code == opSwitch && n >= 2:
		return l.cases(in, args)
	case code == opReturn && n == 0:
		in.Kind = ir.Return
	case code == opReturnValue && n == 1:
		l.layOut(in, ir.Return, args, 1, 0)
	case code == opUnreachable:
		l.layOut(in, ir.Unreachable, args, 0, 0)
	default:
		return false
	}
	return true
}

// layOut takes args as some values, then some labels, then literals.
func (l *lifter) layOut(in *ir.Instr, k ir.Kind, args []uint32, values, labels int) {
	in.Kind = k
	in.Args = l.operands.take(len(args) - labels)
	in.Targets = l.targets.take(labels)
	for i, w := range args {
		switch {
		case i < values:
			in.Args[i] = l.operand(w)
		case i < values+labels:
			in.Targets[i-values] = l.labelFor(w)
		default:
			in.Args[i-labels].N = w
		}
	}
}

// cases lays out a switch. Each literal becomes an inline constant.
func (l *lifter) cases(in *ir.Instr, args []uint32) bool {
	selector := l.operand(args[0])
	t := l.m.TypeOf(l.f, selector)
	size := caseType(l.m, t).words()
	if (len(args)-2)%(size+1) != 0 {
		return false
	}
	n := 1 + (len(args)-2)/(size+1)
	in.Kind = ir.Switch
	in.Args = l.operands.take(n)
	in.Targets = l.targets.take(n)
	in.Args[0], in.Targets[0] = selector, l.labelFor(args[1])
	for i, rest := 1, args[2:]; i < n; i, rest = i+1, rest[size+1:] {
		def := l.instrs.put(ir.Instr{Op: &caseLiteral, Args: l.operands.take(size), Line: in.Line})
		for j := range size {
			def.Args[j].N = rest[j]
		}
		in.Args[i], in.Targets[i] = ir.Global(len(l.m.Globals)).Operand(), l.labelFor(rest[size])
		l.m.Globals = append(l.m.Globals, ir.GlobalDef{Symbol: ir.Symbol{Type: t}, Def: def})
	}
	return true
}
