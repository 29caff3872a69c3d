package sessiontest

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// wire is a transport's side of one message from the client.
type wire interface {
	// send writes a message, framed as the transport wants.
	send(message string)
	// perform carries out an action that depends on the transport: write, and
	// those of a process or of HTTP. Its text is exact.
	perform(action, text string)
	hasEnded() bool
}

// server follows a script. It knows no transport.
type server struct {
	script
	log       io.WriteCloser
	questions jsonrpc.Pending

	mu          sync.Mutex // guards the fields below
	counts      map[string]int
	handled     map[string]chan struct{} // closed after a method's first message
	swallower   chan struct{}
	initialized bool
}

func newServer(text string) (*server, error) {
	parsed, err := parse(text)
	if err != nil {
		return nil, err
	}
	s := &server{script: parsed, counts: map[string]int{}, handled: map[string]chan struct{}{}}
	s.log, err = openRecord(s.record)
	return s, err
}

func openRecord(path string) (*os.File, error) {
	return os.OpenFile(cmp.Or(path, os.DevNull), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
}

// event records the start or the end, and runs its steps.
func (s *server) event(name string, to wire) {
	fmt.Fprintln(s.log, name)
	s.run(s.stepsFor(name), jsonrpc.Message{}, to)
}

// receive takes one frame. For a request it returns the work of answering,
// which may block; anything else it has dealt with, and returns nil.
func (s *server) receive(frame string, to wire) (answer func()) {
	fmt.Fprintln(s.log, frame)
	message := must(jsonrpc.Parse(frame))[0]
	if message.Original != "" { // an echo must show what the client really sent
		message.Params = jsonrpc.ParseObject(message.Original).Get("params")
	}
	s.mu.Lock()
	swallower := s.swallower
	s.swallower = nil
	s.mu.Unlock()
	if swallower != nil {
		close(swallower)
		return nil
	}
	if message.IsResponse() && s.questions.Resolve(message.ID, message) {
		return nil
	}
	trigger := cmp.Or(message.Method, "response")
	steps := s.stepsFor(trigger)
	work := func() {
		s.run(steps, message, to)
		s.markHandled(trigger)
	}
	if message.IsRequest() {
		return work
	}
	work()
	return nil
}

func (s *server) stepsFor(trigger string) []step {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[trigger]++
	s.initialized = s.initialized || trigger == "notifications/initialized"
	numbered := trigger + "#" + strconv.Itoa(s.counts[trigger])
	var steps []step
	for _, each := range s.steps {
		if each.trigger == trigger || each.trigger == numbered {
			steps = append(steps, each)
		}
	}
	return steps
}

func (s *server) handledSignal(method string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handled[method] == nil {
		s.handled[method] = make(chan struct{})
	}
	return s.handled[method]
}

// markHandled wakes the steps that await trigger.
func (s *server) markHandled(trigger string) {
	done := s.handledSignal(trigger)
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-done:
	default:
		close(done)
	}
}

// run performs the steps for a message, and then answers it if none of them has.
func (s *server) run(steps []step, message jsonrpc.Message, to wire) {
	answered := !message.IsRequest()
	respond := func(result string, rpcErr *jsonrpc.Error) {
		answered = true
		to.send(jsonrpc.Message{ID: message.ID, Result: result, Error: rpcErr}.String())
	}
	asked := 0
	clientAnswer := ""
	for _, each := range steps {
		newline := "\n"
		if strings.HasPrefix(each.text, `"`) && each.action != "result" {
			each.text = must(strconv.Unquote(each.text))
			newline = ""
		}
		text := expand(each.text, message, clientAnswer)
		word, rest, _ := strings.Cut(text, " ")
		switch each.action {
		case "result":
			respond(text, nil)
		case "complete":
			respond(completed(message, text), nil)
		case "text":
			respond(completed(message, textResult(text)), nil)
		case "error":
			respond("", parseError(text))
		case "answer":
			respond(s.usualAnswer(message))
		case "silent":
			answered = true
		case "reply":
			answered = true
			to.perform("write", text+newline)
		case "write", "stderr":
			to.perform(each.action, text+newline)
		case "flood":
			answered = true
			flood(to, text+newline)
		case "notify":
			to.send(jsonrpc.Message{Method: word, Params: rest}.String())
		case "ask":
			asked++
			question := jsonrpc.Message{Method: word, Params: rest}
			clientAnswer = s.ask(message, asked, question, to)
			if clientAnswer == "" {
				return
			}
		case "sleep":
			time.Sleep(must(time.ParseDuration(text)))
		case "await":
			<-s.handledSignal(text)
		case "swallow":
			s.swallowNext()
		default:
			to.perform(each.action, text)
		}
	}
	if !answered {
		respond(s.usualAnswer(message))
	}
}

// flood writes text until the client has gone.
func flood(to wire, text string) {
	for !to.hasEnded() {
		for range 100 {
			to.perform("write", text)
		}
		time.Sleep(time.Millisecond)
	}
}

// swallowNext waits for the next message, which receive then drops.
func (s *server) swallowNext() {
	arrived := make(chan struct{})
	s.mu.Lock()
	s.swallower = arrived
	s.mu.Unlock()
	<-arrived
}

// ask returns the client's answer to a request's nth question: its result, or
// its error as text. It returns "" where the client must repeat the request.
func (s *server) ask(request jsonrpc.Message, n int, question jsonrpc.Message, to wire) string {
	if revisionOf(request) == "" {
		question.ID = request.ID // each side has its own ids, so a client must expect this
		if n > 1 {
			question.ID = jsonrpc.Quote(fmt.Sprintf("%s-%d", request.ID, n))
		}
		response := s.questions.Add(question)
		to.send(question.String())
		answer := <-response
		if answer.Error != nil {
			return answer.Error.Error()
		}
		return answer.Result
	}
	if gjson.Get(request.Params, "requestState").Int() >= int64(n) {
		return cmp.Or(gjson.Get(request.Params, "inputResponses.question").Raw, "null")
	}
	const inputRequired = `{"resultType":"input_required","requestState":"%d",` +
		`"inputRequests":{"question":{"method":%q,"params":%s}}}`
	result := fmt.Sprintf(inputRequired, n, question.Method, cmp.Or(question.Params, "{}"))
	to.send(jsonrpc.Message{ID: request.ID, Result: result}.String())
	return ""
}

func parseError(text string) *jsonrpc.Error {
	if object := gjson.Parse(text); object.IsObject() {
		return &jsonrpc.Error{
			Code:    object.Get("code").Int(),
			Message: object.Get("message").Str,
			Data:    object.Get("data").Raw,
		}
	}
	code, message, _ := strings.Cut(text, " ")
	return &jsonrpc.Error{Code: must(strconv.ParseInt(code, 10, 64)), Message: message}
}
