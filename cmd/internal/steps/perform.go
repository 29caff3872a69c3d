package steps

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// Performer makes the requests of steps to one server, and keeps what they save.
type Performer struct {
	client  *connect.Client
	secrets *secret.Masker
	saved   Saved
	// hidden has the secrets that steps took from the environment, which even a result
	// must not show. It is nil until there is one.
	hidden *secret.Set

	subscribed   []string // the URIs of resources
	setsLogLevel bool     // a step has chosen the level, so it is left alone
}

// NewPerformer returns a Performer that tells secrets of those in each step's input.
func NewPerformer(client *connect.Client, secrets *secret.Masker) *Performer {
	return &Performer{client: client, secrets: secrets, saved: Saved{}}
}

// Perform makes a step's request and judges the answer.
func (p *Performer) Perform(ctx context.Context, step Step) Outcome {
	p.hideVariables(step)
	outcome, err := p.perform(ctx, step)
	if err != nil {
		outcome.Step = step
		outcome.abort(step.reword(err))
		step.Forget(p.saved)
	}
	return outcome
}

// perform returns an error where there is no answer to judge.
func (p *Performer) perform(ctx context.Context, step Step) (Outcome, error) {
	input, err := step.Input(p.saved)
	if err != nil {
		return Outcome{}, failure.Refused(failure.Step, err.Error())
	}
	p.secrets.AddJSON(input)
	p.setsLogLevel = p.setsLogLevel || step.Method == "logging/setLevel"
	if step.wait > 0 {
		defer p.client.SetWait(p.client.SetWait(step.wait))
	}
	if step.answer != "" {
		answers, err := p.answers(step)
		if err != nil {
			return Outcome{}, err
		}
		defer p.client.Questions.Override(answers)()
	}
	attempt := func() (Outcome, error) { return p.attempt(ctx, step, input) }
	if !step.Expects() || step.expect.notifications == nil {
		return p.poll(ctx, step, attempt)
	}

	if err := p.subscribe(ctx, step); err != nil {
		return Outcome{}, err
	}
	arrivals := newInbox(step, p.saved)
	defer p.client.Listen(arrivals.receive)()
	return p.poll(ctx, step, func() (Outcome, error) {
		outcome, err := attempt()
		if err != nil || !outcome.Passed() {
			return outcome, err
		}
		answered := time.Now()
		missing, err := arrivals.await(ctx)
		outcome.took += time.Since(answered)
		outcome.fail(missing...)
		outcome.hints = append(outcome.hints, p.notificationHints(step)...)
		return outcome, err
	})
}

func (p *Performer) hideVariables(step Step) {
	for _, used := range step.variables {
		value := os.Getenv(used.name)
		p.secrets.AddSetting(used.name, value)
		if spans := secret.Shown.InSetting(used.name, value); len(spans) > 0 {
			if p.hidden == nil {
				p.hidden = secret.Shown.NewSet()
			}
			p.hidden.AddSpans(spans)
		}
	}
}

func (p *Performer) answers(step Step) (arguments.Assignments, error) {
	form, err := step.fill(step.answer, p.saved)
	if err != nil {
		return nil, failure.Refused(failure.Step, err.Error())
	}
	var pairs []string
	for _, field := range jsonrpc.ParseObject(form) {
		pairs = append(pairs, field.Name+":="+field.Value)
	}
	return arguments.Reader{Secrets: p.secrets}.Assignments(`"answer"`, pairs)
}

// poll makes one attempt, or more if the step asks for that. Only a wrong answer is
// tried again: without one, the request may still be running.
func (p *Performer) poll(ctx context.Context, step Step, attempt func() (Outcome, error)) (Outcome, error) {
	if step.poll == 0 {
		return attempt()
	}
	before := p.saved
	started := time.Now()
	for attempts := 1; ; attempts++ {
		p.saved = maps.Clone(before)
		outcome, err := attempt()
		outcome.attempts = attempts
		outcome.took = time.Since(started)
		left := step.poll - outcome.took
		if err != nil || outcome.Passed() || left <= 0 {
			return outcome, err
		}
		select {
		case <-time.After(min(step.interval, max(left, minInterval))):
		case <-ctx.Done():
			return outcome, interruption(ctx, "the step to pass")
		}
	}
}

