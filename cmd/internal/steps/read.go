package steps

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session"
)

// Read reads and checks a whole file of steps; "-" is stdin.
func Read(ctx context.Context, file string, stdin io.Reader) ([]Step, error) {
	name := file
	if file == "-" {
		name = "stdin"
	}
	text, err := textfile.Interruptibly(ctx, func() (string, error) {
		if file == "-" {
			return textfile.ReadFrom(name, stdin, maxFile)
		}
		return textfile.Read(file, maxFile)
	})
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// ForServer returns the steps of a file that are meant for one server: the
// configured one called name, or if name is "" the one after -- or --url.
func ForServer(all []Step, file, name string) ([]Step, error) {
	if name != "" {
		own := slices.DeleteFunc(all, func(step Step) bool { return step.isForAnother(name) })
		if len(own) == 0 {
			return nil, &textfile.Error{File: file, Cause: "holds no steps for the server " + name}
		}
		return own, nil
	}
	for _, step := range all {
		if step.isForAnother(name) {
			return nil, &textfile.Error{
				File:  file,
				Line:  step.Line,
				Cause: "the steps are for several servers",
				Fix:   "choose one with --server NAME",
			}
		}
		if step.Server != "" {
			name = step.Server
		}
	}
	return all, nil
}

func (s Step) isForAnother(server string) bool {
	return s.Server != "" && server != "" && s.Server != server
}

// source yields steps, or the error of a line.
type source = iter.Seq2[Step, error]

func listed(all []Step) source {
	return func(yield func(Step, error) bool) {
		for _, step := range all {
			if !yield(step, nil) {
				return
			}
		}
	}
}

// streamed reads each step from stdin only when the last has been answered.
func streamed(ctx context.Context, streams *render.Streams, server string) source {
	lines := bufio.NewScanner(streams.In)
	lines.Split(textfile.ScanLines)
	lines.Buffer(nil, maxFile)
	return func(yield func(Step, error) bool) {
		parser := Parser{File: "stdin"}
		for {
			streams.EndStatus()
			line, err := textfile.Interruptibly(ctx, func() (string, error) { return nextLine(lines) })
			switch {
			case errors.Is(err, io.EOF):
				return
			case errors.Is(err, context.DeadlineExceeded):
				yield(Step{}, &session.TimeoutError{Awaited: "the next step"})
				return
			case err != nil:
				yield(Step{}, err)
				return
			}
			step, found, err := parser.Next(line)
			if found && step.isForAnother(server) {
				// Skipping it would leave the writer waiting for an answer.
				err = &textfile.Error{File: "stdin", Line: step.Line, Cause: "the step is for the server " + step.Server}
			}
			if (found || err != nil) && !yield(step, err) {
				return
			}
		}
	}
}

func nextLine(lines *bufio.Scanner) (string, error) {
	switch {
	case lines.Scan():
		return textfile.Decode("stdin", lines.Bytes())
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return "", &textfile.Error{File: "stdin", Cause: "a line is longer than the limit of " + render.Size(maxFile)}
	case lines.Err() != nil:
		return "", textfile.SystemError("stdin", lines.Err())
	}
	return "", io.EOF
}
