package stacklayout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holiman/uint256"
)

// A slot is what one place on the stack holds. It indexes a slotTable.
type slot int32

// The slots that every function has.
const (
	junk          slot = iota // anything at all
	placeholder               // stands for whichever slot outlasts an operation
	returnAddress             // of the function
)

type slotKind uint8

const (
	computed    slotKind = iota // a result of a call, or the return address
	variable                    // one that the source names
	literal                     // this and the next are rematerializable: they can be pushed at any time
	returnLabel                 // of one call
)

type slotInfo struct {
	name  string
	kind  slotKind
	value *uint256.Int // of a literal
}

// A stack is written bottom first. Once it is a layout, it is never changed.
type stack []slot

func (s stack) top() slot { return s[len(s)-1] }

func (s stack) has(x slot) bool { return slices.Contains(s, x) }

// depth returns how far below the top the highest copy of x is, or -1.
func (s stack) depth(x slot) int {
	for i, y := range slices.Backward(s) {
		if x == y {
			return len(s) - 1 - i
		}
	}
	return -1
}

// onJunk returns s with n slots of junk underneath.
func (s stack) onJunk(n int) stack {
	if n == 0 {
		return s
	}
	return append(make(stack, n, n+len(s)), s...)
}

// A slotTable describes the slots of one function.
type slotTable []slotInfo

func newSlotTable() slotTable {
	return slotTable{junk: {name: "JUNK"}, placeholder: {}, returnAddress: {name: "RET"}}
}

func (t *slotTable) add(info slotInfo) slot {
	*t = append(*t, info)
	return slot(len(*t) - 1)
}

func (t slotTable) rematerializable(x slot) bool { return x == junk || t[x].kind >= literal }

func (t slotTable) names(s stack) []string {
	names := make([]string, len(s))
	for i, x := range s {
		names[i] = t[x].name
	}
	return names
}

// text returns a stack in brackets, with a count for a run of junk.
func (t slotTable) text(s stack) string {
	var words []string
	for len(s) > 0 {
		n := 1
		for s[0] == junk && n < len(s) && s[n] == junk {
			n++
		}
		words = append(words, t[s[0]].name)
		if n > 1 {
			words[len(words)-1] += fmt.Sprint("×", n)
		}
		s = s[n:]
	}
	return "[" + strings.Join(words, " ") + "]"
}

// brief is text for use in a sentence: it leaves out the bottom of a tall stack.
func (t slotTable) brief(s stack) string {
	const most = 8
	if len(s) <= most {
		return t.text(s)
	}
	return "[… " + t.text(s[len(s)-most+2:])[1:]
}

// shorten cuts the middle out of a long literal.
func shorten(text string) string {
	const head, tail = 8, 4
	if runes := []rune(text); len(runes) > head+tail+1 {
		return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
	}
	return text
}
