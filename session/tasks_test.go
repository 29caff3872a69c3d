package session_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

func taskState(status, more string) reply {
	return reply{result: `{"taskId":"t","status":"` + status + `"` + more + "}"}
}

func openModern(t *testing.T, behaviour script) (*fakeServer, *session.Session) {
	behaviour.discover = []reply{offering(session.CurrentRevision)}
	server := newFakeServer(transport.Stdio, behaviour)
	return server, open(t, server, session.Options{})
}

// openWithLegacyTask opens a session whose call becomes a task that is polled every 30 s.
func openWithLegacyTask(t *testing.T, behaviour script) (*fakeServer, *session.Session) {
	const capabilities = `{"tasks":{"requests":{"tools":{"call":{}}}}}`
	const tool = `{"name":"tool","inputSchema":{},"execution":{"taskSupport":"required"}}`
	behaviour.initialize = []reply{{result: `{"protocolVersion":"` + legacy + `","capabilities":` + capabilities + "}"}}
	behaviour.tools = []reply{{result: `{"tools":[` + tool + "]}"}}
	behaviour.call = []reply{{result: `{"task":` + taskState("working", `,"pollInterval":30000`).result + "}"}}
	server := newFakeServer(transport.Stdio, behaviour)
	return server, open(t, server, session.Options{Protocol: session.Legacy})
}

func TestPollsKeepToTheIntervalWithinItsBounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openModern(t, script{
			call: []reply{taskState("working", `,"resultType":"task"`)},
			poll: []reply{
				taskState("working", `,"pollIntervalMs":0`),
				taskState("working", `,"pollIntervalMs":1e300`),
				taskState("completed", `,"result":{"content":[]}`),
			},
		})
		server.wantOutcome(t, callTool(t.Context(), client), "", time.Minute+550*time.Millisecond)
		server.wantLog(t, "0s tools/call", "500ms tasks/get", "550ms tasks/get", "1m0.55s tasks/get")
	})
}

func TestDeadlineCancelsATask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openModern(t, script{
			call:   []reply{taskState("working", `,"resultType":"task","pollIntervalMs":5000`)},
			cancel: []reply{{result: "{}"}},
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		server.wantOutcome(t, callTool(ctx, client), "time ran out while waiting for task t", time.Second)
		server.wantLog(t, "0s tools/call", "1s tasks/cancel")
	})
}

func TestPollsKeepALegacyResultWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openWithLegacyTask(t, script{
			poll:   []reply{taskState("input_required", ""), taskState("working", ""), taskState("completed", "")},
			result: []reply{toolResult.after(45 * time.Second)},
		})
		news := jsonrpc.Message{Method: "notifications/tasks/status", Params: `{"status":"input_required"}`}
		server.sendAfter(time.Second, news)
		server.wantOutcome(t, callTool(t.Context(), client), "", 46*time.Second)
		server.wantLog(t, "0s tools/list", "0s tools/call", "1s tasks/get", "1s tasks/result", "31s tasks/get",
			"46s tasks/get")
	})
}

func TestALegacyResultThatNeverComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := openWithLegacyTask(t, script{poll: []reply{taskState("completed", "")}})
		server.wantOutcome(t, callTool(t.Context(), client), "no answer to tasks/result within 10s", 40*time.Second)
	})
}

func TestRoundsWithNothingNewBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		again := reply{result: `{"resultType":"input_required","requestState":"s"}`}
		server, client := openModern(t, script{call: slices.Repeat([]reply{again}, 20)})
		const want = "no answer to tools/call, other than the same request for input, within 10s"
		server.wantOutcome(t, callTool(t.Context(), client), want, wait)
		server.wantLog(t, "0s tools/call", "0s tools/call", "250ms tools/call", "750ms tools/call",
			"1.75s tools/call", "3.75s tools/call", "7.75s tools/call", "10s tools/call")
	})
}

func TestWhatIsNewInARound(t *testing.T) {
	for name, c := range map[string]struct {
		questions string // with %d for the round's number
		takes     time.Duration
	}{
		"a form for each item": {`{"item%d":{"method":"ping"}}`, 0},
		"a page that counts":   {`{"q":{"method":"ping","params":{"mode":"url","message":"%d"}}}`, 750 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var replies []reply
				for round := range 3 {
					asked := fmt.Sprintf(c.questions, round)
					replies = append(replies, reply{result: `{"resultType":"input_required","inputRequests":` + asked + "}"})
				}
				server, client := openModern(t, script{call: append(replies, toolResult)})
				server.wantOutcome(t, callTool(t.Context(), client), "", c.takes)
			})
		})
	}
}
