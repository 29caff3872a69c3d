//go:build unix

package held

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

func isOpenToOthers(info fs.FileInfo) bool { return info.Mode().Perm()&0o077 != 0 }

// endMarked kills the processes that were started with an assignment in their environment.
// Unlike a process id on record, that cannot have passed to a stranger. It needs Linux's /proc.
func endMarked(assignment string) {
	const rounds, pause = 100, 10 * time.Millisecond
	for range rounds {
		found := false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || pid == os.Getpid() {
				continue
			}
			environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ") // another user's cannot be read
			if slices.Contains(strings.Split(string(environment), "\x00"), assignment) {
				found = true
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		if !found {
			return
		}
		time.Sleep(pause)
	}
}
