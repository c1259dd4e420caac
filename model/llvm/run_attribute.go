package llvm

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An attribute is a keyword or a string, with what follows it in parentheses or after an equals sign.
type attribute struct{ name, value string }

func (a attribute) String() string {
	if a.value == "" {
		return a.name
	}
	return a.name + "(" + a.value + ")"
}

func parseAttributes(text string) (all []attribute) {
	l := lexer{src: text}
	for l.next(); l.tok.kind != tEnd && l.tok.kind != tBad && l.tok.kind != tMeta && l.tok.kind != '{'; {
		a := attribute{name: l.tok.text}
		switch l.next(); {
		case a.name == "section" || a.name == "comdat" || a.name == "gc" || a.name == "partition" ||
			a.name == "prefix" ||
			a.name == "prologue" || a.name == "personality": // no attribute follows these
			return all
		case l.tok.kind == '(':
			a.value = l.parenthesized()
		case l.tok.kind == '=':
			l.next()
			fallthrough
		case l.tok.kind == tNumber:
			a.value = strings.Trim(l.tok.text, `"`)
			l.next()
		}
		all = append(all, a)
	}
	return all
}

// parenthesized moves past a group that starts at the token, and returns what is inside.
func (l *lexer) parenthesized() string {
	start := l.pos
	for depth := 1; l.next() != tEnd; {
		depth += count(l.tok.kind == '(') - count(l.tok.kind == ')')
		if depth == 0 {
			break
		}
	}
	inside := l.src[start:l.tok.pos]
	l.next()
	return inside
}

func count(set bool) int {
	if set {
		return 1
	}
	return 0
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64) // what is malformed promises nothing
	return n
}

// callFacts are what the attributes of a function or a call say of it as a whole.
type callFacts struct {
	promise      sem.Promise
	loosens      sem.Strictness // the rules for floats that it gives up
	denormals    denormalModes
	sizeParams   []string // whose product is the size of the block that it returns
	allocates    bool     // or frees, so that a compiler may drop the call
	addsNoPoison bool
	nullIsValid  bool
	mustProgress bool
	convention   string
	unseen       bool   // it has an attribute group that the dump does not spell out
	unknown      string // an attribute that is in no table
	text         string // of them all
}

var looseFloats = map[string]sem.Strictness{
	`"unsafe-fp-math"`: sem.StrictRounding | sem.StrictZeros, `"approx-func-fp-math"`: sem.StrictRounding,
	`"no-signed-zeros-fp-math"`: sem.StrictZeros, `"no-nans-fp-math"`: sem.StrictRounding,
	`"no-infs-fp-math"`: sem.StrictRounding,
}

// factsOf returns what a function or a call promises. alone says that it was
// printed without its module, so that the numbers of its groups mean nothing.
func (s *semantics) factsOf(f *form, alone bool) *callFacts {
	key := formKey{f, alone}
	if facts := s.facts[key]; facts != nil {
		return facts
	}
	facts := &callFacts{text: f.after.in(f)}
	if _, spelt, ok := strings.Cut(f.lead, functionAttrs); ok && (alone || len(s.groups) == 0) {
		spelt, _, _ = strings.Cut(spelt, "\n")
		facts.text = spelt + " " + facts.text
	}
	for _, name := range f.groups {
		if group, ok := s.groups[name]; ok && !alone {
			facts.text = group + " " + facts.text
		} else {
			facts.unseen = true
		}
	}
	for _, a := range parseAttributes(f.before.in(f)) {
		if conventions().MatchString(a.name) && a.name != "ccc" {
			facts.convention = a.name + a.value
		}
	}
	for _, a := range parseAttributes(facts.text) {
		facts.add(a)
	}
	s.facts[key] = facts
	return facts
}

func (c *callFacts) add(a attribute) {
	switch loosens, isFloat := looseFloats[a.name]; {
	case a.name == "memory":
		c.promise |= memoryPromise(a.value)
	case a.name == "null_pointer_is_valid" || a.name == `"null-pointer-is-valid"`:
		c.nullIsValid = a.value != "false"
	case isFloat && a.value == "true":
		c.loosens |= loosens
	case a.name == "denormal_fpenv" || strings.HasPrefix(a.name, `"denormal-fp-math`):
		c.denormals.add(a)
	case a.name == "allocsize":
		c.sizeParams = integersIn(a.value)
	case a.name == "mustprogress":
		c.mustProgress = true
	case a.name == "allockind":
		c.allocates = true
	case a.name == "nocreateundeforpoison":
		c.addsNoPoison = true
	case promises[a.name] != 0:
		c.promise |= promises[a.name]
	case !isFloat && a.name[0] != '#' && !hasNoEffect(a.name):
		c.unknown = a.name
	}
}

// memoryPromise reads the inside of memory(…), which lists what is allowed.
func memoryPromise(text string) sem.Promise {
	forbidden := map[string]sem.Promise{"none": sem.NoReads | sem.NoWrites, "read": sem.NoWrites, "write": sem.NoReads}
	promise := sem.NoReads | sem.NoWrites
	for item := range strings.SplitSeq(text, ",") {
		place, access, isPlaced := strings.Cut(item, ":")
		if !isPlaced {
			promise = forbidden[strings.TrimSpace(place)]
			continue
		}
		allowed := (sem.NoReads | sem.NoWrites) &^ forbidden[strings.TrimSpace(access)]
		switch strings.TrimSpace(place) {
		case "argmem":
			promise = promise&^argumentMemory | argumentMemory&^allowed
		case "inaccessiblemem":
			promise = promise&^hiddenMemory | hiddenMemory&^allowed
		default: // errno, or state of the target
			promise &^= hiddenMemory & allowed
		}
	}
	return promise
}
