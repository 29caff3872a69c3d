package holder

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives a holder a hidden console of its own, which its server then shares.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
