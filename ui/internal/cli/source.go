package cli

import "github.com/cfgstep/cfgstep/ui/internal/listing"

func (a *app) showSource(s subject) error {
	a.print(listing.SourceCode(s.m, s.Func, s.sources, a.problems(s), a.width()).All()...)
	return nil
}

func (a *app) emitSource(s subject) error {
	type record struct {
		Function string   `json:"function"`
		Source   string   `json:"source"`
		Blocks   []string `json:"blocks"`
		Text     string   `json:"text"`
	}
	for _, line := range listing.SourceLines(s.m, s.Func, s.sources.Func(s.Func)) {
		if line.Number == 0 {
			continue
		}
		if err := emit(a, record{s.Func.Name, line.String(), labels(s.Func, line.Blocks), line.Text()}); err != nil {
			return err
		}
	}
	return nil
}
