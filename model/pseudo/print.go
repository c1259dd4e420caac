package pseudo

// Layout indents a tree, and joins each else to an if that is all it holds. It
// works in place and in linear time, and returns the lines that remain.
func Layout(tree []Stmt) []Stmt {
	chain(tree)
	lines := tree[:0]
	var depth int32
	var shared []bool // for each open statement: its closing brace is that of the one inside it
	for i := range tree {
		s := &tree[i]
		switch {
		case s.Kind == Else && tree[i+1].chained:
			shared[len(shared)-1] = true
			depth--
			continue
		case s.Kind.closes():
			last := len(shared) - 1
			closed := shared[last]
			shared = shared[:last]
			switch {
			case !closed:
				depth--
			case s.Starts:
				s.Kind = CommentStmt
			default:
				continue
			}
		}
		s.Indent = depth
		if s.Kind.divides() {
			s.Indent--
		} else if s.Kind.opens() {
			shared = append(shared, false)
			depth++
		}
		lines = append(lines, *s)
	}
	return lines
}

// chain marks each conditional statement that stands alone in an else.
func chain(tree []Stmt) {
	var open []int
	for i := range tree {
		first := i // of the statement that ends here
		switch kind := tree[i].Kind; {
		case kind.opens():
			open = append(open, i)
			continue
		case kind.closes():
			first = open[len(open)-1]
			open = open[:len(open)-1]
		}
		if s := &tree[first]; first > 0 && tree[first-1].Kind == Else {
			s.chained = s.isGuarded() && s.Label == "" && tree[i+1].Kind == End
		}
	}
}

// Text returns the line without its indentation. That of an InstrStmt is empty.
func (s *Stmt) Text() string {
	text := s.head()
	if s.isGuarded() {
		text = "if (" + s.Expr + ") " + text
	}
	switch {
	case s.chained:
		return "} else " + text
	case s.Label != "":
		return s.Label + ": " + text
	}
	return text
}

var keywords = [While + 1]string{
	Empty: "{}", Break: "break", BreakLoop: "break loop", Continue: "continue", Fallthrough: "fallthrough",
	If: "{", Loop: "loop {", Do: "do {", Else: "} else {", Continuing: "} continuing {", End: "}",
}

// head returns the line without its label and its condition.
func (s *Stmt) head() string {
	switch kind := s.Kind; {
	case kind == CommentStmt, kind == Case:
		return s.Name
	case kind == LabelStmt:
		return s.Name + ":"
	case kind == Assign:
		return s.Name + " = " + s.Expr
	case kind == Goto:
		return "goto " + s.Name
	case kind == Break && s.Name != "":
		return "break to " + s.Name
	case kind == Continue && s.Name != "":
		return "continue " + s.Name
	case kind == Switch:
		return "switch (" + s.Expr + ") {"
	case kind == Before:
		return "before " + s.Name + " {"
	case kind == While:
		return "} while (" + s.Expr + ")"
	}
	return keywords[s.Kind]
}
