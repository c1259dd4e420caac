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

func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return millis(times[len(times)*p/100])
}

func median(measure func() time.Duration) float64 {
	times := []time.Duration{measure()}
	for len(times) < *runs && (len(times) < 3 || times[0] < time.Second) {
		times = append(times, measure())
	}
	return percentile(times, 50)
}

// millis returns the wall time of the whole process.
func (c command) millis() float64 {
	return median(func() time.Duration {
		elapsed, _ := c.once()
		return elapsed
	})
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
