package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/content"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/survey"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// Outcome is how one step went.
type Outcome struct {
	Step
	Result session.Result
	Err    error // of the request; a JSON-RPC error may be what was expected
	Exit   int

	took       time.Duration
	attempts   int // 0 unless the step polls
	mismatches []Mismatch
	hints      []string // for a step that failed
}

// fail adds mismatches, if there are any.
func (o *Outcome) fail(mismatches ...Mismatch) {
	if len(mismatches) > 0 {
		o.mismatches = append(o.mismatches, mismatches...)
		o.Exit = failure.ExitRefused
	}
}

// abort gives the step an error in place of a verdict.
func (o *Outcome) abort(err error) {
	o.Err = err
	o.Exit = failure.Explain(err).Exit
	o.mismatches = nil
}

// CheckOutput adds a fault to the visit if the result breaks its tool's outputSchema.
func (o Outcome) CheckOutput(visit *survey.Visit) {
	if tool, listed := visit.Listing.Find(o.CalledTool()); listed && o.Err == nil {
		if fault := contract.CheckOutput(tool.Raw, o.Result.Raw); fault != "" {
			visit.AddOutputFault(o.CalledTool(), fmt.Sprintf("step on line %d: %s", o.Line, fault))
		}
	}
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
