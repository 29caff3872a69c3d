package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/steps"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session"
)

type runOptions struct {
	file      string
	keepGoing bool
	connect   connectOptions
}

func (a *app) newRun() *cobra.Command {
	var options runOptions
	command := &cobra.Command{
		Use:   "run FILE [flags] TARGET",
		Short: "Run a file of steps over one connection, and check their results.",
		Long: `Run a file of steps over one connection, and check their results.
FILE has one JSON object on each line; - reads stdin, answering line by line:

  {"tool":"open_cart","save":{"cart":"structuredContent.handle"}}
  {"tool":"add","args":{"cart":{"$saved":"cart"}},"expect":{"contains":"added"}}
  {"method":"resources/read","params":{"uri":"note://a"}}`,
		Example: `mcpcall run checks.jsonl -- python server.py
echo '{"tool":"read_graph"}' | mcpcall run - --json -- npx -y @modelcontextprotocol/server-memory`,
		Args: a.positionals(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			options.file = options.connect.take(command, args)[0]
			return a.runSteps(command.Context(), &options)
		},
	}
	flagGroup(command, "Steps", func(flags *pflag.FlagSet) {
		flags.BoolVar(&options.keepGoing, "keep-going", false, "go on after a step has failed")
		flags.BoolVar(&a.json, "json", false, "print one line of JSON for each step")
	})
	options.connect.register(command)
	options.connect.registerLog(command)
	return command
}

// stepSource yields steps, or the fault of a line.
type stepSource = iter.Seq2[steps.Step, error]

func (a *app) runSteps(ctx context.Context, options *runOptions) error {
	// One step follows another, so a second thread would only add its wake-up to each.
	runtime.GOMAXPROCS(1)
	var all []steps.Step
	options.connect.input.neverAsk = options.file == "-"
	// A file behind "<" can be checked whole too.
	if info, err := a.In.Stat(); options.file != "-" || err == nil && info.Mode().IsRegular() {
		if all, err = a.readSteps(ctx, options.file); err != nil {
			return err
		}
		if all, err = stepsFor(all, options.file, options.connect.config.server); err != nil {
			return err
		}
	}
	return a.withSession(ctx, &options.connect, func(ctx context.Context, server *peer) error {
		if all == nil {
			return a.performAll(ctx, server, a.streamSteps(ctx, options.connect.config.server), 0, options.keepGoing)
		}
		return a.performAll(ctx, server, func(yield func(steps.Step, error) bool) {
			for _, step := range all {
				if !yield(step, nil) {
					return
				}
			}
		}, len(all), options.keepGoing)
	})
}

// readSteps reads and checks a whole file; "-" is stdin.
func (a *app) readSteps(ctx context.Context, file string) ([]steps.Step, error) {
	read := func() (string, error) { return textfile.Read(file, steps.MaxFile) }
	if file == "-" {
		file = "stdin"
		read = func() (string, error) { return textfile.ReadFrom(file, a.In, steps.MaxFile) }
	}
	text, err := interruptibly(ctx, read)
	if err != nil {
		return nil, err
	}
	return steps.Parse(file, text)
}

// streamSteps reads each step from stdin only when the last has been answered.
func (a *app) streamSteps(ctx context.Context, server string) stepSource {
	lines := bufio.NewScanner(a.In)
	lines.Split(textfile.ScanLines)
	lines.Buffer(nil, steps.MaxFile)
	readLine := func() (string, error) {
		switch {
		case lines.Scan():
			return textfile.Decode("stdin", lines.Bytes())
		case errors.Is(lines.Err(), bufio.ErrTooLong):
			return "", &textfile.Error{File: "stdin", Cause: "a line is longer than the limit of " + render.Size(steps.MaxFile)}
		case lines.Err() != nil:
			return "", textfile.SystemError("stdin", lines.Err())
		}
		return "", io.EOF
	}
	return func(yield func(steps.Step, error) bool) {
		parser := steps.Parser{File: "stdin"}
		for {
			a.EndStatus()
			line, err := interruptibly(ctx, readLine)
			if errors.Is(err, context.DeadlineExceeded) {
				err = &session.TimeoutError{Awaited: "the next step"}
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(steps.Step{}, err)
				}
				return
			}
			step, found, err := parser.Next(line)
			if found && server != "" && step.Server != "" && step.Server != server { // skipping it would leave the writer waiting
				err = &textfile.Error{File: "stdin", Line: step.Line, Cause: "the step is for the server " + step.Server}
			}
			if (found || err != nil) && !yield(step, err) {
				return
			}
		}
	}
}

// performAll runs steps and reports each at once. total is 0 where unknown.
func (a *app) performAll(ctx context.Context, server *peer, source stepSource, total int, keepGoing bool) error {
	saved := steps.Saved{}
	var passed, failed, exit int
	for step, fault := range source {
		var outcome stepOutcome
		if fault != nil {
			outcome = stepOutcome{Step: step, err: fault, exit: explain(fault).exit}
		} else {
			a.BeginStatus(step.Label())
			outcome = a.perform(ctx, server, step, saved)
		}
		if outcome.exit > exitSignal || fault != nil && step.Line == 0 {
			return outcome.err
		}
		a.printStep(outcome)
		if err := a.flush(); errors.Is(err, errReaderLeft) && passed+failed+1 != total {
			return &failure{exit: exitSignal + int(syscall.SIGPIPE), answered: true} // steps are left, so this is no success
		} else if err != nil && !errors.Is(err, errReaderLeft) {
			return err
		}
		if outcome.exit == exitOK {
			passed++
			continue
		}
		if failed, exit = failed+1, leastExit(exit, outcome.exit); !keepGoing || outcome.endsRun() {
			break
		}
	}
	summary := fmt.Sprintf("%d passed, %d failed", passed, failed)
	if left := total - passed - failed; left > 0 {
		summary += fmt.Sprintf(", %d not run", left)
	}
	switch {
	case passed+failed == 0:
		return &textfile.Error{File: "stdin", Cause: "holds no steps"}
	case !a.json:
		a.Println("\n", summary)
	}
	if exit != exitOK {
		return &failure{exit: exit, kind: "step", message: render.Count(failed, "step") + " failed", answered: true}
	}
	return nil
}

func (a *app) printStep(o stepOutcome) {
	if a.json {
		line := a.stepJSON(o)
		if a.Terminal {
			line = render.SafeJSON(line)
		}
		a.Println(line)
		return
	}
	verdict := a.Style.Green("PASS")
	if o.exit != exitOK {
		verdict = a.Style.Red("FAIL")
	}
	a.Println(verdict, fmt.Sprintf(" line %d: ", o.Line), render.Line(o.Label()), a.Style.Dim(" ("+render.Duration(o.took)+")"))
	for _, line := range a.stepDetails(o, a.Style) {
		a.Println(indent, line)
	}
	if o.exit == exitOK && !o.Expects() { // nothing has checked it, so the reader will want to
		for line := range strings.Lines(render.Text(o.text())) {
			a.Println(indent, strings.TrimSuffix(line, "\n"))
		}
	}
}
