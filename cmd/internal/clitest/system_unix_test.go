//go:build unix

package clitest

import (
	"os"
	"os/exec"
	"syscall"
)

// lockShared locks a file until this process ends.
func lockShared(path string) {
	const flags = syscall.O_RDONLY | syscall.O_CREAT | syscall.O_CLOEXEC
	check(syscall.Flock(checked(syscall.Open(path, flags, 0o666)), syscall.LOCK_SH))
}

func isLocked(path string) bool {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd) //nolint:errcheck // nothing was written
	// Closing does not unlock while a child that another test is forking shares fd.
	defer syscall.Flock(fd, syscall.LOCK_UN) //nolint:errcheck // there may be no lock
	return syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) != nil
}

func isWine() bool { return false }

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// become replaces this process with a program.
func become(words []string) {
	check(syscall.Exec(checked(exec.LookPath(words[0])), words, os.Environ()))
}

func signalNamed(name string) syscall.Signal {
	return map[string]syscall.Signal{
		"INT":  syscall.SIGINT,
		"TERM": syscall.SIGTERM,
		"HUP":  syscall.SIGHUP,
		"QUIT": syscall.SIGQUIT,
		"USR1": syscall.SIGUSR1,
		"USR2": syscall.SIGUSR2,
		"KILL": syscall.SIGKILL,
	}[name]
}
