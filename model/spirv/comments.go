package spirv

import (
	"github.com/cfgstep/cfgstep/model/internal/comments"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

// derivedComment matches the comments in which spirv-dis restates the binary:
// its header, and the offsets of instructions. An edit would make them wrong.
var derivedComment = lazy.Regexp(
	`^; *(SPIR-V|Version: 1\.\d+|Generator: .*; \d+|(Bound|Schema): \d+|0x[0-9a-f]{8}) *$`)

// commentsByFunction divides the comments of a text, so that those of a function
// go when it is deleted. A comment between two functions is the later one's.
func commentsByFunction(m *ir.Module, list []comments.Comment) map[ir.Global][]comments.Comment {
	if len(list) == 0 {
		return nil
	}
	owned := map[ir.Global][]comments.Comment{}
	take := func(owner ir.Global, lastLine int32) {
		for len(list) > 0 && list[0].Line <= lastLine {
			if !derivedComment().MatchString(list[0].Text) {
				owned[owner] = append(owned[owner], list[0])
			}
			list = list[1:]
		}
	}
	if len(m.Decls) > 0 {
		take(ir.NoGlobal, m.Decls[len(m.Decls)-1].Line)
	}
	for _, f := range m.Funcs {
		if len(f.Tail) > 0 {
			take(f.Global, f.Tail[len(f.Tail)-1].Line)
		}
	}
	if len(list) > 0 {
		take(ir.NoGlobal, list[len(list)-1].Line)
	}
	return owned
}

// placeComments ties the comments that were read to what is written of m.
func (d *dialect) placeComments(m *ir.Module) comments.Placement {
	if len(d.comments) == 0 {
		return comments.Placement{}
	}
	var list []comments.Comment
	for _, f := range m.Funcs {
		if f.Global != ir.NoGlobal {
			list = append(list, d.comments[f.Global]...)
		}
	}
	var lines []int32
	newWalker(newEncoder(m)).walk(func(line int32, _ bool) { lines = append(lines, line) })
	return comments.Place(append(list, d.comments[ir.NoGlobal]...), lines)
}
