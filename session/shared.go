package session

import (
	"cmp"
	"context"
	"strconv"

	"mcpcall/session/transport"
)

// shared is a connection that another process has opened, and that several sessions
// use at once.
type shared interface {
	// Opened returns what the server said then, and the answers that were declared to it.
	Opened() (Server, Input)
	// Extensions returns those that were declared to it.
	Extensions() []string
	// NextID returns a request id that no other session has.
	NextID() int
}

// join takes the place of the opening requests.
func (s *Session) join(ctx context.Context, conn shared) error {
	server, input := conn.Opened()
	s.mu.Lock()
	s.server = server
	s.version = version{modern: server.Revision == CurrentRevision, revision: server.Revision}
	if s.options.Input.Roots == nil {
		s.options.Input.Roots = input.Roots
	}
	s.options.Input.SampleReply = cmp.Or(s.options.Input.SampleReply, input.SampleReply)
	s.options.Extensions = conn.Extensions()
	s.mu.Unlock()
	if server.Revision == CurrentRevision {
		return nil
	}
	return s.setLogLevel(ctx)
}

func (s *Session) nextID(conn transport.Conn) string {
	if others, isShared := conn.(shared); isShared {
		return strconv.Itoa(others.NextID())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	return strconv.Itoa(s.lastID)
}
