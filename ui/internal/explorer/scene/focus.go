package scene

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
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

func wordsOf(text string) (words []string) {
	for word := range strings.FieldsSeq(text) {
		words = append(words, strings.Trim(word, "(),.:;"))
	}
	return words
}

// namedIn returns the blocks whose names are words of a text, in the text's order.
func (s *Side) namedIn(text string) (blocks []ir.BlockID) {
	words := wordsOf(text)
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

// Declared returns the merge block that b declares, and then any continue target.
func (s *Side) Declared(b ir.BlockID) []ir.BlockID {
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
	if i := slices.IndexFunc(p.Blocks, func(b ir.BlockID) bool { return s.Declared(b) != nil }); i >= 0 {
		return p.Blocks[i]
	}
	return ir.NoBlock
}

// mergesAt reports whether h declares one of some blocks as its merge.
func (s *Side) mergesAt(h ir.BlockID, blocks []ir.BlockID) bool {
	targets := s.Declared(h)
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
		t.core = s.include(t.core, mostCore, header, s.Declared(header)[0])
	}
	t.core = s.include(t.core, mostCore+1, p.Blocks[:min(len(p.Blocks), 1)]...)
	t.core = s.include(t.core, mostCore, p.Blocks...)
	t.named = s.include(t.core, mostNamed, s.namedIn(p.Message)...)
	t.related = s.include(t.named, mostRelated, slices.Concat(p.Blocks, s.Declared(header))...)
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
	if !f.OnProblem && len(side.Changed) == 0 && f.Reach == Near { // a block alone shows nothing
		t.related = side.withNeighbours(t.related)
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
		all = s.include(all, graph.MostInFocus/2, slices.Concat(g.Preds(b), g.Succs(b), s.Declared(b))...)
	}
	return all
}
