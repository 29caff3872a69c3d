package calllog

import (
	"cmp"
	"errors"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/jsonrpc"
)

// Bounds that keep a recorder's memory flat, and a record's line short.
const (
	maxWaiting = 10_000
	maxTools   = 10_000
	maxName    = 256 // bytes of a server, method, tool, code or id
)

// Recorder makes records of the messages of one connection. It only watches, and
// ignores what it does not understand. It may be used concurrently.
type Recorder struct {
	Write      func(Record)   // must not block
	Skipped    func(error)    // if set, is told why a message was not inspected
	Name       string         // of the server; if "", the server's own is used
	Fallback   string         // the name until the server has given its own
	Secrets    *secret.Masker // hides what is known in all that is logged
	LogsArgs   bool
	LogsErrors bool
	// Serial says that the client makes one request at a time, so that a new one
	// shows it to have given up on the last.
	Serial bool

	mu       sync.Mutex // guards the fields below
	ownName  string
	waiting  map[requestID]Record
	turns    int // how many requests have waited
	newest   requestID
	tasks    map[string]Record // the calls that became tasks, by the task's id
	probe    *Record           // a refused server/discover, held until the server has a name
	lastArgs map[string]uint64 // a hash for each tool
	seed     maphash.Seed
}

// requestID is an id in canonical form. It keeps 1 and "1" apart, since both may
// be waiting.
type requestID struct {
	key    string
	quoted bool
}

func idOf(text string) requestID {
	return requestID{truncate(jsonrpc.IDKey(text)), strings.HasPrefix(text, `"`)}
}

// Sent takes a frame that goes from the client to the server.
func (r *Recorder) Sent(frame string) {
	messages, err := parse(frame)
	if errors.Is(err, jsonrpc.ErrTooDeep) {
		r.sentUnparsed(unparsed{head: frame, size: len(frame), cause: err})
	}
	for _, message := range messages {
		if message.IsRequest() {
			r.beginRequest(message)
		} else if message.Method == "notifications/cancelled" {
			r.end(gjson.Get(message.Params, "requestId").Raw, Record{Outcome: Cancelled})
		}
	}
}

// Received takes a frame that goes from the server to the client.
func (r *Recorder) Received(frame string) {
	messages, err := parse(frame)
	if errors.Is(err, jsonrpc.ErrTooDeep) {
		r.receivedUnparsed(unparsed{head: frame, size: len(frame), cause: err})
	}
	for _, message := range messages {
		if message.IsResponse() {
			r.receivedResponse(message)
		} else if message.Method == "notifications/tasks" {
			r.receivedTaskNotice(jsonrpc.ParseObject(message.Params))
		}
	}
}

func (r *Recorder) receivedResponse(response jsonrpc.Message) {
	ending := Record{Outcome: Failed}
	// Sloppy servers answer a notification with an empty result or "method not
	// found". Any other response without an id is probably meant for a request.
	answersRequest := false
	var result jsonrpc.Object
	if response.Error != nil {
		ending.Code = strconv.FormatInt(response.Error.Code, 10)
		ending.Error = r.errorLine(response.Error.Message)
		answersRequest = response.Error.Code != jsonrpc.CodeMethodNotFound
	} else if response.Result != "" {
		result = jsonrpc.ParseObject(response.Result)
		r.learnName(result)
		ending = r.endingOf(result)
		ending.Bytes = len(response.OriginalResult())
		answersRequest = len(result) > 0
	}
	if response.HasID() {
		r.followTask(response.ID, result, ending)
		r.end(response.ID, ending)
	} else if answersRequest {
		r.endWithoutID(ending)
	}
}

// parse also finds a message that is stuck to the end of a banner, and those of
// a batch that holds other things too.
func parse(frame string) ([]jsonrpc.Message, error) {
	messages, err := jsonrpc.Parse(frame)
	if errors.Is(err, jsonrpc.ErrNotMessage) && strings.HasPrefix(frame, "[") {
		for element := range gjson.Parse(frame).Values() {
			found, _ := jsonrpc.Parse(element.Raw)
			messages = append(messages, found...)
		}
	} else if start := strings.Index(frame, `{"`); err != nil && start > 0 {
		messages, _ = jsonrpc.Parse(frame[start:])
	}
	return messages, err
}

func (r *Recorder) learnName(result jsonrpc.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Name == "" && r.ownName == "" {
		meta := jsonrpc.ParseObject(result.Get("_meta"))
		identity := cmp.Or(meta.Get("io.modelcontextprotocol/serverInfo"), result.Get("serverInfo"))
		r.ownName = r.masked(gjson.Get(identity, "name").Str)
	}
}

