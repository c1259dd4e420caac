package find

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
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
func Named(m *ir.Module, current, message string) []Hit {
	byID := map[string]location{}
	for _, f := range m.Funcs {
		definitions(f, func(sym ir.Symbol, at location) {
			byID[fmt.Sprint(sym.Num)] = at
			name := nonWord.ReplaceAllString(sym.Name, "_")
			if name != "" && (byID[name].f == nil || f.Name == current) {
				byID[name] = at
			}
		})
	}
	order := assemblerOrder(m)
	own := resolve(message, byID, strconv.Itoa)
	renumbered := resolve(message, byID, func(n int) string {
		if 0 < n && n <= len(order) {
			return order[n-1]
		}
		return ""
	})
	if problems := rules.Check(m, rules.Options{}); plausibility(renumbered, problems) > plausibility(own, problems) {
		own = renumbered
	}
	hits := make([]Hit, len(own))
	for i, at := range own {
		hits[i] = at.listed(m, current)
	}
	return hits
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

// plausibility scores a reading. Messages about control flow mostly name blocks, and
// those of a problem that we find too.
func plausibility(locations []location, problems []rules.Problem) (score int) {
	for _, at := range locations {
		score++
		if at.in == nil {
			score++
		}
		names := func(p rules.Problem) bool { return p.Func == at.f.Name && slices.Contains(p.Blocks, at.b) }
		if slices.ContainsFunc(problems, names) {
			score += 2
		}
	}
	return score
}
