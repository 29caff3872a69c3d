package sessiontest

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// response is the wire of one HTTP request. Its steps may outlive it.
type response struct {
	handler *Handler
	modern  bool
	ended   chan struct{}
	dropped atomic.Bool

	mu         sync.Mutex // guards the fields below
	writer     http.ResponseWriter
	status     int  // 0 until the head is sent
	standalone bool // it is the stream that belongs to no request
	accepted   bool // the answer goes to the standalone stream too
	diverted   bool // all but the answer goes to that stream
}

func (r *response) send(message string) { r.perform("write", message) }

func (r *response) perform(action, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if action == "write" {
		r.writeMessage(strings.TrimSuffix(text, "\n"))
		return
	}
	if r.hasEnded() {
		return
	}
	word, rest, _ := strings.Cut(text, " ")
	switch action {
	case "header":
		if word == "Set-Cookie:" {
			r.writer.Header().Add("Set-Cookie", rest)
		} else {
			r.writer.Header().Set(strings.TrimSuffix(word, ":"), rest)
		}
	case "head":
		r.stream(must(strconv.Atoi(word)), "")
	case "bytes":
		r.stream(http.StatusOK, text)
	case "status":
		r.complete(must(strconv.Atoi(word)), rest)
	case "accept":
		r.accepted = true
		r.complete(http.StatusAccepted, text)
	case "aside":
		r.diverted = true
	case "drop", "finish":
		r.dropped.Store(action == "drop")
		close(r.ended)
	default:
		panic("sessiontest: only a process can " + action)
	}
}

func (r *response) writeMessage(message string) {
	isAnswer := !gjson.Get(message, "method").Exists()
	switch {
	case r.accepted, !isAnswer && (r.diverted || r.hasEnded()) && !r.standalone:
		r.handler.standalone <- func(stream *response) { stream.send(message) }
	case r.hasEnded():
	case isAnswer && r.status == 0 && r.modern && modernStatus(message) != http.StatusOK:
		r.complete(modernStatus(message), message)
	case isAnswer && r.status == 0 && r.handler.server.transport == jsonReplies:
		r.complete(http.StatusOK, message)
	case isAnswer && !r.standalone:
		// Send the answer together with the end of the body. Otherwise timing would
		// decide whether the client reuses the connection.
		r.stream(http.StatusOK, "")
		r.complete(http.StatusOK, asEvent(message))
	default:
		r.stream(http.StatusOK, asEvent(message))
	}
}

func asEvent(message string) string {
	return "event: message\ndata: " + strings.ReplaceAll(message, "\n", "\ndata: ") + "\n\n"
}

// complete writes body, and ends the response.
func (r *response) complete(status int, body string) {
	if strings.HasPrefix(body, "{") {
		r.defaultContentType("application/json")
	}
	r.write(status, body)
	close(r.ended)
}

func (r *response) stream(status int, text string) {
	r.defaultContentType("text/event-stream")
	r.write(status, text)
	_ = http.NewResponseController(r.writer).Flush() // a client may leave
}

// defaultContentType sets the content type, unless a step has.
func (r *response) defaultContentType(contentType string) {
	if header := r.writer.Header(); r.status == 0 && header["Content-Type"] == nil {
		header.Set("Content-Type", contentType)
	}
}

func (r *response) write(status int, text string) {
	if r.status == 0 {
		r.status = status
		r.writer.WriteHeader(status)
	}
	_, _ = io.WriteString(r.writer, text) // a client may leave
}

// serveStandalone makes this the stream that belongs to no request, until it ends.
func (r *response) serveStandalone() {
	r.perform("head", "200")
	r.mu.Lock()
	r.standalone = true
	r.mu.Unlock()
	for !r.hasEnded() {
		select {
		case work := <-r.handler.standalone:
			work(r)
		case <-r.ended:
		}
	}
}

func (r *response) end() { r.perform("finish", "") }

func (r *response) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

func (r *response) hasBegun() bool { return r.sentStatus() != 0 }

func (r *response) sentStatus() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status
}
