// Package calllog records the requests that pass between a client and a server,
// one line of JSON each.
package calllog

import (
	"strconv"
	"time"

	"mcpcall/jsonrpc"
)

// Version is the format of the records that are written.
const Version = 1

// Outcome is how a request ended.
type Outcome string

// The outcomes.
const (
	OK            Outcome = "ok"
	Failed        Outcome = "error" // a JSON-RPC error, isError, or "success":false
	Cancelled     Outcome = "cancelled"
	Unanswered    Outcome = "unanswered"
	InputRequired Outcome = "input_required" // a round of questions; the request will come again
	Uninspected   Outcome = "uninspected"    // answered, with too much to look into
)

// Repeat says whether a call had the same arguments as the last one of its tool.
// It tells a blind retry from a corrected one where arguments are not logged.
type Repeat int8

// The values of Repeat. The first call that a recorder sees has nothing to go by.
const (
	RepeatUnknown Repeat = iota
	Repeated
	Varied
)

// Record is one request.
type Record struct {
	Time    time.Time // when it was sent
	Server  string
	Method  string
	Tool    string // of a tools/call
	Subject string // the URI of a resources/read, the name of a prompts/get
	Took    time.Duration
	Bytes   int // of the result
	Outcome Outcome
	Code    string // of a failure, if it has one
	Error   string // its first line, where those are logged
	Repeat  Repeat
	Args    string // JSON text, where arguments are logged

	task string // the id that a request about a task names

	turn int // orders the requests that wait, as the coarse clock of Windows cannot
}

// Line returns the record as it stands in a log, with its newline.
func (r Record) Line() string {
	const maxMembers = 13
	object := make(jsonrpc.Object, 0, maxMembers)
	object.Set("version", strconv.Itoa(Version))
	text := func(name, value string) {
		if value != "" {
			object.Set(name, jsonrpc.Quote(value))
		}
	}
	text("time", r.Time.UTC().Format("2006-01-02T15:04:05.000Z"))
	text("server", r.Server)
	text("method", r.Method)
	text("tool", r.Tool)
	text("subject", r.Subject)
	object.Set("ms", strconv.FormatFloat(float64(r.Took.Microseconds())/1000, 'f', -1, 64))
	object.Set("bytes", strconv.Itoa(r.Bytes))
	text("outcome", string(r.Outcome))
	text("code", r.Code)
	text("error", r.Error)
	if r.Repeat != RepeatUnknown {
		object.Set("repeat", strconv.FormatBool(r.Repeat == Repeated))
	}
	if r.Args != "" {
		object.Set("args", r.Args)
	}
	return object.String() + "\n"
}
