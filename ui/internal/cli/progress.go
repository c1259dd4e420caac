package cli

import (
	"fmt"
	"time"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// await waits for done. If that takes long enough to notice and standard error
// is a terminal, it shows meanwhile what it is waiting for.
func (a *app) await(done <-chan struct{}, doing string) {
	if isTerminal(a.stderr) {
		select {
		case <-done:
		case <-time.After(20 * time.Millisecond):
			_ = a.out.Flush() // Run reports the error
			fmt.Fprint(a.stderr, theme.Text(doing, theme.Plain).Clip(76).String())
			defer fmt.Fprint(a.stderr, "\r\x1b[K")
		}
	}
	<-done
}
