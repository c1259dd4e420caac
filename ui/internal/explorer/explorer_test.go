package explorer

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
)

const breakSample = "sample:two-level-break"

func TestWithNoFileItOffersTheSamples(t *testing.T) {
	d := explore(t, 80, 24, "").sees("sample:diamond", breakSample)
	d.press("twolev", "enter").sees("A jump out of two loops", "step 0/")
	if d = explore(t, 80, 24, "").press("esc"); !d.quit {
		t.Error("leaving the first picker does not quit")
	}
	explore(t, 80, 24, "").press("no/such.spv", "enter").sees("no/such.spv", "sample:diamond")
}

func TestAnUnreadableFileEndsTheExplorer(t *testing.T) {
	if d := explore(t, 80, 24, "", tempFile(t, "a.spv", []byte("what?"))); !d.quit || d.fatal == nil {
		t.Errorf("quit %v, error %v", d.quit, d.fatal)
	}
}

func TestSteppingShowsEachReason(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample)
	last := d.steps().Len() - 1
	for n := 1; n <= last; n++ {
		d.press("]").sees(fmt.Sprintf("step %d/%d", n, last), d.steps().Step(n).Reason)
	}
	d.sees("✓ rules hold").press("]").sees("This is the last step")
	d.press("[").sees(fmt.Sprintf("step %d/", last-1))
	d.press("{").sees("step 0/").press("}").sees(fmt.Sprintf("steps 1–%d/", last), "taken together")
}

func TestKeysTypedAheadAreKept(t *testing.T) {
	d := launch(t, 80, 24, "", breakSample)
	d.send(keyNamed("]]/found"))
	d.send(keyNamed("enter"))
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("v")})
	d.finish()
	d.sees("step 2/", "found:").selects("found")
}

func TestEscapeThenAKeyArrivesAsAlt(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("?")
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("]"), Alt: true})
	d.finish()
	d.misses("Keys").sees("step 1/")
}

func TestEscapeStopsThePasses(t *testing.T) {
	d := launch(t, 80, 24, "", breakSample)
	for d.session() == nil {
		d.runOne(0)
	}
	d.press("esc").sees("Stopped running structurize", "step 0/0")
}

func TestAChosenBlockStaysPut(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("/next_j", "enter")
	corner := d.cellOf("┏ ")
	for _, key := range []string{"]", "]", "]", "[", "}", "{", "d", "d", "s"} {
		if at := d.press(key).selects("next_j").cellOf("┏ "); at != corner {
			t.Fatalf("after %s the box is at %v, not %v:\n%s", key, at, corner, d.View())
		}
	}
	d.press("esc", "]").selects("outer")
}

func TestAllPanesShareTheSelection(t *testing.T) {
	d := explore(t, 160, 50, "", breakSample).press("}", "3", "G").selects("inner").sees("A natural loop", "›inner →", "› loop inner")
	d.press("2", "g").selects("entry").press("0", "j").selects("outer").sees("›outer →")
	d.press("v").sees("┃  outer:").press("j", "j", "j", "j").selects("inner").press("V").sees("┏ ~ inner")
}

func TestBeforeAndAfterStandSideBySideIfTheyFit(t *testing.T) {
	explore(t, 160, 50, "", breakSample).press("]").sees("before: the input", "after: step 1")
	d := explore(t, 80, 24, "", breakSample).press("]").misses("before:").sees("outer ━ loop #1")
	d.press("b").sees("before: the input").misses("loop #1").press("b").misses("before:")
}

func TestBoxesDropTheirCodeUntilTheStepFits(t *testing.T) {
	explore(t, 160, 50, "", "sample:loop").press("]").sees("+ loop: merge", "more = i < 10").misses("(brief)")
	d := explore(t, 80, 24, "", "sample:loop").press("]").misses("more = i < 10")
	d.sees("(brief)", "┏ ~ head", "╔ step ═ continue #1 ╗", "╔ done")
	d.press("d").sees("more = i < 10").misses("(brief)")
}

func TestANameIsNotWrappedWhileThereIsRoom(t *testing.T) {
	explore(t, 120, 35, "", "sample:irreducible").press("]", "]").sees("~ goto ping_cycle_continue")
}

func TestCodeShowsWhatAStepRemoved(t *testing.T) {
	d := explore(t, 80, 24, "", "sample:copy-prop").press("]", "]", "]", "]", "]", "]", "]")
	d.sees("┃-   t3 = *vy", "~   sum = t2 + 2")
}

