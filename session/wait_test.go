package session_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

const (
	wait     = 10 * time.Second
	timedOut = "no answer to tools/call within 10s"
)

var toolResult = reply{result: `{"content":[]}`}

// openLegacy opens a session whose next request has the id 2.
func openLegacy(t *testing.T, options session.Options, calls ...reply) (*fakeServer, *session.Session) {
	server := newFakeServer(transport.Stdio, script{initialize: []reply{agreeing(legacy)}, call: calls})
	options.Protocol = session.Legacy
	return server, open(t, server, options)
}

func open(t *testing.T, server *fakeServer, options session.Options) *session.Session {
	options.Wait = wait
	client, err := session.Open(t.Context(), server.dial, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	server.takeLog()
	return client
}

func callTool(ctx context.Context, client *session.Session) error {
	_, err := client.CallTool(ctx, "tool", "{}")
	return err
}

// sendAfter makes the server send a request or a notification of its own.
func (f *fakeServer) sendAfter(delay time.Duration, message jsonrpc.Message) {
	time.AfterFunc(delay, func() { f.events.Message(message) })
}

// holdBetween holds the wait as a transport does during a login.
func (f *fakeServer) holdBetween(from, until time.Duration) {
	time.AfterFunc(from, func() { time.AfterFunc(until-from, f.events.Hold()) })
}

func cancellation(reason string) string {
	return `notifications/cancelled {"requestId":2,"reason":"` + reason + `"}`
}

func TestAnswerJustWithinTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay = wait - time.Nanosecond
		server, client := openLegacy(t, session.Options{}, toolResult.after(delay), toolResult.after(delay))
		server.wantOutcome(t, callTool(t.Context(), client), "", delay)
		server.wantOutcome(t, callTool(t.Context(), client), "", 2*delay) // each has its own wait
	})
}

func TestWaitRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openLegacy(t, session.Options{})
		err := callTool(t.Context(), client)
		server.wantOutcome(t, err, timedOut, wait)
		server.wantLog(t, "0s tools/call", "10s "+cancellation(timedOut))
		timeout, ok := errors.AsType[*session.TimeoutError](err)
		if !ok || !slices.Equal(timeout.Stderr, []string{"last words"}) {
			t.Errorf("got %#v, want a TimeoutError with the server's stderr", err)
		}
	})
}

func TestWaitBoundsConnecting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeServer(transport.SSE, script{dialTime: time.Hour})
		_, err := session.Open(t.Context(), server.dial, session.Options{Wait: wait})
		server.wantOutcome(t, err, "no answer to the connection within 10s", wait)
	})
}

func TestOnlyProgressRestartsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openLegacy(t, session.Options{})
		server.sendAfter(9*time.Second, jsonrpc.Message{Method: "notifications/progress"})
		server.sendAfter(18*time.Second, jsonrpc.Message{Method: "notifications/progress"})
		server.sendAfter(20*time.Second, jsonrpc.Message{Method: "notifications/message"})
		server.sendAfter(21*time.Second, jsonrpc.Message{ID: "1", Method: "ping"})
		server.wantOutcome(t, callTool(t.Context(), client), timedOut, 18*time.Second+wait)
	})
}

func TestWaitRestartsAfterTheLastHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openLegacy(t, session.Options{})
		server.holdBetween(9*time.Second, time.Minute)
		server.holdBetween(30*time.Second, 2*time.Minute)
		server.wantOutcome(t, callTool(t.Context(), client), timedOut, 2*time.Minute+wait)
	})
}

func TestElicitationHoldsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		thinkForAMinute := func(context.Context, gjson.Result) (string, error) {
			time.Sleep(time.Minute)
			return `{"action":"decline"}`, nil
		}
		server, client := openLegacy(t, session.Options{Input: session.Input{Elicit: thinkForAMinute}})
		server.sendAfter(time.Second, jsonrpc.Message{ID: "1", Method: "elicitation/create"})
		server.wantOutcome(t, callTool(t.Context(), client), timedOut, 71*time.Second)
		server.wantLog(t, "0s tools/call", "1m1s response", "1m11s "+cancellation(timedOut))
	})
}

func TestDeadlineEndsEvenAHeldWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openLegacy(t, session.Options{})
		server.sendAfter(5*time.Second, jsonrpc.Message{Method: "notifications/progress"})
		server.holdBetween(12*time.Second, time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		err := callTool(ctx, client)
		server.wantOutcome(t, err, "time ran out while waiting for tools/call", 30*time.Second)
		server.wantLog(t, "0s tools/call", "30s "+cancellation("context deadline exceeded"))
	})
}

func TestCancellingTellsTheServerWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openLegacy(t, session.Options{})
		ctx, cancel := context.WithCancelCause(t.Context())
		time.AfterFunc(3*time.Second, func() { cancel(errors.New("interrupted")) })
		server.wantOutcome(t, callTool(ctx, client), "interrupted", 3*time.Second)
		server.wantLog(t, "0s tools/call", "3s "+cancellation("interrupted"))

		// A request whose context has already ended is neither sent nor cancelled.
		server.wantOutcome(t, callTool(ctx, client), "interrupted", 3*time.Second)
		server.wantLog(t)
	})
}

func TestCancellingOnAModernServer(t *testing.T) {
	const slow = "no answer to slow within 10s"
	for kind, wantLog := range map[transport.Kind][]string{
		transport.Stdio: {"0s slow", "10s " + cancellation(slow)},
		transport.HTTP:  {"0s slow [2026-07-28]"}, // closing the stream cancels
	} {
		synctest.Test(t, func(t *testing.T) {
			server := newFakeServer(kind, script{discover: []reply{offering(modern)}})
			client := open(t, server, session.Options{})
			_, err := client.Request(t.Context(), "slow", "")
			server.wantOutcome(t, err, slow, wait)
			server.wantLog(t, wantLog...)
		})
	}
}
