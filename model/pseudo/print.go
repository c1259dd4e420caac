package pseudo

import "strings"

// Kind says what a line is.
type Kind uint8

// The kinds of line.
const (
	Code    Kind = iota // an instruction that stands as it is; the caller spells it
	Control             // a statement of the tree's own, or a brace
	Label               // what a goto names
	Comment             // a remark; empty if the line is only there to show a block
)

// A Line is one line of pseudo-code.
type Line struct {
	Origin
	Kind   Kind
	Indent int // levels
	Text   string
}

// A frame is a compound statement that the printer is inside.
type frame struct {
	stmt   *Stmt
	clause int    // the next to begin
	rest   []Stmt // of the clause at hand
}

// Print lists some statements, in linear time. It keeps its own stack, since
// the input decides how deep they nest.
func Print(body []Stmt) []Line {
	lines := make([]Line, 0, countLines(body))
	stack := []frame{{rest: body}}
	for {
		depth := len(stack) - 1
		top := &stack[depth]
		switch {
		case len(top.rest) > 0:
			s := &top.rest[0]
			top.rest = top.rest[1:]
			lines = append(lines, Line{s.Origin, s.lineKind(), depth, s.firstLine()})
			if s.Kind >= If {
				stack = append(stack, frame{stmt: s})
			}
		case depth == 0:
			return lines
		case top.clause < len(top.stmt.Clauses):
			c := top.stmt.Clauses[top.clause]
			if top.clause > 0 || top.stmt.Kind == Switch {
				lines = append(lines, Line{c.Origin, Control, depth - 1, top.stmt.clauseLine(c)})
			}
			top.rest = c.Body
			top.clause++
		default:
			lines = append(lines, Line{top.stmt.End, Control, depth - 1, top.stmt.lastLine()})
			stack = stack[:depth]
		}
	}
}

// countLines returns a bound on the lines of some statements.
func countLines(body []Stmt) int {
	count := 0
	for work := [][]Stmt{body}; len(work) > 0; work = work[1:] {
		for i := range work[0] {
			count++
			for _, c := range work[0][i].Clauses {
				count += 2 // its own line, and perhaps the closing one
				work = append(work, c.Body)
			}
		}
	}
	return count
}

func (s *Stmt) lineKind() Kind {
	switch s.Kind {
	case InstrStmt:
		return Code
	case CommentStmt:
		return Comment
	case LabelStmt:
		return Label
	}
	return Control
}

func (s *Stmt) firstLine() string {
	text := s.head()
	if Empty <= s.Kind && s.Kind <= If && s.Expr != nil {
		text = "if (" + s.Expr.String() + ") " + text
	}
	if s.Label != "" {
		text = s.Label + ": " + text
	}
	return text
}

// head returns the first line of s without its label and its condition.
func (s *Stmt) head() string {
	switch s.Kind {
	case CommentStmt:
		return s.Name
	case LabelStmt:
		return s.Name + ":"
	case Assign:
		return s.Name + " = " + s.Expr.String()
	case Empty:
		return "{}"
	case Goto:
		return "goto " + s.Name
	case Break:
		return "break"
	case BreakLoop:
		return "break loop"
	case Continue:
		return "continue"
	case Fallthrough:
		return "fallthrough"
	case If:
		return "{"
	case Loop:
		return "loop {"
	case DoWhile:
		return "do {"
	case Switch:
		return "switch (" + s.Expr.String() + ") {"
	}
	return ""
}

func (s *Stmt) clauseLine(c *Clause) string {
	switch s.Kind {
	case If:
		return "} else {"
	case Loop:
		return "} continuing {"
	}
	var heads []string
	if len(c.Values) > 0 {
		heads = append(heads, "case "+join(c.Values, ", ")+":")
	}
	if c.Default {
		heads = append(heads, "default:")
	}
	return strings.Join(heads, " ")
}

func (s *Stmt) lastLine() string {
	if s.Kind == DoWhile {
		return "} while (" + s.Expr.String() + ")"
	}
	return "}"
}
