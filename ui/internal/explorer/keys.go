package explorer

import (
	"strconv"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/pane"
)

// A binding is one row of the key table, which drives dispatch, the footer,
// the help and the manual.
type binding struct {
	key.Binding
	group string
	hint  string // a word for the footer
	needs need
	do    func(*workspace)
}

// A need is what must be ready before a key is handled. Until then it waits.
type need uint8

const (
	nothing    need = iota
	aTimeline       // with all its passes run
	aScene          // the one that was last asked for
	aSelection      // a scene that shows a function
)

// A keyTable is filled one group after another.
type keyTable struct {
	rows  []binding
	group string
}

// bind adds some keys. Their row of the help has a label, or is left out.
func (t *keyTable) bind(label string, keys []string, hint, help string, needs need, do func(*workspace)) {
	b := key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, help))
	t.rows = append(t.rows, binding{b, t.group, hint, needs, do})
}

// one binds a key that is its own label.
func (t *keyTable) one(k, hint, help string, needs need, do func(*workspace)) {
	t.bind(k, keys(k), hint, help, needs, do)
}

// pair binds keys that go forward and keys that go back, which share a row of the help.
func (t *keyTable) pair(label string, forth, back []string, hint, help string, needs need, do func(*workspace, int)) {
	t.bind(label, forth, hint, help, needs, func(w *workspace) { do(w, 1) })
	t.bind("", back, "", "", needs, func(w *workspace) { do(w, -1) })
}

func keys(names ...string) []string { return names }

func bindings() []binding {
	var t keyTable
	t.addSteps()
	t.addMoving()
	t.addLooking()
	t.addFiles()
	return t.rows
}

func (t *keyTable) addSteps() {
	t.group = "Steps"
	t.pair("] [", keys("]"), keys("["), "step", "next and previous step",
		aTimeline, func(w *workspace, dir int) { w.stepper.Step(dir) })
	t.pair("} {", keys("}"), keys("{"), "pass", "next and previous pass, as a whole",
		aTimeline, func(w *workspace, dir int) { w.stepper.StepPass(dir) })
	t.bind("space", keys(" "), "play", "play the steps, or pause",
		aTimeline, func(w *workspace) { w.stepper.TogglePlaying() })
	t.one("!", "first bad", "go to the first pass that adds a problem, changes a result or crashes, or else is not proved",
		aTimeline, func(w *workspace) { w.stepper.GoToBadStep() })
	t.one("=", "next difference", "with --against, go to where the two sides next part; esc puts the other side away",
		aScene, func(w *workspace) { w.stepper.GoToNextDifference() })
	t.one("x", "explain", "explain the current phase, or the selected problem's rule", aScene, explain)
	t.one("m", "base", "mark this step as the base that all others are compared with",
		aTimeline, func(w *workspace) { w.viewer.ToggleBase() })
	t.one("p", "add pass", "add a pass", aTimeline, pickPass)
	t.one("F", "function", "pick a function", aScene, func(w *workspace) { pickFunction(w.viewer) })
	t.one("o", "open", "open a sample or a file", nothing, pickFile)
}

func (t *keyTable) addMoving() {
	t.group = "Moving"
	t.pair("↓ ↑ j k", keys("down", "j"), keys("up", "k"), "move", "next and previous row; in a graph, along an edge",
		aScene, func(w *workspace, dir int) { w.panes.Move(dir) })
	t.pair("→ ← l h", keys("right", "l"), keys("left", "h"), "",
		"the block beside; open and close a pass; scroll code",
		aScene, func(w *workspace, dir int) { w.panes.Sideways(dir) })
	t.pair("pgdn pgup", keys("pgdown", "ctrl+d"), keys("pgup", "ctrl+u"), "",
		"a page down and up; also ctrl+d, ctrl+u",
		aScene, func(w *workspace, dir int) { w.panes.Page(dir) })
	t.pair("G g", keys("G", "end"), keys("g", "home"), "", "the end and the start",
		aScene, func(w *workspace, dir int) { w.panes.Move(dir * pane.Farthest) })
	t.pair("J K", keys("J", "shift+down"), keys("K", "shift+up"), "", "scroll the main pane down and up",
		aScene, func(w *workspace, dir int) { w.panes.ScrollDown(dir) })
	t.pair("L H", keys("L", "shift+right"), keys("H", "shift+left"), "", "scroll it right and left",
		aScene, func(w *workspace, dir int) { w.panes.ScrollRight(dir) })
	t.pair("t f", keys("t"), keys("f"), "follow", "follow the true or the false edge",
		aSelection, func(w *workspace, which int) { w.viewer.FollowEdge(which) })
	t.one("enter", "open", "open the row or its callee; in a graph, follow an edge or a call; in Trace, change the input",
		aScene, func(w *workspace) { w.panes.Enter() })
	t.bind("u", keys("u", "backspace"), "back", "go back to where the last jump started",
		aScene, func(w *workspace) { w.viewer.GoBack() })
	t.one("c", "change", "select the next block that this step changed",
		aSelection, func(w *workspace) { w.viewer.NextChange() })
	t.bind("/", keys("/", ":"), "search", "search blocks, values, code and steps; takes an id, or a spirv-val message",
		aScene, func(w *workspace) { w.search.Open("") })
	t.pair("n N", keys("n"), keys("N"), "", "next and previous match",
		aScene, func(w *workspace, dir int) { w.search.Next(dir) })
}

