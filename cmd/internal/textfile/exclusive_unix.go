//go:build unix

package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// TryExclusive locks the file's folder, since the file itself is replaced by renaming.
// A file system that has no locks is not kept from being written to.
func TryExclusive(path string) (release func(), busy bool) {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return func() {}, false
	}
	release = func() { _ = folder.Close() }
	err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return release, errors.Is(err, syscall.EWOULDBLOCK)
}
