package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

const fixIfSlow = "; if it is only slow, raise --wait"

// probeWait is how long a request gets that needs no work of the server. It is a part of
// --wait, since some servers load what they need on their first call.
func (e *examination) probeWait() time.Duration {
	const least, partOfWait = 2 * time.Second, 6
	wait := e.survey.Connector.Options.Wait
	return min(wait, max(least, wait/partOfWait, 3*e.wide.listTook))
}

func (e *examination) probe(ctx context.Context, s *start, method, params string) (session.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, e.probeWait())
	defer cancel()
	return s.client.Do(ctx, method, params)
}

// isAnswer reports whether a request that ended with err got any answer.
func isAnswer(err error) bool {
	_, isHTTP := errors.AsType[*transport.ReplyError](err)
	return err == nil || isHTTP || failure.Explain(err).RPC != nil
}

// codeOf returns the code of a JSON-RPC error, and whether err is one.
func codeOf(err error) (code int64, isRPC bool) {
	if err == nil || failure.Explain(err).Kind == failure.Auth {
		return 0, false
	}
	if rpc := failure.Explain(err).RPC; rpc != nil {
		return rpc.Code, true
	}
	return 0, false
}

// isTurnedAway reports whether a request failed for want of a login, or for a rate limit.
// A server may do that to any request.
func (s *start) isTurnedAway(err error) bool {
	reply, isHTTP := errors.AsType[*transport.ReplyError](err)
	switch failure.Explain(err).Kind {
	case failure.Auth:
		return true
	case failure.Timeout:
		return s.hasWarning(connect.TopicRateLimited)
	}
	return isHTTP && reply.Status == http.StatusTooManyRequests
}

// judgeFailure reports a request that got neither a result nor a JSON-RPC error.
func (e *examination) judgeFailure(s *start, rule, request string, err error) {
	if s.isTurnedAway(err) {
		return
	}
	f := finding{
		Rule: rule, Severity: diagnosis.Error, Evidence: documented(e.Revision, "Base protocol; JSON-RPC 2.0 (MUST)"),
		Message: request + " gets no JSON-RPC answer: " + cause(err),
		Fix:     "answer every request, if only with an error",
	}
	switch failure.Explain(err).Kind {
	case failure.Timeout:
		f.Message = request + " got no answer in " + render.Duration(e.probeWait())
		f.Fix += fixIfSlow
	case failure.Exited:
		f.Message = request + " ends the server: " + cause(err)
	default:
		if isAnswer(err) { // a gateway may refuse it, and the client does learn of that
			f.Severity = diagnosis.Warning
		}
	}
	e.add(f)
}

func (e *examination) probeMethod(ctx context.Context, s *start) error {
	const request = "a request for an unknown method"
	_, err := e.probe(ctx, s, "mcpcall/no-such-method", "")
	f := finding{
		Rule: ruleUnknownMethod, Severity: diagnosis.Warning, Evidence: "documented: JSON-RPC 2.0, Error object",
		Fix: "answer with the error -32601, by which a client tells what a server lacks",
	}
	code, isRPC := codeOf(err)
	switch {
	case err == nil:
		f.Message = request + " gets a result"
		e.add(f)
	case !isRPC:
		e.judgeFailure(s, f.Rule, request, err)
	case code != jsonrpc.CodeMethodNotFound:
		f.Message = fmt.Sprintf("%s gets the error %d", request, code)
		if e.Revision == session.CurrentRevision && s.info.Transport == transport.HTTP {
			f.Severity = diagnosis.Error
			f.Evidence = documented(e.Revision, "Streamable HTTP (MUST)")
		}
		e.add(f)
	}
	return err
}

