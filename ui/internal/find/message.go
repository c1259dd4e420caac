package find

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

var (
	// spirv-val writes an id as '9[%found]', and ends with an instruction in assembly.
	mention   = regexp.MustCompile(`(?:(\d+)\[)?%(\w+)`)
	validator = regexp.MustCompile(`(?s)\d+\[%\w+\]|\berror: .*%\w`)
	assembly  = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|;[^\n]*|%[^\s;]+`)
	nonWord   = regexp.MustCompile(`\W`)
)

// IsMessage reports whether some text looks like a message of spirv-val.
func IsMessage(text string) bool { return validator.MatchString(text) }

// Named returns the blocks and values that a message of spirv-val names, in
// its order. Its numbers are the module's own if that was validated as a
// binary, but spirv-as numbers a text afresh. So both readings are tried, and
// the one that makes more sense of the message is taken.
//
// If the step at hand lacks some of them, the other steps are tried, the later
// ones first. Named returns the step that has most, and of those the first at
// which we find a problem there too.
func Named(ctx context.Context, t *timeline.Timeline, at int, current, message string) (step int, hits []Hit) {
	wanted := map[string]bool{}
	for _, parts := range mention.FindAllStringSubmatch(message, -1) {
		wanted[parts[2]] = true
	}
	best := reading{step: at}
	for i := 0; i < t.Len() && ctx.Err() == nil; i++ {
		n := (at + i) % t.Len()
		if i > 0 && n > 0 && !t.Step(n).Changed {
			continue
		}
		m, err := t.At(n)
		if err != nil {
			continue
		}
		r := read(m, current, message)
		r.step = n
		more := len(r.locations) - len(best.locations)
		if more > 0 || more == 0 && best.step != at && r.faulty > 0 && best.faulty == 0 {
			best = r
		}
		if len(best.locations) >= len(wanted) && (best.step == at || best.faulty > 0) {
			break
		}
	}
	for _, l := range best.locations {
		hits = append(hits, l.listed(best.m, current))
	}
	return best.step, hits
}

// A reading is what a message names in one module.
type reading struct {
	m         *ir.Module
	step      int
	locations []location
	labels    int // how many of them are blocks
	faulty    int // and are in a problem that we find too
}

// plausibility scores a reading. Messages about control flow mostly name blocks.
func (r reading) plausibility() int { return len(r.locations) + r.labels + 2*r.faulty }

func read(m *ir.Module, current, message string) reading {
	byID := map[string]location{}
	order := assemblerOrder(m)
	for _, f := range m.Funcs {
		definitions(f, func(sym ir.Symbol, at location) {
			if order != nil { // the numbers of another language are not those of the message
				byID[fmt.Sprint(sym.Num)] = at
			}
			name := nonWord.ReplaceAllString(sym.Name, "_")
			if name != "" && (byID[name].f == nil || f.Name == current) {
				byID[name] = at
			}
		})
	}
	problems := sync.OnceValue(func() []rules.Problem { return rules.Check(m, rules.Options{}) })
	own := weigh(m, resolve(message, byID, strconv.Itoa), problems)
	renumbered := weigh(m, resolve(message, byID, func(n int) string {
		if 0 < n && n <= len(order) {
			return order[n-1]
		}
		return ""
	}), problems)
	if renumbered.plausibility() > own.plausibility() {
		return renumbered
	}
	return own
}

// assemblerOrder returns m's ids as its text first mentions them, which is how
// spirv-as numbers them.
func assemblerOrder(m *ir.Module) (order []string) {
	text, _ := m.Dialect.Write(m, ".spvasm") // other languages have no such order
	seen := map[string]bool{}
	for _, token := range assembly.FindAll(text, -1) {
		if token[0] == '%' && !seen[string(token)] {
			seen[string(token)] = true
			order = append(order, string(token[1:]))
		}
	}
	return order
}

// resolve looks up each id of a message by its name, or else by the id that its number stands for.
func resolve(message string, byID map[string]location, idOf func(int) string) (locations []location) {
	for _, parts := range mention.FindAllStringSubmatch(message, -1) {
		number, name := parts[1], parts[2]
		if strings.Trim(name, "0123456789") == "" {
			number, name = name, ""
		}
		at, ok := byID[name]
		if n, err := strconv.Atoi(number); !ok && err == nil {
			at, ok = byID[idOf(n)]
		}
		if ok && !slices.Contains(locations, at) {
			locations = append(locations, at)
		}
	}
	return locations
}

func weigh(m *ir.Module, locations []location, problems func() []rules.Problem) reading {
	r := reading{m: m, locations: locations}
	for _, at := range locations {
		if at.in == nil {
			r.labels++
		}
		names := func(p rules.Problem) bool { return p.Func == at.f.Name && slices.Contains(p.Blocks, at.b) }
		if slices.ContainsFunc(problems(), names) {
			r.faulty++
		}
	}
	return r
}
