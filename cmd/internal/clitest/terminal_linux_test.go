package clitest

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func init() {
	programs["terminal"] = terminal
	programs["typing"] = typing
}

// terminal is "terminal COLUMNS PROGRAM...". It runs PROGRAM with stdout and
// stderr on a pseudo-terminal, and prints what that was sent.
func terminal() {
	columns, err := strconv.Atoi(os.Args[1])
	check(err)
	onTerminal(columns, os.Args[2:], "")
}

// typing is "typing PROGRAM...". It is terminal with stdin there too, on which
// it types its own stdin, and then Ctrl-D.
func typing() {
	keys, err := io.ReadAll(os.Stdin)
	check(err)
	onTerminal(200, os.Args[1:], string(keys)+"\x04")
}

func onTerminal(columns int, words []string, keys string) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	fd := int(master.Fd())
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: uint16(columns)}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	check(err)
	screen, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)

	program := commandWithStdio(words)
	program.Stdout, program.Stderr = screen, screen
	if keys != "" {
		program.Stdin = screen
		_, err = master.WriteString(keys)
		check(err)
	}
	check(program.Start())
	check(screen.Close())
	sent, _ := io.ReadAll(master) // a terminal ends with an error, not EOF
	fmt.Print(strings.ReplaceAll(string(sent), "\r\n", "\n"))
	exitAs(program)
}
