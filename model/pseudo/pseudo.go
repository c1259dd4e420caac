// Package pseudo is nested code: a tree of statements, and its one printer.
//
// Build makes the tree of any function. A pass that has a structure of its own,
// as goto elimination does, makes a tree itself. A tree is one slice in
// preorder, with a Stmt for each line, so it costs one allocation.
//
//	loop { A } continuing { B }   runs A and B for ever; continue goes to B
//	do { A } while (c)            runs A, and again while c holds
//	before b { A }                runs A; block b comes next
//	break                         leaves the innermost loop or switch
//	break loop                    leaves the innermost loop, from inside a switch
//	break to b                    leaves before b { }
//	continue b                    continues the loop that is labelled b
//	fallthrough                   goes on to the next case, which nothing else does
package pseudo

import "github.com/cfgstep/cfgstep/model/ir"

// A Stmt is a simple statement, or a line that opens, divides or closes a
// compound one. Its Kind says which other fields it uses.
type Stmt struct {
	Origin
	Label string // if not empty, it stands before the statement, on the same line
	Name  string
	Expr  string
	Kind  Kind

	test    test  // if set, Expr is yet to be spelt
	chained bool  // it is all that an else holds, and shares its line
	Indent  int32 // in levels; Layout sets it
}

// A test says how a statement uses the first operand of its instruction.
type test uint8

const (
	noTest test = iota
	asItIs
	negated
)

// Kind says what a statement is.
type Kind uint8

// The kinds of statement. Those from Empty to Fallthrough may have an Expr as
// their condition, as in if (c) break.
const (
	InstrStmt   Kind = iota // Origin.Instr, which the caller spells
	CommentStmt             // the remark Name; empty if the line is only there to show a block
	LabelStmt               // Name:
	Assign                  // Name = Expr
	Empty                   // {}
	Goto                    // goto Name
	Break                   // or with a Name, break to Name
	BreakLoop
	Continue // or with a Name, continue Name
	Fallthrough

	If     // if (Expr) {
	Loop   // loop {
	Do     // do {
	Switch // switch (Expr) {
	Before // before Name {

	Else
	Continuing
	Case // Name is its heading

	End
	While // } while (Expr), which ends a Do
)

func (k Kind) opens() bool   { return If <= k && k <= Before }
func (k Kind) divides() bool { return Else <= k && k <= Case }
func (k Kind) closes() bool  { return k >= End }
func (s *Stmt) isGuarded() bool {
	return Empty <= s.Kind && s.Kind <= If && (s.Expr != "" || s.test != noTest)
}

// Tests reports whether the line has the condition or the selector of its instruction, in brackets.
func (s *Stmt) Tests() bool { return s.test != noTest }

// An Origin says what a line stands for. The printer only hands it on.
type Origin struct {
	Instr  *ir.Instr // nil if there is none
	Block  ir.BlockID
	Key    int32 // for the maker of the tree to know the line by
	Starts bool  // it is the first of its block's own lines, of which each block has one

	// If HasVia is set, the line is also that of Via, a block that only jumps.
	HasVia bool
	Via    ir.BlockID
}
