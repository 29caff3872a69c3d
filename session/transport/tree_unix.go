//go:build unix

package transport

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

// tree is a process group. It has a session of its own, so that the terminal's
// Ctrl-C reaches only us, and the request can be cancelled first.
type tree struct {
	group int // which is its leader's process id
}

func startTree(path string, c Command, files []*os.File) (tree, error) {
	attributes := &syscall.ProcAttr{Dir: c.Dir, Env: c.environment(), Sys: newSession()}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	// os.StartProcess would first start a trial process, to test for pidfd.
	pid, err := syscall.ForkExec(path, append([]string{c.Name}, c.Args...), attributes)
	runtime.KeepAlive(files)
	return tree{pid}, err
}

// wait returns how the leader ended.
func (t tree) wait() (status syscall.WaitStatus, err error) {
	for {
		_, err = syscall.Wait4(t.group, &status, 0, nil)
		if !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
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
