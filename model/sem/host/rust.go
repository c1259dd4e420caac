package host

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds what a Rust program needs to start and to allocate. A panic is
// a call to the outside.

var rustRows = rows{
	"__rust_alloc":        points("p:zz", (*Call).allocateAligned),
	"__rust_alloc_zeroed": points("p:zz", func(c *Call) sem.Cell { return c.Allocate(c.size(0), c.alignment(1), true) }),
	"__rust_realloc":      points("p:p_zz", func(c *Call) sem.Cell { return c.reallocate(c.args[0], c.size(2), c.alignment(1)) }),
	"__rust_dealloc":      lowers(":p__", free),

	"__rust_no_alloc_shim_is_unstable_v2": lowers(":", nothing),
	"lang_start_internal": counts("l:PP.", func(c *Call) int64 {
		const callMethod = 40 // in the vtable of a closure
		status := c.Call(c.pointer(c.args[1], callMethod), c.args[0])[0]
		c.take(status)
		return int64(int32(status.Bits))
	}),
}

// rustSymbol finds the parts of a function's name in a symbol that has the hash of a compiler's version.
var rustSymbol = lazy.Regexp(strings.Join([]string{
	`^_R\w+7___rustc\d+_(__rust_\w+)$`,
	`^_(?:R|ZN)\w*3std2rt19(lang_start_internal)`,
	`^_R[Ntv]+Cs\w+_3std2io5(stdio)\d_(_e?print)$`,
	`^_R[Ntv]+Cs\w+_4core3(fmt)5(write)$`,
	`^_R[Ntv]+Cs\w+_5alloc3fmt6(format)12(format_inner)$`,
	`^_RNvM\w+_4core3fmt(?:8builders)?NtB\w+_\d+(Formatter|Debug[A-Z][a-z]+)\d+([a-z]\w+)$`,
	`^_RNvX\w+_4core3fmt(?:3num|3num3imp|5float)?([a-z])NtB\w+_\d([A-Z][A-Za-z]+)3fmt$`,
}, "|"))

// unmangled returns the name that a symbol has in the table.
func unmangled(symbol string) string {
	match := rustSymbol().FindStringSubmatch(symbol)
	if match == nil {
		return symbol
	}
	return strings.Join(slices.DeleteFunc(match[1:], func(part string) bool { return part == "" }), "::")
}