func TestOnlyAnEdgeToADominatorIsCalledABackEdge(t *testing.T) {
	explore(t, 160, 50, "", "sample:dominator-rounds").sees("retreating").misses("back edge")
	explore(t, 160, 50, "", "sample:graph").sees("back edge").misses("retreating")
}

func TestEdgesAreFollowedAndRetraced(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("t").selects("outer").press("t", "f").selects("next_j").press("t").selects("inner")
	d.press("u").selects("next_j").press("u", "t").selects("found").press("k").selects("inner")
	d.press("enter").sees("unless hit").press("down", "enter").selects("next_j").press("k", "j").selects("next_j")
}

func TestFoldsSurviveStepsAndOpenForASearch(t *testing.T) {
	d := explore(t, 100, 40, "", breakSample).press("/next_j", "enter", "z").selects("inner").sees("▸ inner").misses("j1 = j + 1")
	d.press("]", "]").sees("▸ inner").press("/j1 = j", "enter").selects("next_j").misses("▸ inner")
	d.press("Z").sees("▸ outer").selects("outer").press("enter").misses("▸ outer")
}

func TestDominanceIsShownByAPath(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("/next_j", "enter", "a").sees("next_j dominates")
	d.press("/next_i", "enter").press("j", "G").sees("next_j does not dominate done: the path entry → outer → inner → found")
	d.press("esc").misses("does not dominate")
}

func TestInspectingAValueLeadsToItsDefinitionAndUses(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("v", "/p = i", "enter", "i").sees("i is defined in", "p is used in", "hit = p == x")
	d.press("enter").selects("outer").sees("i has 3 uses")
}

func TestAnyStepCanBeTheBase(t *testing.T) {
	d := explore(t, 120, 40, "", breakSample).press("m", "]", "]", "v", "v").sees("vs the input", "continue next_i", "continue next_j")
	d.press("esc").misses("vs the")
}

func TestAPassIsAddedAndUndone(t *testing.T) {
	d := explore(t, 80, 24, "", caseFile(t, "cases/invalid_shared_merge_block*")).sees("✗ 1 problem", "error[merge-unique]")
	d.press("x").sees("The rule merge-unique").press("esc")
	d.press("p", "structurize", "enter", "}").sees("✓ rules hold").press("U").sees("step 0/0", "✗ 1 problem")
	d.press("p", "no-such,pass", "enter").sees(`unknown pass "no-such"`)
}

func TestTheSelectedProblemOutlivesARedrawing(t *testing.T) {
	d := explore(t, 80, 24, "", caseFile(t, "cases/invalid_shared_merge_block*"))
	d.send(tea.WindowSizeMsg{Width: 160, Height: 50})
	d.finish()
	for _, key := range []string{"s", "+", "+", "v"} {
		d.press(key).sees("error[merge-unique]")
	}
	d.press("x").sees("The rule merge-unique")
}

func TestAnAnchorDoesNotHideTheReasons(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("a", "]")
	d.sees("entry dominates", d.steps().Step(1).Reason)
}

func TestAutoplayRunsToTheEndAndAnyKeyPausesIt(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press(" ").sees("step 1/", "playing")
	d.wait()
	d.sees("step 2/").press("v").wait()
	d.sees("step 2/").misses("playing").press(" ")
	for range d.steps().Len() {
		d.wait()
	}
	d.sees("✓ rules hold").misses("playing")
}

func TestTheMouseSelects(t *testing.T) {
	d := explore(t, 160, 50, "", breakSample)
	d.clickAt(d.cellOf("*out = i")).selects("found")
	d.clickAt(d.cellOf("next_i →")).selects("next_i").clickAt(d.cellOf("Code")).sees("┃  next_i:")
	d.clickAt(d.cellOf("structurize")).sees("taken together")
}

func TestCopySendsTheWholeView(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("y")
	text, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(strings.TrimPrefix(d.terminal.String(), "\x1b]52;c;"), "\a"))
	if err != nil || !strings.Contains(string(text), "┌ entry") || !strings.Contains(string(text), "┌ done") {
		t.Errorf("the clipboard got %q (%v)", text, err)
	}
}

