package shape

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The code that passes add is written into labels, each line after codeMark,
// and is read back as the same instructions. Other lines are actions.
//
//	>> way = variable
//	do a
//	>> a? = choose
//	>> way = a?
//	>> done = phi(b: 0, "the end": a?)
//	>> branch on done
//
// A choice that only ends its own block needs no line, as in a graph typed by hand.
const codeMark = ">> "

// The forms of the lines that are not ops. Each verb stands for a name or a number.
const (
	skipForm   = "skip" // the code of an empty block
	branchForm = "branch on %s"
	choiceForm = "%s = choose %s" // of the node that it names
	ownForm    = "%s = choose"    // of the node whose name the value has
)

var (
	codeToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\w.%?-]+|\S`) })
	plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w.-]*\??$`) })
)

// choiceName returns the name of the value that ends a block, if no line names it.
func choiceName(block string) string { return block + "?" }

// quoteName returns a name as one token, which is no number and no keyword.
func quoteName(name string) string {
	if plainName().MatchString(name) && !slices.Contains([]string{"undef", "variable", "choose", "load", "phi"}, name) {
		return name
	}
	return strconv.Quote(name)
}

func unquoteName(token string) string {
	if name, err := strconv.Unquote(token); err == nil {
		return name
	}
	return token
}

// codeLines returns the lines after a block's name that read back as its code.
func codeLines(m *ir.Module, f *ir.Func, b *ir.Block) []string {
	w := codeWriter{m, f}
	implied := w.impliedChoice(b)
	var lines []string
	for _, in := range b.Instrs {
		if action, ok := in.Op.(opaque); ok {
			lines = append(lines, action.text)
			continue
		}
		switch {
		case in == implied:
		case in.Kind == ir.Plain || in.Kind == ir.Phi:
			lines = append(lines, codeMark+w.instruction(in))
		case in.Kind == ir.Unreachable:
			lines = append(lines, "unreachable")
		case len(in.Args) > 0 && in.Kind.IsTerminator() && implied == nil:
			lines = append(lines, codeMark+fill(branchForm, w.operand(in.Args[0])))
		}
	}
	if len(lines) == 0 {
		return []string{codeMark + skipForm}
	}
	return lines
}

type codeWriter struct {
	m *ir.Module
	f *ir.Func
}

// impliedChoice returns the choice that the reader would give b unasked, if b has it.
func (w codeWriter) impliedChoice(b *ir.Block) *ir.Instr {
	term := b.Term()
	if term == nil || len(term.Args) == 0 || b.BodyEnd() == 0 {
		return nil
	}
	last, name := b.Instrs[b.BodyEnd()-1], w.f.Label(b.ID)
	if last.Op != (choice{name}) || last.Results[0].Operand() != term.Args[0] {
		return nil
	}
	if w.f.Values[last.Results[0]].Name != choiceName(name) {
		return nil
	}
	return last
}

func (w codeWriter) operand(o ir.Operand) string {
	if v, ok := o.Value(); ok {
		return quoteName(w.f.Values[v].String())
	}
	return w.m.OperandText(w.f, o)
}

func (w codeWriter) instruction(in *ir.Instr) string {
	var operands []string
	for _, v := range in.Results {
		operands = append(operands, w.operand(v.Operand()))
	}
	for _, arg := range in.Args {
		operands = append(operands, w.operand(arg))
	}
	switch o := in.Op.(type) {
	case op:
		return fill(o.line(), operands...)
	case choice:
		if w.f.Values[in.Results[0]].Name == choiceName(o.node) {
			return fill(ownForm, operands...)
		}
		return fill(choiceForm, operands[0], quoteName(o.node))
	}
	incoming := make([]string, len(in.Targets))
	for i, pred := range in.Targets {
		incoming[i] = quoteName(w.f.Label(pred)) + ": " + operands[i+1]
	}
	return operands[0] + " = phi(" + strings.Join(incoming, ", ") + ")"
}

// match returns the tokens that stand for the verbs of a form, if the others fit.
func match(form string, tokens []string) (operands []string, ok bool) {
	want := codeToken().FindAllString(form, -1)
	if len(want) != len(tokens) {
		return nil, false
	}
	for i, token := range tokens {
		if want[i] == "%s" {
			operands = append(operands, token)
		} else if want[i] != token {
			return nil, false
		}
	}
	return operands, true
}

// readLine reads one line of a block's code. What is not cfgstep's own is an action.
func (r *dotReader) readLine(b *blockReader, line string) {
	code, marked := strings.CutPrefix(line, codeMark)
	if !marked || !r.readCode(b, codeToken().FindAllString(code, -1)) {
		b.emit(ir.Instr{Op: opaque{"action", line}, Effect: ir.Other})
	}
}

func (r *dotReader) readCode(b *blockReader, tokens []string) bool {
	if _, ok := match(skipForm, tokens); ok {
		return true
	}
	if x, ok := match(branchForm, tokens); ok {
		b.condition = r.operands(x)
		return true
	}
	if x, ok := match(ownForm, tokens); ok {
		name := unquoteName(x[0])
		b.choose(r.value(name), strings.TrimSuffix(name, "?"))
		return true
	}
	if x, ok := match(choiceForm, tokens); ok {
		b.choose(r.value(unquoteName(x[0])), unquoteName(x[1]))
		return true
	}
	for _, o := range ops {
		if x, ok := match(o.line(), tokens); ok {
			in := ir.Instr{Op: o, Effect: o.effect}
			if o.hasResult() {
				in.Results = []ir.Value{r.value(unquoteName(x[0]))}
			}
			in.Args = r.operands(x[len(in.Results):])
			b.emit(in)
			return true
		}
	}
	return r.readPhi(b, tokens)
}

func (r *dotReader) readPhi(b *blockReader, tokens []string) bool {
	const tokensPerPred = 4
	preds := slices.Repeat([]string{"%s: %s"}, max(len(tokens)/tokensPerPred-1, 0))
	x, ok := match("%s = phi("+strings.Join(preds, ", ")+")", tokens)
	if !ok {
		return false
	}
	phi := ir.Instr{Kind: ir.Phi, Results: []ir.Value{r.value(unquoteName(x[0]))}}
	for incoming := range slices.Chunk(x[1:], 2) {
		phi.Targets = append(phi.Targets, r.blockNamed(unquoteName(incoming[0])))
		phi.Args = append(phi.Args, r.operand(incoming[1]))
	}
	b.emit(phi)
	return true
}

func (r *dotReader) operands(tokens []string) []ir.Operand {
	var operands []ir.Operand
	for _, token := range tokens {
		operands = append(operands, r.operand(token))
	}
	return operands
}

func (r *dotReader) operand(token string) ir.Operand {
	if token == "undef" {
		return undef.Operand()
	}
	if n, err := strconv.ParseInt(token, 10, 64); err == nil {
		return r.constant(constant(n))
	}
	return r.value(unquoteName(token)).Operand()
}
