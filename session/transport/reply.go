package transport

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcpcall/jsonrpc"
)

// errorBodyWait bounds reading the explanation that comes with a bad status.
const errorBodyWait = time.Second

// ReplyError reports an HTTP response that holds no answer.
type ReplyError struct {
	Status int
	URL    *url.URL
	Header http.Header
	Body   string // a sample; of a web page, its title
	HTML   bool
	RPC    *jsonrpc.Error // the JSON-RPC error in the body, if any
	// SessionExpired says that the server no longer knows the session, and
	// therefore did not act on the request.
	SessionExpired bool

	problem  string          // what is wrong with it, where the status does not say
	response jsonrpc.Message // the one in the body, if any
}

func (e *ReplyError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status)))
	text := "the server answered " + status
	switch {
	case e.problem != "":
		text = e.problem + " (" + status + ")"
	case e.HTML:
		text += " with a web page, not JSON"
	}
	switch {
	case e.RPC != nil:
		return text + ": " + e.RPC.Error()
	case e.Body != "":
		return text + ": " + e.Body
	}
	return text
}

// newReplyError reads and closes the response's body.
func newReplyError(response *http.Response, problem string) *ReplyError {
	e := &ReplyError{
		Status:  response.StatusCode,
		URL:     response.Request.URL,
		Header:  response.Header,
		problem: problem,
	}
	body, err := readBriefly(response.Body, errorBodyWait)
	if response.StatusCode/100 == 3 && problem != "" {
		return e
	}
	if body != "" || !isMisframed(err) {
		err = undeclaredFraming(body[:min(len(body), framingSample)])
	}
	if err != nil {
		e.Body = err.Error()
		return e
	}
	body = strings.TrimSpace(strings.TrimPrefix(body, "\ufeff"))
	basic, sentBasic := strings.CutPrefix(response.Request.Header.Get("Authorization"), "Basic ")
	if sentBasic && e.refusesAccess() {
		// The caller can redact a URL's password, but does not know its base64 form.
		body = strings.ReplaceAll(body, basic, "***")
	}
	if startsEventStream(body) {
		if event, err := newEventStream(strings.NewReader(body), len(body)).next(); err == nil {
			body = event.data
		}
	}
	if messages, err := jsonrpc.Parse(body); err == nil && messages[0].IsResponse() {
		e.response = messages[0]
		e.RPC = messages[0].Error
	}
	e.HTML = strings.HasPrefix(body, "<")
	if e.HTML {
		body = pageTitle(body)
	}
	e.Body = sample(strings.Join(strings.Fields(body), " "))
	return e
}

func pageTitle(page string) string {
	for tag := range strings.SplitSeq(page, "<") {
		if len(tag) > len("title") && strings.EqualFold(tag[:len("title")], "title") {
			_, title, _ := strings.Cut(tag, ">")
			return title
		}
	}
	return ""
}

func (e *ReplyError) refusesAccess() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
}

// answers reports whether the body is the answer to request, despite the status.
func (e *ReplyError) answers(request jsonrpc.Message) bool {
	const firstModernCode, lastModernCode = -32020, -32099
	switch {
	case e.refusesAccess() || e.SessionExpired || e.Status == http.StatusTooManyRequests:
		return false
	case e.RPC != nil && e.RPC.Code <= firstModernCode && e.RPC.Code >= lastModernCode:
		return true
	}
	return e.response.HasID() && jsonrpc.IDKey(e.response.ID) == jsonrpc.IDKey(request.ID)
}

// meansExpiry reports whether this is how servers refuse a session that they
// have forgotten. A bare 400 proves too little to risk repeating a call on.
func (e *ReplyError) meansExpiry(request jsonrpc.Message) bool {
	if e.Status != http.StatusNotFound && e.Status != http.StatusBadRequest {
		return false
	}
	if !e.answers(request) {
		return e.Status == http.StatusNotFound || isRepeatable(request.Method) || e.blamesSession()
	}
	if e.RPC == nil {
		return false
	}
	// With these codes, a tool that ran may be complaining of a session of its own.
	mayBeFromTool := e.RPC.Code == jsonrpc.CodeInvalidParams || e.RPC.Code == jsonrpc.CodeInternalError
	return !mayBeFromTool && e.blamesSession()
}

// blamesSession looks for the words in which servers refuse a session id. The
// bare word is too little: browsers and databases have sessions too.
func (e *ReplyError) blamesSession() bool {
	text := strings.NewReplacer("-", " ", "_", " ", `"`, ": ").Replace(strings.ToLower(e.Error()))
	phrases := []string{
		"session id", "sessionid", "valid session", "unknown session", "expired session", "no such session",
		": session not found", ": session expired", ": session has expired",
	}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func isRepeatable(method string) bool {
	isOpening := method == "initialize" || method == "server/discover"
	return isOpening || method == "tasks/get" || method == "tasks/result" || strings.HasSuffix(method, "/list")
}

func startsEventStream(text string) bool {
	for _, prefix := range []string{"data:", "event:", "id:", "retry:", ":"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
