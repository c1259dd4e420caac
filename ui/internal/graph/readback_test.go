package graph

import (
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

func draw(t testing.TB, l *Layout) string {
	t.Helper()
	var out strings.Builder
	if err := l.Write(&out, theme.Output{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// A picture is drawn text, read as a person would: by its glyphs alone.
type picture struct {
	glyphs map[image.Point]rune
	boxes  map[string]image.Rectangle
	inside map[image.Point]string
	seen   map[image.Point]bool
}

var (
	north, south, west, east = image.Pt(0, -1), image.Pt(0, 1), image.Pt(-1, 0), image.Pt(1, 0)

	leadsTo = map[image.Point]string{north: "│╰╯├┤┴┼▼", south: "│╭╮├┤┬┼", west: "─╮╯┤┬┴┼►", east: "─╭╰├┬┴┼"}
	nameRE  = regexp.MustCompile(`b\d+`)
)

func readPicture(text string) *picture {
	p := &picture{map[image.Point]rune{}, map[string]image.Rectangle{}, map[image.Point]string{}, map[image.Point]bool{}}
	for y, row := range strings.Split(text, "\n") {
		for x, glyph := range []rune(strings.ReplaceAll(row, "循", "循循")) {
			p.glyphs[image.Pt(x, y)] = glyph
		}
	}
	for at, glyph := range p.glyphs {
		if glyph != '┌' {
			continue
		}
		end, title := at, ""
		for ; p.glyphs[end] != '┐' && p.glyphs[end] != 0; end.X++ {
			title += string(p.glyphs[end])
		}
		for end.Y++; strings.ContainsRune("│╎", p.glyphs[end]); {
			end.Y++
		}
		name, box := nameRE.FindString(title), run(at, end)
		if p.glyphs[end] == '┘' && p.glyphs[image.Pt(at.X, end.Y)] == '└' {
			p.boxes[name] = box
		}
		for i := range box.Dx() * box.Dy() {
			p.inside[at.Add(image.Pt(i%box.Dx(), i/box.Dx()))] = name
		}
	}
	return p
}

func (p *picture) leads(at, way image.Point) bool {
	return p.inside[at] == "" && strings.ContainsRune(leadsTo[way], p.glyphs[at])
}

// follow returns the boxes that the arrows on a wire point at. A wire that
// ends in the air gives a box without a name.
func (p *picture) follow(start image.Point) (targets []string) {
	visited := map[image.Point]bool{start: true}
	for work := []image.Point{start}; len(work) > 0; work = work[1:] {
		at := work[0]
		p.seen[at] = true
		if way, ok := map[rune]image.Point{'▼': south, '►': east}[p.glyphs[at]]; ok {
			targets = append(targets, p.inside[at.Add(way)])
		}
		for way := range leadsTo {
			next := at.Add(way)
			for way.Y == 0 && p.glyphs[next] == '│' && p.inside[next] == "" {
				next = next.Add(way)
			}
			switch {
			case !p.leads(at, way) || visited[next] || way == north && p.inside[next] != "":
			case p.leads(next, way.Mul(-1)):
				visited[next], work = true, append(work, next)
			default:
				targets = append(targets, "")
			}
		}
	}
	return targets
}

// edges returns each edge as its two names, with the glyph at its exit.
func (p *picture) edges() map[string]rune {
	edges := map[string]rune{}
	for name, box := range p.boxes {
		for at := image.Pt(box.Min.X, box.Max.Y); at.X < box.Max.X; at.X++ {
			if p.leads(at, north) {
				for _, to := range p.follow(at) {
					edges[name+" "+to] = p.glyphs[at.Add(north)]
				}
			}
		}
	}
	return edges
}

// realEdges returns what edges should, with 0 for an exit that may be anything.
func realEdges(x *flow.Facts, l *Layout) map[string]rune {
	edges := map[string]rune{}
	for b := range x.Func.Blocks() {
		from, targets := l.BoxOf(b.ID), b.Targets()
		for i, target := range targets {
			if to := l.BoxOf(target); to != from || !from.Fold {
				var mark rune
				if b.Term().Kind == ir.Branch && !from.Fold && l.BoxOf(targets[1-i]) != to {
					mark = rune("TF"[i])
				}
				edges[fmt.Sprintf("b%d b%d", from.Block, to.Block)] = mark
			}
		}
	}
	return edges
}

func TestPicturesShowExactlyTheRealEdges(t *testing.T) {
	for seed := range uint64(peertest.Scale(1000, 40000)) {
		x, l := randomLayout(rand.New(rand.NewPCG(seed, 1)))
		text := draw(t, l)
		p := readPicture(text)
		got, want := p.edges(), realEdges(x, l)
		if len(p.boxes) != len(l.Boxes) || !maps.EqualFunc(got, want, func(g, w rune) bool { return w == 0 || g == w }) {
			t.Fatalf("seed %d: %d of %d boxes, and edges\n%q, want\n%q\n%s", seed, len(p.boxes), len(l.Boxes),
				slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)), text)
		}
		for at := range p.glyphs {
			if !p.seen[at] && (p.leads(at, north) || p.leads(at, east) || p.leads(at, west)) {
				t.Fatalf("seed %d: the wire at %v comes from no box\n%s", seed, at, text)
			}
		}
		for _, box := range l.Boxes {
			r, _ := l.Rect(box.Block)
			if r != p.boxes[fmt.Sprint("b", box.Block)] || (l.At(r.Min) == box.Block) == box.Stub || l.At(r.Min.Add(west)) != ir.NoBlock {
				t.Fatalf("seed %d: b%d is not at %v\n%s", seed, box.Block, r, text)
			}
		}
	}
}

func TestAViewportIsPartOfTheWhole(t *testing.T) {
	colored := theme.Output{Escapes: true, Color: true}
	for seed := range uint64(peertest.Scale(300, 10000)) {
		r := rand.New(rand.NewPCG(seed, 2))
		x, l := randomLayout(r)
		blocks := x.Graph().RPO
		v := View{Area: image.Rectangle{Max: l.Size()}.Inset(-5), Selected: ir.NoBlock, Focus: func(b ir.BlockID) bool { return b == blocks[0] }, Path: blocks}
		whole, origin := l.Paint(v), v.Area.Min
		for range 8 {
			corner := func() image.Point { return origin.Add(image.Pt(r.IntN(l.Size().X+11), r.IntN(len(whole)+1))) }
			v.Area = image.Rectangle{corner(), corner()}.Canon()
			part := v.Area.Sub(origin)
			for i, line := range l.Paint(v) {
				if got, want := colored.Render(line), colored.Render(whole[part.Min.Y+i].Cut(part.Min.X, part.Max.X)); got != want {
					t.Fatalf("seed %d: row %d of %v is\n%q, want\n%q", seed, i, v.Area, got, want)
				}
			}
			selected := View{Area: v.Area, Selected: ir.BlockID(r.IntN(len(x.Func.Labels)+2) - 1)}
			for i, line := range l.Paint(selected) {
				if line.Width() != v.Area.Dx() {
					t.Fatalf("seed %d: row %d of %v is %q", seed, i, selected, line)
				}
			}
		}
	}
}
