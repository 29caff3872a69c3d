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
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	if runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData)) {
		return true
	}
	return errors.Is(err, syscall.EPIPE)
}
