package explorer

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// A binding is one row of the key table, which drives dispatch, the footer,
// the help and the manual.
type binding struct {
	key.Binding
	group string
	hint  string // a word for the footer
	needs need
	do    func(*model)
}

// A need is what must be ready before a key is handled. Until then it waits.
type need uint8

const (
	nothing    need = iota
	aTimeline       // with all its passes run
	aScene          // the one that was last asked for
	aSelection      // a scene that shows a function
)

func bindings() []binding {
	var all []binding
	group := ""
	bind := func(label string, keys []string, hint, help string, needs need, do func(*model)) {
		all = append(all, binding{key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, help)), group, hint, needs, do})
	}
	one := func(k, hint, help string, needs need, do func(*model)) { bind(k, []string{k}, hint, help, needs, do) }
	// pair binds a key that goes forward and one that goes back, which shares its row of help.
	pair := func(label string, forth, back []string, hint, help string, needs need, do func(*model, int)) {
		bind(label, forth, hint, help, needs, func(m *model) { do(m, 1) })
		bind("", back, "", "", needs, func(m *model) { do(m, -1) })
	}
	keys := func(names ...string) []string { return names }

	group = "Steps"
	pair("] [", keys("]"), keys("["), "step", "next and previous step", aTimeline, func(m *model, dir int) { m.step(dir) })
	pair("} {", keys("}"), keys("{"), "pass", "next and previous pass, as a whole", aTimeline, (*model).stepPass)
	bind("space", keys(" "), "play", "play the steps, or pause", aTimeline, (*model).togglePlaying)
	one("!", "first bad", "go to the first pass that adds a problem or changes a result, then the next", aTimeline, (*model).goToBadStep)
	one("x", "explain", "explain the current phase, or the selected problem's rule", aScene, (*model).explain)
	one("m", "base", "mark this step as the base that all others are compared with", aTimeline, (*model).markBase)
	one("p", "add pass", "add a pass", aTimeline, (*model).pickPass)
	one("F", "function", "pick a function", aScene, (*model).pickFunction)
	one("o", "open", "open a sample or a file", nothing, (*model).pickFile)

	group = "Moving"
	pair("↓ ↑ j k", keys("down", "j"), keys("up", "k"), "move", "next and previous row; in a graph, along an edge", aScene,
		func(m *model, dir int) { m.pane().move(dir) })
	pair("→ ← l h", keys("right", "l"), keys("left", "h"), "", "the block beside; open and close a pass; scroll code", aScene,
		func(m *model, dir int) { m.pane().sideways(dir) })
	pair("pgdn pgup", keys("pgdown", "ctrl+d"), keys("pgup", "ctrl+u"), "", "a page down and up; also ctrl+d, ctrl+u", aScene, (*model).page)
	pair("G g", keys("G", "end"), keys("g", "home"), "", "the end and the start", aScene, func(m *model, dir int) { m.pane().move(dir * farthest) })
	pair("J K", keys("J", "shift+down"), keys("K", "shift+up"), "", "scroll the main pane down and up", aScene, (*model).scrollDown)
	pair("L H", keys("L", "shift+right"), keys("H", "shift+left"), "", "scroll it right and left", aScene, (*model).scrollRight)
	pair("t f", keys("t"), keys("f"), "follow", "follow the true or the false edge", aSelection, (*model).followEdge)
	one("enter", "open", "open the row; in a graph, pick an edge to follow; in Trace, change the input", aScene, func(m *model) { m.pane().enter() })
	bind("u", keys("u", "backspace"), "back", "go back to where the last jump started", aScene, (*model).goBack)
	one("c", "change", "select the next block that this step changed", aSelection, (*model).nextChange)
	bind("/", keys("/", ":"), "search", "search blocks, values, code and steps; takes an id, or a spirv-val message", aScene,
		func(m *model) { m.openSearch("") })
	pair("n N", keys("n"), keys("N"), "", "next and previous match", aScene, (*model).nextMatch)

	group = "Looking"
	pair("tab", keys("tab"), keys("shift+tab"), "pane", "next pane; with shift, the previous", aScene, (*model).cycleFocus)
	for id, digit := range []string{"1", "2", "3", "4", "5", "0"} {
		bind([paneCount]string{"0-5"}[id], keys(digit), "", "the main pane, or a side pane", aScene, func(m *model) { m.focusOn(paneID(id)) })
	}
	one("+", "enlarge", "give the whole screen to this pane", aScene, func(m *model) { m.enlarged = !m.enlarged })
	pair("v V", keys("v"), keys("V"), "view", "next and previous view: Graph, Code, Diff, Trace", aScene, (*model).cycleView)
	one("b", "before", "flip between before and after", aScene, (*model).flip)
	one("s", "syntax", "the language's own syntax, or the short form", aScene, (*model).toggleNative)
	one("S", "nested", "the code as nested if and loop, or as blocks", aScene, (*model).togglePseudo)
	one("D", "", "show or hide debug information", aScene, (*model).toggleDebug)
	one("d", "detail", "boxes with a summary, all their code, or just a name", aScene, (*model).cycleDetail)
	one("z", "fold", "fold or unfold the construct or loop around the block", aSelection, (*model).toggleFold)
	one("Z", "", "fold every outermost construct and loop, or unfold all", aSelection, (*model).toggleAllFolds)
	one("i", "inspect", "list the block's edges, dominators and constructs, or a value's uses", aSelection, (*model).inspect)
	one("a", "", "anchor this block, to see what it dominates and why not the rest", aSelection, (*model).toggleAnchor)

	group = "Files"
	one("e", "edit", "edit this step in $EDITOR; the result is a new step", aScene, (*model).edit)
	one("U", "undo", "undo the last edit or added pass", aTimeline, (*model).undoLast)
	one("w", "write", "write this step to a file", aScene, (*model).askWrite)
	one("R", "report", "write a report for an issue tracker", aScene, (*model).askReport)
	one("y", "copy", "copy the view as plain text", aScene, (*model).copyView)
	one("esc", "", "stop a job, or back out of a mode or a selection", nothing, (*model).backOut)
	one("?", "keys", "this list", nothing, (*model).showHelp)
	one("ctrl+z", "", "suspend; fg comes back", nothing, func(m *model) { m.later(tea.Suspend) })
	bind("q", keys("q", "ctrl+c"), "quit", "quit", nothing, (*model).askQuit)
	return all
}

