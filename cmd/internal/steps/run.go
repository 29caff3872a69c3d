package steps

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
)

// Options are what the run command is given.
type Options struct {
	Steps     []Step // if nil, they come from stdin, one after each answer
	Server    string // the name that --server gave, or ""
	KeepGoing bool
	JSON      bool
}

// Run performs steps, and prints the outcome of each at once.
func (p *Performer) Run(ctx context.Context, streams *render.Streams, options Options) error {
	steps := listed(options.Steps)
	if options.Steps == nil {
		steps = streamed(ctx, streams, options.Server)
	}
	count := tally{total: len(options.Steps)}
	for step, readErr := range steps {
		var outcome Outcome
		switch {
		case readErr == nil:
			streams.BeginStatus(step.Label())
			outcome = p.Perform(ctx, step)
		case step.Line == 0: // stdin itself has failed, not one line of it
			return readErr
		default:
			outcome = Outcome{Step: step, Err: readErr, Exit: failure.Explain(readErr).Exit}
		}
		if outcome.Exit > failure.ExitSignal {
			return outcome.Err
		}
		count.add(outcome)
		if options.JSON {
			p.printJSON(streams, outcome)
		} else {
			p.printText(streams, outcome)
		}
		if err := flushStep(streams, count); err != nil {
			return err
		}
		if !outcome.Passed() && (!options.KeepGoing || outcome.endsRun()) {
			break
		}
	}
	if count.passed+count.failed == 0 {
		return &textfile.Error{File: "stdin", Cause: "holds no steps"}
	}
	if !options.JSON {
		streams.Println("\n", count.summary())
	}
	if count.exit == failure.ExitOK {
		return nil
	}
	message := render.Count(count.failed, "step") + " failed"
	return &failure.Error{Exit: count.exit, Kind: failure.Step, Message: message, Answered: true}
}

// flushStep treats a closed stdout as a failure only if steps may be left.
func flushStep(streams *render.Streams, count tally) error {
	err := streams.Flush()
	switch {
	case !errors.Is(err, render.ErrStdoutClosed):
		return err
	case count.passed+count.failed == count.total:
		return nil
	}
	return &failure.Error{Exit: failure.ExitSignal + int(syscall.SIGPIPE), Answered: true}
}

type tally struct {
	total          int // 0 where unknown
	passed, failed int
	exit           int
}

func (t *tally) add(outcome Outcome) {
	if outcome.Passed() {
		t.passed++
		return
	}
	t.failed++
	t.exit = failure.CombineExits(t.exit, outcome.Exit)
}

func (t *tally) summary() string {
	summary := fmt.Sprintf("%d passed, %d failed", t.passed, t.failed)
	if left := t.total - t.passed - t.failed; left > 0 {
		summary += fmt.Sprintf(", %d not run", left)
	}
	return summary
}
