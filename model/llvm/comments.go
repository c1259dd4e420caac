package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/internal/comments"
)

// derivedComments start the comments in which LLVM restates the graph. An edit
// would make them wrong, so they are not kept.
var derivedComments = []string{"; preds = ", "; No predecessors!", oldLabel}

// commentsIn returns the comments of src[from:to], which holds no token and
// starts on the given line.
func commentsIn(src string, from, to int, line int32) (list []comments.Comment) {
	for {
		start := from
		for start < to && src[start] != ';' && src[start] != '/' {
			start++
		}
		if start == to {
			return list
		}
		line += int32(strings.Count(src[from:start], "\n"))
		text, _, _ := strings.Cut(src[start:to], "\n")
		if src[start] == '/' {
			inside := strings.Index(src[start+len("/*"):to], "*/")
			text = src[start : start+inside+len("/**/")]
		}
		from = start + len(text)
		if !slices.ContainsFunc(derivedComments, func(prefix string) bool { return strings.HasPrefix(text, prefix) }) {
			list = append(list, comments.At(src, start, from, line))
		}
		line += int32(strings.Count(text, "\n"))
	}
}

// endStatement is called after each top-level statement, and at the start of a
// piece. It returns the comments inside the statement and on its last line. The
// lines from there to the next statement become that one's lead.
func (r *reader) endStatement() []comments.Comment {
	own := slices.DeleteFunc(r.comments, func(c comments.Comment) bool { return r.prevEnd == 0 || c.Line > r.prevLine })
	r.comments = nil
	gap := r.src[r.prevEnd:r.tok.pos]
	if r.prevEnd > 0 {
		gap = afterLineEnd(gap)
	}
	r.lead = strings.ReplaceAll(strings.TrimRight(gap, " \t"), "\r\n", "\n")
	if r.lead != "" && !strings.HasSuffix(r.lead, "\n") {
		r.lead += "\n"
	}
	return own
}

// afterLineEnd returns what follows the first line of white space and comments.
// A block comment that starts on that line counts as a part of it.
func afterLineEnd(gap string) string {
	first, rest, _ := strings.Cut(gap, "\n")
	if !strings.HasPrefix(strings.TrimLeft(first, " \t"), "/*") {
		return rest
	}
	_, rest, _ = strings.Cut(gap[strings.Index(gap, "/*")+len("/*"):], "*/")
	if strings.Contains(gap[:len(gap)-len(rest)], "\n") {
		return strings.TrimLeft(rest, " \t\r\n")
	}
	return afterLineEnd(rest)
}
