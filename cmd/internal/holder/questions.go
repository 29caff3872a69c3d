package holder

import (
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/held"
	"mcpcall/jsonrpc"
	"mcpcall/session/transport"
)

// doubtLasts is for how long a call that was given up may still ask. A server need not
// heed its cancellation, and does not say whether it has.
const doubtLasts = 5 * time.Minute

// question is a request of a legacy server's, for which a caller has the answer.
//
// On stdio nothing in it says which call it is about, and one command's consent must not
// be given to another's question. The call that asks cannot end without its answer, so
// the question waits until the other calls have.
type question struct {
	message    jsonrpc.Message
	candidates []*call
}

// ask hands on a request of the server's. answerOwn answers as the session's own flags say.
func (h *holder) ask(inResponseTo string, message jsonrpc.Message, answerOwn func(jsonrpc.Message)) {
	if message.Method == "ping" || !h.findCaller(inResponseTo, message) {
		answerOwn(message)
	}
}

// findCaller reports whether a question is, or will be, some caller's.
func (h *holder) findCaller(inResponseTo string, message jsonrpc.Message) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	owner, isKnown := h.ownerOf(inResponseTo)
	if task := gjson.Get(message.Params, `_meta.io\.modelcontextprotocol/related-task.taskId`); !isKnown && task.Exists() {
		owner, isKnown = h.claims[taskClaim(task.Str)], true
	}
	if owner != nil {
		owner.ask(message)
	}
	if isKnown {
		return owner != nil
	}
	q := &question{message: message}
	for c := range h.callers {
		for _, pending := range c.calls {
			if pending.mayAsk() {
				q.candidates = append(q.candidates, pending)
			}
		}
	}
	// Every caller would name the same roots.
	if len(q.candidates) == 0 || message.Method == "roots/list" && q.callers() > 1 {
		return false
	}
	h.questions = append(h.questions, q)
	h.placeQuestions()
	return true
}

func (c *call) mayAsk() bool {
	return slices.Contains([]string{"tools/call", "resources/read", "prompts/get", "tasks/result"}, c.request.Method)
}

// ask needs the holder's mu.
func (c *caller) ask(message jsonrpc.Message) {
	c.questions[message.ID] = true
	c.tell(held.NewFrame(held.Message, held.MessageFields(message)...))
}

// callers counts those that the question may be for.
func (q *question) callers() int {
	distinct := map[*caller]bool{}
	for _, candidate := range q.candidates {
		distinct[candidate.caller] = true
	}
	return len(distinct)
}

// placeQuestions hands out the questions that have one caller left. Where each call may be
// waiting for an answer, none would ever end, so their questions are refused. It needs h.mu.
func (h *holder) placeQuestions() {
	h.questions = slices.DeleteFunc(h.questions, func(q *question) bool {
		if q.callers() > 1 {
			return false
		}
		asked := q.candidates[0].caller
		if q.message.Method == "elicitation/create" && time.Since(h.givenUp) < doubtLasts {
			h.givenUp = time.Time{} // so that the same command works when it is run again
			asked.tell(held.NewFrame(held.Doubt))
		}
		asked.ask(q.message)
		return true
	})
	waiting := len(h.questions)
	h.questions = slices.DeleteFunc(h.questions, func(q *question) bool {
		if q.callers() > waiting {
			return false
		}
		h.giveUp(q, held.NewFrame(held.Unplaced))
		return true
	})
}

// withdraw takes a call that has ended out of every question's candidates. One that got
// no answer may have been the one that asked. It needs h.mu.
func (h *holder) withdraw(ended *call, isAnswered bool) {
	if !isAnswered && ended.mayAsk() {
		h.givenUp = time.Now()
	}
	h.questions = slices.DeleteFunc(h.questions, func(q *question) bool {
		at := slices.Index(q.candidates, ended)
		if at < 0 {
			return false
		}
		if isAnswered {
			q.candidates = slices.Delete(q.candidates, at, at+1)
			return false
		}
		const why = "a question of the server's was held back, since it did not say which of several commands " +
			"it is for, and is now refused; run commands that get questions one after another"
		h.giveUp(q, held.NewFrame(held.Warning, "held back", why))
		return true
	})
	h.placeQuestions()
}

// dropQuestion forgets one that the server has cancelled. It needs h.mu.
func (h *holder) dropQuestion(id string) {
	h.questions = slices.DeleteFunc(h.questions, func(q *question) bool { return q.message.ID == id })
}

// giveUp refuses a question, and tells those that it may have been for.
func (h *holder) giveUp(q *question, notice held.Frame) {
	for _, candidate := range q.candidates {
		candidate.caller.tell(notice)
	}
	h.refuse(q.message.ID, "the client cannot tell which of its calls this is about")
}

// refuse answers a question with an error, so that the server does not wait for ever. It needs h.mu.
func (h *holder) refuse(id, why string) {
	refusal := jsonrpc.Message{ID: id, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: why}}
	h.sendNotice(transport.Request{Message: refusal, Header: h.header})
}
