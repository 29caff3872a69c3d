// Package connect reaches one server: it expands its entry, starts its process or
// dials its URL, authenticates, and traces and logs the session. It sets no
// deadline: the caller's context bounds everything.
package connect

import (
	"context"
	"net/http"
	"runtime"
	"time"

	"mcpcall/cmd/internal/elicit"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/held"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

// Options say how to talk to any server. A session's holder gets them as JSON.
type Options struct {
	ClientVersion string
	Protocol      string        // as in session.Options
	Wait          time.Duration // for one answer
	MaxMessage    int
	CleanEnv      bool // a process inherits only the variables that strict clients pass on

	TLS   TLSOptions
	OAuth OAuthOptions
	Input elicit.Options `json:"-"`
	Log   LogOptions

	Verbose       bool // show the server's stderr, progress and notifications
	Notifications bool // show its notifications
	Trace         bool
}

// IsProtocolForced reports whether the protocol version is given, not detected.
func (o Options) IsProtocolForced() bool { return o.Protocol != session.Auto }

// Connector opens connections. Several goroutines may use it at once.
type Connector struct {
	Options Options
	Streams *render.Streams // only stderr is written to
	Secrets *secret.Masker
	Cleanup *Cleanup
}

// Client is an open session with a server.
type Client struct {
	*session.Session
	Questions *elicit.Responder
	Stderr    *CallStderr
	Startup   time.Duration // until the server had answered

	route       route
	listChanged <-chan string // as in observer
	listener    *listener
	closeLog    func()
}

// route is the way to a target.
type route struct {
	dial transport.Dialer
	// These are nil for a process.
	oauth      *oauth.Transport
	cookies    *cookieTransport
	base       *http.Transport
	awaitToken func()
	joined     **held.Conn // nil unless it leads to a session's holder
}

// Open is the one way to reach a server. If it fails, nothing is left running.
func (c *Connector) Open(ctx context.Context, target Target, watch Watch) (*Client, error) {
	observer := c.newObserver(watch)
	questions := elicit.New(c.Streams, c.Secrets, target.Label(), c.Options.Input)
	way, err := c.routeTo(target, observer, questions)
	if err != nil {
		return nil, err
	}
	if watch.Relay != nil {
		way.dial = watch.Relay(way.dial)
	}
	if way.oauth != nil {
		way.awaitToken = newTokenWait(way.oauth, c.Streams)
		c.Cleanup.trackTokenWait(way.awaitToken)
	}
	settings := session.Options{
		Protocol:      c.Options.Protocol,
		Wait:          c.Options.Wait,
		ClientVersion: c.Options.ClientVersion,
		Input:         declaring(questions.Input(), target.Declares),
	}
	if target.IsRemote() && !target.IsAnonymous {
		settings.Extensions = c.Options.OAuth.Extensions()
	}
	settings.ListsWithoutTasks = target.ListsWithoutTasks
	if target.As != nil {
		settings = c.Options.imitating(target.As, settings)
		settings.Identity.AddsTasks = target.AddsTasks
	}
	observer.attach(&settings)
	listener := newListener(&settings)
	stderr := recordStderr(&settings)
	finishLog := c.attachLog(target, &settings)

	started := time.Now()
	opened, err := session.Open(ctx, c.Cleanup.track(way.dial), settings)
	if err != nil {
		finishLog(err)
		way.close()
		return nil, target.withSocketHints(failure.WithFramingHint(err))
	}
	startup := time.Since(started)
	if way.joined != nil {
		startup = (*way.joined).Greeting.Startup
	}
	return &Client{
		Session:     opened,
		Questions:   questions,
		Startup:     startup,
		Stderr:      stderr,
		route:       way,
		listChanged: observer.listChanged,
		listener:    listener,
		closeLog:    func() { finishLog(nil) },
	}, nil
}

func (c *Connector) routeTo(target Target, observer *observer, questions *elicit.Responder) (route, error) {
	switch {
	case target.Session != "":
		return c.heldRoute(target, observer, questions), nil
	case target.IsRemote():
		return c.httpRoute(target, observer)
	}
	return c.processRoute(target), nil
}

func (r route) close() {
	if r.oauth != nil {
		r.awaitToken()
		r.base.CloseIdleConnections()
	}
}

// Close returns when the server is gone.
func (c *Client) Close() {
	c.Session.Close()
	c.closeLog()
	c.route.close()
}

// StartClosing lets the server exit while its answer is being printed. Close must
// still be called.
func (c *Client) StartClosing() {
	go c.Session.Close()
	runtime.Gosched() // or the closing would wait for another thread to wake
}
