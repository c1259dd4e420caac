package shape_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
)

// A scribbler writes random graphs in all the ways that DOT allows.
type scribbler struct {
	*rand.Rand
	titles   bool // nodes may be labelled with names
	comments int
}

func (s *scribbler) pick(texts ...string) string { return texts[s.IntN(len(texts))] }

func (s *scribbler) node() string {
	return fmt.Sprintf(s.pick("%s", "%s", `"%s"`, "<%s>", "%s:n"), s.pick("a", "b", "c", "d", "e", "f", "g"))
}

func (s *scribbler) space() string {
	if s.IntN(8) > 0 {
		return s.pick(" ", " ", "\n")
	}
	s.comments++
	return fmt.Sprintf(s.pick(" /* note%d */ ", " // note%d\n"), s.comments)
}

func (s *scribbler) subgraph(depth int) string {
	opening := s.pick("{", "subgraph s {", fmt.Sprintf("subgraph cluster_%d {", depth))
	return opening + s.statements(s.IntN(3), depth+1) + "}"
}

func (s *scribbler) end(depth int) string {
	if depth < 2 && s.IntN(6) == 0 {
		return s.subgraph(depth)
	}
	return s.node()
}

func (s *scribbler) statements(n, depth int) (text string) {
	for range n {
		switch s.IntN(12) {
		case 0:
			text += s.pick("node [color=blue]", "node [shape=record]", "edge [color=green]",
				"edge [style=invis]; a -> b; edge [style=solid]", "edge [label=yes]")
		case 1, 2:
			text += s.node() + s.pick("", ", "+s.node()) + s.pick("", " [color=red]")
		case 3:
			text += s.node()
			if s.titles {
				text += " [label=" + s.pick("c", `"c\nx = 1"`, `"a \"b\" & c\ny\\"`, "<<b>7</b><br/>z>") + "]"
			}
		case 4:
			text += s.subgraph(depth)
		default:
			text += s.end(depth) + s.space() + "->" + s.space() + s.end(depth)
			if s.IntN(3) == 0 {
				text += " -> " + s.end(depth)
			}
			text += s.pick("", "", " [color=red]", " [label=no]", ` [label="x > 0"]`, " [label=7]", " [key=k]")
		}
		text += ";" + s.space()
	}
	return text
}

func scribble(seed int, titles bool) string {
	s := scribbler{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), titles: titles}
	text := "digraph { a -> b; " + s.statements(10, 0) + "}\n"
	if s.IntN(3) == 0 { // Graphviz forgets to be strict about edges with a key
		return "strict " + strings.ReplaceAll(text, " [key=k]", "")
	}
	return text
}

// A drawing is a graph as Graphviz reads it.
type drawing struct {
	edges []string          // the visible ones, sorted
	looks map[string]string // of each node: its colour and its clusters
}

// An object is a subgraph or a node in Graphviz's JSON.
type object struct {
	Name, Color string
	Nodes       []int
}

// draw returns the drawing of each text.
func draw(t *testing.T, texts []string) []drawing {
	output := peertest.Run(t, []byte(strings.Join(texts, "")), "dot", "-q", "-Knop2", "-Npos=0,0", "-Tdot_json")
	decoder := json.NewDecoder(bytes.NewReader(output))
	drawings := make([]drawing, len(texts))
	for i := range drawings {
		var g struct {
			Subgraphs int `json:"_subgraph_cnt"`
			Objects   []object
			Edges     []struct {
				Tail, Head int
				Style      string
			}
		}
		if err := decoder.Decode(&g); err != nil {
			t.Fatal(err, texts[i])
		}
		d := drawing{looks: map[string]string{}}
		for _, n := range g.Objects[g.Subgraphs:] {
			d.looks[n.Name] = n.Color
		}
		subgraphs := g.Objects[:g.Subgraphs]
		slices.SortFunc(subgraphs, func(a, b object) int { return strings.Compare(a.Name, b.Name) })
		for _, sub := range subgraphs {
			for _, n := range sub.Nodes {
				if strings.HasPrefix(sub.Name, "cluster") {
					d.looks[g.Objects[n].Name] += " " + sub.Name
				}
			}
		}
		for _, e := range g.Edges {
			if e.Style != "invis" {
				d.edges = append(d.edges, g.Objects[e.Tail].Name+">"+g.Objects[e.Head].Name)
			}
		}
		slices.Sort(d.edges)
		drawings[i] = d
	}
	return drawings
}

