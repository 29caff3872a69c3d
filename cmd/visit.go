package cmd

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/report"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// visit is what a survey learns of one server.
type visit struct {
	report.Server
	live     contract.Contract
	portable redactor
	tools    session.Listing
	failure  *failure // the first reason why it failed

	mu     sync.Mutex // guards Warnings and faults while the connection is open
	faults int
}

// inspection is what a command does with each server, once its tools are listed.
type inspection func(ctx context.Context, server *peer, v *visit) error

// visitAll inspects the servers side by side, and hands over each visit in the
// entries' order, as soon as it and those before it are done.
func (s *survey) visitAll(ctx context.Context, inspect inspection, done func(*visit)) error {
	results := make([]chan *visit, len(s.entries))
	queue := make(chan int, len(s.entries))
	for i := range s.entries {
		results[i] = make(chan *visit, 1)
		queue <- i
	}
	close(queue)
	for range min(s.options.jobs, len(s.entries)) {
		go func() {
			for i := range queue {
				results[i] <- s.visit(ctx, s.entries[i], inspect)
			}
		}()
	}
	defer s.EndStatus()
	for i, result := range results {
		s.BeginStatus(fmt.Sprintf("waiting for %s (%d of %d)", s.entries[i].Name, i+1, len(results)))
		if v := <-result; ctx.Err() == nil {
			done(v)
		}
	}
	return context.Cause(ctx)
}

func (s *survey) visit(ctx context.Context, entry config.Entry, inspect inspection) *visit {
	v := &visit{Server: report.Server{Name: entry.Name, Status: report.OK, File: entry.File, Line: entry.Line}}
	if entry.Disabled || ctx.Err() != nil {
		v.Status = report.Skipped
		return v
	}
	t, err := s.targetOf(entry)
	if err == nil {
		v.portable = newRedactor(entry, t)
		v.live.Launch = launchOf(entry, v.portable)
		err = s.attempt(ctx, t, v, inspect)
	}
	if err != nil {
		s.fail(v, err)
	}
	return v
}

func (s *survey) targetOf(entry config.Entry) (target, error) {
	if s.given != nil {
		// Nothing is expanded for it, but a bridge may expand a ${TOKEN} in its arguments.
		t := *s.given
		launch, _ := entry.Launch(nil)
		t.secrets = launch.Secrets
		return t, nil
	}
	return s.entryTarget(entry, &s.options.connect)
}

// attempt connects, again if need be, and inspects the server once at most.
func (s *survey) attempt(ctx context.Context, t target, v *visit, inspect inspection) error {
	const firstPause, longestPause = 250 * time.Millisecond, 4 * time.Second
	for retry, pause := 0, firstPause; ; retry, pause = retry+1, min(2*pause, longestPause) {
		watch := s.newObserver(&s.options.connect)
		watch.name = v.Name
		watch.collect = func(warning transport.Warning) {
			if warning.Topic != "schema" && warning.Topic != "twice tools" { // addFaults says more of these
				s.addWarning(v, warning)
			}
		}
		opened := false
		err := s.connect(ctx, t, &s.options.connect, watch, func(ctx context.Context, server *peer) (err error) {
			opened = true
			defer func() { v.Took = time.Since(watch.started) }()
			if v.tools, err = server.List(ctx, session.Tools); err != nil {
				return err
			}
			v.Revision, v.Tools = server.Server().Revision, len(v.tools.Items)
			return inspect(ctx, server, v)
		})
		if opened {
			return err
		}
		v.Took = time.Since(watch.started)
		if retry == s.options.retries || !isUnreached(err) {
			return err
		}
		v.mu.Lock()
		v.Warnings, v.faults = v.Warnings[:retry], 0 // an attempt that is made again leaves one line
		v.mu.Unlock()
		s.addWarning(v, transport.Warning{Message: fmt.Sprintf("attempt %d failed: %s", retry+1, explain(err).message)})
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// isUnreached tells a server that could not be started or reached from one that said no.
func isUnreached(err error) bool {
	_, refused := errors.AsType[*session.HandshakeError](err)
	_, mismatched := errors.AsType[*session.RevisionError](err)
	exit := explain(err).exit
	return !refused && !mismatched && (exit == exitBroken || exit == exitTimeout)
}

func (a *app) addWarning(v *visit, warning transport.Warning) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.Warnings = append(v.Warnings, a.mask(warning.Message)); warning.Fault {
		v.faults++
	}
}

// readContract completes v.live. Half a listing is an error, since it would
// read as tools removed.
func (a *app) readContract(ctx context.Context, server *peer, v *visit) error {
	facts, portable := server.Server(), v.portable.withTokens(server)
	v.live.Name, v.live.Version, v.live.Revision = portable.text(facts.Name), portable.text(facts.Version), facts.Revision
	v.live.Instructions = portable.text(facts.Instructions)
	for _, part := range []struct {
		catalog     session.Catalog
		definitions *[]string
	}{{session.Tools, &v.live.Tools}, {session.Prompts, &v.live.Prompts}, {session.ResourceTemplates, &v.live.ResourceTemplates}} {
		listing := v.tools
		if part.catalog != session.Tools {
			if !server.Offers(part.catalog) {
				continue
			}
			var err error
			listing, err = server.List(ctx, part.catalog)
			if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
				a.addWarning(v, transport.Warning{Message: fmt.Sprintf("the server declares %s, but has no method to list them", part.catalog), Fault: true})
			} else if err != nil {
				return err
			}
		}
		if listing.Incomplete {
			return fmt.Errorf("the server's pages of %s go in a circle, so the list may be incomplete", part.catalog)
		}
		portable = v.portable.withTokens(server) // listing may have renewed the token
		for _, item := range listing.Items {
			*part.definitions = append(*part.definitions, portable.json(item.Definition.Raw))
		}
	}
	return nil
}

// addFaults adds what an agent would trip on in the server's tools.
func (a *app) addFaults(v *visit) {
	var listed contract.Contract
	for _, tool := range v.tools.Items {
		listed.Tools = append(listed.Tools, tool.Definition.Raw)
	}
	for _, fault := range contract.Faults(listed) {
		a.addWarning(v, transport.Warning{Message: fault, Fault: true})
	}
}
