// Package source ties the instructions of a program to the lines of source code
// that they were compiled from. It reads debug information and files only when
// asked, and gives no line rather than a wrong one.
package source

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Line is a line of source code. Its Number is 0 if it is not known; File may
// then still say why.
type Line struct {
	File   *File
	Number int
}

// String returns file:line, or nothing if the line is not known.
func (l Line) String() string {
	if l.Number == 0 {
		return ""
	}
	return l.File.Name + ":" + strconv.Itoa(l.Number)
}

// Text returns the code on the line, if there is any to be had.
func (l Line) Text() string {
	if l.Number == 0 {
		return ""
	}
	text, _ := l.File.Line(l.Number)
	return text
}

// Lines holds the lines of one function by InstrID. It is nil if there is no debug information.
type Lines []Line

// Of returns the line of an instruction. One that a pass made has none.
func (ls Lines) Of(id ir.InstrID) Line {
	if id < 0 || int(id) >= len(ls) {
		return Line{}
	}
	return ls[id]
}

// OfBlock returns the first line in a block, which may be nil.
func (ls Lines) OfBlock(b *ir.Block) Line {
	if b == nil {
		return Line{}
	}
	for _, in := range b.Instrs {
		if line := ls.Of(in.ID); line.Number > 0 && in.Effect != ir.Debug && in.Effect != ir.Variable {
			return line
		}
	}
	return Line{}
}

// A Map gives the lines of a program that was read. Instructions keep their ids,
// so it also serves the steps that passes made from that. It is safe for concurrent use.
type Map struct {
	origin *timeline.Source
	read   func() (*ir.Module, error)

	mu     sync.Mutex
	locate func(name string) []ir.Position
	funcs  map[string]Lines
	files  map[ir.SourceFile]*File
	seen   map[*ir.SourceFile]*File
}

// At returns the map for a step. That is known, which may be nil, if it serves the step too.
func At(t *timeline.Timeline, step int, known *Map) *Map {
	n := t.Origin(step)
	origin := t.Step(n).Source
	if known != nil && known.origin == origin {
		return known
	}
	return &Map{
		origin: origin, read: func() (*ir.Module, error) { return t.At(n) },
		funcs: map[string]Lines{}, files: map[ir.SourceFile]*File{}, seen: map[*ir.SourceFile]*File{},
	}
}

// Compiles reports whether the first question for lines will run a compiler.
func (s *Map) Compiles() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.locate == nil && s.origin != nil && s.origin.Compilation != nil
}

// Func returns the lines of a function.
func (s *Map) Func(f *ir.Func) Lines {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines, ok := s.funcs[f.Name]
	if ok {
		return lines
	}
	if s.locate == nil {
		s.locate = s.locator()
	}
	positions := s.locate(f.Name)
	lines = slices.Grow(lines, len(positions))
	for _, at := range positions {
		lines = append(lines, s.line(at))
	}
	s.funcs[f.Name] = lines
	return lines
}

// Problem returns the line of a problem of f: that of an instruction that it
// names, or else of a guilty branch, or else of a block.
func (s *Map) Problem(f *ir.Func, p rules.Problem) Line {
	lines := s.Func(f)
	if p.Source.File != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.line(p.Source)
	}
	ids := slices.Clone(p.Instrs)
	for _, e := range p.Edges {
		if b := f.Block(e.From); b != nil && b.Term() != nil {
			ids = append(ids, b.Term().ID)
		}
	}
	for _, id := range ids {
		if line := lines.Of(id); line.Number > 0 {
			return line
		}
	}
	if len(p.Blocks) == 0 {
		return Line{}
	}
	return lines.OfBlock(f.Block(p.Blocks[0]))
}

func (s *Map) locator() func(name string) []ir.Position {
	m, err := s.read()
	if err != nil || s.origin == nil {
		return locatorOf(nil)
	}
	if s.origin.Compilation == nil {
		return locatorOf(m)
	}
	return recompiled(m, s.origin.Compilation)
}

// locatorOf reads the debug information of m, which may be nil.
func locatorOf(m *ir.Module) func(name string) []ir.Position {
	var dialect ir.Locator
	if m != nil {
		dialect, _ = m.Dialect.(ir.Locator)
	}
	if dialect == nil {
		return func(string) []ir.Position { return nil }
	}
	locate, funcs := dialect.Locate(m), funcsByName(m)
	return func(name string) []ir.Position {
		if funcs[name] == nil {
			return nil
		}
		return locate(funcs[name])
	}
}

func funcsByName(m *ir.Module) map[string]*ir.Func {
	funcs := make(map[string]*ir.Func, len(m.Funcs))
	for _, f := range m.Funcs {
		funcs[f.Name] = cmp.Or(funcs[f.Name], f)
	}
	return funcs
}

func (s *Map) line(at ir.Position) Line {
	if at.File == nil {
		return Line{}
	}
	file := s.seen[at.File]
	if file == nil {
		if s.files[*at.File] == nil {
			s.files[*at.File] = newFile(*at.File, filepath.Dir(s.origin.File))
		}
		file = s.files[*at.File]
		s.seen[at.File] = file
	}
	if at.Line > 0 {
		return Line{file, int(at.Line)}
	}
	return Line{file, file.lineAt(int(at.Offset), at.Excerpt)}
}
