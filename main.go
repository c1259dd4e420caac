// Command cfgstep explores control-flow graphs in the terminal, and steps
// through compiler passes one edit at a time.
package main

import (
	"os"

	"github.com/cfgstep/cfgstep/ui"
)

func main() { os.Exit(ui.Main(os.Args[1:])) }
