package shape

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Write returns the file that m was read from, changed only where m differs.
// It reads back as the same blocks, code, edges and merges.
func (d dotDialect) Write(m *ir.Module, form string) ([]byte, error) {
	if form != ".dot" {
		return nil, fmt.Errorf("a graph is written as .dot, not as %s", form)
	}
	funcs := map[string]*ir.Func{}
	for _, f := range m.Funcs {
		funcs[f.Name] = f
	}
	var patches []patch
	for _, g := range d.file.graphs {
		changed := slices.ContainsFunc(g.funcs, func(old funcSource) bool { return funcs[old.f.Name] != old.f })
		if !changed {
			continue
		}
		if f := funcs[g.funcs[0].f.Name]; f != nil && g.author != bySPIRVCFG {
			patches = append(patches, newRewriter(d.file, g.graph, g.funcs[0], m, f).rewrite()...)
			continue
		}
		// To spirv-cfg the order and the styles have meanings that new nodes cannot keep.
		var graphs [][]byte
		for _, old := range g.funcs {
			if f := funcs[old.f.Name]; f != nil {
				graphs = append(graphs, writeAfresh(m, f))
			}
		}
		patches = append(patches, patch{g.span, string(bytes.Join(graphs, []byte("\n")))})
	}
	return applyPatches(d.file.text, patches), nil
}

// writeAfresh returns a digraph for f alone, by adding f to an empty one.
func writeAfresh(m *ir.Module, f *ir.Func) []byte {
	text := fmt.Appendf(nil, "digraph %s {\n  node [shape=box];\n}", quoteID(escapeID(f.Name)))
	graphs, _ := parse(text, 0) // the text is well formed
	return applyPatches(text, newRewriter(&dotFile{text: text}, graphs[0], funcSource{}, m, f).rewrite())
}

// A patch replaces a span of text.
type patch struct {
	span
	text string
}

// applyPatches returns text with some patches, which must not overlap.
func applyPatches(text []byte, patches []patch) []byte {
	slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out []byte
	done := 0
	for _, p := range patches {
		out = append(out, text[done:p.start]...)
		out = append(out, p.text...)
		done = p.end
	}
	return append(out, text[done:]...)
}

// escapeID returns the id that is read as a name.
func escapeID(name string) string { return strings.ReplaceAll(name, `\`, `\\`) }

// quoteID returns an id as a token.
func quoteID(id string) string { return `"` + strings.ReplaceAll(id, `"`, `\"`) + `"` }

// quoteLines returns the string that a label reads as these lines.
func quoteLines(lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		for _, r := range line {
			switch {
			case r == '\\' || r == '"':
				out.WriteString(`\` + string(r))
			case r == '&':
				out.WriteString("&amp;")
			case !unicode.IsPrint(r):
				fmt.Fprintf(&out, "&#%d;", r)
			default:
				out.WriteRune(r)
			}
		}
		out.WriteString(`\l`)
	}
	return `"` + out.String() + `"`
}

// nodeText returns the string that gives a node the name and the code of b.
func nodeText(m *ir.Module, f *ir.Func, b *ir.Block) string {
	return quoteLines(slices.Concat([]string{f.Label(b.ID)}, codeLines(m, f, b)))
}

// plainJump stands in ownAttr for an edge without a role, since an empty value counts as none.
const plainJump = "goto"

// PictureAttrs returns the attributes by which a picture of b, whatever its
// labels say, reads back as b: one for its node, and one for the edge to each
// successor. Merge declarations are left out, since a picture has no edges for them.
func (dotDialect) PictureAttrs(m *ir.Module, f *ir.Func, b *ir.Block) (node string, edges map[ir.BlockID]string) {
	roles := map[ir.BlockID][]string{}
	for _, x := range exitsOf(m, f, b) {
		if !x.declares() {
			roles[x.to] = append(roles[x.to], cmp.Or(string(x.role), plainJump))
		}
	}
	edges = map[ir.BlockID]string{}
	for to, list := range roles {
		edges[to] = ownAttr + "=" + quoteID(strings.Join(list, ","))
	}
	return ownAttr + "=" + nodeText(m, f, b), edges
}
