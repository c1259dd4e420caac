package spirv

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/internal/redact"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

var (
	// registeredExtension matches the names of extensions under a vendor's tag.
	registeredExtension = lazy.Regexp(`^SPV_(KHR|EXT|AMDX?|NVX?|INTEL|ALTERA|ARM|QCOM|GOOGLE|HUAWEI|VALVE)_\w+$`)
	// builtInName matches the names by which a kernel imports built-in variables.
	builtInName = lazy.Regexp(`^__spirv_BuiltIn(\w+)$`)
)

// Anonymize drops debug and non-semantic instructions and decorations that are
// only text. It then goes through what is left by the grammar, and replaces every
// string that is not known, and the constants that may be text. The ids become
// numbers. Words that the grammar does not explain could hide anything, so they
// are an error.
func (d *dialect) Anonymize(m *ir.Module) (*ir.Module, error) {
	gone := func(in *ir.Instr) bool { return d.onlyInforms(m, in) }
	out := m.Without(gone)
	for i, f := range out.Funcs {
		out.Funcs[i] = new(*f)
		out.Funcs[i].Head = slices.DeleteFunc(slices.Clone(f.Head), gone)
		out.Funcs[i].Tail = slices.DeleteFunc(slices.Clone(f.Tail), gone)
	}
	redactComposites(out)
	unnamed := *d
	unnamed.bound = out.Bound // so that no name counts as a pass's, to be written
	out.Dialect = &unnamed
	if err := unnamed.checkWhole(out); err != nil {
		return nil, err
	}

	a := anonymizer{walker: newWalker(newEncoder(out)), entries: map[string]string{}, strings: map[string]string{}}
	words := []uint32{magic, uint32(d.version), 0, out.Bound, 0}
	a.walk(func(line int32, _ bool) { words = a.appendInstruction(words, line) })
	if a.err != nil {
		return nil, a.err
	}
	data, err := binary.Append(nil, binary.LittleEndian, words)
	if err != nil {
		return nil, err
	}
	return Read(data, Options{})
}

// onlyInforms reports whether an instruction has no effect on what the module computes.
func (d *dialect) onlyInforms(m *ir.Module, in *ir.Instr) bool {
	switch name := infoOf(in).name; {
	case in.Effect == ir.Debug, strings.Contains(name, "DecorateString"):
		return true
	case name == "OpExtInstImport":
		return strings.HasPrefix(stringAt(in.Args), nonSemantic) || strings.Contains(stringAt(in.Args), "DebugInfo")
	case strings.HasPrefix(name, "OpExtInst"):
		return d.sets[m.Globals[globalAt(in.Args, 0)].Num].isNonSemantic()
	}
	return false
}

// An anonymizer rewrites the instructions that its walker encodes.
type anonymizer struct {
	*walker
	entries map[string]string // the replacement of each entry point's name
	strings map[string]string // and of each other string
	packed  redact.Packed
	err     error
}

func (a *anonymizer) appendInstruction(out []uint32, line int32) []uint32 {
	start := len(out)
	out = append(out, 0)
	out = append(out, a.words[:a.leading]...)
	operands := a.words[a.leading:]
	fields, _ := a.split(a.op, operands, a.number.words())
	for _, f := range fields {
		words := operands[f.at:f.end]
		switch {
		case f.kind == kindRaw:
			a.refuse(line)
		case f.kind == kindString:
			words = appendString(nil, a.string(decodeString(words)))
		case a.op.code == opConstantDataKHR || a.op.code == opSpecConstantDataKHR:
			words[0] = overwritten(words[0])
		case (f.kind == kindNumber || f.kind == kindCase) && a.number.fraction == 0:
			a.integer(words)
		}
		out = append(out, words...)
	}
	out[start] = uint32(len(out)-start)<<16 | uint32(a.op.code)
	return out
}

func (a *anonymizer) refuse(line int32) {
	if a.err != nil {
		return
	}
	place := "instruction"
	if a.d.text {
		place = "line"
	}
	a.err = fmt.Errorf("cannot anonymize: %s %d has words that SPIR-V's grammar does not explain, and they may be text",
		place, line)
}

// string returns what stands for a string of the current instruction. Equal strings stay equal.
func (a *anonymizer) string(s string) string {
	if a.isHarmless(s) {
		return s
	}
	replacements, prefix := a.strings, "s_"
	if strings.Contains(a.op.name, "EntryPoint") {
		replacements, prefix = a.entries, "main_"
	}
	if replacements[s] == "" {
		replacements[s] = strings.TrimSuffix(fmt.Sprint(prefix, len(replacements)), "_0")
	}
	return replacements[s]
}

func (a *anonymizer) isHarmless(s string) bool {
	switch a.op.code {
	case opExtension, opConditionalExtensionINTEL:
		return registeredExtension().MatchString(s)
	case opExtInstImport:
		return lookupSet(s).instrs != nil
	}
	parts := builtInName().FindStringSubmatch(s)
	return s == "" || parts != nil && kindBuiltIn.enum().named(parts[1]) != nil
}

// integer replaces, in place, the words of an integer that holds packed text.
func (a *anonymizer) integer(words []uint32) {
	n := new(big.Int)
	for _, w := range slices.Backward(words) {
		n.Lsh(n, 32)
		n.Or(n, big.NewInt(int64(w)))
	}
	if replacement, ok := a.packed.Replace(n); ok {
		clear(words)
		words[0] = uint32(replacement.Uint64())
	}
}

// overwritten returns a word of data with only its zero bytes left.
func overwritten(word uint32) (out uint32) {
	for shift := 0; shift < 32; shift += 8 {
		if word>>shift&0xff != 0 {
			out |= redact.Filler << shift
		}
	}
	return out
}
