package load

import (
	"slices"
	"sort"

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
	return func(n int) (int, parser) {
		if f := h.funcs[h.entries[n].function]; !hasIR || f != nil && len(upTo(f.machine, n)) > 0 {
			return -1 - lastMachine[n], func() (*ir.Module, error) { return h.machineAt(n) }
		}
		return lastIR[n], func() (*ir.Module, error) { return llvm.ReadPieces(h.piecesAt(n)) }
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

// piecesAt returns the module at step n: the last dump of a whole module, or
// else the first, with each function as it was at n.
func (h *history) piecesAt(n int) []llvm.Piece {
	var pieces []llvm.Piece
	var base dump
	placed, spliced := map[*function]bool{}, false
	if len(h.frames) > 0 {
		i := sort.Search(len(h.frames), func(i int) bool { return h.frames[i].step > n })
		base = splitDump(h.frames[max(i-1, 0)].excerpt)
	}
	for gap, c := range base.outside() {
		pieces = append(pieces, gap.piece(""))
		if f := h.funcs[c.name]; c.form != gone && !placed[f] {
			placed[f] = true
			if v := upTo(f.versions, n); len(v) > 0 && sameCode(v[len(v)-1].code, c) {
				pieces = append(pieces, c.piece(""))
			} else {
				pieces, spliced = append(pieces, f.piecesAt(n)...), true
			}
		}
	}
	known := len(pieces)
	for _, f := range h.order {
		if !placed[f] {
			pieces = append(pieces, f.piecesAt(n)...)
		}
	}
	if !spliced && len(pieces) == known {
		return []llvm.Piece{base.piece("")}
	}
	return pieces
}

// piecesAt returns f at step n. A loop comes after the last whole version, which gives it a type.
func (f *function) piecesAt(n int) []llvm.Piece {
	var pieces []llvm.Piece
	for _, v := range slices.Backward(upTo(f.versions, n)) {
		if v.form == whole || v.form == partial && pieces == nil {
			pieces = slices.Insert(pieces, 0, v.piece(f.name))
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
