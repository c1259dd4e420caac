package export

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

var hostile = []string{
	`a"]; evil -> x [label="`, `back\slash\l\N`, "<script>alert(1)</script>", "&amp; #35; &#35;", "```", "**bold** _it_ [l](x)",
	"1. item", "- item", "$$x^2$$", "%%{init}%%", "end", "a --> b", "|{record}|", "漢字 😀", "\x1b[2J\nnext",
}

// ring returns a diagram that has each text as a line of a box and on an edge.
func ring() *graph.Diagram {
	d := &graph.Diagram{Name: hostile[0]}
	for i, text := range hostile {
		d.Boxes = append(d.Boxes, graph.Box{Block: ir.BlockID(i), Title: "b", Lines: []theme.Line{theme.Text(text, theme.Plain)}})
		d.Edges = append(d.Edges, graph.Edge{From: i, To: (i + 1) % len(hostile), Note: theme.Inert(text)})
	}
	return d
}

func TestGraphvizDrawsNamesAsText(t *testing.T) {
	var out bytes.Buffer
	if err := DOT(&out, &ir.Module{}, nil, ring(), nil); err != nil {
		t.Fatal(err)
	}
	type drawn struct {
		Label []struct{ Text string } `json:"_ldraw_"`
	}
	var picture struct{ Objects, Edges []drawn }
	if err := json.Unmarshal(peertest.Run(t, out.Bytes(), "dot", "-Tjson"), &picture); err != nil {
		t.Fatal(err)
	}
	for _, things := range [][]drawn{picture.Objects, picture.Edges} {
		if len(things) != len(hostile) {
			t.Fatalf("dot draws %d things of %d:\n%s", len(things), len(hostile), &out)
		}
		for i, thing := range things {
			if got := thing.Label[len(thing.Label)-1].Text; got != theme.Inert(hostile[i]) {
				t.Errorf("%q is drawn as %q", hostile[i], got)
			}
		}
	}
}

func TestMermaidLabelsHoldNoMarkup(t *testing.T) {
	var out bytes.Buffer
	if _, err := Mermaid(&out, ring(), nil); err != nil {
		t.Fatal(err)
	}
	const text = `((?:[\pL\d ,.=+()😀-]|#\d+;)*)`
	statement, code := regexp.MustCompile(`^  b\d+(?:\["b<br>`+text+`"\]| -->\|"`+text+`"\| b\d+)$`), regexp.MustCompile(`#\d+;`)
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")[1:]
	for i, want := range slices.Concat(hostile, hostile) {
		parts := statement.FindStringSubmatch(lines[i])
		if parts == nil {
			t.Fatalf("%q gives the line %s", want, lines[i])
		}
		got := code.ReplaceAllStringFunc(parts[1]+parts[2], func(c string) string {
			n, _ := strconv.Atoi(c[1 : len(c)-1])
			return string(rune(n))
		})
		if got != theme.Inert(want) {
			t.Errorf("%q reads as %q", want, got)
		}
	}
}
