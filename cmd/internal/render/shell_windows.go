package render

import (
	"os"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// userShell looks at our parent, and at its parent too, since a package manager may put a shim
// between. Variables would not tell: one shell inherits those of another.
var userShell = sync.OnceValue(func() shell {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return posix
	}
	defer windows.CloseHandle(snapshot) //nolint:errcheck // it was only read
	names := map[uint32]string{}
	parents := map[uint32]uint32{}
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		names[entry.ProcessID] = strings.ToLower(windows.UTF16ToString(entry.ExeFile[:]))
		parents[entry.ProcessID] = entry.ParentProcessID
	}
	parent := parents[uint32(os.Getpid())]
	for _, process := range []uint32{parent, parents[parent]} {
		switch names[process] {
		case "cmd.exe":
			return commandPrompt
		case "powershell.exe":
			return powerShell5
		case "pwsh.exe":
			return powerShell7
		case "sh.exe", "bash.exe", "zsh.exe":
			return posix
		}
	}
	return posix
})
