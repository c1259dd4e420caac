package cli

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// inputFlags are the flags that give a program its input.
type inputFlags struct {
	args, buffers, inputs []string
	seed, lanes           string
	calldata              []string // the last counts; it may be empty
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.args, "arg", nil, "the next argument's `value`; for a pointer, the words that it points to")
	flags.StringArrayVar(&f.buffers, "buffer", nil, "a buffer's words, as `SET:BINDING=W,W,...`")
	flags.StringArrayVar(&f.inputs, "input", nil, "any input's words, as `NAME=W,W,...`, such as location0=0.5,1.0")
	flags.StringArrayVar(&f.calldata, "calldata", nil, "the bytes with which Yul is called, in `HEX`")
	flags.StringVar(&f.seed, "seed", "", "fill the rest of the input from this `number`, rather than with zeros")
	flags.StringVar(&f.lanes, "lanes", "", "run only this `number` of the workgroup's lanes")
}

var bufferName = regexp.MustCompile(`^(0|[1-9]\d*):(0|[1-9]\d*)$`)

// settings returns what the flags say, or nil if none is given.
func (f *inputFlags) settings() (settings []interp.Setting, _ error) {
	for i, value := range f.args {
		settings = append(settings, interp.Setting{Name: sem.ArgumentName(i), Value: value})
	}
	for i, text := range append(f.buffers, f.inputs...) {
		at := strings.LastIndexByte(text, '=')
		switch isBuffer := i < len(f.buffers); {
		case isBuffer && (at < 0 || !bufferName.MatchString(text[:at])):
			return nil, fmt.Errorf("--buffer takes SET:BINDING=W,W,..., not %q", text)
		case at < 1:
			return nil, fmt.Errorf("--input takes NAME=W,W,..., not %q", text)
		}
		settings = append(settings, interp.Setting{Name: text[:at], Value: text[at+1:]})
	}
	if n := len(f.calldata); n > 0 {
		digits := strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(f.calldata[n-1]), "")), "0x")
		if _, err := hex.DecodeString(digits); err != nil {
			return nil, fmt.Errorf("--calldata takes pairs of hexadecimal digits, not %.80q", f.calldata[n-1])
		}
		settings = append(settings, interp.Setting{Name: "calldata", Value: "hex:" + digits})
	}
	for _, s := range []interp.Setting{{Name: interp.SeedSetting, Value: f.seed}, {Name: interp.LanesSetting, Value: f.lanes}} {
		if s.Value != "" {
			settings = append(settings, s)
		}
	}
	return settings, nil
}

// settingFlags returns the flags that give some settings.
func settingFlags(settings []interp.Setting) (words []string) {
	for i, s := range settings {
		switch {
		case s.Name == sem.ArgumentName(i) && (i == 0 || words[len(words)-2] == "--arg"):
			words = append(words, "--arg", s.Value)
		case s.Name == interp.SeedSetting || s.Name == interp.LanesSetting:
			words = append(words, "--"+s.Name, s.Value)
		case s.Name == "calldata" && strings.HasPrefix(s.Value, "hex:"):
			words = append(words, "--calldata", "0x"+strings.TrimPrefix(s.Value, "hex:"))
		case bufferName.MatchString(s.Name):
			words = append(words, "--buffer", s.Name+"="+s.Value)
		default:
			words = append(words, "--input", s.Name+"="+s.Value)
		}
	}
	return words
}
