// Package console holds what all parts of the explorer share in dealing with
// the user: the notice, the dialog, the keys that wait, and the loop on which
// jobs answer. There is one console, however many sessions are open.
package console

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Console may be used only on the loop.
type Console struct {
	Loop *job.Loop

	Notice     theme.Line     // stands in place of the details until the next key
	Dialog     *widget.Dialog // takes all keys while it is open
	TypedAhead []tea.KeyMsg   // keys that wait for a job

	// Foreground holds the job of the last command, such as a search or a
	// write. Keys wait for it, and closing a dialog withdraws it.
	Foreground job.Slot

	// OnFailure is called after Fail has shown an error.
	OnFailure func(error)
}

// Say shows a remark until the next key.
func (c *Console) Say(text string) { c.Notice = theme.Text(text, theme.Focus) }

// Warn shows a warning until the next key.
func (c *Console) Warn(text string) { c.Notice = theme.Text(text, theme.Warning) }

// Fail shows an error, and drops the keys that were typed in hope of success.
func (c *Console) Fail(err error) {
	c.Notice = theme.Text(err.Error(), theme.Error)
	c.TypedAhead = nil
	c.OnFailure(err)
}

// Start runs work in a slot. Its answer goes to use, or its error to the user.
func Start[T any](c *Console, slot *job.Slot, doing string, work job.Work[T], use func(T)) {
	job.Start(c.Loop, slot, doing, work, func(answer T, err error) {
		if err != nil {
			c.Fail(err)
		} else {
			use(answer)
		}
	})
}
