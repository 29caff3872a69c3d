package transport

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func newSession() *syscall.SysProcAttr {
	// Pdeathsig covers the one ending that we cannot handle: being killed.
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

func unreadBytes(pipe *os.File) (count int, known bool) {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return 0, false
	}
	var ioctlErr error
	err = raw.Control(func(fd uintptr) { count, ioctlErr = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	return count, err == nil && ioctlErr == nil
}

// hasNoReader takes the writing end of a pipe.
func hasNoReader(pipe *os.File) bool {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return false
	}
	polled := make([]unix.PollFd, 1)
	err = raw.Control(func(fd uintptr) {
		polled[0].Fd = int32(fd)
		_, _ = unix.Poll(polled, 0) // a failure reports no event
	})
	return err == nil && polled[0].Revents&unix.POLLERR != 0
}

// AdoptOrphans catches what a server's process group cannot: descendants that
// leave it, as a browser does. It makes this process their parent once their
// own is gone, and stop ends them. It affects the whole process, so it is for
// a main function, which calls stop after every Conn is closed. It does nothing
// outside Linux.
func AdoptOrphans() (stop func()) {
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		return func() {}
	}
	// A shell that execs us hands over its background jobs; they are not ours.
	inherited := detachedChildren()
	reaping, stopReaping := context.WithCancel(context.Background())
	go func() {
		var dead []int
		for sleep(reaping, reapEvery) {
			dead = reapOrphans(dead)
		}
	}()
	return func() {
		stopReaping()
		gone := endOrphans(syscall.SIGTERM, inherited)
		if !gone {
			endOrphans(syscall.SIGKILL, inherited)
		}
	}
}

// endOrphans sends each orphan but the spared ones a signal, once. It reports
// whether all were gone within exitGrace.
func endOrphans(signal syscall.Signal, spared []int) (gone bool) {
	isSpared := func(pid int) bool { return slices.Contains(spared, pid) }
	signalled := map[int]bool{}
	return pollUntil(time.Now().Add(exitGrace), func() bool {
		orphans := slices.DeleteFunc(detachedChildren(), isSpared)
		for _, pid := range orphans {
			reaped, _ := syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
			if reaped != pid && !signalled[pid] {
				signalled[pid] = true
				_ = syscall.Kill(-pid, signal) // its group, if it leads one
				_ = syscall.Kill(pid, signal)
			}
		}
		return len(orphans) == 0
	})
}

// peekExited makes waitid report a dead child without blocking or collecting it.
const peekExited = unix.WEXITED | unix.WNOHANG | unix.WNOWAIT

const reapEvery = 10 * time.Second

// reapOrphans keeps dead orphans from piling up in a long run. A server that we
// started is collected the moment it dies, so what stays dead is an orphan. It
// returns the dead, for the next round.
func reapOrphans(earlier []int) (dead []int) {
	for _, pid := range detachedChildren() {
		var info unix.Siginfo
		err := unix.Waitid(unix.P_PID, pid, &info, peekExited, nil)
		if err != nil || info.Signo == 0 {
			continue
		}
		if slices.Contains(earlier, pid) {
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
		} else {
			dead = append(dead, pid)
		}
	}
	return dead
}

// detachedChildren lists our children that are in another session than ours,
// as everything is that descends from a server.
func detachedChildren() []int {
	err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), peekExited, nil)
	if errors.Is(err, unix.ECHILD) {
		return nil // the usual case; reading /proc instead would take 6 ms
	}
	session, _ := unix.Getsid(0)
	entries, _ := os.ReadDir("/proc")
	var children []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// After the name, which may hold anything: state, parent, group, session.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) < 4 {
			continue
		}
		isChild := string(fields[1]) == strconv.Itoa(os.Getpid())
		isDetached := string(fields[3]) != strconv.Itoa(session)
		if isChild && isDetached {
			children = append(children, pid)
		}
	}
	return children
}
