package llvm

// A rewriter copies the text of a module token by token, and lets its caller
// replace or drop tokens. It serves changes that reach into attributes, types
// and metadata, which the IR holds only as text.
type rewriter struct {
	lexer
	previous token
	parens   int // how many are open

	// gap, if set, replaces the white space and comments before each token.
	gap func(string) string
}

func newRewriter(text string) *rewriter { return &rewriter{lexer: lexer{src: text}} }

// rewrite calls replace at each token, and returns the text that results.
// replace may take further tokens. If it returns nothing, the gap before them
// goes too.
func (r *rewriter) rewrite(replace func() string) []byte {
	out := make([]byte, 0, len(r.src))
	for {
		end := r.pos
		r.previous = r.tok
		r.next()
		gap := r.src[end:r.tok.pos]
		if r.gap != nil {
			gap = r.gap(gap)
		}
		switch r.tok.kind {
		case tEnd:
			return append(out, gap...)
		case '(':
			r.parens++
		case ')':
			r.parens--
		}
		if text := replace(); text != "" {
			out = append(append(out, gap...), text...)
		}
	}
}

// ahead returns the nth token after the current one.
func (r *rewriter) ahead(n int) token {
	l := r.lexer
	for range n {
		l.next()
	}
	return l.tok
}

// skipGroup takes the next token, which opens a bracket, and all up to its match.
func (r *rewriter) skipGroup() {
	for depth := 0; r.next() != tEnd; {
		switch r.tok.kind {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if depth == 0 {
			return
		}
	}
}

// afterComma returns 1 if the current token is a comma, and else 0: how far ahead
// a clause starts that needs a comma in some statements and none in others.
func (r *rewriter) afterComma() int {
	if r.tok.kind == ',' {
		return 1
	}
	return 0
}

func (r *rewriter) skipTokens(n int) {
	for range n {
		r.next()
	}
}

// skipAttachment takes a metadata attachment that starts at the current token,
// if its kind is unwanted, and reports whether it did.
func (r *rewriter) skipAttachment(unwanted func(kind string) bool) bool {
	at := r.afterComma()
	kind := r.ahead(at)
	if kind.kind != tMeta || kind.text == "!" || isNumbered(kind) || r.ahead(at+1).kind != tMeta ||
		!unwanted(kind.text) {
		return false
	}
	r.skipTokens(at + 1)
	if !isNumbered(r.tok) { // !"text", !{...} or !DIThing(...)
		r.skipGroup()
	}
	return true
}

// skipComdat takes a comdat clause that starts at the current token, and reports whether there was one.
func (r *rewriter) skipComdat() bool {
	at := r.afterComma()
	if r.ahead(at).text != "comdat" {
		return false
	}
	r.skipTokens(at)
	if r.ahead(1).kind == '(' {
		r.skipGroup()
	}
	return true
}