func namedEdges(f *ir.Func) (all []string) {
	for b := range f.Blocks() {
		for _, in := range b.Instrs[b.BodyEnd():] {
			for _, to := range in.Targets {
				all = append(all, f.Label(b.ID)+">"+f.Label(to))
			}
		}
	}
	slices.Sort(all)
	return all
}

func TestEdgesAreThoseOfGraphviz(t *testing.T) {
	var texts []string
	for seed := range peertest.Scale(200, 5000) {
		texts = append(texts, scribble(seed, false))
	}
	for i, want := range draw(t, texts) {
		if got := namedEdges(readDOT(t, texts[i]).Funcs[0]); !slices.Equal(got, want.edges) {
			t.Fatalf("%s\n got %s\nwant %s", texts[i], got, want.edges)
		}
	}
}

// listing returns all that a function says.
func listing(m *ir.Module) string {
	var lines []string
	f := m.Funcs[0]
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			parts := []string{m.Brief(f, in)}
			if in.Kind == ir.Plain {
				parts = append(parts, fmt.Sprintf("%#v", in.Op))
			}
			lines = append(lines, fmt.Sprint(f.Label(b.ID), in.Kind, parts))
		}
	}
	return strings.Join(lines, "\n")
}

// rewritten returns the program after some passes, and its text.
func rewritten(t *testing.T, text, list string) (*ir.Module, string) {
	calls, err := passes.Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	steps, err := passes.Run(t.Context(), timeline.Of(readDOT(t, text), "a.dot"), calls, passes.Options{})
	if err != nil {
		t.Fatal(err, text)
	}
	m, err := steps.At(steps.Len() - 1)
	if err != nil {
		t.Fatal(err)
	}
	written, err := m.Dialect.Write(m, ".dot")
	if err != nil {
		t.Fatal(err)
	}
	return m, string(written)
}

var passLists = []string{"structurize", "goto-elim,mem2reg,dce", "dce", "strip-merges,structurize,reg2mem"}

func TestWhatIsWrittenReadsBackAsTheSameProgram(t *testing.T) {
	notes := regexp.MustCompile(`note\d+`)
	for seed := range peertest.Scale(200, 5000) {
		text := scribble(seed, true)
		if _, written := rewritten(t, text, ""); written != text {
			t.Fatalf("%s\nis written unchanged as\n%s", text, written)
		}
		for round := range 2 { // the second reads what cfgstep wrote
			m, written := rewritten(t, text, passLists[(seed+3*round)%len(passLists)])
			if got, want := listing(readDOT(t, written)), listing(m); got != want {
				t.Fatalf("%s\nis written as\n%s\n got %s\nwant %s", text, written, got, want)
			}
			if !slices.Equal(notes.FindAllString(written, -1), notes.FindAllString(text, -1)) {
				t.Fatalf("%s\nloses comments in\n%s", text, written)
			}
			text = written
		}
	}
}

func TestWritingKeepsColoursAndClusters(t *testing.T) {
	var before, after []string
	var programs []*ir.Module
	for seed := range peertest.Scale(100, 2000) {
		text := scribble(seed, false)
		m, written := rewritten(t, text, passLists[seed%len(passLists)])
		before = append(before, text)
		after = append(after, written)
		programs = append(programs, m)
	}
	old := draw(t, before)
	for i, got := range draw(t, after) {
		if want := namedEdges(programs[i].Funcs[0]); !slices.Equal(got.edges, want) {
			t.Fatalf("%s\nhas the edges %s, want %s", after[i], got.edges, want)
		}
		for name, look := range got.looks {
			if want, existed := old[i].looks[name]; existed && look != want {
				t.Fatalf("%s is %q in\n%s\nand %q in\n%s", name, want, before[i], look, after[i])
			}
		}
	}
}

func TestAnEdgeKeepsItsAttributesWhenItIsRerouted(t *testing.T) {
	const text = `digraph { a -> b; a -> c; b -> c [color=red, label="x > 0"]; b -> d; c -> b; c -> d }`
	_, written := rewritten(t, text, "structurize")
	if !regexp.MustCompile(`b -> "\w+" \[color=red, label="x > 0", cfgstep=T\]`).MatchString(written) {
		t.Error(written)
	}
}
