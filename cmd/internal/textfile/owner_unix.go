//go:build unix

package textfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters under sudo or in a container, where a file would become root's.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid)) // only root may give a file away
	}
}
