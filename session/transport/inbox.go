package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// strayGrace is how long a request still waits for its real answer after a
// stray one: a response that matches no request, or is not valid JSON.
const strayGrace = 2 * time.Second

var errClosed = errors.New("the connection is closed")

// inbox routes what a server sends: responses to their requests, the rest to
// Events. It is the one place that decides what sloppy output means.
type inbox struct {
	events  Events
	pending jsonrpc.Pending
	// life is cancelled by fail, with the reason, when no more messages can arrive.
	life context.Context
	fail context.CancelCauseFunc

	mu        sync.Mutex // guards the fields below
	highestID int64
	abandoned []string         // ids whose answers may still come, unwanted
	notified  bool             // a notification went out after the last answer came
	inGrace   bool             // a stray response's grace period is running
	failures  map[string]error // by id, of the requests that failRequest has ended
	garbled   []string         // ids for which something unreadable has come
}

func newInbox(events Events) *inbox {
	in := &inbox{events: events, failures: map[string]error{}}
	in.life, in.fail = context.WithCancelCause(context.Background())
	return in
}

// expect must be called before request is sent, and forget after it.
func (in *inbox) expect(request jsonrpc.Message) <-chan jsonrpc.Message {
	in.mu.Lock()
	in.highestID = max(in.highestID, numericID(request.ID))
	in.mu.Unlock()
	return in.pending.Add(request)
}

// forget gives up on a request, if it is still unanswered.
func (in *inbox) forget(request jsonrpc.Message) {
	if in.pending.Resolve(request.ID, jsonrpc.Message{}) {
		in.abandon(request.ID)
	}
}

// abandon allows an answer with this id to come when nothing waits for it.
func (in *inbox) abandon(id string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.abandoned = append(in.abandoned, jsonrpc.IDKey(id))
}

// awaits reports whether the request with this id is still unanswered.
func (in *inbox) awaits(id string) bool {
	return slices.ContainsFunc(in.pending.Requests(), func(request jsonrpc.Message) bool {
		return request.ID == id
	})
}

func (in *inbox) setNotified(notified bool) {
	in.mu.Lock()
	in.notified = notified
	in.mu.Unlock()
}

// sendFunc is a Conn's Send method.
type sendFunc func(context.Context, Request) error

// roundTrip serves transports whose answers all come on one stream.
func (in *inbox) roundTrip(ctx context.Context, request Request, send sendFunc) (jsonrpc.Message, error) {
	answer := in.expect(request.Message)
	defer in.forget(request.Message)
	if err := send(ctx, request); err != nil {
		return jsonrpc.Message{}, err
	}
	select {
	case response := <-answer:
		return response, in.takeFailure(request.ID)
	case <-ctx.Done():
		return jsonrpc.Message{}, context.Cause(ctx)
	case <-in.life.Done():
		if len(answer) > 0 { // the server answered, then left
			return <-answer, in.takeFailure(request.ID)
		}
		return jsonrpc.Message{}, context.Cause(in.life)
	}
}

// source says where a frame came from. The zero value is a stream that all
// requests share.
type source struct {
	owner string // the id of the request in whose HTTP response it came
	whole bool   // it is all of that response
}

// deliver takes one frame. An error means that the server cannot be understood.
func (in *inbox) deliver(frame string, from source) error {
	in.events.trace(false, frame)
	messages, err := jsonrpc.Parse(frame)
	if from.whole && errors.Is(err, jsonrpc.ErrNotMessage) {
		return nil // the caller reports an HTTP body that holds no answer
	}
	if err == nil {
		in.checkFormat(frame)
	} else {
		messages, err = in.salvage(frame, err)
	}
	if err != nil {
		return err
	}
	for _, message := range messages {
		switch {
		case message.IsResponse():
			in.checkKeys(message)
			in.deliverResponse(message, from.owner, from.whole && len(messages) == 1)
		case in.isEcho(message):
			in.events.fault(topic.Echo, "the server prints the requests that it reads; skipped them")
		case in.events.InResponse != nil && from.owner != "":
			in.checkKeys(message)
			in.events.InResponse(from.owner, message)
		case in.events.Message != nil:
			in.checkKeys(message)
			in.events.Message(message)
		}
	}
	return nil
}

// deliverResponse hands a response to its request. In the HTTP response to owner,
// one that has no id, or is the only message, is owner's answer whatever its id.
func (in *inbox) deliverResponse(response jsonrpc.Message, owner string, isOnly bool) {
	isForOwner := owner != "" && (!response.HasID() || isOnly)
	resolved := isForOwner && in.resolve(owner, response)
	if !resolved && response.HasID() {
		resolved = in.resolve(response.ID, response)
	}
	if !resolved {
		in.handleUnmatched(response)
	}
}

// checkFormat warns of flaws in a frame that could be parsed all the same.
func (in *inbox) checkFormat(frame string) {
	if !utf8.ValidString(frame) {
		in.events.fault(topic.NotUTF8,
			"the server sent text that is not UTF-8; set its output encoding (for Python, PYTHONUTF8=1)")
	}
	if !strings.Contains(frame, `"jsonrpc"`) {
		in.events.fault(topic.NoJSONRPCMember, `the server's messages lack "jsonrpc":"2.0"`)
	}
}

func (in *inbox) checkKeys(message jsonrpc.Message) {
	if message.Original != "" {
		in.events.fault(topic.RepeatedKey,
			"the server's message has an object with the same key twice; the last counts, as in most clients")
	}
}

