package render

import (
	"errors"
	"runtime"
	"syscall"

	"mcpcall/cmd/internal/textfile"
)

// ErrStdoutClosed means that the reader has left, as after "| head". Where the
// work is done, that is no failure.
var ErrStdoutClosed = errors.New("stdout was closed")

// Flush writes out what has been printed. An error stays, so a caller may ignore
// it and leave it to the last Flush of the run.
func (s *Streams) Flush() error {
	err := s.Out.Flush()
	switch {
	case err == nil:
		return nil
	case isBrokenPipe(err):
		return ErrStdoutClosed
	}
	return textfile.SystemError("stdout", err)
}

func isBrokenPipe(err error) bool {
	if runtime.GOOS == "windows" {
		// Which one it is depends on the kind of pipe, and on how its reader left.
		const brokenPipe, noData, notConnected = 109, 232, 233
		code, _ := errors.AsType[syscall.Errno](err)
		return code == brokenPipe || code == noData || code == notConnected
	}
	return errors.Is(err, syscall.EPIPE)
}
