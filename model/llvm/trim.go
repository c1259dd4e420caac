package llvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

// WritesEdits is true.
func (*dialect) WritesEdits() bool { return true }

// Trimmings works on the text, which alone has attributes and metadata. Clauses
// that are spelled alike go together. Sweep then takes what only they mentioned.
func (d *dialect) Trimmings() []func(*ir.Module) ir.Trimming {
	on := func(find func(*trimmer)) func(*ir.Module) ir.Trimming {
		return func(m *ir.Module) ir.Trimming {
			text, err := d.Write(m, ".ll")
			if err != nil {
				return ir.Trimming{}
			}
			t := newTrimmer(string(text))
			find(t)
			return ir.TextTrimming(t.text, t.things, readSwept)
		}
	}
	return []func(*ir.Module) ir.Trimming{
		on((*trimmer).clauses), on((*trimmer).parameters), on((*trimmer).groupMembers),
	}
}

// attributesComment is how LLVM repeats a function's attributes, which a trimming may make untrue.
var attributesComment = lazy.Regexp(`(?m)^; Function Attrs: .*\n`)

func readSwept(text []byte) (*ir.Module, error) {
	m, err := Read(attributesComment().ReplaceAll(text, nil), Options{})
	if err != nil {
		return nil, err
	}
	return m.Dialect.(*dialect).Sweep(m, func(f *ir.Func) bool { return f.Entry() != ir.NoBlock }), nil
}

// A trimmer collects splices on the tokens of a module.
type trimmer struct {
	text   string
	tokens []token // with one of kind tEnd last
	things [][]ir.Splice
	byName map[string]int
}

func newTrimmer(text string) *trimmer {
	t := &trimmer{text: text, byName: map[string]int{}}
	for l := (lexer{src: text}); len(t.tokens) == 0 || l.tok.kind != tEnd; {
		l.next()
		t.tokens = append(t.tokens, l.tok)
	}
	return t
}

func (t *trimmer) at(i int) token { return t.tokens[min(max(i, 0), len(t.tokens)-1)] }

func (t *trimmer) end(i int) int {
	if i < 0 {
		return 0
	}
	return int(t.at(i).pos) + len(t.at(i).text)
}

func (t *trimmer) add(name string, s ir.Splice) {
	i, ok := t.byName[name]
	if !ok {
		i = len(t.things)
		t.byName[name] = i
		t.things = append(t.things, nil)
	}
	t.things[i] = append(t.things[i], s)
}

// drop makes the tokens from first to last part of a thing, with the gap before them.
func (t *trimmer) drop(name string, first, last int) {
	s := ir.Splice{From: t.end(first - 1), To: t.end(last)}
	if t.at(first).first && !t.at(last+1).first { // the line goes on, so its start stays
		s = ir.Splice{From: int(t.at(first).pos), To: int(t.at(last + 1).pos)}
	}
	t.add(name, s)
}

