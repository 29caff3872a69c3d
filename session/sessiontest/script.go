// Package sessiontest is an MCP server for tests. It behaves well, except where
// its script says otherwise. A script has one setting or step on each line:
//
//	era legacy
//	start stderr booting
//	tools/list#2 error -32603 the second listing fails
//
// # Settings
//
//	era ERA            modern, legacy, both (the default), or one legacy revision
//	tool JSON          a tool that echoes its arguments; these replace the default tools
//	capabilities JSON  what the server declares
//	record FILE        append "start", each message received, and "end" to FILE
//
// A process ignores these:
//
//	transport KIND     json (the default) or events, for how Streamable HTTP
//	                   replies where it has the choice; sse for the old HTTP+SSE
//	sessions on|off    whether initialize opens a session, with a GET stream
//	record-http FILE   append a line for each request: its message's method (or
//	                   else HTTP's), version, target, #connection and [headers]
//
// The default tools are add, echo, fail and wipe.
//
// # Steps
//
// A step is TRIGGER ACTION [TEXT]. The trigger is a method, METHOD#N for its
// Nth message only, response for an answer that no ask waits for, start, or end
// for when the client has hung up. A trigger's steps run in order, and the
// usual answer follows unless one took its place.
// Requests are handled concurrently, notifications one after another.
//
//	result JSON          answer with this result
//	complete JSON        the same, with the members that the request's era requires
//	text TEXT            answer with one text block
//	error CODE TEXT      answer with an error; "error JSON" gives the whole object
//	reply TEXT           write TEXT in place of the answer
//	answer               give the usual answer now
//	silent               give no answer
//	write TEXT           write TEXT where messages go
//	flood TEXT           write TEXT again and again, until the client has gone
//	notify METHOD [JSON] send a notification
//	ask METHOD [JSON]    ask the client, in its era's way, and keep ${answer}
//	sleep DURATION
//	await TRIGGER        wait until such a message has been handled
//	swallow              wait for the next message, and drop it
//
// A process can also do these:
//
//	stderr TEXT
//	exit STATUS          "exit kill" dies of SIGKILL
//	close-stdout
//	ignore-term          record "TERM" and go on
//
// Over HTTP, the triggers POST, GET and DELETE come before those of a message,
// and their ${id} is the latest request's. An answer ends its response. What
// follows it goes to the GET stream or to subscriptions/listen.
//
//	header NAME: VALUE
//	status CODE [TEXT]   the whole response
//	head CODE            send the status and the headers now
//	bytes TEXT           add TEXT to the body, with no framing and no newline
//	finish               end the response
//	drop                 break the connection
//	aside                send all but the answer on the GET stream
//	accept [TEXT]        answer 202, and send the answer on the GET stream too
//
// Written TEXT gets a newline, unless it is a Go string literal, which gives
// exact bytes. In any text, ${id}, ${params}, ${message} and ${token} stand for
// those parts of the message, ${env:NAME} and ${cwd} for the surroundings, and
// ${1000*ab} for ab repeated.
package sessiontest

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

type script struct {
	era, capabilities, transport string
	record, recordHTTP           string
	sessions                     bool
	tools                        []string
	steps                        []step
}

// Values of the transport setting.
const (
	jsonReplies  = "json"
	eventReplies = "events"
	oldSSE       = "sse"
)

type step struct {
	trigger, action, text string
}

func parse(text string) (script, error) {
	parsed := script{era: "both", transport: jsonReplies, capabilities: `{"tools":{},"logging":{}}`}
	for line := range strings.Lines(text) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case first == "" || first[0] == '#':
		case first == "era":
			parsed.era = rest
		case first == "capabilities":
			parsed.capabilities = rest
		case first == "record":
			parsed.record = rest
		case first == "record-http":
			parsed.recordHTTP = rest
		case first == "transport" && slices.Contains([]string{jsonReplies, eventReplies, oldSSE}, rest):
			parsed.transport = rest
		case first == "sessions":
			parsed.sessions = rest == "on"
		case first == "tool":
			parsed.tools = append(parsed.tools, rest)
		default:
			action, text, _ := strings.Cut(rest, " ")
			if !slices.Contains(strings.Fields(actions), action) {
				return script{}, fmt.Errorf("unknown action in %q", line)
			}
			parsed.steps = append(parsed.steps, step{trigger: first, action: action, text: text})
		}
	}
	return parsed, nil
}

const actions = "result complete text error reply answer silent write flood notify ask sleep await swallow " +
	"stderr exit close-stdout ignore-term " +
	"header status head bytes finish drop aside accept"

// expand fills in the ${...} of a step's text. answer is the client's answer to
// the latest ask.
func expand(text string, message jsonrpc.Message, answer string) string {
	isJSON := strings.HasPrefix(text, "{")
	var parts []string // joined once, since one of them may be huge
	for {
		before, rest, found := strings.Cut(text, "${")
		parts = append(parts, before)
		if !found {
			return strings.Join(parts, "")
		}
		var name string
		name, text, _ = strings.Cut(rest, "}")
		value := valueOf(name, message, answer)
		if isJSON && (name == "cwd" || strings.HasPrefix(name, "env:")) {
			value = strings.ReplaceAll(value, `\`, `\\`) // as a path on Windows has
		}
		parts = append(parts, value)
	}
}

// valueOf returns what ${name} stands for.
func valueOf(name string, message jsonrpc.Message, answer string) string {
	if count, unit, repeats := strings.Cut(name, "*"); repeats {
		return strings.Repeat(unit, must(strconv.Atoi(count)))
	}
	if variable, isEnv := strings.CutPrefix(name, "env:"); isEnv {
		return os.Getenv(variable)
	}
	switch name {
	case "cwd":
		return must(os.Getwd())
	case "id":
		return message.ID
	case "params":
		return message.Params
	case "message":
		return message.String()
	case "token":
		return gjson.Get(message.Params, "_meta.progressToken").Raw
	case "answer":
		return answer
	}
	return ""
}

// must panics at a mistake in a script, so that no test can overlook it.
func must[T any](value T, err error) T {
	if err != nil {
		panic("sessiontest: " + err.Error())
	}
	return value
}
