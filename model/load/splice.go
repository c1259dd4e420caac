package load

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
	hasIR := len(h.frames) > 0
	for _, f := range h.order {
		for _, v := range f.versions {
			lastIR[v.step], hasIR = v.step, true
		}
		for _, v := range f.machine {
			lastMachine[v.step] = v.step
		}
	}
	for _, fr := range h.frames {
		lastIR[fr.step] = fr.step
	}
	for n := 1; n < len(lastIR); n++ {
		lastIR[n], lastMachine[n] = max(lastIR[n], lastIR[n-1]), max(lastMachine[n], lastMachine[n-1])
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
	if near == nil || h.frameAt(near.step) != h.frameAt(n) {
		return nil, false
	}
	for _, f := range h.order {
		if len(upTo(f.versions, near.step)) != len(upTo(f.versions, n)) {
			now := h.piecesOf(f, n)
			if now == nil || h.piecesOf(f, near.step) == nil {
				return nil, false
			}
			if c, ok := h.inFrame(f, n); ok {
				now = []llvm.Piece{c.piece("")}
			}
			pieces = append(pieces, now...)
		}
	}
	return pieces, true
}

// inFrame returns f as the frame of step n has it, if no later dump has changed it.
// Only that text fits the frame's metadata and attributes.
func (h *history) inFrame(f *function, n int) (code, bool) {
	versions := upTo(f.versions, n)
	if len(h.frames) == 0 || versions[len(versions)-1].step > h.frames[h.frameAt(n)].step {
		return code{}, false
	}
	for _, c := range splitDump(h.frames[h.frameAt(n)].excerpt).funcs {
		if c.name == f.name {
			return c, sameCode(c, versions[len(versions)-1].code)
		}
	}
	return code{}, false
}

// frameAt returns the index of the last frame up to step n, or else 0.
func (h *history) frameAt(n int) int {
	return max(sort.Search(len(h.frames), func(i int) bool { return h.frames[i].step > n })-1, 0)
}

// piecesAt returns the module at step n: its frame, with each function as it was then.
func (h *history) piecesAt(n int) []llvm.Piece {
	var pieces []llvm.Piece
	var base dump
	placed, spliced := map[*function]bool{}, false
	if len(h.frames) > 0 {
		base = splitDump(h.frames[h.frameAt(n)].excerpt)
	}
	for gap, c := range base.outside() {
		pieces = append(pieces, h.readdress(gap, base, n).piece(""))
		if f := h.funcs[c.name]; c.form != gone && !placed[f] {
			placed[f] = true
			if v := upTo(f.versions, n); len(v) > 0 && sameCode(v[len(v)-1].code, c) {
				pieces = append(pieces, c.piece(""))
			} else {
				pieces, spliced = append(pieces, h.piecesOf(f, n)...), true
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
	if len(h.frames) > 0 {
		group = h.frames[h.frameAt(n)].groups[f.name]
	}
	for _, v := range slices.Backward(upTo(f.versions, n)) {
		if v.form == whole || v.form == partial && pieces == nil {
			piece := v.piece(f.name)
			piece.Alone, piece.Group = true, group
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
