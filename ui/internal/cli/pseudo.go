package cli

import (
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

func (a *app) pseudo(s subject) *listing.Listing {
	return listing.Pseudo(s.m, s.Facts, listing.Options{Native: s.native, Debug: s.debug, Width: a.width(), Step: s.step})
}

func (a *app) showPseudo(s subject) error {
	code := a.pseudo(s)
	for i := range code.Len() {
		a.print(code.Line(i))
	}
	return nil
}

func (a *app) emitPseudo(s subject) error {
	type record struct {
		Function string `json:"function"`
		Block    string `json:"block"`
		Text     string `json:"text"`
	}
	code := a.pseudo(s)
	for i := 1; i < code.Len(); i++ {
		r := record{Function: s.Func.Name, Text: code.Line(i).String()}
		if b := code.Row(i).Block; b != ir.NoBlock {
			r.Block = s.Func.Label(b)
		}
		if err := emit(a, r); err != nil {
			return err
		}
	}
	return nil
}
