// Package cmd is mcpcall's command line: flags, signals, and the wiring that
// hands them to the packages that do the work.
package cmd

import (
	"context"
	"errors"
	"os"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
)

// app is what one run of mcpcall shares among its parts.
type app struct {
	args    []string
	streams *render.Streams
	stdin   *arguments.Stdin
	secrets secret.Masker
	cleanup connect.Cleanup
	signals signalRouter
	json    bool // --json, which also decides how a failure is printed
}

// Main runs the command line args, and returns the exit code once nothing that
// it started is left. It takes over the process's signals.
func Main(args []string) int {
	a := &app{args: args, streams: render.NewStreams(os.Stdin, os.Stdout, os.Stderr)}
	a.streams.BeforeWrite = a.signals.awaitCatching
	a.cleanup.AfterDial = a.signals.awaitCatching
	defer a.cleanup.Finish()
	return a.signals.run(a.execute, a.cleanup.CloseConnections)
}

// execute runs the command, prints its failure if it has one, and returns the exit code.
func (a *app) execute(ctx context.Context) int {
	err := dispatch(ctx, a)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	flushErr := a.streams.Flush()
	if err == nil && !errors.Is(flushErr, render.ErrStdoutClosed) {
		err = flushErr
	}
	if err == nil {
		return failure.ExitOK
	}

	explained := failure.Explain(err)
	a.streams.EndStatus()
	if a.json && !explained.Answered {
		a.streams.PrintJSON(`{"error":` + explained.JSON(&a.secrets) + "}")
		_ = a.streams.Flush() // the failure at hand matters more
	}
	if explained.Message != "" {
		explained.Print(a.streams, &a.secrets)
	}
	return explained.Exit
}
