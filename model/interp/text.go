package interp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// LaneList writes rising lanes in short, as 0-3, 6.
func LaneList(lanes []int) string {
	var parts []string
	for i := 0; i < len(lanes); {
		end := i
		for end+1 < len(lanes) && lanes[end+1] == lanes[end]+1 {
			end++
		}
		if end-i < 2 {
			parts, i = append(parts, fmt.Sprint(lanes[i])), i+1
		} else {
			parts, i = append(parts, fmt.Sprintf("%d-%d", lanes[i], lanes[end])), end+1
		}
	}
	return strings.Join(parts, ", ")
}

// addressText returns an address as the object that it lies in, and an offset.
func (p *Program) addressText(address uint64) string {
	id, text := sem.ObjectOf(address), ""
	switch v := p.ByID[id]; {
	case address == 0:
		return "null"
	case v != nil:
		text = "&" + v.Name
	case address == SameAsArgument:
		return argumentSpelling
	case sem.FirstUnnamed <= id && id <= sem.LastUnnamed:
		text = "&unnamed"
	default:
		text = fmt.Sprint("&memory", id)
	}
	if offset := sem.OffsetOf(address); offset != 0 {
		text += fmt.Sprintf("%+d", offset)
	}
	return text
}

// numberText returns a scalar as an input is written: unsigned, or with a point.
func numberText(s sem.Scalar, cells []sem.Cell) string {
	switch {
	case s.IsFloat():
		text := strconv.FormatFloat(s.Decode(cells[0].Bits), 'g', -1, max(s.Bits, 32))
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return text
	case s.Bits > 64:
		return sem.BigOf(cells).String()
	}
	return strconv.FormatUint(cells[0].Bits, 10)
}

// ScalarText returns a scalar as text.
func (p *Program) ScalarText(s sem.Scalar, cells []sem.Cell) string {
	switch all := sem.Summary(cells); {
	case all.IsPoison():
		return "poison"
	case all.Undef == sem.Mask(min(s.Bits, 64)):
		return "undefined"
	case all.Undef != 0:
		return numberText(s, cells) + " (partly undefined)"
	case s.Kind == sem.Pointer:
		return p.addressText(cells[0].Bits)
	}
	return numberText(s, cells)
}

// scalarTexts returns each scalar of a value as text.
func (p *Program) scalarTexts(t sem.Type, cells []sem.Cell) []string {
	texts := make([]string, len(t))
	for i, s := range t {
		texts[i], cells = p.ScalarText(s, cells[:s.Limbs()]), cells[s.Limbs():]
	}
	return texts
}

// ValueText returns a value as text, cut short if it is long.
func (p *Program) ValueText(t sem.Type, cells []sem.Cell) string {
	const most = 16
	texts := p.scalarTexts(t[:min(len(t), most)], cells)
	if len(t) == 1 {
		return texts[0]
	}
	if len(t) > most {
		texts = append(texts, "…")
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// EventText returns an event as a call.
func (p *Program) EventText(e Event) string {
	switch len(e.Types) {
	case 0:
		return e.Name
	case 1:
		return e.Name + "(" + p.ValueText(e.Types, e.Args) + ")"
	}
	return e.Name + p.ValueText(e.Types, e.Args)
}
