//go:build unix

package main

import "fmt"

// processorMillis returns the user and system time of a process and of all that it started.
func (c command) processorMillis() float64 {
	_, state := c.once()
	return millis(state.UserTime() + state.SystemTime())
}

// fuzzRow compares what fuzz adds to each run of opt with that run.
func fuzzRow() row {
	const programs, opt = 400, `opt-22 -passes=simplifycfg -S "$1" -o "$2"`
	count := fmt.Sprint("--count=", programs)
	folder := made("programs", command{self, "fuzz", count, "--output=programs"})
	alone := command{"sh", "-c", `for f in "$0"/*; do set -- "$f" out.ll; ` + opt + "; done", folder}
	fuzzing := command{self, "fuzz", count, "--exec", opt}
	var peer float64 // of the same turn
	ours := func() float64 {
		peer = alone.processorMillis() / programs
		return fuzzing.processorMillis()/programs - peer
	}
	theirs := func() float64 { return peer }
	return row{"`fuzz`, its own processor time for a program", "`opt-22`", "at most 1x", ours, theirs, "ms", times}
}
