package interp

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// Parse returns the input that some settings describe.
func (r *Routine) Parse(settings []Setting) (*Input, error) {
	in := Seeded(0)
	in.lengths = map[string]int{}
	for _, s := range slices.SortedStableFunc(slices.Values(settings), callsFirst) {
		name, value := strings.TrimSpace(s.Name), strings.TrimSpace(s.Value)
		if err := r.calling(in.Calls).parse(in, name, value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	in.given = len(in.Words)
	return in, nil
}

// callsFirst orders settings so that the calls, which say what arguments there are, are read first.
func callsFirst(a, b Setting) int {
	return count(b.Name == CallsSetting) - count(a.Name == CallsSetting)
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

func (r *Routine) parse(in *Input, name, value string) (err error) {
	items := strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ' ' || c == '\t' })
	if r.Arguments[name+sem.PointerSuffix] != nil && len(items) == 1 && isPointerText(items[0]) {
		name += sem.PointerSuffix
	}
	if p, ok := r.parameter(name); ok {
		return in.parseParameter(p, value)
	}
	if spelt, ok := r.wordInput(name); ok {
		return r.parseItem(in, Source{Region: spelt, Scalar: host.Word}, value)
	}
	switch position := argumentIndex(name); {
	case name == SeedSetting:
		if in.Seed, err = strconv.ParseUint(value, 10, 64); err != nil {
			return fmt.Errorf("%q is not a whole number", value)
		}
	case name == LanesSetting:
		if in.Lanes, err = strconv.Atoi(value); err != nil || in.Lanes < 0 || in.Lanes > maxLanes {
			return fmt.Errorf("%q is not a number of lanes from 1 to %d", value, maxLanes)
		}
	case name == CallsSetting:
		return r.parseCalls(in, items)
	case position < math.MaxInt32 && position >= len(r.Func.Params) && in.Calls == nil:
		return fmt.Errorf("%s takes %d arguments", r.Name, len(r.Func.Params))
	case r.Arguments[name] != nil:
		return r.parseArgument(in, name, items)
	case strings.HasSuffix(name, behaviourSuffix):
		return in.parseBehaviour(name, items)
	case r.isShape(name):
		return in.parseShape(name, value)
	default:
		return r.parseWords(in, name, items)
	}
	return nil
}

// wordInput is host.WordInput, if r is a contract.
func (r *Routine) wordInput(name string) (spelt string, ok bool) {
	if !r.Program.Traits.Contract {
		return name, false
	}
	return host.WordInput(name)
}

func isPointerText(text string) bool {
	return text == "null" || text == "poison" || text == "undef" || strings.HasPrefix(text, "&")
}

func (r *Routine) isShape(name string) bool {
	return r.Program.Traits.HasPoison && !strings.HasPrefix(name, "@") &&
		(strings.HasSuffix(name, sizeSuffix) || strings.HasSuffix(name, constantSuffix))
}

func (r *Routine) parseCalls(in *Input, names []string) error {
	for _, name := range names {
		if _, ok := r.Program.Entry(name); !ok {
			return fmt.Errorf("there is no function %q to call", name)
		}
	}
	if len(names) > 0 {
		in.Calls = names
	}
	return nil
}

func (in *Input) parseBehaviour(name string, items []string) error {
	var does uint64
	for _, item := range items {
		if i := slices.Index(behaviourNames[:], item); i >= 0 {
			does |= 1 << i
		} else if item != Behaviour(0).String() {
			return fmt.Errorf("%q is not one of returns, %s", item, strings.Join(behaviourNames[:], ", "))
		}
	}
	in.Set(Source{Region: name, Scalar: sem.I32}, does)
	return nil
}

func (in *Input) parseShape(name, value string) error {
	n, err := strconv.ParseUint(value, 10, 30)
	if err != nil {
		return fmt.Errorf("%q is not a whole number", value)
	}
	object := name[:strings.LastIndexByte(name, '.')]
	shape := in.Shapes[object]
	if strings.HasSuffix(name, sizeSuffix) {
		shape.Size, shape.Sized = int64(n), true
	} else {
		shape.Constant = n != 0
	}
	in.SetShape(object, shape)
	return nil
}

// Reads reports whether a setting of this name can mean anything to r.
func (r *Routine) Reads(name string) bool {
	general := []string{SeedSetting, LanesSetting, CallsSetting, failingSetting, changingSetting}
	if slices.Contains(general, name) || strings.HasPrefix(name, "memory") || name == WorkgroupsSetting && r.Lanes > 0 {
		return true
	}
	if _, ok := r.parameter(name); ok {
		return true
	}
	if _, ok := r.wordInput(name); ok {
		return true
	}
	for _, suffix := range []string{lengthSuffix, sizeSuffix, constantSuffix} {
		name = strings.TrimSuffix(name, suffix)
	}
	name, _, _ = strings.Cut(name, laneInfix)
	if g := r.Program.Globals[name]; g != nil && g.IsInput() {
		return true
	}
	return slices.ContainsFunc(r.Program.Outsides, func(outside string) bool {
		return strings.HasPrefix(name, outside+".") || strings.HasPrefix(name, outside+"#")
	})
}

func (r *Routine) parseArgument(in *Input, name string, items []string) error {
	t := r.Arguments[name]
	if len(items) == 1 && (items[0] == "poison" || items[0] == "undef") {
		items = slices.Repeat(items, len(t))
	}
	if len(items) != len(t) {
		return fmt.Errorf("it takes %d numbers, not %d", len(t), len(items))
	}
	offset := int64(0)
	for i, s := range t {
		if err := r.parseItem(in, Source{Region: name, Offset: offset, Scalar: s}, items[i]); err != nil {
			return err
		}
		offset += 4 * int64(s.Words())
	}
	return nil
}

// parseItem sets one scalar of any width.
func (r *Routine) parseItem(in *Input, src Source, text string) error {
	switch s := src.Scalar; {
	case text == "poison":
		in.Spoil(src, sem.Poison)
	case text == "undef":
		in.Spoil(src, sem.Unstable)
	case s.Kind == sem.Pointer && isPointerText(text):
		address, err := r.parseAddress(text)
		in.Set(src, address)
		return err
	default:
		cells, err := parseScalar(s, text)
		for j, c := range cells {
			in.Set(Source{Region: src.Region, Offset: src.Offset + 8*int64(j), Scalar: s.Limb(j)}, c.Bits)
		}
		return err
	}
	return nil
}

var addressSyntax = regexp.MustCompile(`^&(?:memory(\d{1,10})|(.+?))([-+]\d{1,10})?$`)

func (r *Routine) parseAddress(text string) (uint64, error) {
	parts := addressSyntax.FindStringSubmatch(text)
	switch {
	case text == "null":
		return 0, nil
	case text == argumentSpelling:
		return SameAsArgument, nil
	case parts == nil:
		return 0, fmt.Errorf("%q is not an address such as &arg0+4", text)
	}
	id, _ := strconv.ParseUint(parts[1], 10, 32) // the syntax has vouched for both, if they are there
	offset, _ := strconv.ParseInt(parts[3], 10, 64)
	if g := r.Program.Globals[parts[2]]; g != nil {
		id = uint64(g.ID)
	} else if strings.HasPrefix(parts[2], "@") { // the other version may use it
		id = uint64(sem.VariableID(parts[2]))
	} else if parts[1] == "" {
		return 0, fmt.Errorf("there is no %s to point to", parts[2])
	}
	return sem.AddressOf(uint32(id)) + uint64(offset), nil
}

func (r *Routine) parseWords(in *Input, name string, items []string) error {
	offset := int64(0)
	for _, item := range items {
		if digits, ok := strings.CutPrefix(item, "@"); ok {
			index, err := strconv.ParseInt(digits, 10, 30)
			if err != nil {
				return fmt.Errorf("%q is not the index of a word", item)
			}
			offset = 4 * index
		} else if digits, ok := strings.CutPrefix(item, "hex:"); ok {
			data, err := hex.DecodeString(digits)
			if err != nil {
				return fmt.Errorf("%q is not pairs of hexadecimal digits", digits)
			}
			for _, b := range data {
				in.Set(Source{Region: name, Offset: offset, Scalar: sem.I8}, uint64(b))
				offset++
			}
		} else {
			s := wordType(item)
			if err := r.parseItem(in, Source{Region: name, Offset: offset, Scalar: s}, item); err != nil {
				return err
			}
			offset += int64(s.Bytes())
		}
		in.lengths[name] = max(in.lengths[name], int(offset))
	}
	return nil
}

// wordType returns what an item of a list of words is.
func wordType(item string) sem.Scalar {
	if item == "null" || strings.HasPrefix(item, "&") {
		return sem.Ptr
	}
	if _, whole := parseWhole(item); whole {
		return sem.I32
	}
	return sem.F32
}
