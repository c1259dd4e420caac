package ir

import "strings"

// A Folder is a Dialect whose short forms can hold expressions where the
// instruction has operands.
type Folder interface {
	// Shown returns the operands that the short form of a Plain, Halt or
	// Indirect instruction spells, as often as it does. lazy is true if a
	// reader would take some of them to be evaluated only at need, as in c ? a : b.
	Shown(m *Module, f *Func, in *Instr) (operands []Operand, lazy bool)
	// IsVariable reports whether a global is the address of a variable.
	IsVariable(m *Module, g Global) bool
	// Expr returns what an instruction with one result computes.
	Expr(m *Module, f *Func, in *Instr, spell Speller) Expr
	// Statement is Brief with the operands as spell has them.
	Statement(m *Module, f *Func, in *Instr, spell Speller) string
}

// A Speller returns the expression that stands for an operand.
type Speller func(Operand) Expr

// Names returns the speller that gives each operand of f its own short form.
func (m *Module) Names(f *Func) Speller {
	return func(o Operand) Expr { return Expr{Text: m.OperandText(f, o)} }
}

// An Expr is the text of an expression, with what it takes to put it in another.
type Expr struct {
	Text  string
	Level Level

	sign     string // of its outermost operator
	at       int    // where that stands in Text
	opposite string // the sign that negates it, if one does
}

// A Level says how loosely an expression binds. Operators that people rank
// differently share a level, and get brackets when they meet.
type Level uint8

// The levels, the tightest first.
const (
	Primary Level = iota // a name, a call, an element
	Prefixed
	Product
	Sum
	Bitwise
	Comparison
	Logical
	Loose // a choice, or a phrase of several words
)

func levelOf(sign string) Level {
	switch strings.TrimSuffix(sign, "u") {
	case "*", "/", "%", "mod", "rem":
		return Product
	case "+", "-":
		return Sum
	case "<<", ">>", "&", "|", "^":
		return Bitwise
	case "&&", "||":
		return Logical
	}
	return Comparison
}

// Within returns the text of e, in brackets if it binds more loosely than a level.
func (e Expr) Within(l Level) string {
	if e.Level > l {
		return "(" + e.Text + ")"
	}
	return e.Text
}

// Infix returns a sign b. It groups to the left.
func Infix(a Expr, sign string, b Expr) Expr {
	level := levelOf(sign)
	inner := level - 1
	switch level {
	case Bitwise:
		inner = Prefixed
	case Comparison:
		inner = Sum
	}
	left := a.Within(inner)
	if a.Level == level && (level <= Sum || level != Comparison && a.sign == sign) {
		left = a.Text
	}
	return Expr{Text: left + " " + sign + " " + b.Within(inner), Level: level, sign: sign, at: len(left) + 1}
}

var opposites = map[string]string{
	"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
	"<u": ">=u", ">=u": "<u", ">u": "<=u", "<=u": ">u",
}

// Total marks a comparison whose negation is the opposite comparison. That
// holds for integers, and not for floats.
func (e Expr) Total() Expr {
	e.opposite = opposites[e.sign]
	return e
}

// Prefix returns sign a.
func Prefix(sign string, a Expr) Expr {
	text := a.Within(Prefixed)
	if sign == "-" && a.sign == "-" && a.Level == Prefixed {
		text = "(" + text + ")"
	}
	return Expr{Text: sign + text, Level: Prefixed, sign: sign}
}

// Not returns the negation of a condition.
func (e Expr) Not() Expr {
	if e.opposite == "" {
		return Prefix("!", e)
	}
	e.Text = e.Text[:e.at] + e.opposite + e.Text[e.at+len(e.sign):]
	e.sign, e.opposite = e.opposite, e.sign
	return e
}

// AddressOf returns the address of a variable, or of a part of one.
func AddressOf(place string) Expr { return Expr{Text: "&" + place, Level: Prefixed, sign: "&"} }

func (e Expr) isAddress() bool { return e.Level == Prefixed && e.sign == "&" }

// Deref returns what e points to.
func (e Expr) Deref() Expr {
	if e.isAddress() {
		return Expr{Text: e.Text[1:]}
	}
	return Prefix("*", e)
}

// Base returns the text that a path such as .x[1] follows, for a part of what e points to.
func (e Expr) Base() string {
	if e.isAddress() {
		return e.Text[1:]
	}
	return e.Within(Primary)
}

// Choice returns cond ? yes : no.
func Choice(cond, yes, no Expr) Expr {
	return Expr{Text: cond.Within(Logical) + " ? " + yes.Within(Logical) + " : " + no.Within(Logical), Level: Loose}
}
