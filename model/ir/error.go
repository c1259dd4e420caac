package ir

import "fmt"

// A ReadError says where and why input could not be read. A reader fills in
// the place; whoever knows the file's name adds it.
type ReadError struct {
	File      string
	Line, Col int // from 1; 0 if unknown. In a binary, Msg gives the place
	Msg       string
}

// Error returns file:line:col: message, without the parts that are unknown.
func (e *ReadError) Error() string {
	place := e.File
	for _, n := range []int{e.Line, e.Col} {
		if n == 0 {
			break
		}
		if place == "" {
			place = fmt.Sprint("line ", n)
		} else {
			place = fmt.Sprint(place, ":", n)
		}
	}
	if place == "" {
		return e.Msg
	}
	return place + ": " + e.Msg
}
