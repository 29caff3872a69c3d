package clitest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func init() {
	programs["talk"] = talk         // talk DIALOGUE PROGRAM...
	programs["talkback"] = talkback // talkback DIALOGUE
	programs["records"] = records   // records LOG FIELD...
}

// A dialogue is a file that a client (talk) and a server (talkback) both follow.
// Neither goes on until the other's bytes have arrived, exactly.
//
//	> TEXT          from the client to the server
//	< TEXT          from the server's stdout to the client
//	! TEXT          from the server's stderr to the client
//	>|              the client closes stdin, and the server sees that
//	<|              the server closes stdout, and the client sees that
//	signal NAME     the client sends it, and the server catches it
//	client ACTION   write TEXT, kill NAME, sleep TIME, close-stdin, close-stdout,
//	                await FILE TEXT, await-exit
//	server ACTION   write TEXT, kill NAME, sleep TIME, close-stdin, await-eof, exit STATUS
//
// TEXT gets a newline, unless it is a Go string literal. ${1000*ab} is ab repeated.
// The server exits after the last line. The client then prints what else it is
// sent, and exits with the status of PROGRAM, whose stdin is still open.
type turn struct{ verb, text string }

func readDialogue(path string) []turn {
	file, err := os.ReadFile(path)
	check(err)
	var turns []turn
	for line := range strings.Lines(string(file)) {
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "", "#":
			continue
		case "client", "server":
			action, rest, _ := strings.Cut(text, " ")
			verb += " " + action
			text = rest
		}
		if len(verb) == 1 || strings.HasSuffix(verb, " write") {
			text = exactBytes(text)
		}
		turns = append(turns, turn{verb, text})
	}
	return turns
}

func exactBytes(text string) string {
	if exact, err := strconv.Unquote(text); err == nil {
		text = exact
	} else {
		text += "\n"
	}
	parts := strings.Split(text, "${")
	for i, part := range parts[1:] {
		count, rest, _ := strings.Cut(part, "*")
		unit, rest, _ := strings.Cut(rest, "}")
		parts[i+1] = strings.Repeat(unit, checked(strconv.Atoi(count))) + rest
	}
	return strings.Join(parts, "")
}

func expectBytes(from io.Reader, want string) {
	got := make([]byte, len(want))
	if n, err := io.ReadFull(from, got); string(got[:n]) != want {
		check(errors.Join(fmt.Errorf("got %.200q, want %.200q", got[:n], want), err))
	}
}

func expectEOF(from io.Reader) {
	if rest := checked(io.ReadAll(from)); len(rest) > 0 {
		check(fmt.Errorf("got %.200q, want the end", rest))
	}
}

func talk() {
	time.AfterFunc(helperTimeout/2, func() { check(errors.New("the dialogue is stuck")) })
	program := commandWithStdio(os.Args[2:])
	program.Stdin, program.Stdout, program.Stderr = nil, nil, nil
	stdin := checked(program.StdinPipe())
	stdout := checked(program.StdoutPipe())
	stderr := checked(program.StderrPipe())
	check(program.Start())
	for _, each := range readDialogue(os.Args[1]) {
		switch each.verb {
		case ">", "client write":
			checked(io.WriteString(stdin, each.text))
		case "<":
			expectBytes(stdout, each.text)
		case "!":
			expectBytes(stderr, each.text)
		case ">|", "client close-stdin":
			check(stdin.Close())
		case "<|":
			expectEOF(stdout)
		case "signal", "client kill":
			check(program.Process.Signal(signalNamed(each.text)))
		case "client sleep":
			time.Sleep(checked(time.ParseDuration(each.text)))
		case "client await":
			path, text, _ := strings.Cut(each.text, " ")
			eventually(func() bool {
				content, _ := os.ReadFile(path)
				return bytes.Contains(content, []byte(text))
			})
		case "client await-exit":
			exitAs(program)
		case "client close-stdout":
			check(stdout.Close())
		default:
			if !strings.HasPrefix(each.verb, "server ") {
				check(fmt.Errorf("unknown turn %q", each.verb))
			}
		}
	}
	_, _ = io.Copy(os.Stdout, stdout) // fails if it was closed
	checked(io.Copy(os.Stderr, stderr))
	exitAs(program)
}

func talkback() {
	stayAlive(os.Getenv("WORK"))
	turns := readDialogue(os.Args[1])
	signals := make(chan os.Signal, 8)
	for _, each := range turns {
		if each.verb == "signal" {
			signal.Notify(signals, signalNamed(each.text))
		}
	}
	for _, each := range turns {
		switch each.verb {
		case ">":
			expectBytes(os.Stdin, each.text)
		case "<", "server write":
			checked(os.Stdout.WriteString(each.text))
		case "!":
			checked(os.Stderr.WriteString(each.text))
		case ">|", "server await-eof":
			expectEOF(os.Stdin)
		case "<|":
			check(os.Stdout.Close())
		case "signal":
			if got := <-signals; got != signalNamed(each.text) {
				check(fmt.Errorf("got %v, want %s", got, each.text))
			}
		case "server kill":
			check(signalProcess(os.Getpid(), each.text))
			time.Sleep(helperTimeout)
		case "server sleep":
			time.Sleep(checked(time.ParseDuration(each.text)))
		case "server exit":
			os.Exit(checked(strconv.Atoi(each.text)))
		case "server close-stdin":
			check(os.Stdin.Close())
		default:
			if !strings.HasPrefix(each.verb, "client ") {
				check(fmt.Errorf("unknown turn %q", each.verb))
			}
		}
	}
}

// records checks that a call log is private and well formed, and prints some
// fields of each record, with - for one that is absent. A FIELD is a gjson path.
func records() {
	if mode := checked(os.Stat(os.Args[1])).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		check(fmt.Errorf("the log has mode %v", mode))
	}
	for line := range strings.Lines(string(checked(os.ReadFile(os.Args[1])))) {
		if !isWellFormedRecord(line) {
			check(fmt.Errorf("a bad record: %.300q", line))
		}
		var fields []string
		for _, path := range os.Args[2:] {
			fields = append(fields, cmp.Or(gjson.Get(line, path).String(), "-"))
		}
		fmt.Println(strings.Join(fields, " "))
	}
}

func isWellFormedRecord(line string) bool {
	var record struct {
		Version int
		Time    time.Time
		Server  string
		Ms      *float64
		Bytes   *int
	}
	if err := json.Unmarshal([]byte(line), &record); err != nil {
		return false
	}
	isWholeLine := utf8.ValidString(line) && strings.HasSuffix(line, "\n")
	isRecent := time.Since(record.Time).Abs() <= time.Hour
	isComplete := record.Server != "" && record.Ms != nil && record.Bytes != nil
	return record.Version == 1 && isWholeLine && isRecent && isComplete
}