// isEcho reports whether message is a pending request of ours, printed back. A
// ping may be the server's own, with the same id by chance.
func (in *inbox) isEcho(message jsonrpc.Message) bool {
	if !message.IsRequest() || message.Method == "ping" {
		return false
	}
	return slices.ContainsFunc(in.pending.Requests(), func(request jsonrpc.Message) bool {
		return request.ID == message.ID && request.Method == message.Method
	})
}

// handleUnmatched decides what a response means whose id matches no pending request.
func (in *inbox) handleUnmatched(response jsonrpc.Message) {
	number := numericID(response.ID)
	in.mu.Lock()
	abandoned := slices.Contains(in.abandoned, jsonrpc.IDKey(response.ID))
	issued := number > 0 && number <= in.highestID
	notified := in.notified
	hasAbandoned := len(in.abandoned) > 0
	in.mu.Unlock()

	waiting := in.pending.Requests()
	switch {
	case abandoned: // a late answer to a cancelled request is allowed
	case issued:
		message := fmt.Sprintf("the server answered id %s twice; skipped the second answer", response.ID)
		in.events.fault(topic.RepeatedResponse, message)
	case len(waiting) == 0, !response.HasID() && notified && answersNotification(response):
		message := "skipped an answer to no request (notifications get none): " + sample(response.String())
		in.events.fault(topic.Unsolicited, message)
	case in.events.Shared && (len(answerable(waiting)) > 1 || hasAbandoned && !response.HasID()):
		message := "skipped an answer with " + describeID(response) + ", which may be for any of several requests"
		in.events.fault(topic.UnknownID, message)
	case response.HasID() || notified:
		in.startGrace(oldest(waiting), response)
	default:
		in.resolve(oldest(waiting).ID, response)
	}
}

// answerable leaves out the request that stays open by design.
func answerable(requests []jsonrpc.Message) []jsonrpc.Message {
	isOpenEnded := func(request jsonrpc.Message) bool { return request.Method == "subscriptions/listen" }
	return slices.DeleteFunc(slices.Clone(requests), isOpenEnded)
}

// failRequest fails the connection. If that is shared, it fails only the request with this
// id, or where that is not known the only one that waits.
func (in *inbox) failRequest(id string, cause error) {
	if !in.events.Shared {
		in.fail(cause)
		return
	}
	if waiting := answerable(in.pending.Requests()); id == "" && len(waiting) == 1 {
		id = waiting[0].ID
	}
	if !in.awaits(id) {
		in.events.fault(topic.UnknownID, cause.Error())
		return
	}
	in.mu.Lock()
	in.failures[id] = cause
	in.abandoned = append(in.abandoned, jsonrpc.IDKey(id))
	in.mu.Unlock()
	in.pending.Resolve(id, jsonrpc.Message{})
}

func (in *inbox) takeFailure(id string) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	defer delete(in.failures, id)
	return in.failures[id]
}

func oldest(requests []jsonrpc.Message) jsonrpc.Message {
	return slices.MinFunc(requests, func(a, b jsonrpc.Message) int {
		return cmp.Compare(numericID(a.ID), numericID(b.ID))
	})
}

// resolve hands response to the request with the given id, if that waits.
func (in *inbox) resolve(id string, response jsonrpc.Message) bool {
	// A null id is how JSON-RPC refuses a request that it could not read.
	excused := !response.HasID() && response.Error != nil
	for _, request := range in.pending.Requests() {
		if jsonrpc.IDKey(request.ID) != jsonrpc.IDKey(id) {
			continue
		}
		// Both come before the answer wakes its caller, who may finish at once.
		if response.ID != request.ID && !excused {
			const format = "the server answered id %s with %s; an id must come back unchanged"
			in.events.fault(topic.ChangedID, fmt.Sprintf(format, request.ID, describeID(response)))
		}
		in.setNotified(false)
	}
	return in.pending.Resolve(id, response)
}

// startGrace gives request strayGrace to get its real answer. After that, a stray
// response with no id is taken as the answer, and one with an id fails the connection.
func (in *inbox) startGrace(request, stray jsonrpc.Message) {
	strayID := describeID(stray)
	message := fmt.Sprintf("an answer came with %s while id %s was waiting", strayID, request.ID)
	in.events.fault(topic.UnknownID, message)
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.inGrace {
		return
	}
	in.inGrace = true
	time.AfterFunc(strayGrace, func() {
		in.mu.Lock()
		in.inGrace = false
		in.mu.Unlock()
		if !stray.HasID() {
			in.resolve(request.ID, stray)
		} else if in.awaits(request.ID) {
			const format = "the server answered with %s, but the request had id %s"
			in.failRequest(request.ID, fmt.Errorf(format, strayID, request.ID))
		}
	})
}

// answersNotification reports whether response is what a server that answers
// every line gives a notification.
func answersNotification(response jsonrpc.Message) bool {
	if response.Error != nil {
		return response.Error.Code == jsonrpc.CodeMethodNotFound
	}
	return len(jsonrpc.ParseObject(response.Result)) == 0
}

func describeID(response jsonrpc.Message) string {
	if !response.HasID() {
		return "no id"
	}
	return "id " + sample(response.ID)
}

// numericID returns 0 for an id that is no integer.
func numericID(id string) int64 {
	number, _ := strconv.ParseInt(jsonrpc.IDKey(id), 10, 64)
	return number
}
