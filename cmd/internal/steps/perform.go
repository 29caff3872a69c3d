package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/content"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// Performer makes the requests of steps to one server, and keeps what they save.
type Performer struct {
	client  *connect.Client
	secrets *secret.Masker
	saved   Saved
}

// NewPerformer returns a Performer that tells secrets of those in each step's input.
func NewPerformer(client *connect.Client, secrets *secret.Masker) *Performer {
	return &Performer{client: client, secrets: secrets, saved: Saved{}}
}

// Outcome is how one step went.
type Outcome struct {
	Step
	Result session.Result
	Err    error // of the request; a JSON-RPC error may be what was expected
	Exit   int

	took       time.Duration
	mismatches []Mismatch
	hints      []string // for a step that failed
}

// Perform makes a step's request and judges the answer.
func (p *Performer) Perform(ctx context.Context, step Step) Outcome {
	started := time.Now()
	result, err := p.request(ctx, step)
	outcome := Outcome{Step: step, Result: result, Err: err, took: time.Since(started)}
	outcome.hints = p.client.Questions.TakeHints()
	errWithQuestions := p.client.Questions.FinishRequest(err)
	// A step that says what it expects may well be testing a cancelled question.
	if !step.Expects() {
		outcome.Err = errWithQuestions
	}
	answer := Answer{JSON: result.Raw, Refused: result.Get("isError").Bool(), Text: outcome.text}
	if outcome.Err != nil {
		explained := failure.Explain(outcome.Err)
		if explained.Kind != failure.RPC || explained.Exit != failure.ExitRefused {
			step.Forget(p.saved)
			outcome.Exit = explained.Exit
			return outcome
		}
		answer.JSON = jsonrpc.Message{Error: explained.RPC}.String()
		answer.Refused = true
	}
	outcome.mismatches = step.Judge(answer, p.saved)
	if len(outcome.mismatches) > 0 {
		outcome.Exit = failure.ExitRefused
	}
	return outcome
}

func (p *Performer) request(ctx context.Context, step Step) (session.Result, error) {
	input, err := step.Input(p.saved)
	if err != nil {
		return session.Result{}, failure.Refused(failure.Step, err.Error())
	}
	p.secrets.AddJSON(input)
	if step.Tool != "" {
		return p.client.Call(ctx, step.Tool, input)
	}
	return p.client.Do(ctx, step.Method, input)
}

// Passed reports whether the step got what it expects.
func (o Outcome) Passed() bool { return o.Exit == failure.ExitOK }

// text returns what an answer says in words: an error's message and data, the
// result's content blocks, or else its JSON.
func (o Outcome) text() string {
	if o.Err != nil {
		rpc := failure.Explain(o.Err).RPC
		return strings.TrimSpace(rpc.Error() + " " + rpc.Data)
	}
	fields := jsonrpc.ParseObject(o.Result.Raw)
	blocks := slices.Concat(
		content.Parse(fields.Get("content")),
		content.Parse(fields.Get("contents")),
		content.Parse(gjson.Get(fields.Get("messages"), "#.content").Raw),
	)
	if len(blocks) == 0 {
		return cmp.Or(fields.Get("structuredContent"), o.Result.Raw)
	}
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		if block.QuotedText != "" {
			texts[i] = block.Text()
		} else {
			texts[i] = present.BlockSummary(block)
		}
	}
	return strings.Join(texts, "\n")
}

// endsRun reports whether no later step could work.
func (o Outcome) endsRun() bool {
	if o.Passed() || len(o.mismatches) > 0 {
		return false
	}
	if timeout, ok := errors.AsType[*session.TimeoutError](o.Err); ok {
		return timeout.Wait == 0 // --timeout ran out, not --wait
	}
	if _, replied := errors.AsType[*transport.ReplyError](o.Err); replied {
		return o.Exit == failure.ExitUnauthorized
	}
	return o.Exit != failure.ExitRefused && o.Exit != failure.ExitUsage
}
