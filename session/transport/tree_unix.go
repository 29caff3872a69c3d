//go:build unix

package transport

import (
	"os"
	"syscall"
)

// tree is a process group. It has a session of its own, so that the terminal's
// Ctrl-C reaches only us, and the request can be cancelled first.
type tree struct {
	leader *os.Process
	group  int
}

func startTree(path string, c Command, files []*os.File) (tree, error) {
	leader, err := os.StartProcess(path, append([]string{c.Name}, c.Args...), &os.ProcAttr{
		Dir:   c.Dir,
		Env:   c.environment(),
		Files: files,
		Sys:   newSession(),
	})
	if err != nil {
		return tree{}, err
	}
	return tree{leader, leader.Pid}, nil
}

func (t tree) signal(signal syscall.Signal) {
	_ = syscall.Kill(-t.group, signal) // fails only if the group is gone
}

// isEmpty must not be called before the leader has been waited for.
func (t tree) isEmpty() bool {
	// Orphans that we adopted stay in the group until we collect them.
	for {
		if pid, _ := syscall.Wait4(-t.group, nil, syscall.WNOHANG, nil); pid <= 0 {
			return syscall.Kill(-t.group, 0) != nil
		}
	}
}

func (t tree) release() {}
