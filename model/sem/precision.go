package sem

import "math"

// An errorBound is how far from the true result a function may be.
type errorBound struct{ absolute, relative float64 }

// looseFunctions holds the functions to which Vulkan allows a larger error than
// the usual nudges show. Those that it defines by others inherit their bounds.
var looseFunctions = map[string]errorBound{
	"sin": {absolute: 0x1p-11}, "cos": {absolute: 0x1p-11}, "tan": {0x1p-11, 0x1p-10},
	"atan": {relative: 0x1p-11}, "atan2": {relative: 0x1p-11}, "asin": {relative: 0x1p-11}, "acos": {relative: 0x1p-11},
	"log": {absolute: 0x1p-21}, "log2": {absolute: 0x1p-21},
	"sinh": {absolute: 0x1p-21}, "tanh": {absolute: 0x1p-21},
	"asinh": {absolute: 0x1p-21}, "acosh": {absolute: 0x1p-21}, "atanh": {absolute: 0x1p-21},
}

// slack returns what a nudged run of a shader adds to the result of a function. A difference
// counts only if it is many times what a nudge does, so a small part of the bound is enough.
func (mode *Arithmetic) slack(f *mathFunction, result float64) float64 {
	const nudgesInBound = 1024
	bound := looseFunctions[f.name]
	return (bound.absolute + bound.relative*math.Abs(result)) * float64(mode.Nudge) / nudgesInBound
}
