package explorer

import "testing"

func TestAnalysesShowTheirStateOnTheGraph(t *testing.T) {
	d := explore(t, 80, 24, "", "sample:dominators").press("]", "]").sees("{entry, head}", "all blocks")
	d.press("]", "]", "]", "]", "]").sees("test, good}", "test, bad}", "test, next}").misses("all blocks")
	d.press("v", "v", "v").sees("Dominator tree  Frontier", "Post-dominator tree").press("k").selects("good")

	d = explore(t, 80, 24, "", "sample:t1t2").press("]", "]", "]", "]", "]").sees("{head, test,", "╭►")
	d.press("]").sees("T1:", "{head, test,").misses("╭►")
}
