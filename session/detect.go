package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session/transport"
)

// The probe is the server/discover request that is sent first, to detect the era.
const (
	// probeSilence is how long a server that has read the probe may say nothing
	// before it is sent initialize too.
	probeSilence = time.Second
	// probeLag is how far the probe's answer may trail that of initialize.
	probeLag = 200 * time.Millisecond
	// readPollInterval is how often to check whether a silent server has read
	// the probe. It does not delay an answer.
	readPollInterval = 50 * time.Millisecond
)

// Values of Server.Reason.
const (
	becauseDiscovered = "the server answered server/discover"
	becauseSilent     = "the server did not answer server/discover"
)

// followProbe finishes detection from the probe's outcome, on the same connection.
func (s *Session) followProbe(ctx context.Context, probe outcome) error {
	offered := probe.offered()
	common := newestCommon(offered)
	noneInCommon := len(offered) > 0 && common == ""
	switch {
	case probe.offersCurrent(),
		hasCode(probe.err, codeHeaderMismatch),
		hasCode(probe.err, codeUnsupportedVersion) && noneInCommon:
		return s.beginModern(ctx, probe, becauseDiscovered)
	case probe.err != nil && !s.survivedProbe(ctx, probe.err):
		return probe.err
	}

	conn, _ := s.current()
	if child, ok := conn.(process); ok {
		// A legacy server's complaints about the probe would hide a later failure's cause.
		child.DisownStderr("server/discover", "validate request", "validation error")
	}
	reason := "the server does not know server/discover"
	if common != "" {
		reason = "the server offers no newer one"
	}
	preferred := s.options.Identity.Revision
	handshake := s.initialize(ctx, min(cmp.Or(common, preferred), preferred)) // revisions are dates
	switch {
	case handshake.rpcError() != nil && noneInCommon:
		return &RevisionError{s.wanted(), offered}
	case probe.err != nil && hasCode(handshake.err, codeHeaderMismatch):
		// Only a modern server sends this code, so the probe's error is the real one.
		return probe.err
	case handshake.err != nil && handshake.offersCurrent():
		// The server is modern, so the probe's failure may have been temporary.
		return s.beginModern(ctx, s.discover(ctx), becauseDiscovered)
	}
	err := s.beginLegacy(ctx, handshake, reason)
	if err == nil && len(offered) > 0 {
		s.server.Offered = offered
	}
	return err
}

// newestCommon returns the newest of the offered revisions that Open speaks, or "".
func newestCommon(offered []string) string {
	for _, revision := range Revisions() {
		if slices.Contains(offered, revision) {
			return revision
		}
	}
	return ""
}

// isReply reports whether err is a server's reaction to a request, rather
// than the loss of the server.
func isReply(err error) bool {
	_, isHTTP := errors.AsType[*transport.ReplyError](err)
	_, isRPC := errors.AsType[*jsonrpc.Error](err)
	return isHTTP || isRPC || errors.Is(err, errBadResult)
}

// survivedProbe reports whether initialize is worth sending after the probe
// failed. Over HTTP that holds for anything but a failure to get through,
// since a legacy server may even drop the connection.
func (s *Session) survivedProbe(ctx context.Context, err error) bool {
	if conn, _ := s.current(); conn.Kind() == transport.Stdio {
		return isReply(err)
	}
	_, unreachable := errors.AsType[*transport.ConnectError](err)
	_, silent := errors.AsType[*TimeoutError](err)
	return !unreachable && !silent && ctx.Err() == nil
}

// detectOnStdio probes a child process. Some legacy servers die of the probe,
// at once or on the next message, so one that exits is restarted once without it.
func (s *Session) detectOnStdio(ctx context.Context, child process) error {
	err := s.probeProcess(ctx, child)
	var exit *transport.ExitError
	if !errors.As(err, &exit) || exit.NeverRead || ctx.Err() != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	handshake := s.initialize(ctx, s.options.Identity.Revision)
	if handshake.offersCurrent() {
		return exit // a modern server after all, so the probe did not cause the exit
	}
	return s.beginLegacy(ctx, handshake, "the server exited after server/discover")
}

func (s *Session) probeProcess(ctx context.Context, child process) error {
	racing, abandon := context.WithCancel(ctx)
	defer abandon()
	probing := inBackground(func() outcome { return s.discover(racing) })
	// A short wait must not run out on a server that only ignores the probe.
	silence := min(probeSilence, s.options.Wait/2)
	if probe, answered := awaitProbe(probing, child, silence); answered {
		return s.followProbe(ctx, probe)
	}

	// A silent server may be legacy or only busy, so both requests stay pending.
	// One that is not answered in time keeps the zero outcome.
	initializing := inBackground(func() outcome { return s.initialize(racing, s.options.Identity.Revision) })
	var probe, handshake outcome
	select {
	case probe = <-probing:
		if !probe.offersCurrent() {
			return s.beginLegacy(ctx, <-initializing, becauseSilent)
		}
		handshake, _ = awaitFor(initializing, probeSilence)
	case handshake = <-initializing:
		switch {
		case hasCode(handshake.err, codeUnsupportedVersion):
			return s.beginModern(ctx, <-probing, becauseDiscovered)
		case handshake.rpcError() != nil:
			probe, _ = awaitFor(probing, probeSilence)
		default:
			probe, _ = awaitFor(probing, probeLag)
		}
	}
	abandon()
	switch {
	case !probe.offersCurrent():
		return s.beginLegacy(ctx, handshake, becauseSilent)
	case handshake.rpcError() != nil:
		return s.beginModern(ctx, probe, becauseDiscovered)
	}
	// initialize may have pinned this process to the legacy era. Start again,
	// so that the era does not depend on how busy the machine was.
	if err := s.connect(ctx); err != nil {
		return err
	}
	return s.beginModern(ctx, s.discover(ctx), becauseDiscovered)
}

// awaitProbe waits for the probe's outcome for the duration silence. Where the
// system can tell, that counts from when the server has read the probe, so that
// a slow start is not taken for silence.
func awaitProbe(probing <-chan outcome, child process, silence time.Duration) (_ outcome, answered bool) {
	for {
		if probe, answered := awaitFor(probing, readPollInterval); answered {
			return probe, true
		}
		if unread, known := child.Unread(); !known || unread == 0 {
			return awaitFor(probing, silence)
		}
	}
}

func inBackground(request func() outcome) <-chan outcome {
	result := make(chan outcome, 1)
	go func() { result <- request() }()
	return result
}

func awaitFor(pending <-chan outcome, limit time.Duration) (result outcome, arrived bool) {
	select {
	case result = <-pending:
		return result, true
	case <-time.After(limit):
		return outcome{}, false
	}
}
