package oauth

import (
	"net/http"
	"net/url"
	"sync"
)

// sseStream ties the two addresses of the old HTTP+SSE transport together. Its
// event stream names where to post, often outside the resource's path, and the
// server expects the same token there.
type sseStream struct {
	mu      sync.Mutex
	address *url.URL
	postsTo string // of the first POST since it opened, which no redirect can have chosen
}

// note remembers a request that opened an HTTP+SSE stream. The GET stream of
// Streamable HTTP differs from that by its MCP-Protocol-Version header.
func (s *sseStream) note(request *http.Request, response *http.Response) {
	asksForEvents := request.Method == http.MethodGet && request.Header.Get("Accept") == "text/event-stream"
	isStreamable := request.Header.Get("MCP-Protocol-Version") != ""
	if !asksForEvents || isStreamable || response.StatusCode != http.StatusOK {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.address = request.URL
	s.postsTo = ""
}

// owner returns the address whose token a request takes.
func (s *sseStream) owner(request *http.Request) *url.URL {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.address == nil || request.Method != http.MethodPost {
		return request.URL
	}
	if s.postsTo == "" {
		s.postsTo = request.URL.String()
	}
	if s.postsTo == request.URL.String() {
		return s.address
	}
	return request.URL
}
