package llvm

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// denormalModes say what a function may do with subnormal numbers. The type float may have a mode of its own.
type denormalModes struct {
	general, float sem.Strictness
	floatHasOwn    bool
}

// add reads "denormal-fp-math"="RESULTS,OPERANDS", its -f32 twin, or
// denormal_fpenv(RESULTS|OPERANDS, float: RESULTS|OPERANDS).
func (m *denormalModes) add(a attribute) {
	modes, separator := []string{a.value}, ","
	if a.name == "denormal_fpenv" {
		modes, separator = strings.Split(a.value, ","), "|"
	}
	for _, mode := range modes {
		mode, isOfFloat := strings.CutPrefix(strings.TrimSpace(mode), "float:")
		if isOfFloat || strings.Contains(a.name, "-f32") {
			m.float = denormalLicences(mode, separator)
			m.floatHasOwn = true
		} else {
			m.general = denormalLicences(mode, separator)
		}
	}
}

func denormalLicences(mode, separator string) (licences sem.Strictness) {
	results, operands, hasBoth := strings.Cut(mode, separator)
	if !hasBoth {
		operands = results
	}
	if strings.TrimSpace(operands) != "ieee" {
		licences = sem.FlushesOperands
	}
	switch strings.TrimSpace(results) {
	case "ieee":
		return licences
	case "preserve-sign", "preservesign":
		return licences | sem.FlushesResults
	}
	return licences | sem.FlushesResults | sem.FlushesSign
}

// of returns the mode of a type, which may be nil.
func (m denormalModes) of(t *typ) sem.Strictness {
	switch {
	case t == nil || !t.scalar().is(floatType):
		return 0
	case m.floatHasOwn && t.scalar().n == 32:
		return m.float
	}
	return m.general
}
