package llvm

// This file names the instructions that mean more than their operations do. See sem.Remark.

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

var (
	// madeUpCallees matches the intrinsics that a run simplifies: it chooses the size of a wave and what
	// a texture holds, and leaves out what only a compiler or a device heeds.
	madeUpCallees = lazy.Regexp(`^(llvm\.(sideeffect|ubsantrap|invariant\.|(launder|strip)\.invariant|(spv|dx)\.wave\.|` +
		`amdgcn\.(ballot|read(first)?lane|writelane|mbcnt|ds\.bpermute|wave\.barrier|s\.barrier|s\.waitcnt))|` +
		`dx\.op\.(wave|quad|sample|texture|getDimensions|calculateLOD|barrier|atomic|annotateHandle))`)
	// variantCallees matches those that are lowered like another operation on floats, and need not give just its result.
	variantCallees = lazy.Regexp(`^llvm\.(m(in|ax)imumnum|powi|fmuladd|arithmetic\.fence|amdgcn)\.`)
	debugLocation  = lazy.Regexp(`, *!dbg !\d+`)
)

func (s *semantics) isMadeUp(in *ir.Instr) bool {
	return formOf(in).class == callOp && in.Kind == ir.Plain && madeUpCallees().MatchString(callee(s.m, in.Args))
}

func (s *semantics) Remark(fn *ir.Func, in *ir.Instr) sem.Remark {
	f := formOf(in)
	plain, _, _ := strings.Cut(f.text, ", !")
	switch {
	case f.name == "fence" || f.name == "cmpxchg" || f.name == "atomicrmw" || f.flags&atomic != 0:
		return sem.Remark{Kind: sem.Ordered, Text: plain}
	case s.isMadeUp(in):
		return sem.Remark{Kind: sem.MadeUp, Text: debugLocation().ReplaceAllString(f.text, "") + callee(s.m, in.Args)}
	case f.name == "addrspacecast":
		return sem.Remark{Kind: sem.Variant, Text: plain}
	case len(in.Results) == 0 || f.name == "select" || f.name == "fneg":
		return sem.Remark{}
	}
	t := typeOf(s.m, fn.Values[in.Results[0]].Type)
	if f.flags&fastMath == 0 && (t == nil || !t.scalar().is(floatType)) || f.name == "fcmp" {
		return sem.Remark{}
	}
	return sem.Remark{Kind: sem.Variant, Text: strings.Join(s.liberties(fn, in, t), " ")}
}

// liberties returns what lets an instruction that gives a t stray from its operations.
func (s *semantics) liberties(fn *ir.Func, in *ir.Instr, t *typ) (words []string) {
	f := formOf(in)
	unmodelled := inexactMath | noSignedZeros
	if f.class == callOp || t != nil && t.scalar().n > 64 {
		unmodelled = fastMath
	}
	for word := range strings.FieldsSeq(f.text[:f.attached]) {
		if flagWords[word]&unmodelled != 0 {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	for _, match := range attachmentText().FindAllStringSubmatch(f.text[f.attached:], -1) {
		if kind := match[1]; kind == "!fpmath" || kind == "!dx.precise" {
			words = append(words, kind)
			if !s.d.info(fn).alone {
				words = append(words, strings.Join(s.record(match[2]), ","))
			}
		}
	}
	if f.class == callOp && variantCallees().MatchString(callee(s.m, in.Args)) {
		words = append(words, callee(s.m, in.Args))
	}
	return words
}
