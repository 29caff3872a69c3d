package transport

import (
	"os/exec"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyWhatStaysDeadIsReaped(t *testing.T) {
	start := func(name string, args ...string) int {
		child := exec.Command(name, args...)
		child.SysProcAttr = newSession()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = child.Process.Kill()
			_ = child.Wait()
		})
		return child.Process.Pid
	}
	living := start("sleep", "60")
	orphan := start("true")
	for unix.Waitid(unix.P_PID, orphan, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
	dead := reapOrphans(nil)
	if !slices.Contains(detachedChildren(), orphan) {
		t.Error("a child was taken before its own Wait could have had it")
	}
	reapOrphans(dead)
	if left := detachedChildren(); !slices.Equal(left, []int{living}) {
		t.Errorf("left %v, want only %d", left, living)
	}
}