func (p *Performer) attempt(ctx context.Context, step Step, input string) (Outcome, error) {
	outcome := Outcome{Step: step}
	started := time.Now()
	if step.Tool != "" {
		outcome.Result, outcome.Err = p.client.Call(ctx, step.Tool, input)
	} else {
		outcome.Result, outcome.Err = p.client.Do(ctx, step.Method, input)
	}
	outcome.took = time.Since(started)
	outcome.hints = p.client.Questions.TakeHints()
	errWithQuestions := p.client.Questions.FinishRequest(outcome.Err)
	// A step that says what it expects may well be testing a cancelled question. One
	// with an answer of its own meant to give that.
	if !step.Expects() || step.answer != "" {
		outcome.Err = errWithQuestions
	}
	answer := Answer{JSON: outcome.Result.Raw, Refused: outcome.Result.Get("isError").Bool(), Text: outcome.text}
	if outcome.Err != nil {
		explained := failure.Explain(outcome.Err)
		if explained.Kind != failure.RPC || explained.Exit != failure.ExitRefused {
			return outcome, outcome.Err
		}
		answer.JSON = jsonrpc.Message{Error: explained.RPC}.String()
		answer.Refused = true
	}
	outcome.fail(step.Judge(answer, p.saved)...)
	if !step.Expects() {
		return outcome, nil
	}
	if limit := step.expect.maxMs; limit > 0 && outcome.took.Seconds()*1000 > limit {
		expected := fmt.Sprintf("at most %g ms", limit)
		outcome.fail(Mismatch{What: "maxMs", Expected: expected, Actual: render.Duration(outcome.took)})
	}
	if answer.Refused && step.expect.isError {
		return outcome, p.checkToolExists(ctx, &outcome, input)
	}
	return outcome, nil
}

// checkToolExists keeps a mistyped name from passing for the error that a step expects.
func (p *Performer) checkToolExists(ctx context.Context, outcome *Outcome, input string) error {
	name := outcome.Tool
	if outcome.Method == "tools/call" {
		name = gjson.Get(input, "name").Str
	}
	expect := outcome.expect
	// Version 1 had no other way to expect an unknown tool than to describe the error.
	mayBeUnknown := !outcome.isVersion2 && slices.ContainsFunc(expect.checks, check.describesError) && outcome.Passed()
	if !expect.unknownTool && (name == "" || mayBeUnknown || p.client.ListedTool(name).Exists()) {
		return nil
	}
	tools, err := p.client.List(ctx, session.Tools)
	_, isListed := tools.Find(name)
	switch {
	case err != nil && (expect.unknownTool || failure.Explain(err).Kind != failure.RPC):
		return err
	case expect.unknownTool && isListed:
		outcome.fail(Mismatch{What: "unknownTool", Expected: "no tool named " + name, Actual: "one in the server's list"})
	case !expect.unknownTool && !isListed && err == nil && !tools.Incomplete:
		outcome.fail(Mismatch{What: "tool", Expected: "an error from " + name, Actual: "no tool of that name"})
		outcome.hints = append(outcome.hints,
			failure.NameHint("tool", name, present.SortedNames(tools)), `if that is the test, expect "unknownTool":true`)
	}
	return nil
}

// reword keeps an error from advising a flag that the step overrides.
func (s Step) reword(err error) error {
	explained := failure.Explain(err)
	timeout, isTimeout := errors.AsType[*session.TimeoutError](err)
	_, isUnsupported := errors.AsType[*session.UnsupportedInputError](err)
	switch {
	case isTimeout && timeout.Wait > 0 && s.wait > 0:
		explained.Hints = []string{`give it longer with the step's "wait"`}
	case explained.Kind == failure.Input && s.answer != "" && !isUnsupported:
		explained.Hints = []string{`the step's "answer" takes the place of --answer, and must have all that is needed`}
	default:
		return err
	}
	return errors.Join(explained, err) // the first is shown, and the second says whether the run ends
}

// interruption returns why ctx has ended.
func interruption(ctx context.Context, awaited string) error {
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return &session.TimeoutError{Awaited: awaited}
	}
	return context.Cause(ctx)
}
