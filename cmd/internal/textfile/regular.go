package textfile

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ReadRegular is Read for a path that the user did not type. See OpenRegular.
func ReadRegular(path string, limit int) (string, error) {
	file, err := OpenRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return ReadFrom(path, file, limit)
}

// OpenRegular opens a file that someone else may have chosen. It refuses a pipe or a
// device, which may never end, and what is in /proc, which holds our own environment.
func OpenRegular(path string) (io.ReadCloser, error) {
	// Look first, since merely opening a device can have an effect.
	info, err := os.Stat(path)
	if err != nil {
		return nil, SystemError(path, err)
	}
	if !isRegular(path, info) {
		return nil, irregularError(path)
	}
	// Look again, in case a pipe has taken its place. With O_NONBLOCK that opens at once.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, SystemError(path, err)
	}
	if opened, err := file.Stat(); err != nil || !isRegular(path, opened) {
		_ = file.Close()
		return nil, irregularError(path)
	}
	return file, nil
}

func isRegular(path string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return false
	}
	if info.Size() > 0 {
		return true
	}
	// The files in /proc call themselves regular and empty.
	whole, _ := filepath.Abs(path) // on failure, so does the next line fail
	resolved, err := filepath.EvalSymlinks(whole)
	return err == nil && !strings.HasPrefix(resolved, "/proc/")
}

func irregularError(path string) error {
	return &Error{
		File:  path,
		Cause: "not a regular file",
		Fix:   "put an ordinary file there; a pipe or a device is read only where a flag names it",
	}
}
