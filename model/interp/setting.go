package interp

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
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
	for places := in.places(); len(places) > 0; {
		region, n := places[0].region, 1
		for n < len(places) && places[n].region == region {
			n++
		}
		var texts []string
		if t := r.arguments[region]; t != nil {
			texts = in.argumentTexts(region, t)
		} else {
			words := make([]Word, n)
			for i, at := range places[:n] {
				words[i] = Word{Index: at.word, Text: wordText(in.words[at])}
			}
			texts = wordTexts(words)
		}
		settings, places = append(settings, Setting{region, strings.Join(texts, ",")}), places[n:]
	}
	slices.SortStableFunc(settings, func(a, b Setting) int { return argumentIndex(a.Name) - argumentIndex(b.Name) })
	if in.seed != 0 {
		settings = append(settings, Setting{SeedSetting, fmt.Sprint(in.seed)})
	}
	if in.lanes != 0 {
		settings = append(settings, Setting{LanesSetting, fmt.Sprint(in.lanes)})
	}
	if s, ok := r.program.semantics.(Speller); ok {
		return s.Spell(in, settings)
	}
	return settings
}

// argumentIndex returns the position in an argument's name, or else a large number.
func argumentIndex(name string) int {
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "arg")); err == nil && n >= 0 && name == ArgumentName(n) {
		return n
	}
	return math.MaxInt32
}

// exactText is numberText, except that a NaN keeps its bits.
func exactText(s Scalar, cells []cell) string {
	if s.IsFloat() && math.IsNaN(s.decode(cells[0].bits)) {
		return fmt.Sprintf("%#x", cells[0].bits)
	}
	return numberText(s, cells)
}

func wordText(w word) string {
	if w.float {
		return exactText(Scalar{Float, 32}, []cell{{bits: uint64(w.bits)}})
	}
	return strconv.FormatUint(uint64(w.bits), 10)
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

func (in *Input) argumentTexts(region string, t Type) []string {
	texts, offset := make([]string, len(t)), int64(0)
	for i, s := range t {
		cells := make([]cell, s.limbs())
		for j := range cells {
			cells[j].bits = in.get(source{region, offset + 8*int64(j), s.limb(j)}) & ones(s.limb(j).Bits)
		}
		texts[i], offset = exactText(s, cells), offset+4*int64(wordsOf(s))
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
	in.given = len(in.words)
	return in, nil
}

func (r *Routine) parse(in *Input, name, value string) (err error) {
	items := strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ' ' || c == '\t' })
	switch position := argumentIndex(name); {
	case name == SeedSetting:
		if in.seed, err = strconv.ParseUint(value, 10, 64); err != nil {
			return fmt.Errorf("%q is not a whole number", value)
		}
	case name == LanesSetting:
		if in.lanes, err = strconv.Atoi(value); err != nil || in.lanes < 0 || in.lanes > maxLanes {
			return fmt.Errorf("%q is not a number of lanes from 1 to %d", value, maxLanes)
		}
	case position < math.MaxInt32 && position >= len(r.Func.Params):
		return fmt.Errorf("%s takes %d arguments", r.Name, len(r.Func.Params))
	case r.arguments[name] != nil:
		return in.parseArgument(name, r.arguments[name], items)
	default:
		return in.parseWords(name, items)
	}
	return nil
}

// Reads reports whether a setting of this name can mean anything to r.
func (r *Routine) Reads(name string) bool {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, lengthSuffix), ".lane")
	v := r.program.variables[name]
	return v != nil && v.isInput() || name == SeedSetting || name == LanesSetting || strings.HasPrefix(name, "memory")
}

func (in *Input) parseArgument(name string, t Type, items []string) error {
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
			in.set(source{name, offset + 8*int64(j), s.limb(j)}, c.bits)
		}
		offset += 4 * int64(wordsOf(s))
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
				in.set(source{name, offset, byteScalar}, uint64(b))
				offset++
			}
		} else {
			s := I32
			if _, whole := parseWhole(item); !whole {
				s.Kind = Float
			}
			cells, err := parseScalar(s, item)
			if err != nil {
				return err
			}
			in.set(source{name, offset, s}, cells[0].bits)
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
func parseScalar(s Scalar, text string) ([]cell, error) {
	cells := make([]cell, s.limbs())
	n, whole := parseWhole(text)
	if s.IsFloat() && (!whole || !strings.HasPrefix(text, "0x")) {
		x, err := strconv.ParseFloat(text, max(s.Bits, 32))
		if err != nil {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		return []cell{{bits: s.encode(x)}}, nil
	}
	if !whole || !fits(n, s.Bits, n.Sign() < 0) {
		return nil, fmt.Errorf("%q is not an integer of %d bits", text, s.Bits)
	}
	spread(cells, n, s.Bits)
	return cells, nil
}

// Inputs returns the names of the inputs that the routines of r's program use.
func (r *Routine) Inputs() (names []string) {
	for name, v := range r.program.variables {
		if v.isInput() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
