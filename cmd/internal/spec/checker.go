// Package spec checks what a server sends against the specification of its protocol
// version. It leaves to the transport whether a response has its request's id.
package spec

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

const (
	maxRemembered    = 10_000 // of each: requests, ids and tokens
	maxMessageStarts = 33     // places in a line where a message is sought, as in the transport
)

// Checker follows one connection. Its zero value is ready, and several goroutines may use it.
type Checker struct {
	// Stdio adds the rule that a message is one line. Set it before the first Trace.
	Stdio bool

	mu      sync.Mutex // guards the fields below
	noise   int
	waiting map[string]request
	// Detecting the version may open both eras. Only the one that the client goes on in counts.
	legacy, modern era
	current        *era // nil until the server has answered an opening request
	isChosen       bool // the client has gone on in current
}

// request is what is needed of a client's request to judge the answer.
type request struct {
	era          *era
	method, tool string
	token        string // for progress
	isNextPage   bool
	isForTask    bool
}

// Trace takes every message of the connection, in order.
func (c *Checker) Trace(outgoing bool, text string) {
	start, messages := findMessages(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if outgoing {
		for _, message := range messages {
			c.sent(message)
		}
		return
	}
	if start > 0 {
		c.noise += 1 + strings.Count(text[:start], "\n")
	}
	if messages != nil {
		c.receivedFrame(strings.TrimSpace(text[start:]), messages)
	}
}

// findMessages returns the messages of a frame, and the length of the noise before them.
// A log line that lacks its newline has a message stuck to its end.
func findMessages(frame string) (start int, messages []jsonrpc.Message) {
	lastMarker := strings.LastIndex(frame, `"jsonrpc"`)
	for range maxMessageStarts {
		messages, err := jsonrpc.Parse(frame[start:])
		if err == nil {
			return start, messages
		}
		if start >= lastMarker || errors.Is(err, jsonrpc.ErrTooDeep) {
			break
		}
		next := strings.Index(frame[start+1:lastMarker+1], `{"`)
		if next < 0 {
			break
		}
		start += 1 + next
	}
	return len(frame), nil
}

// Findings returns what is wrong so far. They name no server, and their text is
// neither masked nor escaped.
func (c *Checker) Findings() []diagnosis.Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		return nil
	}
	return slices.Clone(c.current.findings.list)
}

// Noise returns how many lines were no message. It is for stdio: over HTTP, an error page counts too.
func (c *Checker) Noise() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.noise
}

func (c *Checker) sent(message jsonrpc.Message) {
	if message.IsResponse() {
		return
	}
	params := gjson.Parse(message.Params)
	in := &c.legacy
	if meta(params, "protocolVersion").Exists() {
		in = &c.modern
	}
	if message.Method == "server/discover" && !c.isChosen {
		// This may be a new process, in place of one that initialize had turned legacy.
		c.modern = era{}
		c.current = nil
	}
	isOpening := message.Method == "initialize" || message.Method == "server/discover"
	if !isOpening && !c.isChosen && in.revision != "" {
		c.current = in
		c.isChosen = true
	}
	if !message.IsRequest() || len(c.waiting) == maxRemembered {
		return
	}
	if c.waiting == nil {
		c.waiting = map[string]request{}
	}
	c.waiting[keep(jsonrpc.IDKey(message.ID))] = in.noteRequest(message, params)
}

func (c *Checker) receivedFrame(frame string, messages []jsonrpc.Message) {
	isBatch := frame[0] == '['
	texts := []gjson.Result{{Raw: frame}}
	if isBatch {
		texts = gjson.Parse(frame).Array()
	}
	for i, message := range messages {
		in := c.received(message, jsonrpc.ParseObject(texts[i].Raw))
		if in == nil {
			continue
		}
		if isBatch && in.revision != revisionMarch {
			in.broke(ruleProtocol, "", "the server sends a batch, which only 2025-03-26 has", "send each message by itself")
		}
		if c.Stdio && strings.Contains(frame, "\n") {
			in.broke(ruleProtocol, "", "a message on stdout takes several lines", "write JSON without indentation")
		}
	}
}

// received returns the era that judged the message, or nil if none did.
func (c *Checker) received(message jsonrpc.Message, members jsonrpc.Object) *era {
	key := jsonrpc.IDKey(message.ID)
	asked, isWaiting := c.waiting[key]
	if !message.IsResponse() {
		isEcho := isWaiting && asked.method == message.Method && message.Method != "ping"
		// Before the opening, a legacy server may be complaining of server/discover.
		if c.current == nil || isEcho {
			return nil
		}
		c.current.checkCall(message, members)
		return c.current
	}
	delete(c.waiting, key)
	if !isWaiting || !c.open(asked, message) {
		return nil
	}
	asked.era.checkResponse(asked, message, members)
	return asked.era
}

// open learns from the answer to an opening request. It reports whether the answer can be judged.
func (c *Checker) open(asked request, response jsonrpc.Message) bool {
	result := gjson.Parse(response.Result)
	revision := revisionCurrent
	switch {
	case asked.method == "initialize" && asked.era == &c.legacy:
		revision = agreedRevision(result)
	case asked.method == "server/discover" && asked.era == &c.modern:
		if !result.Get(`supportedVersions.#(=="` + revisionCurrent + `")`).Exists() {
			return false
		}
	default:
		return asked.era.revision != ""
	}
	if response.Error != nil || revision == "" {
		return false
	}
	asked.era.open(revision, result.Get("capabilities"))
	if !c.isChosen {
		c.current = asked.era
	}
	return true
}

// agreedRevision returns the revision that a handshake leads to, or "" for an unknown one.
func agreedRevision(result gjson.Result) string {
	const legacy = revision2024 + " " + revisionMarch + " " + revisionJune + " " + revisionLegacy
	named := result.Get("protocolVersion").String()
	switch {
	case wordlist.Has(legacy, named):
		return strings.Clone(named)
	case named == revisionCurrent:
		return revisionLegacy
	case named == "":
		return revision2024
	}
	return ""
}

// meta returns a member of _meta that the specification reserves.
func meta(parent gjson.Result, name string) gjson.Result {
	return parent.Get(`_meta.io\.modelcontextprotocol/` + name)
}
