package stacklayout

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// interpret returns what our interpreter makes of a call, in the words of the EVM.
func interpret(t *testing.T, m *ir.Module, calldata string, more ...interp.Setting) (outcome, bool) {
	t.Helper()
	p, err := interp.Load(m)
	if err != nil {
		t.Fatal(err)
	}
	r := p.Routine("the constructor")
	if r == nil {
		r = p.Routine("main")
	}
	in, err := r.Parse(append(more, interp.Setting{Name: "calldata", Value: "hex:" + calldata},
		interp.Setting{Name: "address", Value: "0x" + strings.Repeat("11", 20)}))
	if err != nil {
		t.Fatal(err)
	}
	run, err := r.Run(t.Context(), in, 5_000_000)
	if err != nil {
		t.Fatal(err)
	}
	o := outcome{Storage: map[string]string{}, Logs: []string{}}
	for _, report := range run.Reports {
		switch report.Kind {
		case "storage":
			o.Storage[report.Key] = report.Text
		case "log":
			o.Logs = append(o.Logs, report.Text)
		case "outcome":
			o.End, o.Data, _ = strings.Cut(report.Text, " 0x")
		}
	}
	o.End = strings.Replace(o.End, "invalid", "invalid opcode", 1)
	return o, run.End == interp.Finished
}

// calldataFor returns three words, which for odd i are small.
func calldataFor(i int) (digits string) {
	random := rand.New(rand.NewPCG(uint64(i), 7))
	for range 3 {
		if i%2 == 1 {
			digits += fmt.Sprintf("%064x", random.IntN(5))
		} else {
			digits += fmt.Sprintf("%016x%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())
		}
	}
	return digits
}

// dependent matches what depends on code size, gas, other contracts or the chain.
var dependent = regexp.MustCompile(`\b(code(size|copy)|data(size|offset|copy)|gas|pc|(static|delegate)?call(code)?|create2?|selfdestruct|` +
	`ext\w+|verbatim\w+|\w+immutable|linkersymbol|blob\w+|basefee|gaslimit|chainid|blockhash)\(`)

func TestBytecodeRunsLikeSolcsAndTheInterpreter(t *testing.T) {
	t.Run("generated", func(t *testing.T) {
		if n, least := runOnEVM(t, generated(peertest.Scale(16, 640))), peertest.Scale(12, 500); n < least {
			t.Errorf("only %d programs were compared", n)
		}
	})
	if !isQuick() { // some of these programs spin until the gas is gone
		t.Run("corpus", func(t *testing.T) { runOnEVM(t, accepted(t, false)) })
	}
}

// runOnEVM runs each program that fits the stack on two inputs, in three ways.
// It returns how many it compared.
func runOnEVM(t *testing.T, sources []source) int {
	var calls []call
	var owners []source
	for i, c := range askPeer[compiled](t, "compile", sources) {
		m := read(t, sources[i].Text)
		code, _, _ := strings.Cut(sources[i].Text, "\n// ----")
		if len(problemsOf(m)) > 0 || c.Error != "" || dependent.MatchString(code) {
			continue
		}
		ours, err := Bytecode(m)
		if err != nil {
			t.Fatalf("%s: %v", sources[i].name, err)
		}
		for _, calldata := range []string{calldataFor(2 * i), calldataFor(2*i + 1)} {
			calls = append(calls, call{strings.TrimSpace(string(ours)), calldata}, call{c.Bytecode, calldata})
			owners = append(owners, sources[i])
		}
	}
	outcomes, unfinished := askPeer[outcome](t, "run", calls), 0
	for i, s := range owners {
		ours, theirs := outcomes[2*i], outcomes[2*i+1]
		interpreted, finished := interpret(t, read(t, s.Text), calls[2*i].Calldata)
		if exhausts(ours) && exhausts(theirs) { // the interpreter has neither gas nor the EVM's stack
			unfinished++
		} else if !finished || !reflect.DeepEqual(ours, theirs) || !reflect.DeepEqual(ours, interpreted) {
			t.Errorf("%s on %s:\nours        %v\nsolc's      %v\ninterpreted %v", s.name, calls[2*i].Calldata, ours, theirs, interpreted)
		}
	}
	t.Logf("%d of %d programs ran on 2 inputs each; in %d runs both bytecodes ran out of gas or stack", len(owners)/2, len(sources), unfinished)
	return len(owners) / 2
}

// The contract at address 4 returns what it is sent, so the EVM can give a reply of any size.
func TestRepliesOfAnySizeActAsOnTheEVM(t *testing.T) {
	m := read(t, `{ mstore(0, not(0)) mstore(32, not(0))
		sstore(0, staticcall(gas(), 4, 0x200, calldatasize(), 3, 40))
		sstore(1, mload(0)) sstore(2, mload(32)) sstore(3, returndatasize())
		returndatacopy(0, 1, 3) return(0, 8) }`)
	code, err := Bytecode(m)
	if err != nil {
		t.Fatal(err)
	}
	shapes := []string{"1,0", "1,3", "1,4", "0,0", "0,4", "3,1"}
	var calls []call
	for _, size := range []int{0, 3, 4, 32, 36, 97} {
		calls = append(calls, call{strings.TrimSpace(string(code)), strings.Repeat("00", size)})
	}
	for i, want := range askPeer[outcome](t, "run", calls) {
		got, _ := interpret(t, m, calls[i].Calldata, interp.Setting{Name: "replies.shapes", Value: shapes[i]})
		if exhausts(want) { // that is its word for a copy past the end of the reply
			want.End = "invalid opcode"
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("shape %s:\ngot  %v\nwant %v", shapes[i], got, want)
		}
	}
}

func exhausts(o outcome) bool { return o.End == "out of gas" || o.End == "stack overflow" }
