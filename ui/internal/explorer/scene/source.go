package scene

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// locate finds the source lines of the main side. Where that takes a compiler,
// it waits until there is a problem to place or the user asks for them.
func (s *Scene) locate(prev *Scene) {
	side := s.Side()
	if side.Func == nil {
		return
	}
	side.Sources = source.At(side.Steps, side.Step, prev.held.Sources)
	side.linesPending = side.Sources.Compiles() && s.View != Source && len(side.Problems) == 0
	if !side.linesPending {
		side.lines = side.Sources.Func(side.Func)
		side.sourceOf(LabelOf(side.Func.Entry())) // reads the file now, off the loop
	}
}

// Tabs returns how many of the views are on offer.
func (s *Scene) Tabs() View {
	if side := s.Side(); s.View == Source || side.lines != nil || side.linesPending {
		return Views
	}
	return Source
}

// sourceOf returns a sentence that gives the source line of a block or an instruction, if it has one.
func (s *Side) sourceOf(at listing.Row) theme.Line {
	if at.Instr != listing.NoInstr {
		return quote(s.lines.Of(at.Instr))
	}
	if at.Block == ir.NoBlock {
		return nil
	}
	return quote(s.lines.OfBlock(s.Func.Block(at.Block)))
}

func quote(line source.Line) theme.Line {
	const longest = 80
	if line.Number == 0 {
		return nil
	}
	text := theme.Text(" "+line.String(), theme.Keyword)
	if code := strings.TrimSpace(listing.SourceText(line.Text())); code != "" {
		text = append(text, theme.Text(" "+code, theme.Dim).Clip(longest)...)
	}
	return text
}
