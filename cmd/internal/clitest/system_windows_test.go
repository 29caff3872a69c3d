package clitest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// Windows lacks these, which many scripts use only to join programs and to edit files.
func init() {
	programs["sh"] = sh   // sh -c SCRIPT [NAME ARG...], or sh FILE [ARG...]
	programs["cat"] = cat // cat [FILE]...
	programs["sed"] = sed // sed 's/PATTERN/TEXT/[g][; ...]' FILE
	programs["sleep"] = func() { time.Sleep(checked(time.ParseDuration(os.Args[1] + "s"))) }
}

func sh() {
	var script, name string
	var parameters []string
	if option := os.Args[1]; option == "-c" || option == "-ec" {
		script = os.Args[2]
		if option == "-ec" {
			script = "set -e\n" + script
		}
		parameters = os.Args[min(4, len(os.Args)):]
	} else {
		name = option
		script = string(checked(os.ReadFile(name)))
		parameters = os.Args[2:]
	}
	parsed := checked(syntax.NewParser().Parse(strings.NewReader(script), name))
	streams := interp.StdIO(os.Stdin, os.Stdout, os.Stderr)
	runner := checked(interp.New(streams, interp.Params(append([]string{"--"}, parameters...)...)))
	err := runner.Run(context.Background(), parsed)
	if status, ok := errors.AsType[interp.ExitStatus](err); ok {
		os.Exit(int(status))
	}
	check(err)
}

func cat() {
	if len(os.Args) == 1 {
		checked(io.Copy(os.Stdout, os.Stdin))
	}
	for _, path := range os.Args[1:] {
		checked(os.Stdout.Write(checked(os.ReadFile(path))))
	}
}

func sed() {
	lines := strings.SplitAfter(string(checked(os.ReadFile(os.Args[2]))), "\n")
	plainInSed := strings.NewReplacer("(", `\(`, ")", `\)`, "{", `\{`, "+", `\+`, "?", `\?`, "|", `\|`)
	for command := range strings.SplitSeq(os.Args[1], "; ") {
		parts := strings.Split(command, command[1:2])
		if len(parts) != 4 || parts[0] != "s" {
			check(fmt.Errorf("this sed cannot %s; guard the line with [unix]", command))
		}
		pattern := regexp.MustCompile(plainInSed.Replace(parts[1]))
		text := strings.ReplaceAll(parts[2], `\`, "")
		for i, line := range lines {
			if parts[3] == "g" {
				lines[i] = pattern.ReplaceAllLiteralString(line, text)
			} else if at := pattern.FindStringIndex(line); at != nil {
				lines[i] = line[:at[0]] + text + line[at[1]:]
			}
		}
	}
	fmt.Print(strings.Join(lines, ""))
}

// lockShared locks a file until this process ends.
func lockShared(path string) {
	handle := checked(windows.Open(path, windows.O_RDONLY|windows.O_CREAT|windows.O_CLOEXEC, 0o666))
	check(windows.LockFileEx(handle, 0, 0, 1, 0, new(windows.Overlapped)))
}

func isLocked(path string) bool {
	handle, err := windows.Open(path, windows.O_RDONLY|windows.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer windows.Close(handle) //nolint:errcheck // nothing was written
	// Closing may take its time to unlock.
	defer windows.UnlockFileEx(handle, 0, 1, 0, new(windows.Overlapped)) //nolint:errcheck // there may be no lock
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(handle, flags, 0, 1, 0, new(windows.Overlapped)) != nil
}

func isWine() bool {
	return windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}

func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// become runs a program and exits as it does, since a process cannot be replaced.
func become(words []string) {
	program := commandWithStdio(words)
	check(program.Start())
	exitAs(program)
}

func signalNamed(name string) syscall.Signal {
	if name != "KILL" {
		check(fmt.Errorf("there is no signal %s on Windows; guard the line with [unix]", name))
	}
	return syscall.SIGKILL
}
