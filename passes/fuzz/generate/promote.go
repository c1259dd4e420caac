package generate

import "slices"

// promote turns variables into values. Every block but the entry starts with a
// phi for each variable. A phi that merges only one other value is then replaced
// by it, which leaves values that are used far from their blocks.
func (f *function) promote() {
	atEnd := make([][variableCount]*value, len(f.blocks))
	var phis []*value
	for _, b := range f.blocks {
		current := &atEnd[b.index]
		var code []*value
		if b.index > 0 {
			for v := range variableCount {
				current[v] = &value{op: opPhi, n: uint32(v)}
				code = append(code, current[v])
			}
			phis = append(phis, code...)
		}
		for _, v := range b.code {
			switch v.op {
			case opGet:
				v.same = current[v.n]
			case opSet:
				current[v.n] = v.args[0]
			default:
				code = append(code, v)
			}
		}
		b.code = code
	}
	for _, b := range f.blocks[1:] {
		for _, phi := range b.code[:variableCount] {
			for _, pred := range b.preds {
				phi.args = append(phi.args, atEnd[pred.index][phi.n])
			}
		}
	}
	for count := 0; count != len(phis); {
		count = len(phis)
		phis = slices.DeleteFunc(phis, replaceIfTrivial)
	}
	f.sweep()
}

// resolved follows replacements. It is nil for a variable that the function never sets.
func (v *value) resolved() *value {
	for v != nil && v.same != nil {
		v = v.same
	}
	return v
}

func replaceIfTrivial(phi *value) bool {
	var only *value
	for _, arg := range phi.args {
		arg = arg.resolved()
		if arg == nil || arg == phi || arg == only {
			continue
		}
		if only != nil {
			return false
		}
		only = arg
	}
	phi.same = only
	return only != nil
}

// sweep applies the replacements, and drops the code that has no effect.
func (f *function) sweep() {
	live := map[*value]bool{}
	var use func(*value) *value
	use = func(v *value) *value {
		v = v.resolved()
		if v != nil && !live[v] {
			live[v] = true
			for i, arg := range v.args {
				v.args[i] = use(arg)
			}
		}
		return v
	}
	for _, b := range f.blocks {
		b.operand = use(b.operand)
		for _, v := range b.code {
			if v.op == opStore || v.op == opInput {
				use(v)
			}
		}
	}
	id := 0
	for _, b := range f.blocks {
		b.code = slices.DeleteFunc(b.code, func(v *value) bool { return !live[v] })
		for _, v := range b.code {
			id++
			v.id = id
		}
	}
}
