package transport

import (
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

// strayGrace is how long the real answer may take to follow one that fits no
// request or is no JSON, before that one counts.
const strayGrace = 2 * time.Second

// maxStuckStarts bounds the places in a line of noise where a message is sought.
const maxStuckStarts = 32

var errClosed = errors.New("the connection is closed")

// inbox routes what a server sends: responses to their requests, the rest to
// Events. It is the one place that decides what sloppy output means.
type inbox struct {
	events  Events
	pending jsonrpc.Pending
	// life ends, with the reason as its cause, when no more can arrive.
	life context.Context
	fail context.CancelCauseFunc

	mu        sync.Mutex // guards the fields below
	highestID int64
	abandoned []string // ids whose answers may still come, unwanted
	notified  bool     // a notification went out after the last answer came
	doubting  bool     // a strayGrace is running
	garbled   []string // ids for which something unreadable has come
}

func newInbox(events Events) *inbox {
	in := &inbox{events: events}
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
		in.mu.Lock()
		in.abandoned = append(in.abandoned, jsonrpc.IDKey(request.ID))
		in.mu.Unlock()
	}
}

func (in *inbox) awaits(id string) bool {
	return slices.ContainsFunc(in.pending.Requests(), func(request jsonrpc.Message) bool { return request.ID == id })
}

func (in *inbox) setNotified(notified bool) {
	in.mu.Lock()
	in.notified = notified
	in.mu.Unlock()
}