func TestAPanicInACommandBecomesAMessage(t *testing.T) {
	d := explore(t, 160, 50, "", breakSample)
	d.keys = append(d.keys, binding{Binding: key.NewBinding(key.WithKeys("#")), do: func(*workspace) { panic("bang") }})
	d.press("3", "#").sees("internal error in Loops: bang").press("]").sees("step 1/")
}

// retargeted returns the large case with its nth plain branch led to the label before its own.
func retargeted(t *testing.T, n int) (text, from, to string) {
	text = string(peertest.Read(t, caseFile(t, "cases/large_nested*")))
	jump := regexp.MustCompile(`OpBranch (%\d+)`).FindAllStringSubmatchIndex(text, -1)[n]
	labels := regexp.MustCompile(`(%\d+) = OpLabel`).FindAllStringSubmatch(text[:jump[0]], -1)
	from, to = labels[len(labels)-1][1], labels[len(labels)-9][1]
	return text[:jump[2]] + to + text[jump[3]:], from, to
}

func TestTheGuiltyEdgeOfALargeFunctionIsOnScreenAtOnce(t *testing.T) {
	for _, n := range []int{50, 200, 350, 500} {
		text, from, to := retargeted(t, n)
		d := explore(t, 80, 24, "", tempFile(t, "a.spvasm", []byte(text))).sees("✗ 1 problem", from, to)
		guilty := d.viewer().Side().Problems[0].Edges[0].From
		if name := d.viewer().Side().Func.Label(guilty); name != from {
			t.Errorf("it blames an edge from %s, not %s", name, from)
		}
		d.selects(from)
		if !strings.Contains(d.View(), "┗") {
			t.Errorf("the exit of %s is not on screen:\n%s", from, d.View())
		}
	}
}

func TestAPastedMessageSelectsItsBlocks(t *testing.T) {
	text, from, to := retargeted(t, 200)
	for _, flags := range [][]string{{}, {"--preserve-numeric-ids"}} {
		binary := peertest.Run(t, []byte(text), "spirv-as", append(flags, "--target-env", "vulkan1.1", "-o", "-", "-")...)
		message := peertest.Validate(t, binary, "vulkan1.1")
		if message == nil {
			t.Fatal("spirv-val accepts the retargeted branch")
		}
		d := explore(t, 80, 24, "", tempFile(t, "a.spvasm", []byte(text))).press("0", "g").paste(message.Error()).press("enter")
		d.sees("The message names", "error[", from, to)
	}
	explore(t, 80, 24, "", caseFile(t, "cases/invalid_break_out*")).press("0", "g").
		paste("error: line 63: block <ID> '9[%found]' exits the loop headed by <ID> '6[%inner]', but not via a structured exit\n  %found = OpLabel\n").
		press("enter").selects("found").sees("The message names found and inner.", "outer_done")
}

func TestTwoWorkspacesKeepTheirOwnState(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample).press("]", "t")
	first, screen := d.workspace, d.View()
	d.workspace = newWorkspace(d.cfg, d.console, d.editor)
	d.does(func() { d.workspace.open(session.Request{Files: []string{"sample:miscompile"}}) })
	d.press("!", "v").sees("step 16/44", "differs")
	d.workspace = first
	if d.View() != screen {
		t.Errorf("the first workspace was\n%s\nand is now\n%s", screen, d.View())
	}
}

func TestAFocusWidensOpensAndEnds(t *testing.T) {
	d := explore(t, 160, 50, "", peertest.Cases(t, "cases/llc_invalid_return_from_nested_loops.output.spvasm")[0])
	d.sees("widen", " blocks )").press(".").sees("widen").press(".").misses("widen").misses(" blocks )")
	d.press(".").sees("widen").press("/entry", "enter").sees("widen", "┏ entry")
	d.press("esc", "esc").misses("widen")
}

func TestTheOverviewHas150BlocksOnOneScreen(t *testing.T) {
	d := explore(t, 160, 50, "", tempFile(t, "a.spvasm", peertest.Gencfg(t, "structured", 150, 3))).press("d", "d", "d")
	d.sees("▌b0 ", "b149 ").misses(" of 150").press("G", "enter").sees("┏ b149")
}

func TestUnfoldingOpensOneLevel(t *testing.T) {
	d := explore(t, 160, 50, "", breakSample).press("/outer", "enter", "z").sees("▸ outer").misses("▸ inner")
	d.press("z").sees("┏ outer", "▸ inner")
}
