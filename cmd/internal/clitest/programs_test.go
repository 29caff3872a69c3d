package clitest

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf16"

	"mcpcall/cmd"
	"mcpcall/session/sessiontest"
)

// programs are what the test binary can be. Those that run another program
// exit with its status.
var programs = map[string]func(){
	"mcpcall":    func() { os.Exit(cmd.Main(os.Args[1:])) },
	"mock":       mock,      // mock SCRIPT [ARG...]
	"with-child": withChild, // with-child group|session PROGRAM...
	"stubborn":   stubborn,
	"signal":     signalAt,  // signal NAME TEXT PROGRAM...
	"first-line": firstLine, // first-line PROGRAM...
	"converse":   converse,  // converse FILE COUNT PROGRAM...
	"repeat":     repeat,    // repeat FILE [COUNT TEXT]...
	"resave":     resave,    // resave bom|utf-16le|utf-16be FILE...
	"into":       into,      // into FILE PROGRAM...
	"search":     search,    // search TEXT FOLDER
}

// helperTimeout bounds every helper, so that a failed test leaves nothing for long.
const helperTimeout = 2 * time.Minute

// mock serves a script.
func mock() {
	stayAlive(filepath.Dir(os.Args[1]))
	script, err := os.ReadFile(os.Args[1])
	check(err)
	check(sessiontest.ServeStdio(string(script)))
	syscall.Exit(0) // under the race detector os.Exit lingers a second, where a client withholds GORACE
}

// stayAlive takes a lock that only the end of this process gives up. Unlike a
// process id, it cannot be reused, and a zombie does not hold it.
func stayAlive(work string) {
	lockShared(filepath.Join(work, aliveFile))
	time.AfterFunc(helperTimeout, func() { check(errors.New("still running")) })
}

func anyAlive(work string) bool { return isLocked(filepath.Join(work, aliveFile)) }

// withChild becomes PROGRAM, with a stubborn child that holds its pipes: in its
// process group, or in a session of its own.
func withChild() {
	ready := filepath.Join(os.Getenv("WORK"), ".ready-"+rand.Text())
	child := commandWithStdio([]string{"stubborn", ready})
	if os.Args[1] == "session" {
		child.SysProcAttr = ownSession()
	}
	check(child.Start())
	eventually(func() bool { return os.Remove(ready) == nil })
	become(os.Args[2:])
}

// stubborn ends only when it is killed. It makes the file that it is given, once that holds.
func stubborn() {
	signal.Ignore(syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	stayAlive(os.Getenv("WORK"))
	check(os.WriteFile(os.Args[1], nil, 0o666))
	time.Sleep(helperTimeout)
}

// signalAt signals PROGRAM once the mock has received TEXT.
func signalAt() {
	which := signalNamed(os.Args[1])
	work := os.Getenv("WORK")
	program := commandWithStdio(os.Args[3:])
	check(program.Start())
	eventually(func() bool { return holdsText(filepath.Join(work, recordFile), os.Args[2]) })
	check(program.Process.Signal(which))
	if which == syscall.SIGKILL { // then it is the system that ends the server
		eventually(func() bool { return !anyAlive(work) })
	}
	exitAs(program)
}

// firstLine is "PROGRAM | head -1".
func firstLine() {
	program := commandWithStdio(os.Args[1:])
	program.Stdout = nil
	output, err := program.StdoutPipe()
	check(err)
	check(program.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	check(errors.Join(err, output.Close()))
	fmt.Print(line)
	exitAs(program)
}

// converse writes the first COUNT lines of FILE to PROGRAM, and reads a line of
// its answer after each.
func converse() {
	text, err := os.ReadFile(os.Args[1])
	check(err)
	count, err := strconv.Atoi(os.Args[2])
	check(err)
	program := commandWithStdio(os.Args[3:])
	program.Stdin, program.Stdout = nil, nil
	input, err := program.StdinPipe()
	check(err)
	output, err := program.StdoutPipe()
	check(err)
	check(program.Start())
	time.AfterFunc(helperTimeout/4, func() { check(errors.New("no answer")) })
	answers := bufio.NewReader(output)
	for _, line := range strings.Split(string(text), "\n")[:count] {
		fmt.Fprintln(input, line)
		answer, err := answers.ReadString('\n')
		check(err)
		fmt.Print(answer)
	}
	check(input.Close())
	_, err = answers.WriteTo(os.Stdout)
	check(err)
	exitAs(program)
}

// into is "PROGRAM > FILE", which keeps a huge output out of the test's log.
func into() {
	file, err := os.Create(os.Args[1])
	check(err)
	program := commandWithStdio(os.Args[2:])
	program.Stdout = file
	check(program.Start())
	exitAs(program)
}

// repeat writes a large file. In a text, @ stands for the number of its turn,
// and \n for a newline.
func repeat() {
	var content strings.Builder
	for pair := range slices.Chunk(os.Args[2:], 2) {
		count := checked(strconv.Atoi(pair[0]))
		text := strings.ReplaceAll(pair[1], `\n`, "\n")
		if !strings.Contains(text, "@") {
			content.WriteString(strings.Repeat(text, count))
			continue
		}
		for turn := range count {
			content.WriteString(strings.ReplaceAll(text, "@", strconv.Itoa(turn)))
		}
	}
	check(os.WriteFile(os.Args[1], []byte(content.String()), 0o666))
}

// resave gives files CRLF, a byte order mark and an encoding, as Windows tools
// do. The copies end in .saved.
func resave() {
	byteOrders := map[string]binary.ByteOrder{
		"utf-16le": binary.LittleEndian,
		"utf-16be": binary.BigEndian,
	}
	for _, path := range os.Args[2:] {
		original := checked(os.ReadFile(path))
		text := "\ufeff" + strings.ReplaceAll(string(original), "\n", "\r\n")
		saved := []byte(text)
		if order := byteOrders[os.Args[1]]; order != nil {
			saved = checked(binary.Append(nil, order, utf16.Encode([]rune(text))))
		}
		check(os.WriteFile(path+".saved", saved, 0o666))
	}
}

// search is "grep -rl".
func search() {
	status := 1
	check(filepath.WalkDir(os.Args[2], func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && holdsText(path, os.Args[1]) {
			fmt.Println(path)
			status = 0
		}
		return err
	}))
	os.Exit(status)
}

// commandWithStdio returns a command that shares this process's standard streams.
func commandWithStdio(words []string) *exec.Cmd {
	program := exec.Command(words[0], words[1:]...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	return program
}

// exitAs exits with the program's status, or 255 if a signal ended it.
func exitAs(program *exec.Cmd) {
	_ = program.Wait() // the state has it all
	os.Exit(program.ProcessState.ExitCode())
}

func holdsText(path, text string) bool {
	content, _ := os.ReadFile(path) // it may not be there yet
	return strings.Contains(string(content), text)
}

// eventually waits until a condition holds, or ends the process.
func eventually(holds func() bool) { check(waitUntil(holds)) }

func waitUntil(holds func() bool) error {
	deadline := time.Now().Add(helperTimeout / 4)
	for !holds() {
		if time.Now().After(deadline) {
			return errors.New("waited in vain")
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}
