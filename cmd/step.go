package cmd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/steps"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// stepOutcome is how one step went.
type stepOutcome struct {
	steps.Step
	took       time.Duration
	result     gjson.Result
	err        error // of the request; a JSON-RPC error may be what was expected
	mismatches []steps.Mismatch
	hints      []string // for a step that failed
	exit       int
}

// perform makes a step's request and judges the answer.
func (a *app) perform(ctx context.Context, server *peer, step steps.Step, saved steps.Saved) stepOutcome {
	outcome := stepOutcome{Step: step}
	started := time.Now()
	input, err := step.Input(saved)
	a.secrets.AddJSON(input)
	switch {
	case err != nil:
		outcome.err = &failure{exit: exitRefused, kind: "step", message: err.Error()}
	case step.Tool != "":
		outcome.result, outcome.err = server.CallTool(ctx, step.Tool, input)
	default:
		outcome.result, outcome.err = server.Request(ctx, step.Method, input)
	}
	outcome.took, outcome.hints = time.Since(started), server.questions.takeHints()
	// A step that says what it expects may well be testing a cancelled question.
	if judged := server.questions.judge(outcome.err); !step.Expects() {
		outcome.err = judged
	}
	answer := steps.Answer{JSON: outcome.result.Raw, Refused: outcome.result.Get("isError").Bool(), Text: outcome.text}
	if outcome.err != nil {
		f := explain(outcome.err)
		if f.kind != "rpc" || f.exit != exitRefused {
			step.Forget(saved)
			outcome.exit = f.exit
			return outcome
		}
		answer.JSON, answer.Refused = jsonrpc.Message{Error: f.rpc}.String(), true
	}
	if outcome.mismatches = step.Judge(answer, saved); len(outcome.mismatches) > 0 {
		outcome.exit = exitRefused
	}
	return outcome
}

// text returns what an answer says in words: a tool's text and structured
// content, an error's message and data, or else the result's JSON and strings.
func (o stepOutcome) text() string {
	if o.err != nil {
		rpc := explain(o.err).rpc
		return strings.TrimSpace(rpc.Error() + " " + rpc.Data)
	}
	fields := jsonrpc.ParseObject(o.result.Raw)
	ofMessages := gjson.Get(fields.Get("messages"), "#.content").Raw
	var texts []string
	for _, b := range slices.Concat(parseBlocks(fields.Get("content")), parseBlocks(fields.Get("contents")), parseBlocks(ofMessages)) {
		if b.text != "" {
			texts = append(texts, gjson.Parse(b.text).Str)
		} else {
			texts = append(texts, b.summary())
		}
	}
	if len(texts) > 0 {
		return strings.Join(texts, "\n")
	}
	return cmp.Or(fields.Get("structuredContent"), o.result.Raw)
}

// endsRun reports whether no later step could work.
func (o stepOutcome) endsRun() bool {
	if o.exit == exitOK || len(o.mismatches) > 0 {
		return false
	}
	if timeout, ok := errors.AsType[*session.TimeoutError](o.err); ok {
		return timeout.Wait == 0
	}
	if _, replied := errors.AsType[*transport.ReplyError](o.err); replied {
		return o.exit == exitUnauthorized
	}
	return o.exit != exitRefused && o.exit != exitUsage
}

// stepDetails returns, escaped, why a step failed.
func (a *app) stepDetails(o stepOutcome, style render.Palette) []string {
	const mostColumns = 400
	if len(o.mismatches) == 0 && o.exit != exitOK {
		return a.failureLines(explain(o.err), style)
	}
	var lines []string
	for _, m := range o.mismatches {
		show := func(text string) string { return render.Truncate(render.Line(a.mask(text)), mostColumns) }
		lines = append(lines, show(m.What)+": expected "+show(m.Expected)+", got "+show(m.Actual))
	}
	for _, hint := range o.hints {
		if o.exit != exitOK {
			lines = append(lines, style.Cyan("hint:")+" "+hint)
		}
	}
	return lines
}

// stepJSON returns a step's outcome on one line. Its result is exact.
func (a *app) stepJSON(o stepOutcome) string {
	object := jsonrpc.Object{{Name: "line", Value: strconv.Itoa(o.Line)}}
	for _, field := range [][2]string{{"name", o.Name}, {"tool", o.Tool}, {"method", o.Method}} {
		if field[1] != "" {
			object.Set(field[0], jsonrpc.Quote(field[1]))
		}
	}
	object.Set("ok", strconv.FormatBool(o.exit == exitOK))
	object.Set("ms", milliseconds(o.took))
	if result := o.result.Raw; strings.ContainsAny(result, "\r\n") {
		object.Set("result", jsontext.Compact(result))
	} else if result != "" {
		object.Set("result", result)
	}
	if o.err != nil {
		object.Set("error", a.failureJSON(explain(o.err)))
	}
	var failures []string
	for _, m := range o.mismatches {
		failures = append(failures, jsonrpc.Object{
			{Name: "what", Value: jsonrpc.Quote(m.What)},
			{Name: "expected", Value: jsonrpc.Quote(a.mask(m.Expected))},
			{Name: "actual", Value: jsonrpc.Quote(a.mask(m.Actual))},
		}.String())
	}
	if len(failures) > 0 {
		object.Set("failures", jsontext.Array(failures))
	}
	return object.String()
}
