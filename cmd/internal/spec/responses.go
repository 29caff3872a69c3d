package spec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

const maxCompletions = 100

func (e *era) checkResponse(asked request, response jsonrpc.Message, members jsonrpc.Object) {
	e.checkEnvelope(members)
	isTask := asked.isForTask || e.isModern() && gjson.Get(response.Result, "resultType").Str == "task"
	if reports := e.progress[asked.token]; reports != nil && !isTask { // a task outlives its request
		reports.isOver = true
	}
	hasResult := members.Get("result") != ""
	hasError := members.Get("error") != ""
	if hasResult && hasError {
		e.broke(ruleProtocol, "", "a response has both result and error", "leave one out, even if it is null")
	}
	switch {
	case response.Error != nil:
		e.checkError(response.Error.Code, members)
	case hasResult:
		e.checkResult(asked, gjson.Parse(response.Result))
	default:
		e.broke(ruleProtocol, "", "a response has neither result nor error", `send "result":{} for an empty one`)
	}
}

func (e *era) checkError(code int64, members jsonrpc.Object) {
	name := strconv.FormatInt(code, 10)
	e.checkShape("a response", "", func(w *walker) { w.checkObject("Failure", members) })
	if _, hasData := e.shapes[name]; hasData {
		e.checkShape("a response with code "+name, "", func(w *walker) {
			w.enter(memberStep("error"), name, members.Get("error"))
		})
	}
	switch {
	case !e.isModern():
	case code == -32002:
		e.broke(ruleProtocol, "/error/code", "an error has the code -32002, which this revision has retired",
			"use -32602 for a resource that does not exist")
	case -32099 <= code && code < -32022:
		e.broke(ruleProtocol, "/error/code", "an error has the code "+name+", which the specification reserves",
			"use a code of JSON-RPC, or one outside -32768 to -32000")
	}
}

func (e *era) checkResult(asked request, result gjson.Result) {
	subject := "the result of " + asked.method
	name := e.resultShape(asked, result)
	e.checkShape(subject, asked.tool, func(w *walker) { w.enter(memberStep("result"), name, result.Raw) })
	switch name {
	case "InputRequired":
		e.checkInputRequired(asked, result)
	case asked.method:
		e.checkOffer(asked.method, result)
		e.checkCacheScope(asked, result)
		e.checkProse(asked, result)
	}
}

func (e *era) resultShape(asked request, result gjson.Result) string {
	if e.isModern() {
		resultType := result.Get("resultType")
		switch {
		case resultType.Str == "input_required":
			return "InputRequired"
		case resultType.Type == gjson.String && resultType.Str != "complete":
			if !e.server["extensions"] { // an extension may add kinds of result
				e.broke(ruleProtocol, "/result/resultType", "the result of "+asked.method+" has an unknown resultType",
					`send "complete" or "input_required"`)
			}
			return "Result"
		}
	}
	if asked.isForTask && e.revision == revisionLegacy && result.Get("task").Exists() {
		return "NewTask"
	}
	// A method is in lower case, unlike the other shapes.
	if _, isKnown := e.shapes[asked.method]; isKnown && 'a' <= asked.method[0] {
		return asked.method
	}
	return "Result"
}

func (e *era) checkInputRequired(asked request, result gjson.Result) {
	if !wordlist.Has("tools/call prompts/get resources/read", asked.method) {
		e.broke(ruleProtocol, "/result/resultType", "the result of "+asked.method+" asks for input",
			"ask only in tools/call, prompts/get and resources/read")
	}
	questions := result.Get("inputRequests")
	if !questions.Exists() && !result.Get("requestState").Exists() {
		e.broke(ruleProtocol, "/result", "an input_required result has no inputRequests or requestState", "add one of them")
	}
	for question := range questions.Values() {
		e.checkQuestion(question.Get("method").Str, question.Get("params"))
	}
}

// checkOffer wants a capability for what a result holds. An empty list or a failed call
// shows no support for the feature.
func (e *era) checkOffer(method string, result gjson.Result) {
	has := func(list string) bool { return result.Get(list + ".0").Exists() }
	switch {
	case method == "tools/list" && has("tools"):
		e.needsOwn("tools", "has tools")
	case method == "prompts/list" && has("prompts"), method == "prompts/get" && has("messages"):
		e.needsOwn("prompts", "has prompts")
	case method == "resources/list" && has("resources"), method == "resources/read" && has("contents"),
		method == "resources/templates/list" && has("resourceTemplates"):
		e.needsOwn("resources", "has resources")
	case method == "completion/complete" && e.revision >= revisionMarch && has("completion.values"):
		e.needsOwn("completions", "completes arguments")
	}
}

func (e *era) checkCacheScope(asked request, result gjson.Result) {
	if !e.isModern() || !strings.HasSuffix(asked.method, "/list") {
		return
	}
	scope := result.Get("cacheScope").Str
	earlier := e.cacheScopes[asked.method]
	if asked.isNextPage && earlier != "" && scope != "" && scope != earlier {
		e.broke(ruleProtocol, "/result/cacheScope", "the pages of "+asked.method+" differ in cacheScope",
			"give every page the same")
	}
	remember(&e.cacheScopes, asked.method, keep(scope))
}

// checkProse has the rules for single methods that the schema does not hold.
func (e *era) checkProse(asked request, result gjson.Result) {
	switch asked.method {
	case "initialize":
		if result.Get("protocolVersion").Str == revisionCurrent {
			e.broke(ruleProtocol, "/result/protocolVersion", "initialize agrees on a revision that has no handshake",
				"answer with "+revisionLegacy+" or an earlier one")
		}
	case "server/discover":
		if !meta(result, "serverInfo").Exists() {
			e.advise("", "/result/_meta", "the result of server/discover does not name the server",
				"add io.modelcontextprotocol/serverInfo to its _meta")
		}
	case "completion/complete":
		if result.Get("completion.values.#").Int() > maxCompletions {
			e.broke(ruleProtocol, "/result/completion/values",
				fmt.Sprintf("a completion has more than %d values", maxCompletions), "send the best, and set hasMore")
		}
	case "tools/call":
		isStructured := e.revision >= revisionJune && declares(result, "structuredContent")
		if isStructured && !result.Get(`content.#(type=="text")`).Exists() {
			e.advise(asked.tool, "/result/content", "a result has structuredContent, but no text",
				"repeat the JSON in a text block, for clients that read only content")
		}
	}
}
