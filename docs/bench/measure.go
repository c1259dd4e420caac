//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A command is a program and its arguments. It must succeed.
type command []string

func (c command) prepared() *exec.Cmd {
	for _, arg := range c {
		if makeInput := makers[arg]; makeInput != nil {
			makeInput()
		}
	}
	return exec.Command(c[0], c[1:]...)
}

func (c command) once() (time.Duration, *os.ProcessState) {
	cmd := c.prepared()
	cmd.Stderr = os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		check(fmt.Errorf("%v: %w", c, err))
	}
	return time.Since(start), cmd.ProcessState
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func percentile(values []float64, p int) float64 {
	slices.Sort(values)
	return values[len(values)*p/100]
}

// patience is how long one row is measured, once it has had three runs.
const patience = 30 * time.Second

// medians measures two things in turns, so that both meet the same noise.
func medians(ours, theirs func() float64) (float64, float64) {
	var a, b []float64
	for start := time.Now(); len(a) < *runs && (len(a) < 3 || time.Since(start) < patience); {
		a, b = append(a, ours()), append(b, theirs())
	}
	return percentile(a, 50), percentile(b, 50)
}

// millis returns the wall time of the whole process.
func (c command) millis() float64 {
	elapsed, _ := c.once()
	return millis(elapsed)
}

// mebibytes returns the peak of resident memory.
func (c command) mebibytes() float64 {
	_, state := c.once()
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // it counts bytes, not kibibytes
		peak /= 1024
	}
	return peak / 1024
}
