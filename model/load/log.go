package load

import "github.com/cfgstep/cfgstep/model/timeline"

func isLog(text []byte) bool { return contains(text, "*** IR Dump ") || contains(text, "; IR before pass ") }

func readLog(string, excerpt, Options) (*timeline.Timeline, error) {
	return nil, errorf("pass logs are not read yet")
}
