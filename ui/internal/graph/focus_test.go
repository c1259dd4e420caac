package graph

import (
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

func randomFocus(r *rand.Rand, x *flow.Facts) *Focus {
	blocks := slices.Clone(x.Graph().Blocks)
	r.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	return &Focus{Blocks: blocks[:1+r.IntN(min(len(blocks), 8))], Dashed: r.IntN(2) == 0, Stacked: r.IntN(2) == 0}
}

// nextShown returns the shown nodes that paths from start reach first.
func nextShown[N ~int | ~int32](start N, succs func(N) []N, isShown func(N) bool) (found []N) {
	seen := map[N]bool{}
	for work := slices.Clone(succs(start)); len(work) > 0; work = work[1:] {
		switch n := work[0]; {
		case seen[n]:
		case isShown(n):
			found = append(found, n)
		default:
			work = append(work, succs(n)...)
		}
		seen[work[0]] = true
	}
	return found
}

func TestAFocusKeepsThePathsTrue(t *testing.T) {
	for seed := range uint64(peertest.Scale(500, 20000)) {
		r := rand.New(rand.NewPCG(seed, 3))
		x := randomFunction(r)
		focus := randomFocus(r, x)
		l := Build(fillerModule, x, nil, Options{Detail: Names, Focus: focus})
		drawn := map[int][]int{}
		for _, e := range l.Edges {
			drawn[e.From] = append(drawn[e.From], e.To)
		}
		first := slices.IndexFunc(l.Boxes, func(b Box) bool { return !b.Elided })
		for n, box := range l.Boxes {
			for i := range focus.Blocks {
				if box.nextRound&(1<<i) != 0 {
					drawn[n] = append(drawn[n], first+i)
				}
			}
		}
		for _, b := range focus.Blocks {
			want := nextShown(b, x.Graph().Succs, func(b ir.BlockID) bool { return slices.Contains(focus.Blocks, b) })
			var got []ir.BlockID
			isBlock := func(n int) bool { return !l.Boxes[n].Elided && !l.Boxes[n].Stub }
			for _, n := range nextShown(l.node(b), func(n int) []int { return drawn[n] }, isBlock) {
				got = append(got, l.Boxes[n].Block)
			}
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Fatalf("seed %d: b%d leads to %v, want %v\n%s", seed, b, got, want, draw(t, l))
			}
		}
	}
}

func TestAFocusOnEveryBlockShowsExactlyTheRealEdges(t *testing.T) {
	for seed := range uint64(peertest.Scale(300, 20000)) {
		x := randomFunction(rand.New(rand.NewPCG(seed, 4)))
		if len(x.Graph().Blocks) > MostInFocus {
			continue
		}
		focus := &Focus{Blocks: x.Graph().Blocks, Stacked: seed%4 == 0}
		l := Build(fillerModule, x, nil, Options{Detail: Names, Focus: focus})
		text := draw(t, l)
		isSame := func(got, want rune) bool { return want == 0 || got == want }
		if !maps.EqualFunc(readPicture(text).edges(), realEdges(x, l), isSame) {
			t.Fatalf("seed %d: other edges are drawn\n%s", seed, text)
		}
	}
}

func TestAnOverviewHasEachBlockOnceAndNoRailsOverlap(t *testing.T) {
	for seed := range uint64(peertest.Scale(200, 5000)) {
		x := randomFunction(rand.New(rand.NewPCG(seed, 5)))
		o := NewOverview(fillerModule, x, nil, nil)
		var text strings.Builder
		for _, line := range o.Paint(o.PageOf(0, image.Pt(200, o.Len())), ir.NoBlock, nil, nil) {
			text.WriteString(nameRE.FindString(line.String()) + "\n")
		}
		rows := strings.Fields(text.String())
		for _, b := range x.Graph().Blocks {
			if rows[o.RowOf(b)] != fmt.Sprint("b", b) {
				t.Fatalf("seed %d: b%d is not in its row of %q", seed, b, rows)
			}
		}
		for i, a := range o.rails {
			for _, b := range o.rails[:i] {
				if a.lane == b.lane && a.lane < mostLanes && a.lo <= b.hi && b.lo <= a.hi {
					t.Fatalf("seed %d: %v overlaps %v", seed, a, b)
				}
			}
		}
	}
}

func TestAHiddenBlockStaysInsideItsCluster(t *testing.T) {
	// 1 heads a loop through 2 and 3, which 3 leaves for 4.
	code := []*ir.Instr{instr(ir.Jump, 1), instr(ir.Jump, 2), instr(ir.Jump, 3), instr(ir.Branch, 1, 4), instr(ir.Return)}
	x := function(len(code), len(code), func(b int) []*ir.Instr { return code[b : b+1] })
	d := Describe(fillerModule, x, nil, Options{Detail: Names, Focus: &Focus{Blocks: []ir.BlockID{1, 3}}})
	var inside []ir.BlockID
	for _, n := range d.Clusters(x)[0].Boxes {
		inside = append(inside, d.Boxes[n].Block)
	}
	slices.Sort(inside)
	if !slices.Equal(inside, []ir.BlockID{1, 2, 3}) {
		t.Errorf("the loop's cluster holds %v", inside)
	}
}
