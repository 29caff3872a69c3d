package steps

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session"
)

// stdinName stands for the file "-" in messages.
const stdinName = "stdin"

// Read reads and checks a whole file of steps; "-" is stdin.
func Read(ctx context.Context, file string, streams *render.Streams) ([]Step, error) {
	text, err := textfile.Interruptibly(ctx, func() (string, error) {
		if file == "-" {
			return textfile.ReadFrom(stdinName, streams.In, MaxFile)
		}
		return textfile.Read(file, MaxFile)
	})
	if err != nil {
		return nil, err
	}
	return Parse(shownName(file), text, streams.Warn)
}

func shownName(file string) string {
	if file == "-" {
		return stdinName
	}
	return file
}

// File is the steps that run takes from one file.
type File struct {
	Name  string
	Steps []Step // if nil, they come from stdin, one after each answer
}

// ReadFiles checks each whole file before the server starts, also one behind "<". A pipe
// or a terminal is left to be answered step by step. server is as for forServer.
func ReadFiles(ctx context.Context, paths []string, streams *render.Streams, server string) ([]File, error) {
	var files []File
	for _, path := range paths {
		file := File{Name: shownName(path)}
		if path == "-" && !isRegularFile(streams.In) {
			files = append(files, file)
			continue
		}
		all, err := Read(ctx, path, streams)
		if err != nil {
			return nil, err
		}
		file.Steps, err = forServer(all, file.Name, server)
		if err != nil {
			return nil, err
		}
		if len(file.Steps) > 0 {
			files = append(files, file)
		} else if len(paths) > 1 {
			streams.Warn("left out " + file.Name + ", which holds no steps for the server " + server)
		}
	}
	if files == nil {
		return nil, noStepsError(paths[0], server)
	}
	return files, nil
}

func isRegularFile(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func noStepsError(file, server string) error {
	return &textfile.Error{File: file, Cause: "holds no steps for the server " + server}
}

// forServer returns the steps of a file that are meant for one server: the
// configured one called name, or if name is "" the one after -- or --url.
func forServer(all []Step, file, name string) ([]Step, error) {
	if name != "" {
		all = slices.DeleteFunc(all, func(step Step) bool { return step.isForAnother(name) })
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
	return all, checkVariables(file, all...)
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
	lines.Buffer(nil, MaxFile)
	return func(yield func(Step, error) bool) {
		p := newParser(stdinName, streams.Warn)
		p.objects.IsLive = true
		checked := func(step Step, err error) bool {
			if step.isForAnother(server) {
				// Skipping it would leave the writer waiting for an answer.
				err = &textfile.Error{File: stdinName, Line: step.Line, Cause: "the step is for the server " + step.Server}
			}
			return yield(step, cmp.Or(err, checkVariables(stdinName, step)))
		}
		for {
			streams.EndStatus()
			line, err := textfile.Interruptibly(ctx, func() (string, error) { return nextLine(lines) })
			switch {
			case errors.Is(err, io.EOF):
				if endErr := p.objects.End(); endErr != nil {
					yield(Step{Line: endErr.Line}, endErr)
				}
				return
			case errors.Is(err, context.DeadlineExceeded):
				yield(Step{}, &session.TimeoutError{Awaited: "the next step"})
				return
			case err != nil:
				yield(Step{}, err)
				return
			}
			// A lone carriage return ends a line too, and with it a comment.
			for part := range strings.SplitSeq(strings.TrimRight(line, "\r\n"), "\r") {
				if !p.next(part, checked) {
					return
				}
			}
		}
	}
}

func nextLine(lines *bufio.Scanner) (string, error) {
	switch {
	case lines.Scan():
		return textfile.Decode(stdinName, lines.Bytes())
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return "", &textfile.Error{File: stdinName, Cause: "a line is longer than the limit of " + render.Size(MaxFile)}
	case lines.Err() != nil:
		return "", textfile.SystemError(stdinName, lines.Err())
	}
	return "", io.EOF
}
