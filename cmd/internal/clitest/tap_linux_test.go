package clitest

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

func init() { programs["unprivileged"] = unprivileged }

// unprivileged is "unprivileged PROGRAM...". It becomes PROGRAM, for which a
// read-only folder is read-only even where the tests run as root.
func unprivileged() {
	runtime.LockOSThread() // each thread has its own capabilities
	if os.Geteuid() == 0 {
		check(unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0))
	}
	become(os.Args[1:])
}
