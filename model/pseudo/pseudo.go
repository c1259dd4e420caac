// Package pseudo is nested code: a tree of statements, and its one printer.
//
// Build makes the tree of any function from the constructs that it declares. A
// pass that has a structure of its own, as goto elimination does, makes a tree
// itself. Print turns either into indented lines.
//
//	loop { A } continuing { B }   runs A and B for ever; continue goes to B
//	do { A } while (c)            runs A, and again while c holds
//	break                         leaves the innermost loop or switch
//	break loop                    leaves the innermost loop, from inside a switch
//	fallthrough                   goes on to the next case, which nothing else does
package pseudo

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Stmt is one statement. Its Kind says which other fields it uses.
type Stmt struct {
	Kind    StmtKind
	Origin         // of its first line
	Label   string // if not empty, it stands before the statement, on the same line
	Name    string
	Expr    *Expr
	Clauses []*Clause
	End     Origin // of its last line, if it has clauses
}

// StmtKind says what a statement is.
type StmtKind uint8

// The kinds of statement. Those from Empty to Fallthrough may have an Expr as
// their condition, as in if (c) break.
const (
	InstrStmt   StmtKind = iota // Origin.Instr, as it is
	CommentStmt                 // the remark Name
	LabelStmt                   // Name:
	Assign                      // Name = Expr
	Empty                       // {}
	Goto                        // goto Name
	Break
	BreakLoop
	Continue
	Fallthrough
	If      // Expr; Clauses: then, and perhaps else
	Loop    // Clauses: the body, and perhaps continuing
	DoWhile // Expr; Clauses: the body
	Switch  // Expr; Clauses: the cases
)

// A Clause is a sequence of statements inside another.
type Clause struct {
	Origin          // of its own line, such as else, if it has one
	Values  []*Expr // that select a case
	Default bool
	Body    []Stmt
}

// An Origin says what a line stands for. The printer only hands it on.
type Origin struct {
	Instr  *ir.Instr // nil if there is none
	Block  ir.BlockID
	Key    int32 // for the maker of the tree to know the line by
	Starts bool  // it is the first of its block's own lines, of which each block has one
}

// An Expr is a condition or a value.
type Expr struct {
	op   operator
	text string
	args []*Expr
}

type operator uint8

const (
	atom operator = iota
	not
	or
)

// Atom returns an expression that is already spelt, such as a name or a constant.
func Atom(text string) *Expr { return &Expr{text: text} }

// Not returns the negation of e.
func Not(e *Expr) *Expr { return &Expr{op: not, args: []*Expr{e}} }

// Or returns the disjunction of one or more terms.
func Or(terms ...*Expr) *Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return &Expr{op: or, args: terms}
}

// String returns the expression in the syntax of C.
func (e *Expr) String() string {
	switch e.op {
	case not:
		if e.args[0].op == or {
			return "!(" + e.args[0].String() + ")"
		}
		return "!" + e.args[0].String()
	case or:
		return join(e.args, " || ")
	}
	return e.text
}

func join(exprs []*Expr, separator string) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = e.String()
	}
	return strings.Join(texts, separator)
}
