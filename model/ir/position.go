package ir

// A Locator is a Dialect whose modules may say which source code they were compiled from.
type Locator interface {
	// Locate returns a function that gives the position of each instruction in
	// a function of m, by InstrID, or nil if none has one. Debug information is
	// read only then. The function is not for concurrent use.
	Locate(m *Module) func(*Func) []Position
}

// A SourceFile is a file of source code, as a module describes it.
type SourceFile struct {
	Name string
	Dir  string // in which the compiler ran, if the module says
	Text string // if the module holds it
	MD5  string // of the file that was compiled, in hex, if the module says
}

// A Position is a place in source code. The zero Position is none.
type Position struct {
	File *SourceFile
	Line int32 // 0 in a language that counts bytes

	Offset  int32  // in bytes, if Line is 0
	Excerpt string // what the file has at Offset, if the module says
}
