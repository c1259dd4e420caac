package interp

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// A Setting is one line of an input as text.
//
// The name is that of an input, or seed, or lanes. The value is a list with
// commas: the scalars of an argument, or else words of 32 bits. A number with a
// point is a float, @N goes on at word N, and hex:DIGITS gives bytes.
type Setting struct{ Name, Value string }

// The settings that are not inputs.
const (
	SeedSetting  = "seed"
	LanesSetting = "lanes"
)

// Settings returns an input as text, from which Parse makes it again.
func (r *Routine) Settings(in *Input) []Setting {
	var settings []Setting
	for places := in.Places(); len(places) > 0; {
		region, n := places[0].Region, 1
		for n < len(places) && places[n].Region == region {
			n++
		}
		var texts []string
		if t := r.Arguments[region]; t != nil {
			texts = in.argumentTexts(region, t)
		} else {
			words := make([]Word, n)
			for i, at := range places[:n] {
				words[i] = Word{Index: at.Word, Text: wordText(in.Words[at])}
			}
			texts = wordTexts(words)
		}
		settings, places = append(settings, Setting{region, strings.Join(texts, ",")}), places[n:]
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

// contractSettings writes calldata as bytes, however it was made, and leaves out zeros.
func contractSettings(in *Input, settings []Setting) []Setting {
	settings = slices.DeleteFunc(settings, func(s Setting) bool {
		needless := in.Seed == 0 && !strings.HasPrefix(s.Name, "arg") && strings.Trim(s.Value, "0,") == ""
		return needless || strings.HasPrefix(s.Name, host.CalldataInput)
	})
	return append(settings, Setting{host.CalldataInput, fmt.Sprintf("hex:%x", host.Calldata(in))})
}

// argumentIndex returns the position in an argument's name, or else a large number.
func argumentIndex(name string) int {
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "arg")); err == nil && n >= 0 && name == sem.ArgumentName(n) {
		return n
	}
	return math.MaxInt32
}

// exactText is numberText, except that a NaN keeps its bits.
func exactText(s sem.Scalar, cells []sem.Cell) string {
	if s.IsFloat() && math.IsNaN(s.Decode(cells[0].Bits)) {
		return fmt.Sprintf("%#x", cells[0].Bits)
	}
	return numberText(s, cells)
}

func wordText(w InputWord) string {
	if w.Float {
		return exactText(sem.F32, []sem.Cell{{Bits: uint64(w.Bits)}})
	}
	return strconv.FormatUint(uint64(w.Bits), 10)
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

func (in *Input) argumentTexts(region string, t sem.Type) []string {
	texts, offset := make([]string, len(t)), int64(0)
	for i, s := range t {
		cells := make([]sem.Cell, s.Limbs())
		for j := range cells {
			cells[j].Bits = in.Get(Source{region, offset + 8*int64(j), s.Limb(j)}) & sem.Mask(s.Limb(j).Bits)
		}
		texts[i], offset = exactText(s, cells), offset+4*int64(s.Words())
	}
	return texts
}

// Parse returns the input that some settings describe.
func (r *Routine) Parse(settings []Setting) (*Input, error) {
	in := Seeded(0)
	in.lengths = map[string]int{}
	for _, s := range settings {
		name, value := strings.TrimSpace(s.Name), strings.TrimSpace(s.Value)
		if err := r.parse(in, name, value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	in.given = len(in.Words)
	return in, nil
}

func (r *Routine) parse(in *Input, name, value string) (err error) {
	items := strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ' ' || c == '\t' })
	switch position := argumentIndex(name); {
	case name == SeedSetting:
		if in.Seed, err = strconv.ParseUint(value, 10, 64); err != nil {
			return fmt.Errorf("%q is not a whole number", value)
		}
	case name == LanesSetting:
		if in.Lanes, err = strconv.Atoi(value); err != nil || in.Lanes < 0 || in.Lanes > maxLanes {
			return fmt.Errorf("%q is not a number of lanes from 1 to %d", value, maxLanes)
		}
	case position < math.MaxInt32 && position >= len(r.Func.Params):
		return fmt.Errorf("%s takes %d arguments", r.Name, len(r.Func.Params))
	case r.Arguments[name] != nil:
		return in.parseArgument(name, r.Arguments[name], items)
	default:
		return in.parseWords(name, items)
	}
	return nil
}

// Reads reports whether a setting of this name can mean anything to r.
func (r *Routine) Reads(name string) bool {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, lengthSuffix), ".lane")
	v := r.Program.Globals[name]
	return v != nil && v.IsInput() || name == SeedSetting || name == LanesSetting || strings.HasPrefix(name, "memory")
}

func (in *Input) parseArgument(name string, t sem.Type, items []string) error {
	if len(items) != len(t) {
		return fmt.Errorf("it takes %d numbers, not %d", len(t), len(items))
	}
	offset := int64(0)
	for i, s := range t {
		cells, err := parseScalar(s, items[i])
		if err != nil {
			return err
		}
		for j, c := range cells {
			in.Set(Source{name, offset + 8*int64(j), s.Limb(j)}, c.Bits)
		}
		offset += 4 * int64(s.Words())
	}
	return nil
}

func (in *Input) parseWords(name string, items []string) error {
	offset := int64(0)
	for _, item := range items {
		if digits, ok := strings.CutPrefix(item, "@"); ok {
			index, err := strconv.ParseInt(digits, 10, 30)
			if offset = 4 * index; err != nil {
				return fmt.Errorf("%q is not the index of a word", item)
			}
		} else if digits, ok := strings.CutPrefix(item, "hex:"); ok {
			data, err := hex.DecodeString(digits)
			if err != nil {
				return fmt.Errorf("%q is not pairs of hexadecimal digits", digits)
			}
			for _, b := range data {
				in.Set(Source{name, offset, sem.I8}, uint64(b))
				offset++
			}
		} else {
			s := sem.I32
			if _, whole := parseWhole(item); !whole {
				s.Kind = sem.Float
			}
			cells, err := parseScalar(s, item)
			if err != nil {
				return err
			}
			in.Set(Source{name, offset, s}, cells[0].Bits)
			offset += 4
		}
		in.lengths[name] = max(in.lengths[name], int(offset))
	}
	return nil
}

func parseWhole(text string) (*big.Int, bool) {
	switch {
	case text == "true":
		return big.NewInt(1), true
	case text == "false":
		return new(big.Int), true
	case strings.Contains(text, "0x"):
		return new(big.Int).SetString(text, 0)
	}
	return new(big.Int).SetString(text, 10)
}

// parseScalar reads a number. For a float, hexadecimal gives its bits.
func parseScalar(s sem.Scalar, text string) ([]sem.Cell, error) {
	cells := make([]sem.Cell, s.Limbs())
	n, whole := parseWhole(text)
	if s.IsFloat() && (!whole || !strings.HasPrefix(text, "0x")) {
		x, err := strconv.ParseFloat(text, max(s.Bits, 32))
		if err != nil {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		return []sem.Cell{{Bits: s.Encode(x)}}, nil
	}
	if !whole || !sem.Fits(n, s.Bits, n.Sign() < 0) {
		return nil, fmt.Errorf("%q is not an integer of %d bits", text, s.Bits)
	}
	sem.SetBig(cells, n, s.Bits)
	return cells, nil
}

// Inputs returns the names of the inputs that the routines of r's program use.
func (r *Routine) Inputs() (names []string) {
	for name, v := range r.Program.Globals {
		if v.IsInput() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
