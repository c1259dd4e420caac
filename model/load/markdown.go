package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A listing is a code block in a known format.
type listing struct {
	find
	block    codeBlock
	timeline *timeline.Timeline
	err      error
}

// listingsIn returns the code blocks to read. A report often has the source
// beside the compiler's output, so source code counts only if there is nothing else.
func listingsIn(blocks []codeBlock) []listing {
	var programs, sources []listing
	for _, block := range blocks {
		found, ok := locate(block.excerpt, "."+block.tag)
		switch {
		case !ok:
		case block.tag == "diff" && !found.log: // it mixes two programs
		case found.source != 0:
			sources = append(sources, listing{find: found, block: block})
		default:
			programs = append(programs, listing{find: found, block: block})
		}
	}
	if len(programs) > 0 {
		return programs
	}
	return sources
}

// openListings gives a step for each listing, or the steps of one that is a
// log. Those of one language stand together, so that each is compared with the
// one before. A listing with a syntax error is a step that cannot be read.
func openListings(
	ctx context.Context, name string, blocks []codeBlock, listings []listing, opt Options,
) (*timeline.Timeline, error) {
	rank := map[format]int{} // of each format in which a listing can be read
	for i := range listings {
		l := &listings[i]
		l.timeline, l.err = l.openTidily(ctx, name, opt)
		if l.err == nil {
			rank[l.format()] = cmp.Or(rank[l.format()], i+1)
		}
	}
	if len(rank) == 0 {
		return nil, slices.MaxFunc(listings, func(a, b listing) int { return len(a.text) - len(b.text) }).err
	}
	listings = slices.DeleteFunc(listings, func(l listing) bool { return rank[l.format()] == 0 && !l.isTagged() })
	place := func(l listing) int { return cmp.Or(rank[l.format()], len(blocks)+1) }
	slices.SortStableFunc(listings, func(a, b listing) int { return place(a) - place(b) })

	parts := make([]part, len(listings))
	for i, l := range listings {
		if l.err != nil {
			l.timeline = unreadableStep(name, l.err)
		}
		if step := l.timeline.Step(0); l.language != nil && len(listings) > 1 {
			step.Source.Line = l.skip + 1
			step.Reason = fmt.Sprintf("The listing at line %d of %s.", l.skip+1, name)
		}
		parts[i] = partAt(name, l.skip+1, l.text, l.timeline)
	}
	t := join(parts)
	addCaveat(t.Step(0).Source, blocksLeftOut(blocks, listings))
	return t, nil
}

// openTidily opens a listing, if need be without its colours and unusual white space.
func (l listing) openTidily(ctx context.Context, name string, opt Options) (*timeline.Timeline, error) {
	t, err := l.open(ctx, name, opt)
	if err == nil || l.language == nil {
		return t, err
	}
	l.text = plain(l.text)
	return l.open(ctx, name, opt)
}

// isTagged reports whether the fence names the language that the listing seems to be in.
func (l listing) isTagged() bool {
	if l.language == nil || l.block.tag == "" {
		return false
	}
	name := strings.ToLower(strings.ReplaceAll(l.language.name, "-", ""))
	return strings.HasPrefix(name, strings.ReplaceAll(l.block.tag, "-", "")) ||
		slices.Contains(l.language.extensions, "."+l.block.tag)
}

func unreadableStep(name string, err error) *timeline.Timeline {
	t := timeline.Of(nil, name)
	err = inFile(name, err)
	t.Step(0).Load = func() (*ir.Module, error) { return nil, err }
	return t
}

// blocksLeftOut returns the sentence that names the blocks which were not read, if any.
func blocksLeftOut(blocks []codeBlock, read []listing) string {
	isRead := map[int]bool{}
	for _, l := range read {
		isRead[l.block.skip] = true
	}
	others := slices.DeleteFunc(slices.Clone(blocks), func(b codeBlock) bool { return isRead[b.skip] })
	if len(others) == 0 {
		return ""
	}
	lines := phrase.Series(others, 6, func(b codeBlock) string { return strconv.Itoa(b.skip) })
	return fmt.Sprintf("Not read: the code %s at %s %s.",
		phrase.Noun(len(others), "block"), phrase.Noun(len(others), "line"), lines)
}
