//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/creack/pty"
)

// A screen is the explorer in a pseudo-terminal of 160x50.
type screen struct {
	tty    *os.File
	output chan []byte
}

// open starts the explorer, and returns how long its first graph took.
func (c command) open() (*screen, time.Duration) {
	cmd := c.prepared()
	cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	start := time.Now()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 160, Rows: 50})
	check(err)
	s := &screen{tty, make(chan []byte, 1024)}
	go func() {
		defer close(s.output)
		for buffer := make([]byte, 1<<16); ; {
			n, err := tty.Read(buffer)
			if err != nil { // the program has ended
				_ = cmd.Wait()
				return
			}
			s.output <- bytes.Clone(buffer[:n])
		}
	}()
	s.await("┏")
	return s, time.Since(start)
}

// await reads until some text has come, and then the last line of that frame.
func (s *screen) await(text string) {
	var seen []byte
	for chunk := range s.output {
		seen = append(seen, chunk...)
		if _, rest, ok := bytes.Cut(seen, []byte(text)); ok && bytes.Contains(rest, []byte("\x1b[50;")) {
			return
		}
	}
	check(fmt.Errorf("the explorer ended before it showed %q", text))
}

// press returns the milliseconds from a key to the frame that shows some text. It first
// waits a moment, of no fixed length, so as not to keep time with the renderer.
func (s *screen) press(key, text string) float64 {
	time.Sleep(10*time.Millisecond + rand.N(20*time.Millisecond))
	for len(s.output) > 0 {
		<-s.output
	}
	start := time.Now()
	_, err := s.tty.WriteString(key)
	check(err)
	s.await(text)
	return millis(time.Since(start))
}

func (s *screen) close() {
	_, err := s.tty.WriteString("q")
	check(err)
	for range s.output {
		continue
	}
	check(s.tty.Close())
}

func (c command) firstFrame() float64 {
	s, elapsed := c.open()
	s.close()
	return millis(elapsed)
}

// keyToFrame moves down the graph 500 times, and returns the 99th percentile.
func (c command) keyToFrame() float64 {
	s, _ := c.open()
	defer s.close()
	times := make([]float64, 500)
	for i := range times {
		times[i] = s.press("j", "Entered from")
	}
	return percentile(times, 99)
}

// stepToFrame steps on from step 5000, 40 times, and returns the median.
func (c command) stepToFrame() float64 {
	s, _ := c.open()
	defer s.close()
	times := make([]float64, 40)
	for i := range times {
		times[i] = s.press("]", fmt.Sprintf("step %d/", 5001+i))
	}
	return percentile(times, 50)
}

// helpToFrame opens and closes the help 250 times while verdicts are worked out, and returns the 99th percentile.
func (c command) helpToFrame() float64 {
	s, _ := c.open()
	defer s.close()
	var times []float64
	for range 250 {
		times = append(times, s.press("?", ""), s.press("?", ""))
	}
	return percentile(times, 99)
}
