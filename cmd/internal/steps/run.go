package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/probe"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/survey"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session"
)

// Options are what the run command is given.
type Options struct {
	Files      []File
	NamesFiles bool   // several were given, so the report says which is which
	Server     string // the name that --server gave, or ""
	KeepGoing  bool
	Strict     bool // protocol faults fail
	JSON       bool
	JUnitPath  string

	Target connect.Target
	Probe  probe.Options
}

// errLost ends a connection whose last step has said why, so that nothing lingers on it.
var errLost = errors.New("the server is lost")

// runner is one run of all the files.
type runner struct {
	options   Options
	connector *connect.Connector
	streams   *render.Streams

	count     tally
	hasFaults bool
	warned    []string      // so that each file does not repeat them
	cases     []report.Case // only for a JUnit report
}

// Run performs each file's steps over a connection of its own, and prints the outcome of each at once.
func Run(ctx context.Context, connector *connect.Connector, options Options) error {
	r := &runner{options: options, connector: connector, streams: connector.Streams}
	for _, file := range options.Files {
		r.count.total += len(file.Steps)
		r.count.isOpen = r.count.isOpen || file.Steps == nil
	}
	var err error
	for _, file := range options.Files {
		before := r.count.done()
		// Once a step has failed for --timeout, the next file would only say so again.
		if err == nil && (ctx.Err() == nil || r.count.exit == failure.ExitOK) {
			err = r.runFile(ctx, file)
			if err != nil {
				details := failure.Explain(err).Lines(connector.Secrets, render.Palette{})
				r.addCase(file, report.Case{Name: "connection", Failures: details})
			}
		}
		if file.Steps == nil {
			r.count.total += r.count.done() - before
			r.count.isOpen = false
			continue
		}
		for _, step := range file.Steps[r.count.done()-before:] {
			r.addCase(file, report.Case{Name: caseName(step), IsSkipped: true, Reason: "not run, after a failure"})
		}
	}
	if err == nil && !options.JSON {
		r.streams.Println("\n", r.count.summary())
	}
	return cmp.Or(err, r.writeJUnit(), r.verdict())
}

// runFile returns an error only where the whole run must end.
func (r *runner) runFile(ctx context.Context, file File) error {
	around := r.options.Probe
	var visit *survey.Visit
	if r.options.Strict {
		visit, around.Watch = survey.NewVisit(r.options.Target, r.connector.Secrets)
		defer r.reportFaults(file, visit)
	}
	err := probe.Run(ctx, r.connector, r.options.Target, around, func(ctx context.Context, p *probe.Probe) error {
		if visit != nil {
			tools, err := p.Client.List(ctx, session.Tools)
			if err != nil {
				return err
			}
			visit.Listing = tools
			visit.AddToolFaults()
		}
		return r.runSteps(ctx, NewPerformer(p.Client, r.connector.Secrets), file, visit)
	})
	if errors.Is(err, errLost) {
		return nil
	}
	return err
}

func (r *runner) runSteps(ctx context.Context, p *Performer, file File, visit *survey.Visit) error {
	steps := listed(file.Steps)
	if file.Steps == nil {
		steps = streamed(ctx, r.streams, r.options.Server)
	}
	shownFile := ""
	if r.options.NamesFiles {
		shownFile = file.Name
	}
	before := r.count.done()
	if shownFile != "" && !r.options.JSON {
		r.streams.EndStatus()
		if before > 0 {
			r.streams.Println()
		}
		r.streams.Println(r.streams.Style.Bold(render.Line(shownFile)))
	}
	for step, readErr := range steps {
		outcome := Outcome{Step: step}
		switch {
		case readErr == nil:
			r.streams.BeginStatus(step.Label())
			outcome = p.Perform(ctx, step)
		case step.Line == 0: // stdin itself has failed, not one line of it
			return readErr
		default:
			outcome.abort(readErr)
		}
		if outcome.Exit > failure.ExitSignal {
			return outcome.Err
		}
		if visit != nil {
			outcome.CheckOutput(visit)
		}
		r.count.add(outcome)
		if r.options.JUnitPath != "" {
			details := p.Details(outcome, render.Palette{})
			r.addCase(file, report.Case{Name: caseName(step), Took: outcome.took, Failures: details})
		}
		if r.options.JSON {
			p.printJSON(r.streams, shownFile, outcome)
		} else {
			p.printText(r.streams, outcome)
		}
		if err := flushStep(r.streams, r.count); err != nil {
			return err
		}
		if outcome.endsRun() {
			return errLost
		}
		if !outcome.Passed() && !r.options.KeepGoing {
			break
		}
	}
	if r.count.done() == before {
		return &textfile.Error{File: stdinName, Cause: "holds no steps"}
	}
	return nil
}

// reportFaults warns of what the server did wrong, once its connection is closed.
func (r *runner) reportFaults(file File, visit *survey.Visit) {
	visit.AddSpecFaults()
	for _, warning := range visit.Warnings {
		if !slices.Contains(r.warned, warning) {
			r.warned = append(r.warned, warning)
			r.streams.Warn(warning)
		}
	}
	if visit.Faults() > 0 {
		r.hasFaults = true
		r.addCase(file, report.Case{Name: "protocol", Failures: visit.Warnings})
	}
}

func caseName(step Step) string {
	return strings.TrimSuffix(fmt.Sprintf("line %d: %s", step.Line, step.Label()), ": ")
}

func (r *runner) addCase(file File, c report.Case) {
	if r.options.JUnitPath != "" {
		c.Class = file.Name
		c.Kind = report.Failed
		r.cases = append(r.cases, c)
	}
}

func (r *runner) writeJUnit() error {
	if r.options.JUnitPath == "" {
		return nil
	}
	return failure.AfterAnswer(report.WriteFile(r.streams, r.options.JUnitPath, report.Suite("mcpcall run", r.cases)))
}

func (r *runner) verdict() error {
	verdict := &failure.Error{Exit: r.count.exit, Kind: failure.Step, Answered: true}
	var reasons []string
	if r.count.failed > 0 {
		reasons = append(reasons, render.Count(r.count.failed, "step")+" failed")
	}
	if r.hasFaults {
		verdict.Exit = failure.CombineExits(verdict.Exit, failure.ExitBroken)
		reasons = append(reasons, "the server has protocol faults under --strict; see the warnings")
	}
	if reasons == nil {
		return nil
	}
	verdict.Message = strings.Join(reasons, ", and ")
	return verdict
}

// flushStep treats a closed stdout as a failure only if steps may be left.
func flushStep(streams *render.Streams, count tally) error {
	err := streams.Flush()
	switch {
	case !errors.Is(err, render.ErrStdoutClosed):
		return err
	case count.done() == count.total && !count.isOpen:
		return nil
	}
	return &failure.Error{Exit: failure.ExitSignal + int(syscall.SIGPIPE), Answered: true}
}

type tally struct {
	total          int  // with those of a pipe only once it has been read
	isOpen         bool // a pipe may still bring more
	passed, failed int
	exit           int
}

func (t *tally) done() int { return t.passed + t.failed }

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
	if left := t.total - t.done(); left > 0 {
		summary += fmt.Sprintf(", %d not run", left)
	}
	return summary
}
