package ui_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cfgstep/cfgstep/model/peertest"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "cfgstep-test-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(binDir) }()
	m.Run()
}

var build = sync.OnceValue(func() error {
	if out, err := exec.Command("go", "build", "-o", binDir+string(filepath.Separator), "github.com/cfgstep/cfgstep").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

// binary returns the path of the real program.
func binary(t testing.TB) string {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(binDir, "cfgstep")
}

// TestCommands runs the scripts in testdata. In them, "status N ARG..." runs
// cfgstep and demands that exit status, and $DATA holds the cases and logs.
func TestCommands(t *testing.T) {
	path, data := binary(t), filepath.Dir(peertest.Cases(t, "cases")[0])
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: peertest.Updating(),
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("PATH", binDir+string(filepath.ListSeparator)+env.Getenv("PATH"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec(path, args[1:]...); err != nil {
					got = err.Error()
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("%s, want %s", got, args[0])
				}
			},
		},
	})
}
