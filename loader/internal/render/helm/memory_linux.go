package helm

import "golang.org/x/sys/unix"

const maxMemory = 2 << 30

// limitMemory keeps a template from using up the machine's memory before the deadline stops it.
func limitMemory(pid int) {
	// If this fails, the deadline still holds.
	_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: maxMemory, Max: maxMemory}, nil)
}
