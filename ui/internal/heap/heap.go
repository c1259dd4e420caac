// Package heap suits the garbage collector to a process that builds one large
// structure and soon exits. Without it, collecting a small heap and faulting
// its pages in take a third of the time of most commands.
package heap

import (
	"runtime"
	"runtime/debug"
)

const (
	nursery = 64 << 20  // bytes allocated before the first collection
	least   = 4 << 20   // the same by default
	large   = 256 << 20 // bytes of the heap in large pages, which cost nothing until they are used
)

// Prepare puts off the first collection, and asks for large pages.
// It changes nothing that GOGC has set.
func Prepare() {
	const usual = 100
	if percent := debug.SetGCPercent(usual * nursery / least); percent != usual {
		debug.SetGCPercent(percent)
		return
	}
	useLargePages(make([]byte, large))
	runtime.GC() // frees those pages, to be used next
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
