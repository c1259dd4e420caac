package explorer

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/sys/unix"
)

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // it fails only for an unknown clock
	return time.Duration(now.Nano())
}

// BenchmarkKeysWhileJudging presses keys in the log that CFGSTEP_LOG names,
// while its passes are checked and judged on other goroutines. It reports the
// CPU time that the loop takes to handle a message and draw the frame.
func BenchmarkKeysWhileJudging(b *testing.B) {
	log := os.Getenv("CFGSTEP_LOG")
	if log == "" {
		b.Skip("CFGSTEP_LOG names no log")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d := launch(b, 160, 50, "", log)
	answers := make(chan tea.Msg)
	var times []time.Duration
	handle := func(msg tea.Msg) {
		start := threadTime()
		d.send(msg)
		d.View()
		times = append(times, threadTime()-start)
		for _, cmd := range slices.DeleteFunc(d.queue, func(cmd tea.Cmd) bool { return cmd == nil }) {
			go func() {
				select {
				case answers <- cmd():
				case <-b.Context().Done():
				}
			}()
		}
		d.queue = nil
	}
	for handle(nil); d.viewer().Scene == nil; {
		handle(<-answers)
	}
	times = nil
	keys := strings.Fields("} } j j v j v pgdown V V 1 pgdown pgdown k G g pgdown 2 j 0 ] [ { . . . d d d d F esc")
	for i := 0; b.Loop(); i++ {
		handle(keyNamed(keys[i%len(keys)]))
		for d.workspace.isPreparing(aScene) {
			handle(<-answers)
		}
	}
	if d.session().Review().IsComplete() {
		b.Log("the search for a bad pass ended before the keys did")
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "max-ms")
}
