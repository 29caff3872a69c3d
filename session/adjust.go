package session

import (
	"context"
	"time"

	"mcpcall/jsonrpc"
)

// SetWait replaces Options.Wait, and returns what it was. Call it between requests.
func (s *Session) SetWait(wait time.Duration) (previous time.Duration) {
	s.clock.mu.Lock()
	defer s.clock.mu.Unlock()
	previous = s.clock.limit
	s.clock.limit = wait
	return previous
}

// EnableLogs turns on Options.Logs in a session that is open. Call it between requests.
func (s *Session) EnableLogs(ctx context.Context) error {
	if s.options.Logs {
		return nil
	}
	s.options.Logs = true
	if _, v := s.current(); v.modern {
		return nil // each request names the level
	}
	return s.setLogLevel(ctx)
}

// setLogLevel asks a legacy server for all its log messages, if they are wanted.
func (s *Session) setLogLevel(ctx context.Context) error {
	if !s.options.Logs || !s.offers("logging") {
		return nil
	}
	return s.requestOptional(ctx, "logging/setLevel", jsonrpc.Object{{Name: "level", Value: `"debug"`}})
}
