package oauth

import (
	"net/http"
	"net/url"
	"sync"
)

// stream ties the two addresses of the old HTTP+SSE transport together. Its
// event stream names where to post, often outside the resource's path, and the
// server expects the same token there.
type stream struct {
	mu      sync.Mutex
	address *url.URL
	postsTo string // of the first POST since it opened, which no redirect can have chosen
}

// note watches for a stream that opens outside a session.
func (s *stream) note(request *http.Request, response *http.Response) {
	if request.Method == http.MethodGet && response.StatusCode == http.StatusOK &&
		request.Header.Get("Accept") == "text/event-stream" && request.Header.Get("MCP-Protocol-Version") == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.address, s.postsTo = request.URL, ""
	}
}

// owner returns the address whose token a request takes.
func (s *stream) owner(request *http.Request) *url.URL {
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
