package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func init() { programs["terminal"] = terminal }

// terminal is "terminal COLUMNS PROGRAM...". It runs PROGRAM with stdout and
// stderr on a pseudo-terminal, and prints what that was sent.
func terminal() {
	columns, err := strconv.Atoi(os.Args[1])
	check(err)
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	fd := int(master.Fd())
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: uint16(columns)}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	check(err)
	screen, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)

	program := inheriting(os.Args[2:])
	program.Stdout, program.Stderr = screen, screen
	check(program.Start())
	check(screen.Close())
	sent, _ := io.ReadAll(master) // a terminal ends with an error, not EOF
	fmt.Print(strings.ReplaceAll(string(sent), "\r\n", "\n"))
	exitAs(program)
}
