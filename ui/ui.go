// Package ui is cfgstep's command line and explorer.
package ui

import (
	"context"
	"os"

	"github.com/cfgstep/cfgstep/ui/internal/cli"
	"github.com/cfgstep/cfgstep/ui/internal/heap"
	"github.com/cfgstep/cfgstep/ui/internal/termguard"
)

// Main runs the command with these arguments, and returns its exit status.
func Main(args []string) int {
	termguard.Restore()
	heap.Prepare()
	return cli.Run(context.Background(), args, os.Stdin, os.Stdout, os.Stderr)
}
