package load

import (
	"bytes"
	"slices"

	"github.com/cfgstep/cfgstep/model/lazy"
)

var (
	numberedAddress = lazy.Regexp(`blockaddress\(@("[^"]*"|[^,"]+), (%\d+)\)`)
	listedLabel     = lazy.Regexp(`label (%"[^"]*"|%[^,\]]+)`)
)

// unknownLabel stands for a block that the log gives no way to find.
const unknownLabel = "%not.in.the.log"

// renumberAddresses returns some globals of a module dump as they are at step n. A table
// for a computed goto names blocks by number, and a later dump of the function
// alone numbers them afresh. Their places in its indirectbr tell which is which.
func (h *history) renumberAddresses(globals excerpt, module dump, n int) excerpt {
	if !contains(globals.text, "blockaddress(") {
		return globals
	}
	renamed := map[string]func(string) string{}
	globals.text = numberedAddress().ReplaceAllFunc(globals.text, func(address []byte) []byte {
		parts := numberedAddress().FindSubmatch(address)
		name := string(bytes.Trim(parts[1], `"`))
		if renamed[name] == nil {
			renamed[name] = h.relabelling(name, module, n)
		}
		return []byte("blockaddress(@" + string(parts[1]) + ", " + renamed[name](string(parts[2])) + ")")
	})
	return globals
}

// relabelling returns a map from a function's labels in a module dump to those at step n.
func (h *history) relabelling(name string, module dump, n int) func(string) string {
	i := slices.IndexFunc(module.funcs, func(c code) bool { return c.name == name })
	if i < 0 {
		return func(label string) string { return label }
	}
	v := upTo(h.funcs[name].versions, n)
	if len(v) == 0 || sameCode(v[len(v)-1].code, module.funcs[i]) {
		return func(label string) string { return label }
	}
	old, now := indirectTargets(module.funcs[i]), indirectTargets(v[len(v)-1].code)
	return func(label string) string {
		if at := slices.Index(old, label); at >= 0 && len(old) == len(now) {
			return now[at]
		}
		return unknownLabel
	}
}

// indirectTargets returns the labels that a function's first indirectbr lists.
func indirectTargets(c code) (labels []string) {
	_, rest, _ := bytes.Cut(c.text, []byte("\n  indirectbr "))
	line, _ := cutLine(rest)
	for _, found := range listedLabel().FindAllSubmatch(line, -1) {
		labels = append(labels, string(found[1]))
	}
	return labels
}
