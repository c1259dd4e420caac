//go:build unix

package external

import "testing"

func TestTheInputGoesToTheCommandThatReadsIt(t *testing.T) {
	for line, want := range map[string]string{
		`opt -S`:                `opt -S "$1"`,
		`opt "$1" | opt -S`:     `opt "$1" | opt -S`,
		`opt -O1 | opt | cat`:   `opt -O1 "$1" | opt | cat`,
		`cd é || exit; a|b`:     `cd é || exit; a "$1" |b`,
		`sed 's/a|b/c/' \| "|"`: `sed 's/a|b/c/' \| "|" "$1"`,
		`$(ls | head -1) -S`:    `$(ls | head -1) -S "$1"`,
		`awk '{print $1}'`:      `awk '{print $1}' "$1"`,
		`a "it's" "$1" "it's"`:  `a "it's" "$1" "it's"`,
	} {
		if got := (Filter{Line: line}).Placed(); got != want {
			t.Errorf("%s becomes %s, want %s", line, got, want)
		}
	}
	if (Filter{Line: `awk '{print $2}' "$1"`}).WritesFile() {
		t.Error("awk's $2 is taken for the output")
	}
}

func TestALineThatLostItsArgumentsIsRefused(t *testing.T) {
	for line, isRefused := range map[string]bool{
		`opt -S  -o `: true, `opt -S "" -o ""`: true, `opt -S -o "$2"`: false, `opt -S -o -`: false, `a "$1" -o`: false,
	} {
		if err := (Filter{Line: line}).Check(); (err != nil) != isRefused {
			t.Errorf("%s: %v", line, err)
		}
	}
}
