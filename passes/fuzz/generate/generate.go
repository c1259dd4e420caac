// Package generate writes programs whose result records the path that they took.
// Each is defined and ends on every input.
//
// A program is first a graph of blocks with code on a few variables, in no
// language. Most then have their variables promoted to phis, and a printer
// writes them in one form. The generator uses none of the passes, so that it can test them.
package generate

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// A Form is a kind of file. It is also the extension, without the dot.
type Form string

// The forms.
const (
	LLVM       Form = "ll"        // a function f of two integers
	VulkanLLVM Form = "vulkan.ll" // a compute shader for llc's SPIR-V target
	Binary     Form = "spv"
	Assembly   Form = "spvasm"
	DOT        Form = "dot" // only the graph
)

// IsSPIRV reports whether only structured programs are valid in the form.
func (f Form) IsSPIRV() bool { return f == Binary || f == Assembly }

// A Shape is a kind of control flow.
type Shape string

// The shapes. In SPIR-V only a structured program has merge declarations; the
// others are inputs for a structurizer.
const (
	Structured  Shape = "structured"  // ifs, counted loops, switches, early exits and calls
	Reducible   Shape = "reducible"   // any jumps, but each loop has one entry
	Irreducible Shape = "irreducible" // some loop has several
)

// Forms and Shapes list the choices.
var (
	Forms  = []Form{LLVM, VulkanLLVM, Binary, Assembly, DOT}
	Shapes = []Shape{Structured, Reducible, Irreducible}
)

// The range of Options.Blocks. No irreducible graph with an exit is smaller.
const (
	FewestBlocks = 4
	MostBlocks   = 1000
)

// Options choose a sequence of programs.
type Options struct {
	Form     Form
	Shape    Shape // empty for all in which the form is valid and defined
	Blocks   int   // the most in one program
	Seed     uint64
	Subgroup bool // run several lanes, and record which of them meet
}

// A Generator gives the programs of one sequence. It is safe for concurrent use.
type Generator struct {
	Options
	shapes []Shape
	small  []smallGraph
}

// New returns the generator for some options, or says which is wrong.
func New(opt Options) (*Generator, error) {
	switch {
	case !slices.Contains(Forms, opt.Form):
		return nil, fmt.Errorf("unknown form %q; the forms are %s", opt.Form, list(Forms))
	case opt.Shape != "" && !slices.Contains(Shapes, opt.Shape):
		return nil, fmt.Errorf("unknown shape %q; the shapes are %s", opt.Shape, list(Shapes))
	case opt.Blocks < FewestBlocks || opt.Blocks > MostBlocks:
		return nil, fmt.Errorf("the number of blocks must be from %d to %d", FewestBlocks, MostBlocks)
	case opt.Subgroup && (opt.Form == LLVM || opt.Form == DOT):
		return nil, fmt.Errorf("subgroup operations need a shader, so the form must be one of %s",
			list([]Form{VulkanLLVM, Binary, Assembly}))
	}
	g := &Generator{Options: opt, shapes: Shapes}
	if opt.Shape != "" {
		g.shapes = []Shape{opt.Shape}
	} else if opt.Form.IsSPIRV() || opt.Subgroup {
		g.shapes = []Shape{Structured}
	}
	g.small = smallGraphs(g.shapes, opt.Blocks)
	return g, nil
}

func list[T ~string](choices []T) string {
	return strings.Join(phrase.Each(choices, func(c T) string { return string(c) }), ", ")
}

// Small returns how many programs it takes to go through every small graph.
func (g *Generator) Small() int { return len(g.small) }

// Program returns the file of program n, from 0. It depends only on n and the options.
func (g *Generator) Program(n int) (load.Input, error) {
	p := g.program(n)
	file := load.Input{Name: fmt.Sprintf("%d-%06d.%s", g.Seed, n, g.Form)}
	switch g.Form {
	case LLVM, VulkanLLVM:
		file.Data = printLLVM(p, g.Form == VulkanLLVM)
	case Assembly, Binary:
		file.Data = printSPIRV(p)
	case DOT:
		file.Data = printDOT(p)
	}
	if g.Form == Binary {
		return assemble(file)
	}
	return file, nil
}

func assemble(file load.Input) (load.Input, error) {
	t, err := load.Timeline(context.Background(), []load.Input{file}, load.Options{})
	if err != nil {
		return file, err
	}
	m, err := t.At(0)
	if err != nil {
		return file, err
	}
	file.Data, err = m.Dialect.Write(m, "."+string(Binary))
	return file, err
}

func (g *Generator) program(n int) *program {
	rng := rand.New(rand.NewPCG(g.Seed, uint64(n)))
	p := &program{subgroup: g.Subgroup, signed: rng.IntN(2) == 0}
	b := newBuilder(p, rng)
	if n < len(g.small) {
		g.small[n].build(b)
	} else {
		b.seeded(g.shapes[n%len(g.shapes)], g.Blocks)
	}
	p.main = b.function
	if rng.IntN(4) > 0 {
		for _, f := range p.functions() {
			f.promote()
		}
	}
	return p
}

// seeded builds a program with up to some number of blocks.
func (b *builder) seeded(shape Shape, most int) {
	fewest := max(most/3, FewestBlocks)
	blocks := fewest + b.rng.IntN(most-fewest+1)
	b.varied = true
	if shape != Structured {
		b.fromGraph(randomGraph(b.rng, blocks, shape))
		return
	}
	b.isTame = b.oneIn(2)
	b.isKernel = b.isTame && !b.program.subgroup && b.oneIn(3)
	if blocks >= 8 && !b.isKernel && b.oneIn(3) {
		share := 1 + b.rng.IntN(blocks/2)
		blocks -= share
		helper := newBuilder(b.program, b.rng)
		helper.varied, helper.isHelper = true, true
		helper.structured(b.rng.IntN, share)
		b.program.helper = helper.function
	}
	b.structured(b.rng.IntN, blocks)
}
