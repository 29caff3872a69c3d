//go:build unix

package calllog

import (
	"io/fs"
	"os"
	"syscall"
)

// isOursAlone reports whether no other user can write to a folder.
func isOursAlone(folder fs.FileInfo) bool {
	stat, ok := folder.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && folder.Mode().Perm()&0o022 == 0
}
