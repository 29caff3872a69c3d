package connect

import (
	"context"
	"io"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/elicit"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/held"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// InSession returns the server that a session holds. link leads to a holder that is
// just starting; if it is nil, the session's socket does.
func InSession(name string, link io.ReadWriteCloser) Target {
	return Target{Entry: config.Entry{Name: name}, Session: name, link: link}
}

// heldRoute leads to a session's holder. joined is set once it has been dialled.
func (c *Connector) heldRoute(target Target, observer *observer, questions *elicit.Responder) route {
	joined := new(*held.Conn)
	dial := func(ctx context.Context, events transport.Events) (transport.Conn, error) {
		link, err := linkTo(ctx, target)
		if err != nil {
			return nil, err
		}
		if target.link != nil { // the holder does the waiting, and knows better what it waited for
			defer events.Hold()()
		}
		*joined, err = held.Join(ctx, target.Session, link, held.Events{
			Events:   events,
			Opening:  observer.earlierMessage,
			Header:   observer.header,
			Note:     c.Streams.Note,
			Unplaced: func() { questions.NoteUnanswered(unplacedError()) },
			Doubt:    questions.Doubt,
			Secrets:  c.Secrets.Add,
		})
		if err != nil {
			return nil, err
		}
		if err := c.Options.refuseLateInput((*joined).Greeting); err != nil && target.link == nil {
			(*joined).Close()
			return nil, err
		}
		return *joined, nil
	}
	return route{dial: dial, joined: joined}
}

func linkTo(ctx context.Context, target Target) (io.ReadWriteCloser, error) {
	if target.link != nil {
		return target.link, nil
	}
	folder, err := held.Find(target.Session)
	if err != nil {
		return nil, err
	}
	return folder.Connect(ctx)
}

// refuseLateInput is for a legacy server, which was told once what its client offers.
func (o Options) refuseLateInput(greeting held.Greeting) error {
	flag := ""
	if o.Input.SampleReply != nil && greeting.SampleReply == nil {
		flag = "--sample-reply"
	}
	if len(o.Input.Roots) > 0 {
		flag = "--root"
	}
	if flag == "" || greeting.Server.Revision == session.CurrentRevision {
		return nil
	}
	return failure.Usagef("%s comes too late for a server with a handshake", flag).
		WithHint("give it to mcpcall session start")
}

func unplacedError() *failure.Error {
	const message = "the server asked a question while several commands were waiting, and did not say for which; " +
		"it was refused, and may have been for this one"
	return failure.Refused(failure.Input, message).WithHint("run commands that get questions one after another")
}

// earlierMessage takes the opening of a held session, without which its later messages
// cannot be judged.
func (o *observer) earlierMessage(outgoing bool, text string) {
	if o.watch.OnMessage != nil {
		o.watch.OnMessage(outgoing, text)
	}
}

// header takes a request line, a status line or a header.
func (o *observer) header(outgoing bool, line string) {
	switch {
	case o.watch.OnHeader != nil:
		o.watch.OnHeader(outgoing, o.secrets.Redact(line))
	case o.options.Trace:
		o.trace(outgoing, line)
	}
}

// Keep lets a session that is being started outlive this command.
func (c *Client) Keep() error { return (*c.route.joined).Keep() }
