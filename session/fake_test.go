package session_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/transport"
)

// reply is a fake server's reaction to one request. The zero reply is silence.
type reply struct {
	delay  time.Duration
	result string
	rpcErr *jsonrpc.Error
	err    error // from the transport; an ExitError ends the whole connection
}

func (r reply) after(delay time.Duration) reply {
	r.delay = delay
	return r
}

func offering(revision string) reply {
	return reply{result: `{"supportedVersions":["` + revision + `"]}`}
}

func agreeing(revision string) reply {
	return reply{result: `{"protocolVersion":"` + revision + `"}`}
}

func refusing(code int64) reply {
	return reply{rpcErr: &jsonrpc.Error{Code: code, Message: "no"}}
}

// supportingOnly is the error -32022, for an unsupported protocol version.
func supportingOnly(revision string) reply {
	r := refusing(-32022)
	r.rpcErr.Data = `{"supported":["` + revision + `"]}`
	return r
}

// script is how a fake server behaves on one connection. A method's replies are
// used in order, and silence follows them.
type script struct {
	discover, initialize, call []reply
	poll, result, cancel       []reply // of tasks
	tools                      []reply

	dialTime     time.Duration
	startTime    time.Duration // until a process reads its stdin
	hidesReading bool          // as on systems that cannot count a pipe's unread bytes
}

func (s *script) nextReply(method string) reply {
	replies := map[string]*[]reply{
		"server/discover": &s.discover,
		"initialize":      &s.initialize,
		"tools/call":      &s.call,
		"tools/list":      &s.tools,
		"tasks/get":       &s.poll,
		"tasks/result":    &s.result,
		"tasks/cancel":    &s.cancel,
	}[method]
	if replies == nil || len(*replies) == 0 {
		return reply{}
	}
	next := (*replies)[0]
	*replies = (*replies)[1:]
	return next
}

// fakeServer is an in-memory transport.Dialer that logs what the client does,
// and when. It must be made inside a synctest bubble.
type fakeServer struct {
	kind    transport.Kind
	scripts []script // one for each connection
	start   time.Time
	events  transport.Events // of the latest connection

	mu  sync.Mutex // guards log, and each connection's script
	log []string
}

func newFakeServer(kind transport.Kind, scripts ...script) *fakeServer {
	return &fakeServer{kind: kind, scripts: scripts, start: time.Now()}
}

func (f *fakeServer) record(event string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.log = append(f.log, fmt.Sprint(time.Since(f.start), " ", event))
}

// takeLog returns what has been logged since it was last called.
func (f *fakeServer) takeLog() []string {
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.log
	f.log = nil
	return log
}

func (f *fakeServer) wantLog(t *testing.T, want ...string) {
	t.Helper()
	if got := f.takeLog(); !slices.Equal(got, want) {
		t.Errorf("got the log\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// wantOutcome checks an error's text, "" for none, and the time since the server was made.
func (f *fakeServer) wantOutcome(t *testing.T, err error, wantErr string, wantTime time.Duration) {
	t.Helper()
	if took := time.Since(f.start); errorText(err) != wantErr || took != wantTime {
		t.Errorf("got the error %q after %s, want %q after %s", errorText(err), took, wantErr, wantTime)
	}
}

func (f *fakeServer) dial(ctx context.Context, events transport.Events) (transport.Conn, error) {
	if len(f.scripts) == 0 {
		return nil, fmt.Errorf("one connection too many, after %s", time.Since(f.start))
	}
	conn := &fakeConn{server: f, script: f.scripts[0]}
	f.scripts = f.scripts[1:]
	f.events = events
	select {
	case <-time.After(conn.script.dialTime):
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	conn.readsAt = time.Now().Add(conn.script.startTime)
	conn.life, conn.end = context.WithCancelCause(context.Background())
	if f.kind == transport.Stdio {
		return fakeProcess{conn}, nil
	}
	return conn, nil
}

type fakeConn struct {
	server  *fakeServer
	script  script
	readsAt time.Time
	life    context.Context
	end     context.CancelCauseFunc
}

func (c *fakeConn) Kind() transport.Kind { return c.server.kind }
func (c *fakeConn) Listen()              {}

func (c *fakeConn) Close() {
	c.server.record("close")
	c.end(nil)
}

// Send logs a message. A protocol version in its headers follows in brackets.
func (c *fakeConn) Send(ctx context.Context, message transport.Request) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	event := cmp.Or(message.Method, "response")
	switch message.Method {
	case "initialize":
		event += " " + gjson.Get(message.Params, "protocolVersion").Str
	case "notifications/cancelled":
		event += " " + message.Params
	}
	if revision := message.Header.Get("MCP-Protocol-Version"); revision != "" {
		event += " [" + revision + "]"
	}
	c.server.record(event)
	return nil
}

func (c *fakeConn) RoundTrip(ctx context.Context, request transport.Request) (jsonrpc.Message, error) {
	if err := c.Send(ctx, request); err != nil {
		return jsonrpc.Message{}, err
	}
	c.server.mu.Lock()
	next := c.script.nextReply(request.Method)
	c.server.mu.Unlock()

	var due <-chan time.Time
	if next != (reply{}) {
		due = time.After(max(0, time.Until(c.readsAt)) + next.delay)
	}
	select {
	case <-due:
	case <-ctx.Done():
		return jsonrpc.Message{}, context.Cause(ctx)
	case <-c.life.Done():
		return jsonrpc.Message{}, context.Cause(c.life)
	}
	if exit, ok := errors.AsType[*transport.ExitError](next.err); ok {
		c.end(exit)
	}
	return jsonrpc.Message{ID: request.ID, Result: next.result, Error: next.rpcErr}, next.err
}

// fakeProcess adds the methods by which a session recognises a child process.
type fakeProcess struct{ *fakeConn }

func (p fakeProcess) Stderr() []string       { return []string{"last words"} }
func (p fakeProcess) DisownStderr(...string) { p.server.record("disown stderr") }

func (p fakeProcess) Unread() (count int, known bool) {
	if time.Now().Before(p.readsAt) {
		count = 1
	}
	return count, !p.script.hidesReading
}

// errorText returns "" for no error.
func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
