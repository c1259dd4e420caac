package triage_test

import (
	"strings"
	"testing"
)

// A word in capitals stands for a whole call.
func TestWhatACalleeMayDo(t *testing.T) {
	calls := strings.NewReplacer("DELEGATE", "pop(delegatecall(gas(), 7, 0, 0, 0, 0))", "STATIC",
		"pop(staticcall(gas(), 7, 0, 0, 0, 32))", "CALL", "pop(call(gas(), 7, 0, 0, 0, 0, 0))", "CREATE", "pop(create(0, 0, 0))")
	for _, c := range []struct{ code, verdict, change string }{
		{"sstore(0, 1) DELEGATE sstore(1, {{sload(0)|1}})", "differs", ""},
		{"tstore(0, 1) DELEGATE sstore(1, {{tload(0)|1}})", "differs", ""},
		{"{{sstore(0, 1)|}} DELEGATE sstore(0, 2)", "differs", "`sstore(0, 1)`"},
		{"sstore(0, 1) DELEGATE {{sstore(0, 1)|}}", "differs", "`sstore(0, 1)`"},
		{"{{sstore(0, 1)|}} CALL sstore(0, 2)", "suspect", "`sstore(0, 1)`"},
		{"sstore(0, 1) CALL sstore(1, {{sload(0)|1}})", "suspect", ""},
		{"sstore(0, 1) STATIC sstore(1, {{sload(0)|1}})", "same", ""},
		{"{{sstore(0, 2) sstore(1, sload(1))|}} sstore(0, 1) DELEGATE", "same", ""},
		{"let b := selfbalance() CALL sstore(0, {{selfbalance()|b}})", "differs", ""},
		{"let n := extcodesize(9) CREATE sstore(0, {{extcodesize(9)|n}})", "differs", ""},
		{"let b := balance(9) STATIC sstore(0, {{balance(9)|b}})", "same", ""},
		{"{{log0(0, 0) CALL|CALL log0(0, 0)}}", "differs", ""},
		{"{{log0(0, 0) STATIC|STATIC log0(0, 0)}}", "same", ""},
		{"{{mstore(0, not(0))|}} STATIC return(0, 32)", "differs", "`mstore(0, not(0))`"},
		{"STATIC if eq(returndatasize(), 77) { {{sstore(0, 1)|}} }", "differs", "`sstore(0, 1)`"},
		{"STATIC if gt(returndatasize(), 300) { {{log0(0, 0)|}} }", "differs", "`log0(0, 0)`"},
		{"STATIC returndatacopy(0, 32, 32) sstore(0, {{mload(0)|0}})", "differs", ""},
		{"mstore(0, 1) {{mstore(32, 5)|}} log0(0, 64)", "differs", "`mstore(32, 5)`"},
		{"sstore(0, 5) {{sstore(0, 6)|}}", "differs", "`sstore(0, 6)`"},
	} {
		pair := variants("{ " + calls.Replace(c.code) + " }")
		r := search(t, open(t, pair[:]...))
		if !strings.HasPrefix(r.Summary(), c.verdict) {
			t.Errorf("%s: %s", c.code, r.Summary())
		} else if c.change != "" && !strings.Contains(strings.Join(r.Witness.Changes, " "), c.change) {
			t.Errorf("%s: %q does not name %s", c.code, r.Witness.Changes, c.change)
		}
	}
}