// probeTool takes a result with isError as an error too: no MUST or SHOULD forbids it,
// the official SDKs answer so, and the model can read it.
func (e *examination) probeTool(ctx context.Context, s *start) error {
	const request = "a call to an unknown tool"
	name := "mcpcall_no_such_tool_" + rand.Text()[:12] // random, so that no server has it
	result, err := e.probe(ctx, s, "tools/call", `{"name":"`+name+`","arguments":{}}`)
	_, isRPC := codeOf(err)
	switch {
	case err == nil && !result.Get("isError").Bool():
		e.add(finding{
			Rule: ruleUnknownTool, Severity: diagnosis.Warning, Evidence: documented(e.Revision, "Tools, Error handling"),
			Message: request + " succeeds, so a model that mistypes a name believes that it worked",
			Fix:     "answer with the error -32602",
		})
	case err != nil && !isRPC:
		e.judgeFailure(s, ruleUnknownTool, request, err)
	}
	return err
}

// probeCursor lets a server with one page ignore cursors: it gives none that could go stale.
func (e *examination) probeCursor(ctx context.Context, s *start) error {
	const request = "a listing with a cursor that the server never gave"
	_, err := e.probe(ctx, s, "tools/list", `{"cursor":"mcpcall: no such cursor"}`)
	f := finding{
		Rule: ruleBadCursor, Severity: diagnosis.Warning, Evidence: documented(e.Revision, "Pagination (SHOULD)"),
		Fix: "answer with the error -32602",
	}
	code, isRPC := codeOf(err)
	switch {
	case err == nil && len(e.wide.tools.Pages) > 1:
		f.Message = request + " gets a page"
		e.add(f)
	case err == nil:
	case !isRPC:
		e.judgeFailure(s, f.Rule, request, err)
	case code != jsonrpc.CodeInvalidParams:
		f.Message = fmt.Sprintf("%s gets the error %d", request, code)
		e.add(f)
	}
	return err
}

// listAgain compares a second listing with the first. A change that the server
// announces is its right.
func (e *examination) listAgain(ctx context.Context, s *start) error {
	ctx, cancel := context.WithTimeout(ctx, e.probeWait())
	defer cancel()
	first := s.tools
	second, err := s.client.List(ctx, session.Tools)
	f := finding{
		Rule: ruleUnstableList, Severity: diagnosis.Warning, Evidence: "observed",
		Fix: "list the same each time, which lets a model's prompt be cached, or send notifications/tools/list_changed",
	}
	isSameName := func(a, b session.Item) bool { return a.Name == b.Name }
	// In 2026-07-28 only a subscriber is told of a change.
	mayBeAnnounced := e.Revision == session.CurrentRevision && s.info.Capabilities.Get("tools.listChanged").Bool()
	_, isRPC := codeOf(err)
	switch {
	case isRPC:
		f.Message = "a second listing fails: " + cause(err)
		e.add(f)
	case err != nil:
		e.judgeFailure(s, f.Rule, "a second listing", err)
	case !slices.Equal(definitions(first), definitions(second)):
		e.isUnstable = !slices.Equal(names(first), names(second))
		if s.listChanges.Load() > 0 {
			break
		}
		if mayBeAnnounced {
			f.Severity = diagnosis.Note
		}
		f.Message = "differs between two listings in a row, with no notice of a change"
		for _, name := range changedTools(first, second) {
			f.Tool = name
			e.add(f)
		}
	case !slices.EqualFunc(first.Items, second.Items, isSameName):
		f.Message = "the tools come in another order when asked for twice"
		f.Fix = "sort them, which lets a model's prompt be cached"
		f.Severity = diagnosis.Note
		if e.Revision == session.CurrentRevision {
			f.Severity = diagnosis.Warning
			f.Evidence = documented(e.Revision, "Tools (SHOULD)")
		}
		e.add(f)
	}
	return err
}

// changedTools returns the names of the tools that are not alike in both listings.
func changedTools(a, b session.Listing) []string {
	balance := map[[2]string]int{}
	for _, item := range a.Items {
		balance[[2]string{item.Name, definition(item.Definition)}]++
	}
	for _, item := range b.Items {
		balance[[2]string{item.Name, definition(item.Definition)}]--
	}
	var changed []string
	for tool, count := range balance {
		if count != 0 {
			changed = append(changed, tool[0])
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}
