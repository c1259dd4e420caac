package copyprop

// Phases explains each phase of Run to a student.
var Phases = map[string]string{
	"find variables": "A variable is tracked if only stores in plain sight can change it. " +
		"Once its address is passed to a call or copied, anything might.",
	"sweep": "The code is walked in order with a table of known values. A store writes to the table, and a load is " +
		"replaced if the table has its value. " +
		"A block starts from the table of its dominator, and forgets what may have been stored on the way.",
	"sweep again": "A replaced load can turn an index into a constant, and then less has to be forgotten. " +
		"So the walk is repeated, and only what it changes is shown.",
}