// roundTrip serves transports whose answers all come on one stream.
func (in *inbox) roundTrip(ctx context.Context, request Request, send func(context.Context, Request) error) (jsonrpc.Message, error) {
	answer := in.expect(request.Message)
	defer in.forget(request.Message)
	if err := send(ctx, request); err != nil {
		return jsonrpc.Message{}, err
	}
	select {
	case response := <-answer:
		return response, nil
	case <-ctx.Done():
		return jsonrpc.Message{}, context.Cause(ctx)
	case <-in.life.Done():
		if len(answer) > 0 { // the server answered, then left
			return <-answer, nil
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
		return nil // no log line, but the reply, which the caller reports
	}
	if err != nil {
		if messages, err = in.salvage(frame, err); err != nil {
			return err
		}
	} else {
		in.checkSpelling(frame)
	}
	for _, message := range messages {
		switch {
		case message.IsResponse():
			// Where the place leaves no doubt, the id need not fit.
			placed := from.owner != "" && (!message.HasID() || from.whole && len(messages) == 1)
			if !placed || !in.resolve(from.owner, message) {
				in.answer(message)
			}
		case in.isEcho(message):
			in.events.fault(topic.Echo, "the server prints the requests that it reads; skipped them")
		case in.events.Message != nil:
			in.events.Message(message)
		}
	}
	return nil
}

func (in *inbox) checkSpelling(frame string) {
	if !utf8.ValidString(frame) {
		in.events.fault(topic.NotUTF8, "the server sent text that is not UTF-8; set its output encoding (for Python, PYTHONUTF8=1)")
	}
	if !strings.Contains(frame, `"jsonrpc"`) {
		in.events.fault(topic.NoJSONRPCMember, `the server's messages lack "jsonrpc":"2.0"`)
	}
}

// salvage looks at a frame that is no message. It may be noise, noise with a
// message stuck to its end, or an answer too broken to use.
func (in *inbox) salvage(frame string, cause error) ([]jsonrpc.Message, error) {
	holds := func(word string) bool { return strings.Contains(frame, word) }
	switch {
	case holds("j\x00s\x00o\x00n\x00r\x00p\x00c"):
		return nil, errors.New("the server writes UTF-16, but MCP is UTF-8; set its output encoding")
	case errors.Is(cause, jsonrpc.ErrTooDeep):
		return nil, fmt.Errorf("the server sent %w", cause)
	}
	var messages []jsonrpc.Message
	if !errors.Is(cause, jsonrpc.ErrNotMessage) {
		frame, messages = cutStuck(frame)
		if messages == nil && strings.HasPrefix(frame, "{") && holds("jsonrpc") && (holds("result") || holds("error")) && !holds(`'method'`) && !holds(" method: ") {
			unreadable := fmt.Errorf("the server's answer is not valid JSON: %s", sample(frame))
			if holds(`"jsonrpc"`) {
				return nil, unreadable
			}
			in.failUnlessAnswered(printedID(frame), unreadable) // it may be a debug print of the answer
		}
	}
	in.events.fault(topic.Noise, "skipped output that is not JSON-RPC (logs belong on stderr): "+sample(frame))
	return messages, nil
}

// cutStuck parts noise from the message at its end, if there is one.
func cutStuck(frame string) (noise string, messages []jsonrpc.Message) {
	label := strings.LastIndex(frame, `"jsonrpc"`)
	for start, tries := 0, 0; start < label && tries < maxStuckStarts; tries++ {
		next := strings.Index(frame[start+1:label+1], `{"`)
		if next < 0 {
			break
		}
		start += 1 + next
		if stuck, err := jsonrpc.Parse(frame[start:]); err == nil {
			return frame[:start], stuck
		}
	}
	return frame, nil
}

// printedID returns the id of a message as JavaScript or Python prints it, where
// that comes before its result, or else "".
func printedID(frame string) string {
	head, _, _ := strings.Cut(frame, "result")
	words := strings.FieldsFunc(head, func(r rune) bool { return strings.ContainsRune("{}:=,'\" \t\r\n", r) })
	if i := slices.Index(words, "id"); i >= 0 && i+1 < len(words) && numericID(words[i+1]) > 0 {
		return words[i+1]
	}
	return ""
}

// failUnlessAnswered gives the request with an id, or without one each that
// waits, strayGrace to get its answer.
func (in *inbox) failUnlessAnswered(id string, cause error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, request := range in.pending.Requests() {
		// A subscription is never answered.
		if id != "" && id != request.ID || request.Method == "subscriptions/listen" || slices.Contains(in.garbled, request.ID) {
			continue
		}
		in.garbled = append(in.garbled, request.ID)
		time.AfterFunc(strayGrace, func() {
			if in.awaits(request.ID) {
				in.fail(cause)
			}
		})
	}
}

func (in *inbox) isEcho(message jsonrpc.Message) bool {
	return message.IsRequest() && message.Method != "ping" &&
		slices.ContainsFunc(in.pending.Requests(), func(request jsonrpc.Message) bool {
			return request.ID == message.ID && request.Method == message.Method
		})
}

func (in *inbox) answer(response jsonrpc.Message) {
	if response.HasID() && in.resolve(response.ID, response) {
		return
	}
	key, number := jsonrpc.IDKey(response.ID), numericID(response.ID)
	in.mu.Lock()
	abandoned := slices.Contains(in.abandoned, key)
	issued := number > 0 && number <= in.highestID
	notified := in.notified
	in.mu.Unlock()

	waiting := in.pending.Requests()
	switch {
	case abandoned:
	case issued:
		in.events.fault(topic.RepeatedResponse, fmt.Sprintf("the server answered id %s twice; skipped the second answer", response.ID))
	case len(waiting) == 0, !response.HasID() && notified && answersNotification(response):
		in.events.fault(topic.Unsolicited, "skipped an answer to no request (notifications get none): "+sample(response.String()))
	default:
		oldest := slices.MinFunc(waiting, func(a, b jsonrpc.Message) int { return int(numericID(a.ID) - numericID(b.ID)) })
		if response.HasID() || notified {
			in.doubt(oldest, response)
		} else {
			in.resolve(oldest.ID, response)
		}
	}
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
			in.events.fault(topic.ChangedID, fmt.Sprintf("the server answered id %s with %s; an id must come back unchanged", request.ID, describeID(response)))
		}
		in.setNotified(false)
	}
	return in.pending.Resolve(id, response)
}

// doubt gives the true answer to request time to follow a response that may
// or may not be meant for it.
func (in *inbox) doubt(request, response jsonrpc.Message) {
	in.events.fault(topic.UnknownID, fmt.Sprintf("an answer came with %s while id %s was waiting", describeID(response), request.ID))
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.doubting {
		return
	}
	in.doubting = true
	time.AfterFunc(strayGrace, func() {
		in.mu.Lock()
		in.doubting = false
		in.mu.Unlock()
		if !response.HasID() {
			in.resolve(request.ID, response)
		} else if in.awaits(request.ID) {
			in.fail(fmt.Errorf("the server answered with %s, but the request had id %s", describeID(response), request.ID))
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
