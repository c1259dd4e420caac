package load

// Splicing rebuilds the whole module at each step from dumps of its parts.
//
// A dump of the whole module supplies the globals, types and metadata until the
// next one. Into it goes each function's latest version up to the step. With
// dumps of the module at step 1, of f at step 2 and of g at step 3:
//
//	step 1   globals¹  f¹  g¹
//	step 2   globals¹  f²  g¹
//	step 3   globals¹  f²  g³
//
// The invariant is that a step's program depends only on the history, never on
// which steps were parsed before. The splicer reuses the last module that it
// parsed only when replacing some functions there gives the same result. Pieces
// keep the log's line numbers. A function from a dump of its own is marked as
// such, because its metadata numbers mean nothing in the module around it.

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/shape"
)

// upTo returns the versions that step n or an earlier one made.
func upTo(versions []version, n int) []version {
	return versions[:sort.Search(len(versions), func(i int) bool { return versions[i].step > n })]
}

// program returns what logTimeline needs to give each step its program. llc
// takes one function at a time through its last passes, so a step shows machine
// IR if its own function has come that far, and otherwise LLVM IR.
func (h *history) program() func(n int) (int, parser) {
	// By step, the last step up to it that has a new program in each language.
	lastIR, lastMachine := make([]int, len(h.entries)), make([]int, len(h.entries))
	hasIR := len(h.modules) > 0
	for _, f := range h.order {
		for _, v := range f.versions {
			lastIR[v.step] = v.step
			hasIR = true
		}
		for _, v := range f.machine {
			lastMachine[v.step] = v.step
		}
	}
	for _, d := range h.modules {
		lastIR[d.step] = d.step
	}
	for n := 1; n < len(lastIR); n++ {
		lastIR[n] = max(lastIR[n], lastIR[n-1])
		lastMachine[n] = max(lastMachine[n], lastMachine[n-1])
	}
	s := &splicer{history: h}
	return func(n int) (int, parser) {
		if f := h.funcs[h.entries[n].function]; !hasIR || f != nil && len(upTo(f.machine, n)) > 0 {
			return -1 - lastMachine[n], func() (*ir.Module, error) { return h.machineAt(n) }
		}
		return lastIR[n], func() (*ir.Module, error) { return s.moduleAt(n) }
	}
}

func (h *history) machineAt(n int) (*ir.Module, error) {
	var dumps []shape.Dump
	for _, f := range h.order {
		if v := upTo(f.machine, n); len(v) > 0 {
			dumps = append(dumps, shape.Dump{Text: v[len(v)-1].text, FirstLine: v[len(v)-1].skip})
		}
	}
	return shape.ReadMachine(dumps...)
}

// A splicer parses the LLVM IR of steps. Most differ from the one parsed last in
// a function or two, and then it reads only those.
type splicer struct {
	*history
	latest atomic.Pointer[parsed]
}

type parsed struct {
	step int
	m    *ir.Module
}

func (s *splicer) moduleAt(n int) (m *ir.Module, err error) {
	near := s.latest.Load()
	if pieces, ok := s.changesFrom(near, n); ok {
		m, err = llvm.Replace(near.m, pieces)
	} else {
		m, err = llvm.ReadPieces(s.piecesAt(n))
	}
	if err == nil && llvm.CanReplace(m) {
		s.latest.Store(&parsed{n, m})
	}
	return m, err
}

// changesFrom returns the functions that step n has in another version than a
// parsed step, if nothing else sets the two apart.
func (h *history) changesFrom(near *parsed, n int) (pieces []llvm.Piece, ok bool) {
	if near == nil || h.moduleIndexAt(near.step) != h.moduleIndexAt(n) {
		return nil, false
	}
	for _, f := range h.order {
		if len(upTo(f.versions, near.step)) != len(upTo(f.versions, n)) {
			now := h.piecesOf(f, n)
			if now == nil || h.piecesOf(f, near.step) == nil {
				return nil, false
			}
			if c, ok := h.inModuleDump(f, n); ok {
				now = []llvm.Piece{c.piece("")}
			}
			pieces = append(pieces, now...)
		}
	}
	return pieces, true
}

// inModuleDump returns f as the module dump of step n has it, if no later dump has changed it.
// Only that text fits that dump's metadata and attributes.
func (h *history) inModuleDump(f *function, n int) (code, bool) {
	versions := upTo(f.versions, n)
	if len(h.modules) == 0 || versions[len(versions)-1].step > h.modules[h.moduleIndexAt(n)].step {
		return code{}, false
	}
	for _, c := range splitDump(h.modules[h.moduleIndexAt(n)].excerpt).funcs {
		if c.name == f.name {
			return c, sameCode(c, versions[len(versions)-1].code)
		}
	}
	return code{}, false
}

// moduleIndexAt returns the index of the last module dump up to step n, or else 0.
func (h *history) moduleIndexAt(n int) int {
	return max(sort.Search(len(h.modules), func(i int) bool { return h.modules[i].step > n })-1, 0)
}

// piecesAt returns the module at step n: its module dump, with each function as it was then.
func (h *history) piecesAt(n int) []llvm.Piece {
	var pieces []llvm.Piece
	var base dump
	placed, spliced := map[*function]bool{}, false
	if len(h.modules) > 0 {
		base = splitDump(h.modules[h.moduleIndexAt(n)].excerpt)
	}
	for gap, c := range base.outside() {
		pieces = append(pieces, h.renumberAddresses(gap, base, n).piece(""))
		if f := h.funcs[c.name]; c.form != gone && !placed[f] {
			placed[f] = true
			if v := upTo(f.versions, n); len(v) > 0 && sameCode(v[len(v)-1].code, c) {
				pieces = append(pieces, c.piece(""))
			} else {
				pieces = append(pieces, h.piecesOf(f, n)...)
				spliced = true
			}
		}
	}
	known := len(pieces)
	for _, f := range h.order {
		if !placed[f] {
			pieces = append(pieces, h.piecesOf(f, n)...)
		}
	}
	if !spliced && len(pieces) == known {
		return []llvm.Piece{base.piece("")}
	}
	return pieces
}

// piecesOf returns f at step n. A loop comes after the last whole version, which gives it a type.
func (h *history) piecesOf(f *function, n int) []llvm.Piece {
	var pieces []llvm.Piece
	group := ""
	if len(h.modules) > 0 {
		group = h.modules[h.moduleIndexAt(n)].groups[f.name]
	}
	for _, v := range slices.Backward(upTo(f.versions, n)) {
		if v.form == whole || v.form == partial && pieces == nil {
			piece := v.piece(f.name)
			piece.Alone, piece.Group = true, group
			piece.Lines = v.lines
			pieces = slices.Insert(pieces, 0, piece)
		}
		if v.form != partial {
			break
		}
	}
	return pieces
}

func (e excerpt) piece(function string) llvm.Piece {
	return llvm.Piece{Text: e.text, FirstLine: e.skip, Func: function}
}