func (t *keyTable) addLooking() {
	t.group = "Looking"
	t.pair("tab", keys("tab"), keys("shift+tab"), "pane", "next pane; with shift, the previous",
		aScene, func(w *workspace, dir int) { w.panes.CycleFocus(dir) })
	t.bind("0-5", keys("0"), "", "the main pane, or a side pane",
		aScene, func(w *workspace) { w.panes.FocusOn(pane.Main) })
	for id := range pane.Main {
		t.bind("", keys(strconv.Itoa(int(id)+1)), "", "", aScene, func(w *workspace) { w.panes.FocusOn(id) })
	}
	t.one("+", "enlarge", "give the whole screen to this pane",
		aScene, func(w *workspace) { w.panes.Enlarged = !w.panes.Enlarged })
	t.pair("v V", keys("v"), keys("V"), "view", "next and previous view: Graph, Code, Diff, Dominators, Trace, Source",
		aScene, func(w *workspace, dir int) { w.viewer.CycleView(dir) })
	t.one("b", "before", "flip between before and after", aScene, func(w *workspace) { w.viewer.Flip() })
	t.one("s", "syntax", "the language's own syntax, or the short form",
		aScene, func(w *workspace) { w.viewer.ToggleNative() })
	t.one("S", "nested", "the code as nested if and loop, or as blocks",
		aScene, func(w *workspace) { w.viewer.TogglePseudo() })
	t.one("D", "", "show or hide debug information", aScene, func(w *workspace) { w.viewer.ToggleDebug() })
	t.one("d", "detail", "boxes with a summary, all their code, or just a name; then the overview",
		aScene, func(w *workspace) { w.viewer.CycleDetail() })
	t.one(".", "focus", "focus on the block's problem or the step; again to widen it, then to end it",
		aSelection, func(w *workspace) { w.viewer.CycleFocus() })
	t.one("z", "fold", "fold the construct or loop around the block, or unfold one level",
		aSelection, func(w *workspace) { w.viewer.ToggleFold() })
	t.one("Z", "", "fold every outermost construct and loop, or unfold all",
		aSelection, func(w *workspace) { w.viewer.ToggleAllFolds() })
	t.one("i", "inspect", "list the block's edges, dominators and constructs, or a value's uses",
		aSelection, func(w *workspace) { w.viewer.Inspect() })
	t.one("a", "", "anchor this block, to see what it dominates and why not the rest",
		aSelection, func(w *workspace) { w.viewer.ToggleAnchor() })
}

func (t *keyTable) addFiles() {
	t.group = "Files"
	t.one("e", "edit", "edit this step in $EDITOR; the result is a new step",
		aScene, func(w *workspace) { w.editor.edit(w) })
	t.one("M", "mend", "mend the graph: apply a problem's fix, or edit the block's edges and merge",
		aSelection, openMendMenu)
	t.one("U", "undo", "undo the last edit or added pass", aTimeline, (*workspace).undo)
	t.one("ctrl+r", "redo", "redo what was undone", aTimeline, (*workspace).redo)
	t.one("w", "write", "write this step to a file", aScene, askWrite)
	t.one("R", "report", "write a report for an issue tracker", aScene, askReport)
	t.one("y", "copy", "copy the view as plain text", aScene, copyView)
	t.one("esc", "", "stop a job, or back out of a mode or a selection", nothing, (*workspace).backOut)
	t.one("?", "keys", "this list", nothing, showHelp)
	t.one("ctrl+z", "", "suspend; fg comes back", nothing, func(w *workspace) { w.console.Loop.Queue(tea.Suspend) })
	t.bind("q", keys("q", "ctrl+c"), "quit", "quit", nothing, (*workspace).askQuit)
}
