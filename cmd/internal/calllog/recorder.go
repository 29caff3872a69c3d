package calllog

import (
	"cmp"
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
	maxName    = 256      // bytes of a server, method, tool or code
	maxArgs    = 16 << 10 // larger arguments are logged as their size
)

// Recorder makes records of the messages of one connection. It only watches, and
// passes over what it does not understand. It may be used concurrently.
type Recorder struct {
	Write    func(Record)   // must not block
	Name     string         // of the server; if "", the server's own is used
	Fallback string         // the name until the server has given its own
	Args     *secret.Masker // if set, arguments are logged through it

	mu       sync.Mutex // guards the fields below
	ownName  string
	waiting  map[string]Record // by id
	lastArgs map[string]uint64 // a hash for each tool
	seed     maphash.Seed
}

// Sent takes a frame that goes from the client to the server.
func (r *Recorder) Sent(frame string) {
	for _, message := range parse(frame) {
		if message.IsRequest() {
			r.begin(message)
		} else if message.Method == "notifications/cancelled" {
			r.end(gjson.Get(message.Params, "requestId").Raw, Record{Outcome: Cancelled})
		}
	}
}

// Received takes a frame that goes from the server to the client.
func (r *Recorder) Received(frame string) {
	for _, message := range parse(frame) {
		switch {
		case !message.IsResponse():
		case message.Error != nil:
			// Without an id, "method not found" is mostly an answer to a notification.
			if message.HasID() || message.Error.Code != jsonrpc.CodeMethodNotFound {
				r.end(message.ID, Record{Outcome: Failed, Code: strconv.FormatInt(message.Error.Code, 10)})
			}
		case message.HasID():
			result := jsonrpc.ParseObject(message.Result)
			r.learnName(result)
			ending := judge(result)
			ending.Bytes = len(message.Result)
			r.end(message.ID, ending)
		}
	}
}

// parse also finds a message that is stuck to the end of a banner.
func parse(frame string) []jsonrpc.Message {
	messages, err := jsonrpc.Parse(frame)
	if start := strings.Index(frame, `{"`); err != nil && start > 0 {
		messages, _ = jsonrpc.Parse(frame[start:])
	}
	return messages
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

func (r *Recorder) begin(request jsonrpc.Message) {
	record := Record{Time: time.Now(), Method: bounded(request.Method)}
	params := jsonrpc.ParseObject(request.Params)
	args := params.Get("arguments")
	if r.Args != nil && args != "" {
		if record.Args = jsonrpc.Quote("(" + strconv.Itoa(len(args)) + " bytes)"); len(args) <= maxArgs {
			record.Args = r.Args.JSON(gjson.Get(args, "@ugly").Raw)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting == nil {
		r.waiting, r.lastArgs, r.seed = map[string]Record{}, map[string]uint64{}, maphash.MakeSeed()
	}
	if request.Method == "tools/call" {
		record.Tool = bounded(gjson.Parse(params.Get("name")).Str)
		// A later round of one call is no retry of it.
		if params.Get("inputResponses") == "" && params.Get("requestState") == "" {
			record.Repeat = r.compareArgs(record.Tool, args)
		}
	}
	if len(r.waiting) >= maxWaiting {
		r.abandon()
	}
	id := bounded(request.ID)
	if earlier, reused := r.waiting[id]; reused {
		r.write(earlier, Record{Outcome: Unanswered})
	}
	r.waiting[id] = record
}

func (r *Recorder) compareArgs(tool, args string) Repeat {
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
// No id at all means the only request that waits.
func (r *Recorder) end(id string, ending Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id = bounded(id)
	key := jsonrpc.IDKey(id)
	spellings := []string{id, key, jsonrpc.Quote(key)}
	if (id == "" || id == "null") && len(r.waiting) == 1 {
		spellings = slices.Collect(maps.Keys(r.waiting))
	}
	for _, spelling := range spellings {
		if record, found := r.waiting[spelling]; found {
			delete(r.waiting, spelling)
			r.write(record, ending)
			return
		}
	}
}

// write needs r.mu.
func (r *Recorder) write(record, ending Record) {
	record.Server, record.Took = cmp.Or(r.Name, r.ownName, r.Fallback), time.Since(record.Time)
	record.Outcome, record.Bytes, record.Code = ending.Outcome, ending.Bytes, ending.Code
	if record.Method != "tools/call" && record.Outcome == Failed && record.Bytes > 0 {
		record.Outcome, record.Code = OK, "" // another result's members mean what they like
	}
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
}

// abandon needs r.mu.
func (r *Recorder) abandon() {
	for _, record := range slices.SortedFunc(maps.Values(r.waiting), func(a, b Record) int { return a.Time.Compare(b.Time) }) {
		r.write(record, Record{Outcome: Unanswered})
	}
	clear(r.waiting)
}

// bounded also copies, so that a short name does not keep a large message alive.
func bounded(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxName)], ""))
}
