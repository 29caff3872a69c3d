package transport

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	stderrHeadLines = 20
	stderrTailLines = 500     // the cause stands above a stack trace, which may be long
	stderrLineBytes = 4 << 10 // a longer line is broken up
)

// stderrLog drains a child's stderr, and keeps a bounded part for error messages.
type stderrLog struct {
	onLine func(string)

	mu         sync.Mutex // guards the fields below
	head, tail []stderrLine
	partial    []byte // the line that has not ended yet
	offset     int    // of partial in the stream
	// Lines before disownedEnd, from the first with one of disownedWords, are hidden.
	disownedEnd   int
	disownedWords []string
}

type stderrLine struct {
	offset int
	text   string
}

func (l *stderrLog) read(stderr io.Reader) {
	buffer := make([]byte, 16<<10)
	for {
		n, err := stderr.Read(buffer)
		for _, line := range l.add(buffer[:n], err != nil) {
			if l.onLine != nil {
				l.onLine(line)
			}
		}
		if err != nil {
			return
		}
	}
}

// add takes the next bytes, and returns the lines that they complete.
func (l *stderrLog) add(chunk []byte, last bool) (complete []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rest := append(l.partial, chunk...) //nolint:gocritic // partial is set again below
	for len(rest) > 0 {
		length := lineLength(rest, last)
		if length == 0 {
			break
		}
		line := stderrLine{l.offset, strings.TrimRight(string(rest[:length]), "\r\n")}
		complete = append(complete, line.text)
		if len(l.head) < stderrHeadLines {
			l.head = append(l.head, line)
		}
		l.tail = append(l.tail[max(0, len(l.tail)-stderrTailLines+1):], line)
		l.offset += length
		rest = rest[length:]
	}
	l.partial = append(l.partial[:0], rest...)
	return complete
}

// lineLength returns the length of text's first line, or 0 if more of it may come.
func lineLength(text []byte, last bool) int {
	end := bytes.IndexByte(text, '\n')
	switch {
	case end >= 0 && end < stderrLineBytes:
		return end + 1
	case len(text) >= stderrLineBytes:
		return breakAt(text[:stderrLineBytes])
	case last:
		return len(text)
	}
	return 0
}

// breakAt returns where to break a line that is too long: between words, since
// half of a secret would no longer be masked, or else between characters.
func breakAt(line []byte) int {
	if at := bytes.LastIndexAny(line, " \t\r,\""); at >= len(line)/2 {
		return at + 1
	}
	for at := len(line) - 1; at >= len(line)-utf8.UTFMax; at-- {
		if utf8.RuneStart(line[at]) {
			return at
		}
	}
	return len(line)
}

func (l *stderrLog) disown(end int, words []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.disownedEnd = end
	l.disownedWords = words
}

// precedesDisown reports whether line was written before disown was called. It needs l.mu.
func (l *stderrLog) precedesDisown(line stderrLine) bool { return line.offset < l.disownedEnd }

// startsDisowned reports whether the hidden lines may begin at line. It needs l.mu.
func (l *stderrLog) startsDisowned(line stderrLine) bool {
	isInLine := func(word string) bool { return strings.Contains(line.text, word) }
	return l.precedesDisown(line) && slices.ContainsFunc(l.disownedWords, isInLine)
}

func (l *stderrLog) lines() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := l.tail
	if start := slices.IndexFunc(l.head, l.startsDisowned); start >= 0 {
		later := slices.DeleteFunc(slices.Clone(l.tail), l.precedesDisown)
		kept = slices.Concat(l.head[:start], later)
	}
	var texts []string
	for _, line := range kept {
		texts = append(texts, line.text)
	}
	if len(l.partial) > 0 {
		texts = append(texts, string(l.partial)) // often a prompt that the server waits at
	}
	return texts
}
