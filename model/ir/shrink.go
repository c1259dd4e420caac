package ir

// A Shrinker is a Dialect that can cut down what lies outside the bodies of
// functions, which an Editor only adds to.
type Shrinker interface {
	// Sweep returns m with only the wanted functions, those that the language
	// demands, and whatever these use.
	Sweep(m *Module, wanted func(*Func) bool) *Module
	// Anonymize returns m without the names, strings and debug information
	// that could tell where it came from.
	Anonymize(m *Module) (*Module, error)
}