// closing returns the token that closes the bracket at i.
func (t *trimmer) closing(i int) int {
	for depth := 0; i < len(t.tokens)-1; i++ {
		switch t.tokens[i].kind {
		case '(', '{', '[', '<':
			depth++
		case ')', '}', ']', '>':
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return i
}

// withBrackets returns the last token of a word and any parentheses that touch it.
func (t *trimmer) withBrackets(i int) int {
	if next := t.at(i + 1); next.kind == '(' && !next.spaced {
		return t.closing(i + 1)
	}
	return i
}

func (t *trimmer) lineEnd(i int) int {
	for i+2 < len(t.tokens) && !t.tokens[i+1].first {
		i++
	}
	return i
}

// optionalWords can be left out anywhere, if all of one spelling are, and the module stays valid.
var optionalWords = strings.Fields(`dso_local local_unnamed_addr unnamed_addr hidden protected internal private
	linkonce_odr weak_odr fastcc tail notail noundef nonnull noalias nocapture captures nofree readonly readnone
	writeonly returned zeroext signext dereferenceable dereferenceable_or_null range nofpclass initializes writable
	dead_on_unwind dead_on_return nsw nuw exact disjoint nneg samesign inbounds nusw fast nnan ninf nsz arcp contract
	afn reassoc comdat`)

// bindingAttributes forbid transformations, so without them a miscompile may be none.
var bindingAttributes = []string{"convergent", "strictfp", "returns_twice", "null_pointer_is_valid", "noduplicate"}

// clauses finds metadata, attributes, flags and the lines that describe the module.
func (t *trimmer) clauses() {
	binding := t.bindingGroups()
	hasTriple := slices.ContainsFunc(t.tokens, func(tok token) bool { return tok.text == "triple" })
	head, isAtomic := t.tokens[0], false
	for i, tok := range t.tokens {
		if tok.first {
			head, isAtomic = tok, false
		}
		isAtomic = isAtomic || tok.text == "atomic"
		next := t.at(i + 1)
		first := i
		if t.at(i-1).kind == ',' {
			first = i - 1
		}
		isName := tok.kind == tMeta && tok.text != "!" && !isNumbered(tok)
		switch {
		case head.text == "attributes":
		case tok.first && (strings.HasPrefix(tok.text, "#dbg_") || tok.text == "!llvm.dbg.cu" || t.callsDebug(i)):
			t.drop("!dbg", i, t.lineEnd(i))
		case tok.first && (isName && next.kind == '=' || tok.text == "source_filename"):
			t.drop(tok.text, i, t.lineEnd(i))
		case tok.first && tok.text == "target" && (next.text == "triple" || next.text == "datalayout" && !hasTriple):
			t.drop(next.text, i, t.lineEnd(i)) // LLVM would take a missing layout from the triple
		case head.kind == tMeta:
		case isName && next.kind == tMeta && isNumbered(next):
			t.drop(tok.text, first, i+1)
		case tok.kind == tHash && isNumbered(tok) && !binding[tok.text]:
			t.drop(tok.text, i, i)
		case tok.text == "align" && next.kind == tNumber && !isAtomic:
			t.drop(tok.text, first, i+1)
		case tok.kind == tWord && head.text[0] != '$' && slices.Contains(optionalWords, tok.text):
			t.drop(tok.text, first, t.withBrackets(i))
		}
	}
}

// callsDebug reports whether the line that starts at i calls one of the debug intrinsics.
func (t *trimmer) callsDebug(i int) bool {
	isIntrinsic := func(tok token) bool { return strings.HasPrefix(tok.text, "@llvm.dbg.") }
	return t.at(i).text != "declare" && slices.ContainsFunc(t.tokens[i:t.lineEnd(i)], isIntrinsic)
}

func (t *trimmer) bindingGroups() map[string]bool {
	binding := map[string]bool{}
	isBinding := func(tok token) bool { return slices.Contains(bindingAttributes, tok.text) }
	for i, tok := range t.tokens {
		if tok.first && tok.text == "attributes" {
			binding[t.at(i+1).text] = slices.ContainsFunc(t.tokens[i:t.lineEnd(i)], isBinding)
		}
	}
	return binding
}

// groupMembers finds the attributes of the groups that could not go whole.
func (t *trimmer) groupMembers() {
	for i, tok := range t.tokens {
		if !tok.first || tok.text != "attributes" {
			continue
		}
		for at, end := i+4, t.closing(i+3); at < end; at++ {
			first := at
			at = t.withBrackets(at)
			if t.at(at+1).kind == '=' {
				at += 2
			}
			name := t.at(first).text
			if name != "noinline" && !slices.Contains(bindingAttributes, name) { // optnone needs noinline
				t.drop(name, first, at)
			}
		}
	}
}

// items returns the first and last token of each item of the list that opens at i.
func (t *trimmer) items(i int) (items [][2]int) {
	end := t.closing(i)
	for at := i + 1; at < end; at++ {
		first := at
		for at < end && t.tokens[at].kind != ',' {
			at = t.closing(at) + 1
		}
		items = append(items, [2]int{first, at - 1})
	}
	return items
}

// parameters finds, for each function that is only called, the parameters that it does not use.
func (t *trimmer) parameters() {
	mentions := map[string][]int{}
	for i, tok := range t.tokens {
		if tok.kind == tGlobal {
			mentions[tok.text] = append(mentions[tok.text], i)
		}
	}
	for i, tok := range t.tokens {
		if !tok.first || tok.text != "define" {
			continue
		}
		name := i + slices.IndexFunc(t.tokens[i:], func(tok token) bool { return tok.kind == tGlobal })
		t.unusedParameters(name, mentions[t.at(name).text])
	}
}

func (t *trimmer) unusedParameters(name int, mentions []int) {
	params := t.items(name + 1)
	differs := func(at int) bool {
		return t.at(at+1).kind != '(' || t.at(at-1).kind == ')' && at != name || len(t.items(at+1)) != len(params)
	}
	if len(params) == 0 || slices.ContainsFunc(mentions, differs) {
		return
	}
	end := t.closing(t.lineEnd(name))
	uses := map[string]int{}
	for _, tok := range t.tokens[name:end] {
		uses[tok.text]++
	}
	var numbers []int // of the unnamed parameters that go
	unused := make([]bool, len(params))
	for i, param := range params {
		last := t.at(param[1])
		if last.kind != tLocal {
			return // its number is implied
		}
		unused[i] = uses[last.text] == 1
		if n, err := strconv.Atoi(last.text[1:]); err == nil && unused[i] {
			numbers = append(numbers, n)
		}
	}
	if !slices.Contains(unused, true) {
		return
	}
	thing := t.at(name).text
	for _, at := range mentions {
		t.dropItems(thing, t.items(at+1), unused)
	}
	for i := name; i < end && len(numbers) > 0; i++ {
		t.renumber(thing, i, numbers)
	}
}

// dropItems drops some items of a list, each with one comma.
func (t *trimmer) dropItems(thing string, items [][2]int, gone []bool) {
	for i, item := range items {
		switch {
		case !gone[i]:
		case slices.Contains(gone[:i], false):
			t.drop(thing, item[0]-1, item[1])
		case i < len(items)-1:
			t.add(thing, ir.Splice{From: int(t.at(item[0]).pos), To: int(t.at(items[i+1][0]).pos)})
		default:
			t.add(thing, ir.Splice{From: int(t.at(item[0]).pos), To: t.end(item[1])})
		}
	}
}

// renumber lowers the number of the value or label at i, if it has one, by how many of those before it go.
func (t *trimmer) renumber(thing string, i int, gone []int) {
	tok := t.at(i)
	digits := strings.Trim(tok.text, "%:")
	n, err := strconv.Atoi(digits)
	if err != nil || tok.kind != tLocal && tok.kind != tLabel {
		return
	}
	if before, isGone := slices.BinarySearch(gone, n); !isGone {
		with := strings.Replace(tok.text, digits, strconv.Itoa(n-before), 1)
		t.add(thing, ir.Splice{From: int(tok.pos), To: t.end(i), With: with})
	}
}
