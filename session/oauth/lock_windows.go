package oauth

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

func tryLock(file *os.File) (locked bool, err error) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err = windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

// replace tries for a second, since Windows refuses while another run is reading the file.
func replace(draft, path string) (err error) {
	for range 100 {
		err = os.Rename(draft, path)
		if err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
