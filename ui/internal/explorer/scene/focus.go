package scene

import (
	"image"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Reach says how much of the function the graph shows.
type Reach uint8

// The reaches, in the order in which a key goes through them.
const (
	Whole Reach = iota
	Near        // the blocks that the subject concerns, as far as they fit
	Wider       // those and their neighbours
	Reaches
)

// Unbounded is a Height for a picture that is not on a screen.
const Unbounded = 1 << 20

// A Focus asks for a graph of only the blocks that a problem or the steps concern.
type Focus struct {
	Reach     Reach
	OnProblem bool
	Problem   int    // its index
	Rule      string // if set, the problem is the first that breaks this rule

	// Of is the version of the function that Problem and Opened refer to. Build
	// sets it if it is nil, and drops them if neither side is that version.
	Of     *ir.Func
	Opened []ir.BlockID // shown as well, at the user's wish
}

// A topic is the blocks that a focus is about, each list with those before it.
type topic struct {
	side    diff.Side
	problem *rules.Problem // nil for the steps
	core    []ir.BlockID   // of a problem: its guilty edge, its header and that header's merge
	named   []ir.BlockID   // all that its message names
	related []ir.BlockID
}

// The most blocks that a topic takes for being named, and for being related.
const (
	mostCore    = 4
	mostNamed   = 10
	mostRelated = 14
)

// include returns list followed by those of some blocks that it lacks, up to a length.
func (s *Side) include(list []ir.BlockID, most int, blocks ...ir.BlockID) []ir.BlockID {
	list = slices.Clip(list)
	for _, b := range blocks {
		if len(list) < most && s.Func.Block(b) != nil && !slices.Contains(list, b) {
			list = append(list, b)
		}
	}
	return list
}

// namedIn returns the blocks whose names are words of a text, in the text's order.
func (s *Side) namedIn(text string) (blocks []ir.BlockID) {
	var words []string
	for word := range strings.FieldsSeq(text) {
		words = append(words, strings.Trim(word, "(),.:;"))
	}
	place := finder(words)
	for _, b := range s.Facts.Graph().Blocks {
		if place(s.Func.Label(b)) >= 0 {
			blocks = append(blocks, b)
		}
	}
	first := func(b ir.BlockID) int { return slices.Index(words, s.Func.Label(b)) }
	slices.SortStableFunc(blocks, func(a, b ir.BlockID) int { return first(a) - first(b) })
	return blocks
}

// declared returns the merge block that b declares, and then any continue target.
func (s *Side) declared(b ir.BlockID) []ir.BlockID {
	if block := s.Func.Block(b); block != nil {
		for _, decl := range block.Merges() {
			return decl.Targets
		}
	}
	return nil
}

// headerOf returns the header that a problem is about, or NoBlock. That is the last
// that it names with its merge, or whose merge it blames, or else the first that it blames.
func (s *Side) headerOf(p *rules.Problem) ir.BlockID {
	named := s.namedIn(p.Message)
	for _, merges := range [][]ir.BlockID{named, p.Blocks} {
		for _, h := range slices.Backward(named) {
			if s.mergesAt(h, merges) {
				return h
			}
		}
	}
	if i := slices.IndexFunc(p.Blocks, func(b ir.BlockID) bool { return s.declared(b) != nil }); i >= 0 {
		return p.Blocks[i]
	}
	return ir.NoBlock
}

// mergesAt reports whether h declares one of some blocks as its merge.
func (s *Side) mergesAt(h ir.BlockID, blocks []ir.BlockID) bool {
	targets := s.declared(h)
	return targets != nil && slices.Contains(blocks, targets[0])
}

// extentOfProblem returns the extent of the construct that a problem is about,
// or nil. Of a switch, that is the case that the guilty edge leaves.
func (s *Side) extentOfProblem(p *rules.Problem) func(ir.BlockID) bool {
	header, nest := s.headerOf(p), s.Facts.Constructs()
	if len(p.Edges) > 0 {
		for c := nest.Of(p.Edges[0].From); c != nil; c = c.Parent {
			if c.Kind == flow.CaseConstruct && c.Parent.Head == header {
				return s.extentOf(c)
			}
		}
	}
	return s.extentAt(header)
}

func (s *Side) problemTopic(p *rules.Problem) (t topic) {
	t.problem = p
	if len(p.Edges) > 0 {
		t.core = s.include(nil, mostCore, p.Edges[0].From, p.Edges[0].To)
	}
	header := s.headerOf(p)
	if header != ir.NoBlock {
		t.core = s.include(t.core, mostCore, header, s.declared(header)[0])
	}
	t.core = s.include(t.core, mostCore+1, p.Blocks[:min(len(p.Blocks), 1)]...)
	t.core = s.include(t.core, mostCore, p.Blocks...)
	t.named = s.include(t.core, mostNamed, s.namedIn(p.Message)...)
	t.related = s.include(t.named, mostRelated, slices.Concat(p.Blocks, s.declared(header))...)
	for _, e := range p.Edges {
		t.related = s.include(t.related, mostRelated, e.From, e.To)
	}
	return t
}

func (s *Side) stepTopic() (t topic) {
	t.core = s.include(nil, mostCore, s.Changed...)
	t.named = s.include(t.core, mostNamed, s.Focus...)
	t.related = s.include(t.named, mostRelated, s.Changed...)
	for _, e := range s.Edges {
		t.related = s.include(t.related, mostRelated, e.From, e.To)
	}
	return t
}

// findTopic settles what the focus is about. A focus on a problem that is gone ends.
func (s *Scene) findTopic() {
	f := &s.Focus
	if f.Reach == Whole || s.Side().Func == nil {
		return
	}
	own := s.Main()
	switch {
	case f.Of == nil || f.Of == s.Side().Func:
	case f.Of == s.Sides[own.Other()].Func:
		own = own.Other()
	default:
		f.Opened = nil
		f.Problem = -1
	}
	side := s.Sides[own]
	f.Of = side.Func
	if f.Rule != "" {
		f.Problem = slices.IndexFunc(side.Problems, func(p rules.Problem) bool { return p.Rule == f.Rule })
		f.Rule = ""
	}
	var t topic
	switch {
	case !f.OnProblem:
		t = side.stepTopic()
	case f.Problem < 0 || f.Problem >= len(side.Problems):
		*f = Focus{}
		return
	default:
		t = side.problemTopic(&side.Problems[f.Problem])
	}
	t.side = own
	for _, list := range []*[]ir.BlockID{&t.core, &t.named, &t.related} {
		*list = side.include(*list, graph.MostInFocus, f.Opened...)
	}
	if f.Reach == Wider {
		t.core = side.withNeighbours(t.related)
		t.named, t.related = t.core, t.core
	}
	if len(t.core) > 0 {
		s.topic = &t
	}
}

func (s *Side) withNeighbours(blocks []ir.BlockID) []ir.BlockID {
	g, all := s.Facts.Graph(), blocks
	for _, b := range blocks {
		all = s.include(all, graph.MostInFocus/2, slices.Concat(g.Preds(b), g.Succs(b), s.declared(b))...)
	}
	return all
}

// Focused reports whether the graph shows a focus.
func (s *Scene) Focused() bool { return s.topic != nil && s.View == Graph }

// Shown returns how many blocks have a box of their own in the focus.
func (s *Scene) Shown() int { return len(s.fit.blocks) }

// Dashed reports whether dashed edges stand for the blocks that the focus hides.
func (s *Scene) Dashed() bool { return s.fit.dashed }

// A fit is one way to draw a focus.
type fit struct {
	blocks          []ir.BlockID
	detail          graph.Detail
	both, lead      bool // before stands beside after; the edits are listed above them
	dashed, stacked bool
}

// fits lists the ways to draw the topic, from the most telling to the smallest.
func (s *Scene) fits() (all []fit) {
	t := s.topic
	lists := [][]ir.BlockID{t.related, t.named}
	if blocks := s.Sides[t.side].Facts.Graph().Blocks; len(blocks) <= mostNamed && t.problem != nil {
		lists = [][]ir.BlockID{blocks, t.related, t.named}
	}
	lists = slices.CompactFunc(lists, func(a, b []ir.BlockID) bool { return len(a) == len(b) })
	halves := s.Paired() && s.halfRoom() > 0 && s.Change.Changed() && (t.problem == nil || len(s.Edits) > 0)
	ways := []fit{{both: true}, {}, {both: true, detail: graph.Names}, {detail: graph.Names}}
	if t.problem != nil && !s.Sides[t.side].blamesCode(t.problem) { // the shape says more than the code
		ways[1], ways[2] = ways[2], ways[1]
	}
	for _, way := range ways {
		for _, blocks := range lists {
			if halves || !way.both {
				way.blocks, way.lead = blocks, true
				all = append(all, way)
			}
		}
	}
	if s.Focus.Reach == Wider {
		return all
	}
	for _, blocks := range [][]ir.BlockID{t.named, t.core} {
		all = append(all, fit{blocks: blocks, detail: graph.Names},
			fit{blocks: blocks, detail: graph.Names, dashed: true},
			fit{blocks: blocks, detail: graph.Names, dashed: true, stacked: true})
	}
	return all
}

// drawFocus draws the first fit that the pane holds, or else the one of which it cuts least.
func (s *Scene) drawFocus() {
	best, least := fit{}, -1
	for _, f := range s.fits() {
		cut := s.drawFit(f)
		if cut == 0 {
			return
		}
		if least < 0 || cut < least {
			best, least = f, cut
		}
	}
	s.drawFit(best)
}

// drawFit draws f, and returns how many rows and columns are out of sight.
func (s *Scene) drawFit(f fit) (cut int) {
	s.fit = f
	s.Lead = nil
	if f.lead {
		s.Lead = s.leadLines()
	}
	room := image.Pt(s.Width-Gutter, s.Height-len(s.Lead))
	sides := []diff.Side{s.Main()}
	if f.both {
		room = image.Pt(s.halfRoom()-Gutter, room.Y-1)
		sides = append(sides, s.Main().Other())
	}
	for _, i := range sides {
		layout := s.focusLayout(i, f, room.X)
		s.Sides[i].Layout = layout
		over := layout.Size().Sub(room)
		cut += max(over.X, 0) + max(over.Y, 0)
	}
	if !f.both {
		s.Sides[s.Main().Other()].Layout = s.Side().Layout // it is not shown
	}
	return cut
}

func (s *Scene) focusLayout(i diff.Side, f fit, width int) *graph.Layout {
	side, t := s.Sides[i], s.topic
	focus := &graph.Focus{Dashed: f.dashed, Stacked: f.stacked}
	for _, b := range f.blocks {
		focus.Blocks = side.include(focus.Blocks, graph.MostInFocus, s.Across(t.side, i, b))
	}
	opt := graph.Options{
		Detail: f.detail, Native: s.Native, HideDebug: !s.Debug, Width: width, Marks: side.marks, Focus: focus,
	}
	if t.problem == nil {
		opt.Lines = s.boxLines(i, &opt)
		return graph.Build(side.Module, side.Facts, side.Problems, opt)
	}
	opt.Marks = map[ir.BlockID]graph.Mark{}
	for _, edit := range s.Edits {
		if i != t.side {
			focus.Blocks = side.include(focus.Blocks, graph.MostInFocus, edit.Blocks[i]...)
		}
		for _, b := range edit.Blocks[i][:min(len(edit.Blocks[i]), 1)] {
			opt.Marks[b] = graph.Changed
		}
	}
	for _, b := range focus.Blocks {
		if side.marks[b] == graph.Added || side.marks[b] == graph.Removed {
			opt.Marks[b] = side.marks[b]
		}
	}
	problems, blamed := side.Problems, []ir.InstrID(nil)
	if i == t.side {
		blamed = t.problem.Instrs
		problems = []rules.Problem{*t.problem}
	}
	opt.Lines = func(b ir.BlockID) []theme.Line { return side.controlLines(b, blamed, &opt) }
	return graph.Build(side.Module, side.Facts, problems, opt)
}

func isControl(in *ir.Instr) bool { return in.Kind.IsMerge() || in.Kind.IsTerminator() }

// blamesCode reports whether p blames more than branches and declarations.
func (s *Side) blamesCode(p *rules.Problem) bool {
	isBlamed := func(in *ir.Instr) bool { return !isControl(in) && slices.Contains(p.Instrs, in.ID) }
	hasBlamed := func(b ir.BlockID) bool { return slices.ContainsFunc(s.Func.Block(b).Instrs, isBlamed) }
	return slices.ContainsFunc(p.Blocks[:min(len(p.Blocks), mostNamed)], hasBlamed)
}

// controlLines returns the code of b that a problem can turn on: the
// instructions that it blames, the declarations, and the condition.
func (s *Side) controlLines(b ir.BlockID, blamed []ir.InstrID, opt *graph.Options) []theme.Line {
	lines := []theme.Line{}
	for _, in := range s.Func.Block(b).Instrs {
		if !isControl(in) && !slices.Contains(blamed, in.ID) {
			continue
		}
		text, style := opt.Text(s.Module, s.Func, in), theme.Plain
		if in.Kind.IsMerge() && text == "" {
			text, style = s.Module.Brief(s.Func, in), theme.Keyword
		} else if !isControl(in) {
			style = theme.Strong
		}
		if text != "" {
			lines = append(lines, theme.Text(text, style))
		}
	}
	return lines
}
