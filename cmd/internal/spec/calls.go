package spec

import (
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// checkCall judges a server's request or notification. A method that the revision does
// not have is allowed, as an unknown member is.
func (e *era) checkCall(message jsonrpc.Message, members jsonrpc.Object) {
	e.checkEnvelope(members)
	_, isKnown := e.shapes[">"+message.Method]
	if isKnown {
		members.Set("params", message.Params) // without repeated keys
		e.checkShape(message.Method, "", func(w *walker) { w.checkObject(">"+message.Method, members) })
	}
	params := gjson.Parse(message.Params)
	id := members.Get("id")
	switch {
	case !strings.HasPrefix(message.Method, "notifications/"):
		if isKnown || id != "" {
			e.checkRequest(message.Method, members, params)
		}
	case id != "":
		e.broke(ruleProtocol, "/id", "a notification has an id", "leave it out, even if it is null")
	case isKnown:
		e.checkNotification(strings.TrimPrefix(message.Method, "notifications/"), params)
	}
}

func (e *era) checkRequest(method string, members jsonrpc.Object, params gjson.Result) {
	if e.isModern() {
		e.broke(ruleProtocol, "/method", "the server sends requests of its own", "ask through an input_required result")
		return
	}
	e.checkShape("a request", "", func(w *walker) { w.checkObject("Request", members) })
	id := keyOf(members.Get("id"))
	if e.requestIDs[id] {
		e.broke(ruleProtocol, "/id", "the server uses one id for two requests", "give each request of a session a new id")
	}
	remember(&e.requestIDs, id, true)
	e.checkQuestion(method, params)
}

// checkQuestion wants the client to have declared what the server asks of it.
func (e *era) checkQuestion(method string, params gjson.Result) {
	needed := e.neededOfClient(method, params)
	if needed != "" && !declares(e.client, needed) {
		e.notNegotiated("the server asks for "+method+", but the client did not declare the "+needed+" capability",
			"look at the client's capabilities before asking")
	}
}

func (e *era) neededOfClient(method string, params gjson.Result) string {
	hasModes := e.revision >= revisionLegacy
	switch method {
	case "roots/list":
		return "roots"
	case "sampling/createMessage":
		if hasModes && (declares(params, "tools") || declares(params, "toolChoice")) {
			return "sampling.tools"
		}
		return "sampling"
	case "elicitation/create":
		switch {
		case hasModes && params.Get("mode").Str == "url":
			return "elicitation.url"
		case hasModes && declares(e.client, "elicitation.url"): // naming no mode stands for form
			return "elicitation.form"
		}
		return "elicitation"
	}
	return ""
}

func (e *era) checkNotification(name string, params gjson.Result) {
	switch name {
	case "message":
		e.needsOwn("logging", "sends log messages")
		if e.isModern() && !e.wantsLogs {
			e.broke(ruleProtocol, "", "the server sends log messages that no request asked for",
				"send them only for a request with io.modelcontextprotocol/logLevel in its _meta")
		}
	case "progress":
		e.checkProgress(params)
	case "cancelled":
		if e.isModern() && e.subscriptions[keyOf(params.Get("requestId").Raw)] == nil {
			e.broke(ruleProtocol, "/params/requestId", "the server cancels something other than a subscription",
				"answer the request with an error instead")
		}
	case "subscriptions/acknowledged":
		if stream := e.subscriptionOf(name, params); stream != nil {
			stream.isAcknowledged = true
		}
	case "resources/updated":
		e.checkChange(name, "resources.subscribe", "resourceSubscriptions", params)
	case "tools/list_changed", "prompts/list_changed", "resources/list_changed":
		list, _, _ := strings.Cut(name, "/")
		e.checkChange(name, list+".listChanged", list+"ListChanged", params)
	}
}

func (e *era) checkProgress(params gjson.Result) {
	token := params.Get("progressToken")
	done := params.Get("progress")
	reports := e.progress[keyOf(token.Raw)]
	switch {
	case reports == nil:
		if token.Type != gjson.Null && len(e.progress) < maxRemembered {
			e.broke(ruleProtocol, "/params/progressToken", "the server reports progress for a token that no request had",
				"repeat the request's progressToken unchanged, and send no progress without one")
		}
	case reports.isOver:
		// This is a MUST, but over HTTP a response can overtake what went on another stream.
		e.advise("", "/params/progressToken", "progress arrived after its request's response", "send it before the response")
	case done.Type == gjson.Number && len(done.Raw) <= maxName:
		if reports.latest != "" && jsontext.CompareNumbers(done.Raw, reports.latest) <= 0 {
			e.broke(ruleProtocol, "/params/progress", "progress does not increase from one notification to the next",
				"send a greater value each time")
		}
		reports.latest = strings.Clone(done.Raw)
	}
}

// checkChange judges the news of a change. A legacy server must have declared the
// capability, and a modern one must have been asked through the filter.
func (e *era) checkChange(name, capability, filter string, params gjson.Result) {
	if !e.isModern() {
		if !e.server[capability] {
			e.notNegotiated("the server sends notifications/"+name+", but does not declare "+capability,
				"set "+capability+" to true in its capabilities")
		}
		return
	}
	stream := e.subscriptionOf(name, params)
	switch {
	case stream == nil:
	case !declares(stream.filter, filter):
		e.broke(ruleProtocol, "", "notifications/"+name+" comes on a subscription that did not ask for it",
			"send only what the filter of subscriptions/listen names")
	case !stream.isAcknowledged:
		e.broke(ruleProtocol, "", "a subscription's notifications come before its acknowledgement",
			"send notifications/subscriptions/acknowledged first")
	}
}

// subscriptionOf returns the subscription that a notification names, and notes if there is none.
func (e *era) subscriptionOf(name string, params gjson.Result) *subscription {
	stream := e.subscriptions[keyOf(meta(params, "subscriptionId").Raw)]
	if stream == nil {
		e.broke(ruleProtocol, "/params/_meta", "notifications/"+name+" names no subscription of the client's",
			"send it only for a subscriptions/listen, whose id goes in _meta as io.modelcontextprotocol/subscriptionId")
	}
	return stream
}
