package calllog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"mcpcall/cmd/internal/textfile"
)

const (
	defaultName = "calls.jsonl"
	maxBacklog  = 16 << 20 // bytes that may wait for the disk
	closeWait   = 2 * time.Second
	closeRounds = 5 // of closeWait, while the disk makes progress
)

// Log appends records to a file. It never fails and never blocks: where the
// file cannot be written it moves to the next place, and says so.
type Log struct {
	warn func(string)
	done chan struct{}

	mu      sync.Mutex // guards the fields below
	changed sync.Cond
	queue   []string // the first may be being written
	backlog int      // the bytes in queue
	dropped int
	closed  bool

	// Only the writing goroutine uses these.
	places  []place // the first is in use
	file    *os.File
	streams []fs.FileInfo // stdin and stdout, which are no place for a log
}

// place is a path at which the log may be written.
type place struct {
	path string
	own  bool // its folder is mcpcall's, to be made and kept private
}

// Open starts a log at path, or if that is "" in the user's state folder.
func Open(path string, warn func(string)) *Log {
	l := &Log{warn: warn, done: make(chan struct{}), places: placesFor(path)}
	l.changed.L = &l.mu
	// Look now, since a tap may close stdout before the log's file is opened.
	for _, stream := range []*os.File{os.Stdin, os.Stdout} {
		if info, err := stream.Stat(); err == nil {
			l.streams = append(l.streams, info)
		}
	}
	go func() {
		defer close(l.done)
		if path == "" {
			warn("no --log was given; logging to " + l.places[0].path)
		}
		l.append("") // opens the file, so that a problem shows before the first call
		for line := l.next(""); line != ""; line = l.next(line) {
			l.append(line)
		}
		if l.file != nil {
			_ = l.file.Close() // every write has been checked
		}
	}()
	return l
}

// placesFor returns path, and then its name in the state and temporary folders.
func placesFor(path string) []place {
	var places []place
	home, _ := os.UserHomeDir()
	if rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/"); inHome && home != "" {
		path = filepath.Join(home, rest) // clients start us without a shell
	}
	if path != "" {
		places = append(places, place{path: path})
	}
	name := filepath.Base(path)
	if len(filepath.Ext(name)) < 2 {
		name = defaultName
	}
	state := os.Getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" {
		state = cmp.Or(state, os.Getenv("LOCALAPPDATA"))
	} else if !filepath.IsAbs(state) && home != "" {
		state = filepath.Join(home, ".local", "state")
	}
	if state != "" {
		places = append(places, place{path: filepath.Join(state, "mcpcall", name), own: true})
	}
	temporary := filepath.Join(os.TempDir(), "mcpcall-"+strconv.Itoa(max(os.Getuid(), 0)))
	return append(places, place{path: filepath.Join(temporary, name), own: true})
}

// Write queues a record. While the disk lags far behind, records are dropped.
func (l *Log) Write(record Record) {
	line := record.Line()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.backlog+len(line) > maxBacklog {
		l.dropped++
		return
	}
	l.queue = append(l.queue, line)
	l.backlog += len(line)
	l.changed.Signal()
}

// next takes the line that has been written off the queue, and waits for
// another. It returns "" after the last.
func (l *Log) next(written string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if written != "" {
		l.queue[0] = ""
		l.queue = l.queue[1:]
		l.backlog -= len(written)
	}
	for len(l.queue) == 0 {
		if l.closed {
			return ""
		}
		l.changed.Wait()
	}
	return l.queue[0]
}

// Close writes what is queued, unless the disk hangs.
func (l *Log) Close() {
	l.mu.Lock()
	l.closed = true
	l.changed.Signal()
	l.mu.Unlock()
	for range closeRounds {
		before := l.unwritten()
		select {
		case <-l.done:
		case <-time.After(closeWait):
		}
		if l.unwritten() == before {
			break
		}
	}
	if lost := l.unwritten(); lost > 0 {
		l.warn(fmt.Sprintf("the log could not keep up; records lost: %d", lost))
	}
}

func (l *Log) unwritten() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dropped + len(l.queue)
}

// append writes text in one piece, which O_APPEND keeps apart from other writers'.
func (l *Log) append(text string) {
	var failures []string
	for ; len(l.places) > 0; l.places = l.places[1:] {
		var err error
		if l.file == nil {
			l.file, err = l.places[0].open(l.streams)
		}
		if err == nil && text != "" {
			_, err = l.file.WriteString(text)
		}
		if err == nil {
			break
		}
		_ = l.file.Close() // safe on nil
		l.file = nil
		path := l.places[0].path
		failures = append(failures, fmt.Sprintf("%s (%s)", path, textfile.SystemError(path, err).Cause))
	}
	if len(failures) == 0 {
		return
	}
	instead := "going on without a log"
	if len(l.places) > 0 {
		instead = "logging to " + l.places[0].path
	}
	l.warn("cannot write the log to " + strings.Join(failures, " or ") + "; " + instead)
}

func (p place) open(streams []fs.FileInfo) (*os.File, error) {
	if p.own {
		if err := makePrivate(filepath.Dir(p.path)); err != nil {
			return nil, err
		}
	}
	// O_NONBLOCK, or opening a pipe that nobody reads would never return.
	file, err := os.OpenFile(p.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	if err := prepareForAppend(file, streams); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// prepareForAppend refuses the streams that carry the calls. It makes a regular
// file private, and ends its last line if that is incomplete.
func prepareForAppend(file *os.File, streams []fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	isDevice := info.Mode()&fs.ModeDevice != 0
	isStream := slices.ContainsFunc(streams, func(stream fs.FileInfo) bool { return os.SameFile(info, stream) })
	if isStream && !isDevice {
		return errors.New("it carries the calls")
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	_ = file.Chmod(0o600) // a file that another user shares with us stays as it is
	if endsMidLine(file.Name(), info.Size()) {
		_, err = file.WriteString("\n")
	}
	return err
}

// makePrivate refuses a link, or a folder that is open or not ours, which anyone
// could have put in the temporary folder before us.
func makePrivate(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(folder)
	if err == nil && (!info.IsDir() || !isOursAlone(info)) {
		return errors.New("its folder is not private")
	}
	return err
}

// endsMidLine reports whether a crash or a full disk left half a line, which would
// take the next record with it.
func endsMidLine(path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // it was only read
	last := make([]byte, 2)
	n, _ := file.ReadAt(last, size-1) // 2 if it has grown: another tap was in mid-line
	return n == 1 && last[0] != '\n'
}
