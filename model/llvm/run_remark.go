package llvm

// This file names the instructions that mean more than their operations do. See sem.Remark.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

var (
	// madeUpCallees matches the intrinsics that a run simplifies: it chooses the size of a wave and what
	// a texture holds, and leaves out what only a compiler or a device heeds.
	madeUpCallees = lazy.Regexp(`^(llvm\.(sideeffect|ubsantrap|arithmetic\.fence|invariant\.|(launder|strip)\.invariant|(spv|dx)\.wave\.|` +
		`amdgcn\.(ballot|read(first)?lane|writelane|mbcnt|ds\.bpermute|wave\.barrier|s\.barrier|s\.waitcnt))|` +
		`dx\.op\.(wave|quad|sample|texture|getDimensions|calculateLOD|barrier|atomic|annotateHandle))`)
	// variantCallees matches those that are lowered like another operation on floats, and need not give just its result.
	variantCallees = lazy.Regexp(`^llvm\.(m(in|ax)imumnum|powi|fmuladd|amdgcn)\.`)
	// incidentals matches what is no part of an instruction's meaning, or differs from dump to dump.
	incidentals = lazy.Regexp(`, *!dbg !\d+|^tail | #\d+`)
)

func (s *semantics) isMadeUp(in *ir.Instr) bool {
	f := formOf(in)
	if f.class != callOp || in.Kind != ir.Plain {
		return f.name == "cmpxchg" && strings.Contains(f.text, " weak ") // it never fails for no reason
	}
	name := callee(s.m, in.Args)
	return madeUpCallees().MatchString(name) || s.maySetErrno(in, name)
}

// maySetErrno reports whether a call is of a library function on floats that has not promised to write nothing.
func (s *semantics) maySetErrno(in *ir.Instr, name string) bool {
	f, declared := formOf(in), defOf(s.m, in.Args[0])
	if declared.name != "declare" || f.typ == nil || !f.typ.elems[0].is(floatType) || strings.HasPrefix(name, "llvm.") {
		return false
	}
	return !s.factsOf(declared, false).promise.Has(sem.NoWrites) && knownToCompilers().MatchString(name)
}

func (s *semantics) Remark(fn *ir.Func, in *ir.Instr) sem.Remark {
	f := formOf(in)
	plain, _, _ := strings.Cut(f.text, ", !")
	peculiar := s.peculiarities(fn, in)
	switch {
	case s.isMadeUp(in):
		text := incidentals().ReplaceAllString(f.text, "")
		if f.class == callOp {
			text += callee(s.m, in.Args)
		}
		return sem.Remark{Kind: sem.MadeUp, Text: fmt.Sprint(text, peculiar)}
	case f.name == "fence" || f.name == "cmpxchg" || f.name == "atomicrmw" || f.flags&atomic != 0:
		return sem.Remark{Kind: sem.Ordered, Text: plain}
	case len(peculiar) > 0:
		return sem.Remark{Kind: sem.Ordered, Text: fmt.Sprint(peculiar, s.liberties(fn, in, fastMath))}
	case f.name == "addrspacecast" && f.typ.scalar().n != 0: // it promises where the pointer leads
		return sem.Remark{Kind: sem.Variant, Text: plain}
	case f.flags&inBounds != 0 && s.isForDevice() && slices.ContainsFunc(in.Args[1:], s.mayBeNonzero):
		return sem.Remark{Kind: sem.Variant, Text: "inbounds"}
	case len(in.Results) == 0 || len(in.Args) == 0:
		return sem.Remark{}
	}
	t, operand := typeOf(s.m, fn.Values[in.Results[0]].Type), typeOf(s.m, s.m.TypeOf(fn, in.Args[0]))
	unmodelled := inexactMath | noSignedZeros
	switch {
	case f.flags&fastMath == 0 && (t == nil || !t.scalar().is(floatType)):
		return sem.Remark{}
	case f.class == callOp || t.isWideFloat() || operand.isWideFloat():
		unmodelled = fastMath
	case f.name == "select" || f.name == "fneg" || f.name == "fcmp": // they do not round
		return sem.Remark{}
	}
	return sem.Remark{Kind: sem.Variant, Text: strings.Join(s.liberties(fn, in, unmodelled), " ")}
}

// peculiarities returns what a call says that its operations may not. It leaves out
// nounwind, which clang puts on most calls, so that a pass may drop those freely.
func (s *semantics) peculiarities(fn *ir.Func, in *ir.Instr) []string {
	f, alone := formOf(in), s.d.info(fn).alone
	if f.class != callOp {
		return nil
	}
	declared := defOf(s.m, in.Args[0])
	found := slices.DeleteFunc(s.unchecked(f, alone, declared), func(word string) bool { return word == "nounwind" })
	words := strings.Fields(s.factsOf(f, alone).text)
	switch declared.name {
	case "declare":
		words = append(words, strings.Fields(s.factsOf(declared, false).text)...)
	case "define":
		if abiOf(f) != abiOf(declared) {
			found = append(found, abiOf(f))
		}
	}
	if slices.Contains(words, "nobuiltin") && !slices.Contains(words, "builtin") {
		found = append(found, "nobuiltin")
	}
	return found
}

func (s *semantics) mayBeNonzero(o ir.Operand) bool {
	bits, isInt := s.d.Int(s.m, o)
	return !isInt || bits != 0
}

// liberties returns what lets an instruction stray from its operations, of its flags only some.
func (s *semantics) liberties(fn *ir.Func, in *ir.Instr, unmodelled flags) (words []string) {
	f := formOf(in)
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
