//go:build unix

package holder

import (
	"os"
	"strconv"
	"syscall"
)

// detached keeps from a holder the terminal's signals, and the files that we inherited.
// Whoever waits for the end of such a pipe would wait for the whole session.
func detached() *syscall.SysProcAttr {
	entries, _ := os.ReadDir("/dev/fd") // without it, the three standard streams are all that is known
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return &syscall.SysProcAttr{Setsid: true}
}
