package spec

import (
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// serverCapabilities are those that a rule asks about.
const serverCapabilities = "tools prompts resources completions logging extensions " +
	"tools.listChanged prompts.listChanged resources.listChanged resources.subscribe"

// era is what the two sides have said in the legacy revisions, or in the current one.
type era struct {
	revision string // "" until the server has answered the opening request
	shapes   map[string]shape
	findings findings

	// The capabilities of each side. The server's are read once, since they may be huge.
	server map[string]bool
	client gjson.Result

	progress      map[string]*progress     // by token
	subscriptions map[string]*subscription // by the id of subscriptions/listen
	requestIDs    map[string]bool          // of the server's requests
	cacheScopes   map[string]string        // of the latest page, by method
	wantsLogs     bool
}

type progress struct {
	latest string // a JSON number, or "" before the first report
	isOver bool
}

type subscription struct {
	filter         gjson.Result
	isAcknowledged bool
}

func (e *era) open(revision string, capabilities gjson.Result) {
	if revision != e.revision {
		e.shapes = shapesOf(revision)
	}
	e.revision = revision
	e.server = map[string]bool{}
	for path := range strings.FieldsSeq(serverCapabilities) {
		e.server[path] = declares(capabilities, path)
	}
	e.requestIDs = nil // an expired session's may be used again
}

func (e *era) isModern() bool { return e.revision == revisionCurrent }

func (e *era) noteRequest(message jsonrpc.Message, params gjson.Result) request {
	asked := request{
		era:        e,
		method:     keep(message.Method),
		isNextPage: params.Get("cursor").Exists(),
		isForTask:  params.Get("task").Exists(),
	}
	switch message.Method {
	case "initialize":
		e.client = detached(params.Get("capabilities"))
	case "tools/call":
		asked.tool = keep(params.Get("name").Str)
	case "subscriptions/listen":
		remember(&e.subscriptions, keyOf(message.ID), &subscription{filter: detached(params.Get("notifications"))})
	}
	if declared := meta(params, "clientCapabilities"); declared.Exists() {
		e.client = detached(declared)
	}
	if token := params.Get("_meta.progressToken"); token.Exists() {
		asked.token = keyOf(token.Raw)
		remember(&e.progress, asked.token, &progress{})
	}
	e.wantsLogs = e.wantsLogs || meta(params, "logLevel").Exists()
	return asked
}

// detached returns a value that does not hold on to its message.
func detached(value gjson.Result) gjson.Result { return gjson.Parse(strings.Clone(value.Raw)) }

// keyOf returns the same text for equal ids or tokens, and "" for what can be neither.
func keyOf(value string) string {
	if value == "" || len(value) > maxName {
		return ""
	}
	return jsontext.Key(value)
}

func remember[V any](set *map[string]V, key string, value V) {
	if *set == nil {
		*set = map[string]V{}
	}
	if key != "" && len(*set) < maxRemembered {
		(*set)[key] = value
	}
}

func (e *era) add(finding diagnosis.Finding) {
	finding.Evidence = "documented: MCP " + e.revision
	e.findings.add(finding)
}

// broke notes a broken MUST.
func (e *era) broke(rule, path, message, fix string) {
	e.add(diagnosis.Finding{Rule: rule, Severity: diagnosis.Error, Path: path, Message: message, Fix: fix})
}

// advise notes a departure from a SHOULD.
func (e *era) advise(tool, path, message, fix string) {
	e.add(diagnosis.Finding{
		Rule: ruleShould, Severity: diagnosis.Warning, Tool: tool, Path: path, Message: message, Fix: fix,
	})
}

// checkShape runs walk over a message, and notes what it finds.
func (e *era) checkShape(subject, tool string, walk func(*walker)) {
	w := walker{shapes: e.shapes, revision: e.revision}
	walk(&w)
	for _, each := range w.problems {
		e.add(each.finding(subject, tool))
	}
}

// checkEnvelope words its findings alike for all messages, since one line of a server writes them all.
func (e *era) checkEnvelope(members jsonrpc.Object) {
	e.checkShape("a message", "", func(w *walker) { w.checkObject("Message", members) })
}

func declares(capabilities gjson.Result, path string) bool {
	declared := capabilities.Get(path)
	return declared.Type != gjson.Null && declared.Type != gjson.False
}

// needsOwn notes a feature that the server has, and had to declare.
func (e *era) needsOwn(capability, deed string) {
	if !e.server[capability] {
		e.broke(ruleCapability, "/result/capabilities/"+capability,
			"the server "+deed+", but does not declare the "+capability+" capability",
			`add "`+capability+`":{} to its capabilities`)
	}
}

// notNegotiated notes the use of a capability that was not agreed on. Before 2025-06-18,
// keeping to those is only a SHOULD.
func (e *era) notNegotiated(message, fix string) {
	severity := diagnosis.Error
	if e.revision < revisionJune {
		severity = diagnosis.Warning
	}
	e.add(diagnosis.Finding{Rule: ruleCapability, Severity: severity, Message: message, Fix: fix})
}
