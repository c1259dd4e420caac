package interp

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// A Setting is one line of an input as text.
//
// The name is that of an input, or seed, lanes or calls. The value is a list with
// commas: the scalars of an argument, or else words of 32 bits. A number with a
// point is a float, @N goes on at word N, and hex:DIGITS gives bytes. An item may
// be poison or undef. A pointer is null or &NAME+OFFSET, and takes two words.
type Setting struct{ Name, Value string }

// The settings that are not inputs.
const (
	SeedSetting  = "seed"
	LanesSetting = "lanes"
	CallsSetting = "calls"
)

// These end the name of a setting that gives the Shape of an object.
const (
	sizeSuffix     = ".size"
	constantSuffix = ".constant"
)

// argumentSpelling is that of SameAsArgument.
const argumentSpelling = "&argument"

// Settings returns an input as text, from which Parse makes it again.
func (r *Routine) Settings(in *Input) []Setting {
	r = r.calling(in.Calls)
	settings := r.parameterSettings(in)
	for places := in.Places(); len(places) > 0; {
		region, n := places[0].Region, 1
		for n < len(places) && places[n].Region == region {
			n++
		}
		if value := r.regionText(in, places[:n]); value != "" {
			settings = append(settings, Setting{region, value})
		}
		places = places[n:]
	}
	for i, s := range settings { // a pointer takes the name of its argument, unless that names its object
		own := strings.TrimSuffix(s.Name, sem.PointerSuffix)
		if !slices.ContainsFunc(settings, func(t Setting) bool { return t.Name == own }) {
			settings[i].Name = own
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.Shapes)) {
		if in.Shapes[name].Sized {
			settings = append(settings, Setting{name + sizeSuffix, fmt.Sprint(in.Shapes[name].Size)})
		}
		if in.Shapes[name].Constant {
			settings = append(settings, Setting{name + constantSuffix, "1"})
		}
	}
	if in.Calls != nil {
		settings = append(settings, Setting{CallsSetting, strings.Join(in.Calls, ",")})
	}
	slices.SortStableFunc(settings, func(a, b Setting) int { return argumentIndex(a.Name) - argumentIndex(b.Name) })
	if in.Seed != 0 {
		settings = append(settings, Setting{SeedSetting, fmt.Sprint(in.Seed)})
	}
	if in.Lanes != 0 {
		settings = append(settings, Setting{LanesSetting, fmt.Sprint(in.Lanes)})
	}
	if r.Program.Traits.Contract {
		return contractSettings(in, settings)
	}
	return settings
}

// regionText returns the words of one region, or nothing if they need no saying.
func (r *Routine) regionText(in *Input, places []Place) string {
	region := places[0].Region
	if _, ok := r.wordInput(region); ok {
		return r.argumentTexts(in, region, sem.Type{host.Word})[0]
	}
	own, isPointer := strings.CutSuffix(region, sem.PointerSuffix)
	switch t := r.Arguments[region]; {
	case strings.HasSuffix(region, behaviourSuffix):
		if does := Behaviour(in.Words[places[0]].Bits); does != 0 || in.Seed != 0 {
			return does.String()
		}
		return ""
	case (region == failingSetting || region == changingSetting) && in.Words[places[0]].Bits == 0:
		return ""
	case t != nil:
		text := strings.Join(r.argumentTexts(in, region, t), ",")
		if isPointer && text == "&"+own {
			return ""
		}
		return text
	}
	var texts []string
	next := int64(0)
	for _, at := range places {
		if at.Word < next && next > 0 { // the upper half of a pointer
			continue
		}
		if at.Word != next {
			texts = append(texts, fmt.Sprint("@", at.Word))
		}
		w := in.Words[at]
		src := Source{Region: region, Offset: 4 * at.Word, Scalar: sem.I32}
		if w.Kind == FloatWord {
			src.Scalar = sem.F32
		} else if w.Kind == PointerWord && w.Flags == 0 && in.Words[Place{region, at.Word + 1}].Kind == PointerWord {
			src.Scalar = sem.Ptr
		}
		texts = append(texts, r.Program.exactText(src.Scalar, []sem.Cell{in.cell(src)}))
		next = at.Word + int64(src.Scalar.Words())
	}
	if len(texts) == 1 && isPointerText(texts[0]) && r.Arguments[region+sem.PointerSuffix] != nil {
		texts = append([]string{"@0"}, texts...) // or it would read as the argument itself
	}
	return strings.Join(texts, ",")
}

func (r *Routine) argumentTexts(in *Input, region string, t sem.Type) []string {
	texts, offset := make([]string, len(t)), int64(0)
	for i, s := range t {
		cells := make([]sem.Cell, s.Limbs())
		for j := range cells {
			cells[j] = in.cell(Source{Region: region, Offset: offset + 8*int64(j), Scalar: s.Limb(j)})
		}
		texts[i] = r.Program.exactText(s, cells)
		offset += 4 * int64(s.Words())
	}
	return texts
}

// String returns the names of the behaviours with commas, or "returns" if there are none.
func (b Behaviour) String() string {
	var names []string
	for i, name := range behaviourNames {
		if b>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ","), "returns")
}

// contractSettings writes calldata as bytes, however it was made, and wide numbers in hexadecimal. It leaves out zeros.
func contractSettings(in *Input, settings []Setting) []Setting {
	settings = slices.DeleteFunc(settings, func(s Setting) bool {
		needless := in.Seed == 0 && !strings.HasPrefix(s.Name, "arg") && strings.Trim(s.Value, "0,") == ""
		return needless || strings.HasPrefix(s.Name, host.CalldataInput)
	})
	for i, s := range settings {
		if n, whole := parseWhole(s.Value); whole && n.BitLen() > 32 {
			settings[i].Value = fmt.Sprintf("%#x", n)
		}
	}
	return append(settings, Setting{host.CalldataInput, fmt.Sprintf("hex:%x", host.Calldata(in))})
}

// argumentIndex returns the position in an argument's name, or else a large number.
func argumentIndex(name string) int {
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "arg")); err == nil && n >= 0 && name == sem.ArgumentName(n) {
		return n
	}
	return math.MaxInt32
}

// exactText returns a scalar so that it reads back the same. A NaN keeps its bits.
func (p *Program) exactText(s sem.Scalar, cells []sem.Cell) string {
	switch c := cells[0]; {
	case c.IsPoison():
		return "poison"
	case c.Undef != 0:
		return "undef"
	case s.Kind == sem.Pointer && sem.ObjectOf(c.Bits) >= sem.FirstUnnamed:
		return fmt.Sprintf("&memory%d%+d", sem.ObjectOf(c.Bits), sem.OffsetOf(c.Bits))
	case s.Kind == sem.Pointer:
		return p.addressText(c.Bits)
	case s.IsFloat() && math.IsNaN(s.Decode(c.Bits)):
		return fmt.Sprintf("%#x", c.Bits)
	}
	return numberText(s, cells)
}

// wordTexts returns the texts of some words, with @N after each gap.
func wordTexts(words []Word) (texts []string) {
	next := int64(0)
	for _, w := range words {
		if w.Index != next {
			texts = append(texts, fmt.Sprint("@", w.Index))
		}
		texts, next = append(texts, w.Text), w.Index+1
	}
	return texts
}

// Inputs returns the names of the inputs that the routines of r's program use.
func (r *Routine) Inputs() (names []string) {
	for name, v := range r.Program.Globals {
		if v.IsInput() && !strings.HasSuffix(name, sem.PointerSuffix) {
			names = append(names, name)
		}
	}
	for _, p := range r.Program.Parameters() {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	return names
}
