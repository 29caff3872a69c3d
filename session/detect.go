package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"mcpcall/session/transport"
)

const (
	// probeSilence is how long a server that has read the probe may say nothing
	// before it is sent initialize too.
	probeSilence = time.Second
	// probeLag is how far the probe's answer may trail that of initialize.
	probeLag = 200 * time.Millisecond
	// readCheck is how often a quiet server's stdin is looked at. An answer
	// never waits for it.
	readCheck = 50 * time.Millisecond
)

const (
	becauseDiscovered = "the server answered server/discover"
	becauseSilent     = "the server did not answer server/discover"
)

// followProbe goes on from the outcome of server/discover, on the same connection.
func (s *Session) followProbe(ctx context.Context, probe outcome) error {
	offered := probe.offered()
	common := slices.IndexFunc(Revisions(), func(revision string) bool { return slices.Contains(offered, revision) })
	switch {
	case probe.offersCurrent(), probe.refusedWith(codeHeaderMismatch),
		probe.refusedWith(codeUnsupportedVersion) && len(offered) > 0 && common < 0:
		return s.beginModern(ctx, probe, becauseDiscovered)
	case probe.err != nil && !s.survivedProbe(ctx, probe.err):
		return probe.err
	}
	conn, _ := s.current()
	if process, ok := conn.(*transport.Process); ok {
		process.DisownStderr("server/discover", "validate request", "validation error")
	}
	revision, reason := newestLegacy, "the server does not know server/discover"
	if common >= 0 {
		revision, reason = Revisions()[common], "the server offers no newer one"
	}
	handshake := s.initialize(ctx, revision)
	if handshake.refusal() != nil && len(offered) > 0 && common < 0 {
		return &RevisionError{s.wanted(), offered}
	}
	if probe.err != nil && handshake.refusedWith(codeHeaderMismatch) {
		return probe.err // only a modern server says that, so the probe met the real obstacle
	}
	if handshake.err != nil && handshake.offersCurrent() {
		return s.beginModern(ctx, s.discover(ctx), becauseDiscovered) // the probe met a passing fault
	}
	err := s.beginLegacy(ctx, handshake, reason)
	if err == nil && len(offered) > 0 {
		s.server.Offered = offered
	}
	return err
}

// isReply reports whether err is a server's reaction to a request, rather
// than the loss of the server.
func isReply(err error) bool {
	_, isHTTP := errors.AsType[*transport.ReplyError](err)
	return isHTTP || outcome{err: err}.refusal() != nil || errors.Is(err, errBadResult)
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
// at once or on the next message, so a death earns one start without it.
func (s *Session) detectOnStdio(ctx context.Context, process *transport.Process) error {
	err := s.probeProcess(ctx, process)
	var exit *transport.ExitError
	if !errors.As(err, &exit) || exit.NeverRead || ctx.Err() != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	handshake := s.initialize(ctx, newestLegacy)
	if handshake.offersCurrent() {
		return exit // a modern server after all, so its death was its own
	}
	return s.beginLegacy(ctx, handshake, "the server exited after server/discover")
}

func (s *Session) probeProcess(ctx context.Context, process *transport.Process) error {
	racing, abandon := context.WithCancel(ctx)
	defer abandon()
	probing := inBackground(func() outcome { return s.discover(racing) })
	// A short wait must not run out on a server that only ignores the probe.
	if probe, answered := awaitProbe(probing, process, min(probeSilence, s.options.Wait/2)); answered {
		return s.followProbe(ctx, probe)
	}

	// Silence is no verdict, so both requests stay open.
	shaking := inBackground(func() outcome { return s.initialize(racing, newestLegacy) })
	var probe, handshake outcome
	var probed, shook bool
	select {
	case probe = <-probing:
		if !probe.offersCurrent() {
			return s.beginLegacy(ctx, <-shaking, becauseSilent)
		}
		probed = true
		handshake, shook = awaitFor(shaking, probeSilence)
	case handshake = <-shaking:
		shook = true
		switch {
		case handshake.refusedWith(codeUnsupportedVersion):
			return s.beginModern(ctx, <-probing, becauseDiscovered)
		case handshake.refusal() != nil:
			probe, probed = awaitFor(probing, probeSilence)
		default:
			probe, probed = awaitFor(probing, probeLag)
		}
	}
	abandon()
	switch {
	case !probed || !probe.offersCurrent():
		return s.beginLegacy(ctx, handshake, becauseSilent)
	case shook && handshake.refusal() != nil:
		return s.beginModern(ctx, probe, becauseDiscovered)
	}
	// initialize may have pinned this process to the legacy era. Start again,
	// so that the era does not depend on how busy the machine was.
	if err := s.connect(ctx); err != nil {
		return err
	}
	return s.beginModern(ctx, s.discover(ctx), becauseDiscovered)
}

// awaitProbe waits for the probe's outcome until the server has been silent
// for that long. That counts from when it read the probe, where the system
// can tell, so that a slow start is not taken for silence.
func awaitProbe(probing <-chan outcome, process *transport.Process, silence time.Duration) (probe outcome, answered bool) {
	for {
		if probe, answered = awaitFor(probing, readCheck); answered {
			return probe, true
		}
		if unread, known := process.Unread(); !known || unread == 0 {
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
