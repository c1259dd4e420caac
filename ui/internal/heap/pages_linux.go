package heap

import "syscall"

func useLargePages(memory []byte) {
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // it is only advice
}
