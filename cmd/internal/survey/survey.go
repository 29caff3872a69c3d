// Package survey talks to many servers at once, for lock, check, audit and doctor.
package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/report"
	"mcpcall/session"
)

// The pause before another attempt to connect doubles from the first to the second.
const (
	firstRetryPause = 250 * time.Millisecond
	maxRetryPause   = 4 * time.Second
)

// Options bound a survey.
type Options struct {
	Jobs    int           // servers at once
	Retries int           // further attempts to connect; no request is repeated
	Timeout time.Duration // for one attempt, with all its requests
	// Settle is the wait for lists that change. If nil, it is what the lock has recorded.
	Settle *time.Duration
	// Approves is set for lock, which also waits by itself, and notes whether that mattered.
	Approves bool
}

// Survey visits servers.
type Survey struct {
	Options   Options
	Lock      contract.Lock // to compare with, and to ask each server as it was asked then
	Resolver  *connect.Resolver
	Connector *connect.Connector
	// ChecksSpec has each message checked against the specification, for Visit.SpecFindings.
	ChecksSpec bool
}

// Inspect is what a command does with each server, once its tools are listed.
type Inspect func(ctx context.Context, client *connect.Client, visit *Visit) error

// VisitAll inspects the servers side by side. It hands each visit to done in the
// entries' order, as soon as it and those before it are finished.
func (s *Survey) VisitAll(ctx context.Context, entries []config.Entry, inspect Inspect, done func(*Visit)) error {
	visit := func(entry config.Entry) *Visit { return s.visit(ctx, entry, inspect) }
	return Each(ctx, s, entries, visit, done)
}

// Each is VisitAll for a command that makes its own connections.
func Each[T any](
	ctx context.Context, s *Survey, entries []config.Entry, work func(config.Entry) T, done func(T),
) error {
	results := make([]chan T, len(entries))
	queue := make(chan int, len(entries))
	for i := range entries {
		results[i] = make(chan T, 1)
		queue <- i
	}
	close(queue)
	for range min(s.Options.Jobs, len(entries)) {
		go func() {
			for i := range queue {
				results[i] <- work(entries[i])
			}
		}()
	}
	streams := s.Connector.Streams
	defer streams.EndStatus()
	for i, result := range results {
		streams.BeginStatus(fmt.Sprintf("waiting for %s (%d of %d)", entries[i].Name, i+1, len(results)))
		visit := <-result
		if ctx.Err() == nil {
			done(visit)
		}
	}
	return context.Cause(ctx)
}

func (s *Survey) visit(ctx context.Context, entry config.Entry, inspect Inspect) *Visit {
	visit := &Visit{
		Server:  report.Server{Name: entry.Name, Status: report.OK, File: entry.File, Line: entry.Line},
		secrets: s.Connector.Secrets,
	}
	if entry.Disabled || ctx.Err() != nil {
		visit.Status = report.Skipped
		return visit
	}
	target, err := s.Resolver.Resolve(entry)
	if err == nil {
		if approval, isLocked := s.Lock.Servers[entry.Name]; isLocked {
			visit.Approval = &approval
			target.Declares = approval.ClientCapabilities
			if !s.Options.Approves { // only lock asks for more than an approval knew of
				target.ListsWithoutTasks = !slices.Contains(approval.ClientCapabilities, connect.Tasks)
				visit.skipsSkills = PredatesSkills(&approval)
			}
		}
		visit.target = target
		visit.ClientCapabilities = s.Connector.Options.Capabilities(target)
		err = s.inspectWithRetries(ctx, target, visit, inspect)
		visit.countNoise()
	}
	if err != nil {
		visit.Fail(err, s.Connector.Secrets)
	}
	return visit
}

// inspectWithRetries connects, again if need be, and inspects the server once at most.
func (s *Survey) inspectWithRetries(ctx context.Context, target connect.Target, visit *Visit, inspect Inspect) error {
	pause := firstRetryPause
	for retry := 0; ; retry++ {
		opened, err := s.attempt(ctx, target, visit, inspect)
		if opened || retry == s.Options.Retries || !isUnreachable(err) {
			return err
		}
		visit.noteFailedAttempt(retry, err)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
		pause = min(2*pause, maxRetryPause)
	}
}

func (s *Survey) attempt(
	ctx context.Context, target connect.Target, visit *Visit, inspect Inspect,
) (opened bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.Options.Timeout)
	defer cancel()
	started := time.Now()
	client, err := s.Connector.Open(ctx, target, visit.watch(s.ChecksSpec))
	if err != nil {
		visit.Took = time.Since(started)
		return false, err
	}
	defer client.Close()
	err = visit.listSettled(ctx, client, s.Options)
	if err == nil {
		err = inspect(ctx, client, visit)
	}
	visit.Took = time.Since(started)
	return true, err
}

// isUnreachable tells a server that could not be started or reached from one that said no.
func isUnreachable(err error) bool {
	_, refused := errors.AsType[*session.HandshakeError](err)
	_, mismatched := errors.AsType[*session.RevisionError](err)
	exit := failure.Explain(err).Exit
	return !refused && !mismatched && (exit == failure.ExitBroken || exit == failure.ExitTimeout)
}
