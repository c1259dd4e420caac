//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

const (
	self      = "./cfgstep"
	logBlocks = 305 // on which spirv-opt -O --print-all writes 5 MB
)

var gencfg string

// prepare builds cfgstep, and goes to the folder of the inputs.
func prepare() {
	var err error
	gencfg, err = filepath.Abs(filepath.Join(".ci", "tools", "gencfg"))
	check(err)
	check(os.MkdirAll(*dir, 0o755))
	build := exec.Command("go", "build", "-o", filepath.Join(*dir, self), ".")
	build.Stderr, build.Env = os.Stderr, append(os.Environ(), "CGO_ENABLED=0")
	check(build.Run())
	check(os.Chdir(*dir))
}

// makers holds, by file name, what makes an input. Each is made when a command first needs it.
var makers = map[string]func(){}

// input returns the name of a generated program, or of the log of optimizing it.
func input(family string, blocks int, form string) string {
	name := fmt.Sprintf("%s-%d.%s", family, blocks, form)
	var maker command
	switch form {
	case "spv":
		maker = command{"spirv-as", "--target-env", "vulkan1.1", input(family, blocks, "spvasm"), "-o", "made"}
	case "log":
		maker = command{"sh", "-c", `spirv-opt -O --print-all "$0" -o out.spv 2> made`, input(family, blocks, "spv")}
	default:
		maker = command{"sh", "-c", `python3 "$@" > made`, "sh", gencfg, "--family", family, "--blocks", fmt.Sprint(blocks), "--seed", "1", "--format", form}
	}
	makers[name] = sync.OnceFunc(func() {
		if _, err := os.Stat(name); err != nil {
			maker.once()
			check(os.Rename("made", name))
		}
	})
	return name
}
