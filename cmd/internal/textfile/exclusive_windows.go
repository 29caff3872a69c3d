package textfile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// TryExclusive holds a file beside path that nobody else can open, and that goes with its handle.
func TryExclusive(path string) (release func(), busy bool) {
	name, err := windows.UTF16PtrFromString(path + ".busy")
	if err != nil {
		return func() {}, false
	}
	handle, err := windows.CreateFile(
		name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if err != nil {
		return func() {}, errors.Is(err, windows.ERROR_SHARING_VIOLATION)
	}
	return func() { _ = windows.CloseHandle(handle) }, false
}