// typed takes keys as the terminal delivers them. Fast ones arrive as one run
// of runes, and a key just after Esc as that key with Alt.
func (m *model) typed(k tea.KeyMsg) {
	if k.Alt && (m.dialog == nil || k.Type == tea.KeyRunes || k.Type == tea.KeyEscape) {
		k.Alt = false
		m.typed(tea.KeyMsg{Type: tea.KeyEscape})
	}
	if k.Type == tea.KeyRunes && !k.Paste && len(k.Runes) > 1 {
		for _, r := range k.Runes {
			m.typed(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
		return
	}
	if k.Type == tea.KeyCtrlJ { // Enter, typed before the terminal was ours
		k.Type = tea.KeyEnter
	}
	if k.Type == tea.KeyCtrlC || k.Type == tea.KeyEscape && m.isStalled() {
		m.pending = nil
	}
	m.pending = append(m.pending, k)
	m.pressPending()
}

// pressPending handles the waiting keys in order, as far as they can be.
func (m *model) pressPending() {
	for len(m.pending) > 0 && !m.mustWait(m.pending[0]) {
		k := m.pending[0]
		m.pending = m.pending[1:]
		m.guard(paneNames[m.focus], func() { m.press(k) })
		m.settle()
	}
}

func (m *model) bindingOf(k tea.KeyMsg) binding {
	if k.Paste {
		return binding{needs: aScene, do: func(m *model) { m.openSearch(string(k.Runes)) }}
	}
	if i := slices.IndexFunc(m.keys, func(b binding) bool { return key.Matches(k, b.Binding) }); i >= 0 {
		return m.keys[i]
	}
	return binding{do: func(*model) {}}
}

func (m *model) mustWait(k tea.KeyMsg) bool {
	if m.dialog != nil {
		return k.Type == tea.KeyEnter && m.errand.Busy()
	}
	needs := m.bindingOf(k).needs
	return needs != nothing && m.isSought || needs == aTimeline && m.loading.Busy() || needs > aTimeline && (m.drawing.Busy() || m.tracing.Busy() || m.scene == nil && m.loading.Busy()) ||
		needs != nothing && (m.errand.Busy() || len(m.onArrival) > 0 && m.drawing.Busy())
}

func (m *model) press(k tea.KeyMsg) {
	m.notice = nil
	if m.dialog != nil && k.Type != tea.KeyCtrlC {
		m.closeDialog(m.dialog.Key(k))
		return
	}
	if k.String() != " " {
		m.stopPlaying()
	}
	m.isSought = false
	switch b := m.bindingOf(k); {
	case b.needs == aTimeline && m.steps == nil, b.needs > aTimeline && m.scene == nil:
	case b.needs == aSelection && m.side() == nil:
		m.say("This step has no function to select a block in.")
	default:
		b.do(m)
	}
}

// closeDialog ends the dialog with an action, unless that is nil.
func (m *model) closeDialog(do func()) {
	if do == nil {
		return
	}
	m.dialog = nil
	m.errand.Cancel()
	if do(); m.steps == nil && m.dialog == nil && !m.loading.Busy() {
		m.later(tea.Quit)
	}
}
