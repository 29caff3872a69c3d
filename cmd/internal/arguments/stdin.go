package arguments

import (
	"context"
	"io"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/textfile"
)

// Stdin gives its text to one flag, since a second would silently get nothing.
type Stdin struct {
	read    func(limit int) (string, error)
	takenBy string
}

// NewStdin returns a Stdin that gives up reading when ctx ends.
func NewStdin(ctx context.Context, in io.Reader) *Stdin {
	return &Stdin{read: func(limit int) (string, error) {
		return textfile.Interruptibly(ctx, func() (string, error) { return textfile.ReadFrom("stdin", in, limit) })
	}}
}

// Reserve keeps stdin for something that reads it by itself.
func (s *Stdin) Reserve(reader string) { s.takenBy = reader }

func (s *Stdin) take(reader string, limit int) (string, error) {
	if s.takenBy != "" {
		return "", failure.Usagef("%s and %s both read stdin, which can be read only once", s.takenBy, reader).
			WithHint("give one of them a file")
	}
	s.takenBy = reader
	return s.read(limit)
}
