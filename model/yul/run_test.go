package yul

import (
	"errors"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
)

func run(t *testing.T, text string, settings ...interp.Setting) *interp.Run {
	t.Helper()
	p, err := interp.Load(read(t, text))
	if err != nil {
		t.Fatal(err)
	}
	r := p.Routine("main")
	in, err := r.Parse(settings)
	if err != nil {
		t.Fatal(err)
	}
	result, err := r.Run(t.Context(), in, 100_000)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRuns(t *testing.T) {
	settings := []interp.Setting{{Name: "calldata", Value: "hex:0102"}, {Name: "storage", Value: "0,7"}, {Name: "replies", Value: "0,9,1"},
		{Name: "caller", Value: "0x" + strings.Repeat("ab", 20)}}
	const done = "outcome = return 0x | "
	for code, want := range map[string]string{
		"sstore(2, sload(1)) sstore(1, 0) sstore(3, 0)":            done + "storage 0x1 = 0x0 | storage 0x2 = 0x7",
		"sstore(calldatasize(), shr(232, calldataload(0)))":        done + "storage 0x2 = 0x10200",
		"sstore(0, caller())":                                      done + "storage 0x0 = 0x" + strings.Repeat("ab", 20),
		"sstore(clz(1), sar(300, not(0x80)))":                      done + "storage 0xff = 0x" + strings.Repeat("f", 64),
		"mstore8(1, 0x1ff) log1(0, 2, 5) tstore(1, msize())":       done + "transient 0x1 = 0x20 | log 1 = 0x5 0x00ff",
		"sstore(0, 1) log0(0, 0) mstore8(0, 1) revert(0, 1)":       "outcome = revert 0x01",
		"sstore(0, 1) returndatacopy(0, 0, 1)":                     "outcome = invalid 0x",
		"return(not(0), 0)":                                        "outcome = return 0x",
		`datacopy(0, dataoffset("d"), datasize("d")) return(0, 3)`: "outcome = return 0x686900",
		"mstore(not(0), 1)":                                        "does not finish: it touches memory beyond 16 MiB, where a contract runs out of gas, in block entry of o",
		"for {} 1 {} {}":                                           "does not finish: it is still running after 100000 operations, in block for1.post of o",
		"sstore(mload(0), call(gas(), 4, 5, 0, 1, 0, 32)) sstore(5, add(3, staticcall(0, 6, 0, 0, 0, 0)))": "call 1 = call 0x4 0x5 0x00 | " +
			"call 2 = staticcall 0x6 0x | " + done + "storage 0x5 = 0x3 | storage 0x9 = 0x1",
	} {
		if got := strings.Join(run(t, `object "o" { code { `+code+` } data "d" "hi" }`, settings...).Results(9), " | "); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", code, got, want)
		}
	}
}

func TestOnlyWhatIsMadeUpIsApproximate(t *testing.T) {
	for code, want := range map[string]string{
		"mstore(0, gas()) sstore(0, add(1, mload(0)))":            "gas",
		"mstore(0, gas()) mstore(32, 1) sstore(0, mload(32))":     "",
		"mstore(0, gas()) mstore(0, 1) return(0, 32)":             "",
		"sstore(0, codesize())":                                   "the bytecode of an object",
		"sstore(0, iszero(call(gas(), caller(), 0, 0, 0, 0, 0)))": "",
	} {
		if got := run(t, "{"+code+"}").Guessed(); got != want {
			t.Errorf("%s: got %q", code, got)
		}
	}
}

func TestEveryBuiltinRuns(t *testing.T) {
	for name, b := range builtins() {
		fixed := *b
		if fixed.fixedText = `"object"`; name == "memoryguard" {
			fixed.fixedText = "1"
		}
		call := fixed.Spell(strings.Fields(strings.Repeat("1 ", b.In)))
		if b.Out > 0 {
			call = "sstore(0, " + call + ")"
		}
		if r := run(t, "{"+call+"}"); r.End != interp.Finished {
			t.Errorf("%s: %s", call, r.Why)
		}
	}
}

func TestTheSearchFindsRareInputs(t *testing.T) {
	for _, guard := range []string{
		"eq(calldataload(32), 123456789)",
		"iszero(eq(shr(224, calldataload(0)), 0xa9059cbb)) { stop() } if eq(calldataload(36), 0xdeadbeef)",
		"eq(sload(3), 99999)",
		"eq(callvalue(), 5000)",
	} {
		program := func(value string) string { return "{ if " + guard + " { sstore(0, " + value + ") } }" }
		if err := equiv.Alike(t.Context(), read(t, program("1")), read(t, program("sub(2, 1)")), 32); err != nil {
			t.Errorf("%s: %v", guard, err)
		}
		err := equiv.Alike(t.Context(), read(t, program("1")), read(t, program("2")), 32)
		if err == nil || errors.Is(err, equiv.ErrUnknown) || !strings.Contains(err.Error(), "storage 0x0 = 0x2") {
			t.Errorf("%s: got %v", guard, err)
		}
	}
}
