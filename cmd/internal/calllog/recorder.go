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
	"mcpcall/jsonrpc"
)

// Bounds that keep a recorder's memory flat, and a record's line short.
const (
	maxWaiting = 10_000
	maxTools   = 10_000
	maxName    = 256 // bytes of a server, method, tool, code or id
)

// Recorder makes records of the messages of one connection. It only watches, and
// passes over what it does not understand. It may be used concurrently.
type Recorder struct {
	Write    func(Record)   // must not block
	Skipped  func(error)    // if set, is told why a message was not inspected
	Name     string         // of the server; if "", the server's own is used
	Fallback string         // the name until the server has given its own
	Args     *secret.Masker // if set, arguments are logged through it
	// Serial says that the client makes one request at a time, so that a new one
	// shows it to have given up on the last.
	Serial bool

	mu       sync.Mutex // guards the fields below
	ownName  string
	waiting  map[requestID]Record
	newest   requestID
	probe    *Record           // a refused server/discover, held until the server has a name
	lastArgs map[string]uint64 // a hash for each tool
	seed     maphash.Seed
}

// requestID is equal for the spellings of an id. 1 and "1" may both be waiting.
type requestID struct {
	key    string
	quoted bool
}

func idOf(text string) requestID {
	return requestID{bounded(jsonrpc.IDKey(text)), strings.HasPrefix(text, `"`)}
}

// Sent takes a frame that goes from the client to the server.
func (r *Recorder) Sent(frame string) {
	messages, err := parse(frame)
	if errors.Is(err, jsonrpc.ErrTooDeep) {
		r.sentUnread(glimpse{frame, "", len(frame), err})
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
		r.receivedUnread(glimpse{frame, "", len(frame), err})
	}
	for _, message := range messages {
		if !message.IsResponse() {
			continue
		}
		ending, telling := Record{Outcome: Failed}, false
		if message.Error != nil {
			ending.Code = strconv.FormatInt(message.Error.Code, 10)
			telling = message.Error.Code != jsonrpc.CodeMethodNotFound
		} else if message.Result != "" {
			result := jsonrpc.ParseObject(message.Result)
			r.learnName(result)
			ending, telling = judge(result), len(result) > 0
			ending.Bytes = len(message.Result)
		}
		if message.HasID() {
			r.end(message.ID, ending)
		} else if telling { // the others are how sloppy servers answer a notification
			r.presume(ending)
		}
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

// judge reads a result. Only a tool's has the members that mean failure.
func judge(result jsonrpc.Object) Record {
	if result.Get("resultType") == `"input_required"` {
		return Record{Outcome: InputRequired}
	}
	reports := []string{result.Get("structuredContent")}
	for block := range gjson.Parse(result.Get("content")).Values() {
		// Most text is not JSON, or says nothing of failure, and is spared decoding.
		quoted := jsonrpc.ParseObject(block.Raw).Get("text")
		if strings.Contains(quoted, "success") || strings.Contains(quoted, "error_code") {
			if text := gjson.Parse(quoted).Str; jsonrpc.Validate(text) == nil {
				reports = append(reports, text)
			}
		}
	}
	failed, code := result.Get("isError") == "true", ""
	for _, report := range reports {
		fields := jsonrpc.ParseObject(report)
		failed = failed || fields.Get("success") == "false"
		if value := gjson.Parse(fields.Get("error_code")); code == "" && value.Type != gjson.JSON {
			code = value.String()
		}
	}
	if failed {
		return Record{Outcome: Failed, Code: bounded(code)}
	}
	return Record{Outcome: OK}
}

func (r *Recorder) learnName(result jsonrpc.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Name == "" && r.ownName == "" {
		identity := cmp.Or(jsonrpc.ParseObject(result.Get("_meta")).Get("io.modelcontextprotocol/serverInfo"), result.Get("serverInfo"))
		r.ownName = bounded(gjson.Get(identity, "name").Str)
	}
}

func (r *Recorder) beginRequest(request jsonrpc.Message) {
	record := Record{Method: request.Method}
	params := jsonrpc.ParseObject(request.Params)
	args := params.Get("arguments")
	if r.Args != nil && args != "" {
		record.Args = loggedArgs(args, r.Args)
	}
	if request.Method == "tools/call" {
		record.Tool = bounded(gjson.Parse(params.Get("name")).Str)
		// A later round of one call is no retry of it.
		if params.Get("inputResponses") == "" && params.Get("requestState") == "" {
			record.Repeat = r.compareArgs(record.Tool, args)
		}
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
		r.abandon()
	}
	if r.Serial && !slices.Contains([]string{"server/discover", "subscriptions/listen"}, r.waiting[r.newest].Method) {
		r.finish(r.newest, Record{Outcome: Unanswered})
	}
	r.newest = idOf(id)
	r.finish(r.newest, Record{Outcome: Unanswered}) // where the id is used again
	record.Time, record.Method = time.Now(), bounded(record.Method)
	r.waiting[r.newest] = record
}

func (r *Recorder) compareArgs(tool, args string) Repeat {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lastArgs == nil {
		r.lastArgs, r.seed = map[string]uint64{}, maphash.MakeSeed()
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
	if key := idOf(id); id != "" && !r.finish(key, ending) {
		r.finish(requestID{key.key, !key.quoted}, ending)
	}
}

// presume takes an answer that has no id. It counts for the newest request,
// unless that gets one of its own.
func (r *Recorder) presume(ending Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if record, found := r.waiting[r.newest]; found {
		r.waiting[r.newest] = record.endedBy(ending)
	}
}

func (r Record) endedBy(ending Record) Record {
	r.Took, r.Outcome, r.Bytes, r.Code = time.Since(r.Time), ending.Outcome, ending.Bytes, ending.Code
	if r.Method != "tools/call" && r.Outcome == Failed && r.Bytes > 0 {
		r.Outcome, r.Code = OK, "" // another result's members mean what they like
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
	if presumed := record.Outcome != ""; !presumed || ending.Outcome != Unanswered && ending.Outcome != Cancelled {
		record = record.endedBy(ending)
	}
	if r.releaseProbe(); record.Method == "server/discover" && record.Outcome == Failed && r.Name+r.ownName == "" {
		r.probe = new(record)
	} else {
		r.write(record)
	}
	return true
}

// releaseProbe needs r.mu.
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
	r.abandon()
	r.releaseProbe()
}

// abandon needs r.mu.
func (r *Recorder) abandon() {
	byAge := func(a, b requestID) int { return r.waiting[a].Time.Compare(r.waiting[b].Time) }
	for _, id := range slices.SortedFunc(maps.Keys(r.waiting), byAge) {
		r.finish(id, Record{Outcome: Unanswered})
	}
}

// bounded also copies, so that a short name does not keep a large message alive.
func bounded(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxName)], ""))
}
