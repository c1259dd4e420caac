package ir

// An IncompleteError says that a module cannot be written, because the dumps of
// a log that it was pieced together from lack something that it needs.
type IncompleteError struct {
	Missing string // such as "the type %struct.S"
	Draft   []byte // text that cfgstep can read back, though a compiler cannot; nil if there is none
}

func (e *IncompleteError) Error() string {
	return "this is no whole module, since the dumps lack " + e.Missing + "; make the log with -print-module-scope"
}
