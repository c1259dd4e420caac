package spirv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

func mustRead[T string | []byte](t testing.TB, data T, env string) *ir.Module {
	t.Helper()
	m, err := Read([]byte(data), Options{TargetEnv: env})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustWrite(t testing.TB, m *ir.Module, form string) []byte {
	t.Helper()
	data, err := m.Dialect.Write(m, form)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func spirvAs(t testing.TB, text []byte, env string, more ...string) []byte {
	t.Helper()
	return peertest.Run(t, text, "spirv-as", append(more, "--target-env", env, "-o", "-", "-")...)
}

// sameButForIDs checks that two binaries have the same version and words once
// ids are renamed one to one.
func sameButForIDs(t testing.TB, got, want []byte) {
	t.Helper()
	if len(got) != len(want) || !bytes.Equal(got[:8], want[:8]) {
		t.Fatalf("got %d bytes that start %x, want %d that start %x", len(got), got[:8], len(want), want[:8])
	}
	e := newEncoder(mustRead(t, want, ""))
	forth, back, at := map[uint32]uint32{}, map[uint32]uint32{}, 4*headerWords
	newWalker(e).walk(func(int32, bool) {
		for i := -1; i < len(e.words); i, at = i+1, at+4 {
			g, w := binary.LittleEndian.Uint32(got[at:]), binary.LittleEndian.Uint32(want[at:])
			same := g == w
			if i >= 0 && e.symbols[i] != nil {
				if forth[g] == 0 && back[w] == 0 {
					forth[g], back[w] = w, g
				}
				same = forth[g] == w
			}
			if !same {
				t.Fatalf("word %d of %s at byte %d is %#x, want %#x", i+1, e.op, at, g, w)
			}
		}
	})
}

func swapped(data []byte) []byte {
	data = slices.Clone(data)
	for word := range slices.Chunk(data, 4) {
		slices.Reverse(word)
	}
	return data
}

// allTexts returns every instruction in both forms.
func allTexts(m *ir.Module) (texts []string) {
	for g := range m.Globals {
		m.Dialect.Type(m, ir.Global(g))
		texts = append(texts, m.Dialect.GlobalText(m, ir.Global(g)))
	}
	for _, d := range m.Decls {
		texts = append(texts, m.Dialect.Text(m, nil, d.Instr), m.Brief(nil, d.Instr))
	}
	for _, f := range m.Funcs {
		for in := range instructions(f) {
			m.Dialect.Repeatable(m, f, in)
			texts = append(texts, m.Dialect.Text(m, f, in), m.Brief(f, in))
		}
	}
	return texts
}

func TestCorpus(t *testing.T) {
	for _, file := range peertest.Corpus(t, "spirv") {
		t.Run(file.Name, func(t *testing.T) {
			data := peertest.Read(t, file.Path)
			isBinary := file.Form == "binary"
			if IsBinary(data) != isBinary || IsText(data) == isBinary {
				t.Errorf("%s is not recognised as such", file.Form)
			}
			m := mustRead(t, data, file.Env)
			if i := slices.IndexFunc(allTexts(m), func(text string) bool { return strings.Contains(text, "\n") }); i >= 0 {
				t.Errorf("%q is not on one line", allTexts(m)[i])
			}
			ours := mustWrite(t, m, binaryForm)
			if !isBinary {
				sameButForIDs(t, ours, spirvAs(t, data, file.Env))
			} else if !bytes.Equal(ours, data) {
				t.Fatal("the binary is not written back as it was")
			}
			if other := swapped(ours); !bytes.Equal(mustWrite(t, mustRead(t, other, ""), binaryForm), other) {
				t.Error("the other byte order is not written back as it was")
			}
			text := mustWrite(t, m, textForm)
			sameButForIDs(t, mustWrite(t, mustRead(t, text, ""), binaryForm), ours)
			sameButForIDs(t, spirvAs(t, text, fmt.Sprint("spv", dialectOf(m).version)), ours)
			if file.Verdict != "valid" {
				return
			}
			_, unversioned, _ := bytes.Cut(text, []byte("\n"))
			inferred := mustRead(t, unversioned, "")
			env := fmt.Sprint("spv", dialectOf(inferred).version)
			if err := peertest.Validate(t, mustWrite(t, inferred, binaryForm), env); err != nil {
				t.Errorf("with the inferred version %s: %v", env, err)
			}
		})
	}
}
