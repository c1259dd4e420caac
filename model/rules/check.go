// Package rules checks control flow: the shape of blocks, phis and dominance
// in every language, and SPIR-V's rules of structure where they apply.
//
// An error is what spirv-val or LLVM's verifier rejects, or what leaves
// the lanes of AMDGPU switched off. What only the
// specification forbids is a warning. A check has three stages:
//
//   - The checker finds each violation of a rule.
//   - The blamer groups those that one wrong edge or declaration explains.
//   - The adviser tries the fixes that the other two proposed.
package rules

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// Severity says whether a problem makes a module invalid.
type Severity uint8

// The severities.
const (
	Error   Severity = iota // validators reject it
	Warning                 // only the specification forbids it
)

func (s Severity) String() string { return [...]string{"error", "warning"}[s] }

// An Edge is a branch from one block to another.
type Edge struct{ From, To ir.BlockID }

// A Problem is one mistake. Its texts hold the file's names unescaped.
type Problem struct {
	Rule     string
	Severity Severity
	Func     string
	Line     int          // as ir.Instr.Line; 0 if passes made all that it names
	Source   ir.Position  // if the rule knows it more exactly than its instructions do
	Blocks   []ir.BlockID // the one to look at first, first; all are defined
	Edges    []Edge       // the guilty branches, the likeliest first
	Instrs   []ir.InstrID
	Brief    string // a few words to put on the edge or the block
	Message  string // the fault, then the sentence of Fix or else a general hint
	Fix      *Fix   // an edit that was tried and removes the problem, or nil
}

// Options change which rules apply.
type Options struct {
	Structured bool // apply the rules of structure whatever the profile says
}

func (opt Options) profile(m *ir.Module, f *ir.Func) ir.Profile {
	profile := m.Dialect.Profile(m, f)
	profile.Structured = profile.Structured || opt.Structured
	return profile
}

// Check returns the problems of every function, in file order.
func Check(m *ir.Module, opt Options) []Problem {
	var problems []Problem
	for _, f := range m.Funcs {
		problems = append(problems, CheckFunc(m, flow.Analyze(f), opt)...)
	}
	return problems
}

// CheckFunc returns the problems of one function of m, in the file order of
// their first blocks. Of a partial function it reports only what no missing
// block could explain.
func CheckFunc(m *ir.Module, x *flow.Facts, opt Options) []Problem {
	profile := opt.profile(m, x.Func)
	if profile.Unchecked {
		return nil
	}
	c := newChecker(m, x, profile)
	c.checkGraph()
	c.found = blame(c)
	c.checkBlocks()
	advise(c, c.found)

	problems := slices.Grow([]Problem(nil), len(c.found))
	for _, p := range c.found {
		problems = append(problems, c.finish(p))
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(c.firstPlace(a), c.firstPlace(b)), cmp.Compare(a.Line, b.Line))
	})
	return problems
}

// Broken returns the sorted ids of the rules that one function of m breaks,
// warnings aside. It is empty exactly when CheckFunc finds no error. It is the
// cheaper of the two, since it neither looks for causes nor describes them.
func Broken(m *ir.Module, x *flow.Facts, opt Options) []string {
	profile := opt.profile(m, x.Func)
	if profile.Unchecked {
		return nil
	}
	c := newChecker(m, x, profile)
	c.keysOnly = true
	c.checkGraph()
	c.checkBlocks()
	var ids []string
	for k := range c.seen {
		if k.severity == Error && !slices.Contains(ids, k.rule) {
			ids = append(ids, k.rule)
		}
	}
	slices.Sort(ids)
	return ids
}

// Errors counts the problems that are errors.
func Errors(problems []Problem) int {
	n := 0
	for _, p := range problems {
		if p.Severity == Error {
			n++
		}
	}
	return n
}

// A checker finds the violations in one function. It notes suspects and candidate fixes on them, and tries none.
type checker struct {
	m       *ir.Module
	f       *ir.Func
	x       *flow.Facts
	profile ir.Profile

	found []*finding
	seen  map[key]*finding // the values are nil if keysOnly is set

	keysOnly bool // violations are recorded, and not described
	gaps     gaps

	place      []int32      // by block: its index in the file
	badTerm    []bool       // by block: its terminator is wrong, so its true successors are unknown
	mergeOf    []ir.BlockID // by block: the header that declares it as merge
	continueOf []ir.BlockID // by block: the loop header that declares it as continue target

	// by header of a cycle that lacks a loop merge: its likely continue target
	undeclaredLoops map[ir.BlockID]ir.BlockID
	likelyMerges    map[ir.BlockID]ir.BlockID // by header that lacks a declaration: its likely merge
}

// gaps are what was taken out of a function on purpose. What follows directly from them is no violation.
type gaps struct {
	branch  bool                // some branch leads nowhere
	headers map[ir.BlockID]bool // these lack their declaration
}

func newChecker(m *ir.Module, x *flow.Facts, profile ir.Profile) *checker {
	n := len(x.Func.Labels)
	c := &checker{m: m, f: x.Func, x: x, profile: profile, seen: map[key]*finding{},
		place: make([]int32, n), badTerm: make([]bool, n), mergeOf: noBlocks(n), continueOf: noBlocks(n),
		undeclaredLoops: map[ir.BlockID]ir.BlockID{}, likelyMerges: map[ir.BlockID]ir.BlockID{}}
	for i, b := range x.Graph().Blocks {
		c.place[b] = int32(i)
	}
	return c
}

func noBlocks(n int) []ir.BlockID { return slices.Repeat([]ir.BlockID{ir.NoBlock}, n) }

// checkGraph applies the rules that one wrong edge or declaration can break.
func (c *checker) checkGraph() {
	for b := range c.f.Blocks() {
		c.checkTargets(b)
		c.checkDeclarations(b)
	}
	if !c.f.Partial {
		if c.profile.Structured {
			c.checkStructure()
		}
		if c.profile.Reconverges {
			c.checkJoins()
		}
		if c.profile.Ordered {
			c.checkOrder()
		}
	}
	c.checkPhiParents()
	c.checkUses()
}

// has reports whether a violation was found.
func (c *checker) has(k key) bool {
	_, found := c.seen[k]
	return found
}

func (c *checker) firstPlace(p Problem) int32 {
	if len(p.Blocks) == 0 {
		return -1
	}
	return c.place[p.Blocks[0]]
}

func (c *checker) defined(b ir.BlockID) bool { return c.f.Block(b) != nil }

// isDeclaredTarget reports whether b is declared as a merge or a continue target.
func (c *checker) isDeclaredTarget(b ir.BlockID) bool {
	return c.mergeOf[b] != ir.NoBlock || c.continueOf[b] != ir.NoBlock
}

func (c *checker) term(b ir.BlockID) *ir.Instr { return c.f.Block(b).Term() }

// declaration returns the first merge declaration of b, or nil.
func (c *checker) declaration(b ir.BlockID) *ir.Instr {
	for _, decl := range c.f.Block(b).Merges() {
		return decl
	}
	return nil
}
