package sem_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/sem"
)

// Each program in testdata has its lowering beside it, in a file that ends in .sem.
func TestLoweringAsText(t *testing.T) {
	goldens, err := filepath.Glob("testdata/*.sem")
	if err != nil || len(goldens) == 0 {
		t.Fatal("there are no cases:", err)
	}
	for _, golden := range goldens {
		t.Run(filepath.Base(golden), func(t *testing.T) {
			path := strings.TrimSuffix(golden, ".sem")
			steps, err := load.Timeline(t.Context(), []load.Input{{Name: path, Data: peertest.Read(t, path)}},
				load.Options{})
			if err != nil {
				t.Fatal(err)
			}
			m, err := steps.At(0)
			if err != nil {
				t.Fatal(err)
			}
			p, err := sem.NewProgram(m)
			if err != nil {
				t.Fatal(err)
			}
			r := p.Lower(p.Entries()[0])
			texts := []string{p.Text(r.Start)}
			for _, fn := range r.Funcs {
				texts = append(texts, p.Text(fn))
			}
			peertest.Golden(t, golden, strings.Join(texts, "\n"))
		})
	}
}
