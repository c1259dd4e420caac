package yul

import "github.com/cfgstep/cfgstep/model/sem"

// plainOps are the builtins that are one operation of sem. There, as on the
// EVM, a division by zero gives 0 and a long shift moves every bit out.
var plainOps = map[string]sem.Op{
	"add": sem.Add, "sub": sem.Sub, "mul": sem.Mul, "exp": sem.Pow,
	"div": sem.UDiv, "sdiv": sem.SDiv, "mod": sem.URem, "smod": sem.SRem,
	"and": sem.And, "or": sem.Or, "xor": sem.Xor, "clz": sem.LeadingZeros,
	"shl": sem.Shl, "shr": sem.LShr, "sar": sem.AShr,
}

var relations = map[string]sem.Relation{
	"eq": sem.Equal, "iszero": sem.Equal, "lt": sem.Less, "gt": sem.Greater,
	"slt": sem.Less | sem.Signed, "sgt": sem.Greater | sem.Signed,
}

// arithmetic lowers a builtin that computes a word from words alone.
func arithmetic(b *sem.Builder, name string, x sem.Value) (r sem.Reg, ok bool) {
	if op, ok := plainOps[name]; ok {
		if op.IsShift() { // the count comes first
			return b.Op(op, x[1], x[0]), true
		}
		return b.Op(op, x[0], x[len(x)-1]), true
	}
	if rel, ok := relations[name]; ok {
		x = append(x, b.Zero(wordScalar))
		return b.Convert(b.Test(rel, x[0], x[1]), wordScalar, false), true
	}
	switch name {
	case "not":
		return b.Not(x[0]), true
	case "addmod":
		return modular(b, sem.Add, x), true
	case "mulmod":
		return modular(b, sem.Mul, x), true
	case "byte":
		shift, inside := bitsAbove(b, x[0])
		found := b.Op(sem.And, b.Op(sem.LShr, x[1], shift), b.Const(wordScalar, 0xff))
		return b.Select(inside, found, b.Zero(wordScalar)), true
	case "signextend":
		shift, inside := bitsAbove(b, x[0])
		return b.Select(inside, b.Op(sem.AShr, b.Op(sem.Shl, x[1], shift), shift), x[1]), true
	}
	return 0, false
}

// bitsAbove returns how many bits of a word lie beyond byte n, and whether a word has that byte.
func bitsAbove(b *sem.Builder, n sem.Reg) (bits, inside sem.Reg) {
	bytes := b.Op(sem.Sub, b.Like(n, wordSize-1), n)
	return b.Op(sem.Shl, bytes, b.Like(n, 3)), b.Compare(sem.Less, n, b.Like(n, wordSize))
}

// modular returns x[0] op x[1] modulo x[2], computed in twice the width.
func modular(b *sem.Builder, op sem.Op, x sem.Value) sem.Reg {
	double := sem.Scalar{Kind: sem.Int, Bits: 2 * wordScalar.Bits}
	x = sem.Map(x, func(r sem.Reg) sem.Reg { return b.Convert(r, double, false) })
	return b.Convert(b.Op(sem.URem, b.Op(op, x[0], x[1]), x[2]), wordScalar, false)
}
