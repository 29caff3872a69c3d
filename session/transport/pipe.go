package transport

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// outputPipe is a child's stdout or stderr. A process that left the tree may
// hold it open for ever, so its end is never waited for.
type outputPipe struct {
	file      *os.File
	readSteps atomic.Int64 // counts the starts and ends of Read, so it is odd during one
	ended     bool         // a Read has failed; only for the consumer
	done      chan struct{}

	reading   sync.Mutex // held across a read and its counting
	bytesRead atomic.Int64
}

func (p *outputPipe) consume(read func(*outputPipe)) {
	go func() {
		defer close(p.done)
		read(p)
	}()
}

func (p *outputPipe) Read(buffer []byte) (int, error) {
	p.readSteps.Add(1)
	defer p.readSteps.Add(1)
	n, err := p.readAndCount(buffer)
	for errors.Is(err, os.ErrDeadlineExceeded) {
		runtime.Gosched() // position interrupted the read, and needs the lock
		n, err = p.readAndCount(buffer)
	}
	p.ended = err != nil
	if errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

func (p *outputPipe) readAndCount(buffer []byte) (int, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	n, err := p.file.Read(buffer)
	p.bytesRead.Add(int64(n))
	return n, err
}

// position returns how many bytes the child has written; outside Linux, at
// least that many. It interrupts the read under way, or bytes that had left the
// pipe and were not yet counted would be missed.
func (p *outputPipe) position() int {
	if p.file.SetReadDeadline(time.Now()) == nil {
		p.reading.Lock()
		defer p.reading.Unlock()
		_ = p.file.SetReadDeadline(time.Time{}) // fails only once the pipe is closed
	}
	unread, _ := unreadBytes(p.file)
	return int(p.bytesRead.Load()) + unread
}

// finish lets the consumer read what the pipe still holds, however slow it is,
// and closes the pipe.
func (p *outputPipe) finish() {
	remaining := termGrace
	for remaining > 0 && !isClosed(p.done) {
		before := p.readSteps.Load()
		select {
		case <-p.done:
		case <-time.After(pipeGrace):
			wasReading := before%2 == 1
			if p.readSteps.Load() != before {
				remaining -= pipeGrace // a process outside the tree may write for ever
			} else if wasReading && p.isEmpty() {
				remaining = 0 // the read is blocked, not just waiting for a CPU
			}
		}
	}
	_ = p.file.Close()
	<-p.done
}

func (p *outputPipe) isEmpty() bool {
	unread, _ := unreadBytes(p.file)
	return unread == 0
}