func (r *Recorder) beginRequest(request jsonrpc.Message) {
	record := Record{Method: request.Method}
	params := jsonrpc.ParseObject(request.Params)
	args := params.Get("arguments")
	if len(args) <= maxArgs {
		r.Secrets.AddJSON(args) // since the answer's code may repeat one
	}
	if r.LogsArgs && args != "" {
		record.Args = loggedArgs(args, r.Secrets)
	}
	if request.Method == "tools/call" {
		record.Tool = truncate(gjson.Parse(params.Get("name")).Str)
		// A later round of one call is no retry of it.
		if params.Get("inputResponses") == "" && params.Get("requestState") == "" {
			record.Repeat = r.compareArgs(record.Tool, args)
		}
	}
	record.Subject = r.subjectOf(request.Method, params)
	if strings.HasPrefix(request.Method, "tasks/") {
		record.task = taskID(params)
	}
	r.begin(request.ID, record)
}

func (r *Recorder) begin(id string, record Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting == nil {
		r.waiting = map[requestID]Record{}
	}
	if len(r.waiting) >= maxWaiting {
		r.abandonAll()
	}
	// These stay open while the client sends other requests.
	previous := r.waiting[r.newest].Method
	staysOpen := previous == "server/discover" || previous == "subscriptions/listen" || previous == "tasks/result"
	if r.Serial && !staysOpen {
		r.finish(r.newest, Record{Outcome: Unanswered})
	}
	r.newest = idOf(id)
	r.finish(r.newest, Record{Outcome: Unanswered}) // where the id is used again
	record.Time = time.Now()
	record.Method = truncate(record.Method)
	r.turns++
	record.turn = r.turns
	r.waiting[r.newest] = record
	r.noteTaskRequest(record)
}

func (r *Recorder) compareArgs(tool, args string) Repeat {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lastArgs == nil {
		r.lastArgs = map[string]uint64{}
		r.seed = maphash.MakeSeed()
	}
	hash := maphash.String(r.seed, args)
	last, known := r.lastArgs[tool]
	if known || len(r.lastArgs) < maxTools {
		r.lastArgs[tool] = hash
	}
	switch {
	case !known:
		return RepeatUnknown
	case last == hash:
		return Repeated
	}
	return Varied
}

// end writes the record of the request that id means, however it is spelled.
func (r *Recorder) end(id string, ending Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id == "" {
		return
	}
	key := idOf(id)
	if found := r.finish(key, ending); !found {
		key.quoted = !key.quoted
		r.finish(key, ending)
	}
}

// endWithoutID takes an answer that has no id. It counts for the newest request,
// unless that gets one of its own.
func (r *Recorder) endWithoutID(ending Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if record, found := r.waiting[r.newest]; found {
		r.waiting[r.newest] = record.endedBy(ending)
	}
}

func (r Record) endedBy(ending Record) Record {
	r.Took = time.Since(r.Time)
	r.Outcome = ending.Outcome
	r.Bytes = ending.Bytes
	r.Code = ending.Code
	r.Error = ending.Error
	// Only in a tool's result do isError and "success":false mean failure.
	if r.Method != "tools/call" && r.Outcome == Failed && r.Bytes > 0 {
		r.Outcome = OK
		r.Code = ""
		r.Error = ""
	}
	return r
}

// finish writes a request's record, if it waits. It needs r.mu.
func (r *Recorder) finish(id requestID, ending Record) (found bool) {
	record, found := r.waiting[id]
	if !found {
		return false
	}
	delete(r.waiting, id)
	answeredWithoutID := record.Outcome != ""
	answeredNow := ending.Outcome != Unanswered && ending.Outcome != Cancelled
	if answeredNow || !answeredWithoutID {
		record = record.endedBy(ending)
	}
	r.releaseProbe()
	isRefusedProbe := record.Method == "server/discover" && record.Outcome == Failed
	if isRefusedProbe && r.Name == "" && r.ownName == "" {
		r.probe = new(record)
	} else {
		r.write(record)
	}
	return true
}

// releaseProbe writes the held record of server/discover, if any. It needs r.mu.
func (r *Recorder) releaseProbe() {
	if r.probe != nil {
		r.write(*r.probe)
		r.probe = nil
	}
}

// write needs r.mu.
func (r *Recorder) write(record Record) {
	record.Server = cmp.Or(r.Name, r.ownName, r.Fallback)
	r.Write(record)
}

// Waiting returns how many requests have no answer yet.
func (r *Recorder) Waiting() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.waiting)
}

// Close records the requests that still wait as unanswered.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandonAll()
	r.releaseProbe()
}

// abandonAll records every waiting request as unanswered. It needs r.mu.
func (r *Recorder) abandonAll() {
	byAge := func(a, b requestID) int { return r.waiting[a].turn - r.waiting[b].turn }
	for _, id := range sorting.Copy(slices.Collect(maps.Keys(r.waiting)), byAge) {
		r.finish(id, Record{Outcome: Unanswered})
	}
	r.abandonTasks()
}

// masked hides the secrets in a server's own text before it is cut, which would leave half of one.
func (r *Recorder) masked(text string) string {
	switch {
	case text == "":
		return ""
	case secret.IsToken(text):
		return secret.Mask
	}
	return truncate(r.Secrets.Text(text[:min(len(text), maxArgs)]))
}

// truncate cuts text to maxName. It also copies, so that a short name does not
// keep a large message alive.
func truncate(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxName)], ""))
}
