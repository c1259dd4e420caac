package interp_test

import (
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// Whatever can be read can be run, traced and printed, and gives the same again.
func FuzzRun(f *testing.F) {
	for _, pattern := range []string{"cases/invalid_*", "cases/pair_sub*", "cases/llc_ok*.ll", "cases/opt_*"} {
		for _, path := range peertest.Cases(f, pattern) {
			f.Add(peertest.Read(f, path))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tl, err := load.Timeline(t.Context(), []load.Input{{Name: "input", Data: data}}, load.Options{})
		if err != nil {
			return
		}
		m, err := tl.At(0)
		if err != nil {
			return
		}
		p, err := interp.Load(m)
		if err != nil {
			return
		}
		for _, e := range p.Entries() {
			r, in := p.Routine(e.Name), interp.Seeded(3)
			trace, _ := r.Trace(t.Context(), in, 20_000)
			for _, v := range trace.Visits {
				for _, d := range v.Data(0) {
					if d.String() == "" {
						t.Errorf("%v has no text", d.Instr.Op)
					}
				}
			}
			if again, _ := r.Run(t.Context(), in, 20_000); trace.End == interp.Finished &&
				!slices.Equal(trace.Results(9), again.Results(9)) {
				t.Errorf("%v, and then %v", trace.Results(9), again.Results(9))
			}
		}
	})
}

// An input that is accepted comes back from its text unchanged.
func FuzzSettings(f *testing.F) {
	r := routine(f, []byte("define void @f(i8 %a, <2 x half> %b, i100 %c, double %d, ptr %p) {\n  ret void\n}\n"), "f")
	for _, seed := range [][2]string{
		{"arg0", "-128"}, {"arg1", "0.5,0x7e01"}, {"arg2", "-5"}, {"arg3", "1e300"},
		{"arg4", "1,-2.5,@-3,0xff,hex:0102"}, {"seed", "9"}, {"lanes", "4"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		in, err := r.Parse([]interp.Setting{{Name: name, Value: value}})
		if err != nil {
			return
		}
		text := r.Settings(in)
		if again, err := r.Parse(text); err != nil || !slices.Equal(text, r.Settings(again)) {
			t.Errorf("%v does not come back (%v)", text, err)
		}
	})
}

func TestCorpusStarts(t *testing.T) {
	for _, language := range []string{"spirv", "llvm"} {
		for i, file := range peertest.Corpus(t, language) {
			if i%peertest.Scale(4, 1) != 0 {
				continue
			}
			p, err := interp.Load(read(t, peertest.Read(t, file.Path)))
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range p.Entries() {
				result, _ := p.Routine(e.Name).Run(t.Context(), interp.Seeded(1), 100_000)
				if result.End == interp.Unsupported && language == "spirv" && file.Verdict == "valid" {
					t.Errorf("%s: %s", file.Name, result.Why)
				}
			}
		}
	}
}
