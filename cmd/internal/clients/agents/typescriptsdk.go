package agents

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// typeScriptSDK is version 1 of the official TypeScript SDK, as one agent has built it in.
// It checks each answer against a schema of its own, and one fault costs the whole answer.
type typeScriptSDK struct {
	// refusesConstructor is set for an older zod, which takes an object with a member
	// called constructor for an instance of a class.
	refusesConstructor bool
	// skipsOutputSchema is set if the agent takes a list whatever its outputSchemas are.
	skipsOutputSchema bool
}

// refusal returns why one result of tools/list is refused, or nil. Its path is into the
// tool that is at fault, and "" if the fault is outside the tools.
func (s typeScriptSDK) refusal(page *jsontext.Node) *Drop {
	envelope := sdkObject(sdkFields{
		"tools":      sdkKind(jsontext.KindArray, "an array"),
		"nextCursor": sdkString(),
		"_meta":      sdkResultMeta(),
	}, "tools")
	if fault := envelope(page); fault != nil {
		return sdkRefusal("", "", strings.TrimSpace("the list's "+strings.TrimPrefix(fault.path, "/")), fault)
	}
	shape := s.tool()
	for i, tool := range page.Get("tools").Elements() {
		fault := shape(tool)
		if fault == nil {
			continue
		}
		name := tool.Get("name").Str()
		subject := strings.TrimPrefix(fault.path, "/")
		if name == "" {
			subject = "the list's tools/" + strconv.Itoa(i) + fault.path
		}
		return sdkRefusal(name, fault.path, subject, fault)
	}
	return nil
}

func sdkRefusal(source, path, subject string, fault *sdkFault) *Drop {
	return &Drop{Source: source, Change: Change{
		Rule:    "list-refused",
		Path:    path,
		Message: "the whole list is refused, because " + subject + " " + fault.problem,
		Fix:     fault.fix,
		IsLoss:  true,
	}}
}

// sdkRefusedView returns the view of an agent that refuses the list.
func sdkRefusedView(pages []string, refusal *Drop) View {
	view := View{Refusal: refusal}
	for _, tool := range toolsOf(pages) {
		drop := Drop{Source: tool.Get("name").Str, Change: refusal.Change}
		if drop.Source != refusal.Source {
			drop.Path = ""
		}
		view.Dropped = append(view.Dropped, drop)
	}
	return view
}

func (s typeScriptSDK) tool() sdkShape {
	schema := sdkObject(sdkFields{
		"type":       sdkOneOf("object"),
		"properties": s.record(sdkProperty),
		"required":   sdkArray(sdkString()),
	}, "type")
	fields := sdkFields{
		"name":         sdkString(),
		"title":        sdkString(),
		"description":  sdkString(),
		"icons":        sdkIcons(),
		"inputSchema":  schema,
		"outputSchema": schema,
		"annotations": sdkObject(sdkFields{
			"title":           sdkString(),
			"readOnlyHint":    sdkBoolean(),
			"destructiveHint": sdkBoolean(),
			"idempotentHint":  sdkBoolean(),
			"openWorldHint":   sdkBoolean(),
		}),
		"execution": sdkObject(sdkFields{"taskSupport": sdkOneOf("required", "optional", "forbidden")}),
		"_meta":     s.record(nil),
	}
	if s.skipsOutputSchema {
		delete(fields, "outputSchema")
	}
	return sdkObject(fields, "name", "inputSchema")
}

// sdkProperty passes an array too, which is an object to JavaScript.
func sdkProperty(value *jsontext.Node) *sdkFault {
	switch value.Kind() {
	case jsontext.KindObject, jsontext.KindArray:
		return nil
	case jsontext.KindBoolean:
		return &sdkFault{problem: "is a boolean schema", fix: `Write {} for true, and {"not":{}} for false.`}
	}
	return sdkWant(value, "a schema object")
}

func sdkIcons() sdkShape {
	return sdkArray(sdkObject(sdkFields{
		"src":      sdkString(),
		"mimeType": sdkString(),
		"sizes":    sdkArray(sdkString()),
		"theme":    sdkOneOf("light", "dark"),
	}, "src"))
}

// sdkResultMeta is the shape of any result's _meta. With a fault here the message is not
// taken for a response at all, so the agent waits until its time is up.
func sdkResultMeta() sdkShape {
	isToken := func(value *jsontext.Node) bool {
		number, err := strconv.ParseFloat(value.Text(), 64)
		isSafeInteger := err == nil && number == math.Trunc(number) && math.Abs(number) < 1<<53
		return isSafeInteger || value.Kind() == jsontext.KindString
	}
	return sdkObject(sdkFields{
		"progressToken":                        sdkThat("a string or an integer", isToken),
		"io.modelcontextprotocol/related-task": sdkObject(sdkFields{"taskId": sdkString()}, "taskId"),
	})
}

// sdkMembers returns what is left of an object in an inputSchema once the SDK has parsed
// the list. It copies the root and its properties, and __proto__ is no member of a copy.
// The writer's value is the inputSchema.
func sdkMembers(w *jsWriter, object *jsontext.Node) []*jsontext.Node {
	members := jsMembers(object)
	isCopied := len(w.steps) == 0 || len(w.steps) == 1 && w.steps[0] == "properties"
	if !isCopied || object.Get("__proto__") == nil {
		return members
	}
	w.note(Change{
		Rule:    "property-name",
		Message: "a member called __proto__ is removed",
		Fix:     "Give it another name.",
		IsLoss:  true,
	}, "__proto__")
	return slices.DeleteFunc(members, func(member *jsontext.Node) bool { return member.Name == "__proto__" })
}

// sdkKeepLastOfEachName drops each tool whose name for the model a later one has too.
func sdkKeepLastOfEachName(view *View) {
	last := make(map[string]int, len(view.Tools))
	for i, tool := range view.Tools {
		last[tool.Name] = i
	}
	kept := view.Tools[:0]
	for i, tool := range view.Tools {
		if last[tool.Name] == i {
			kept = append(kept, tool)
			continue
		}
		view.Dropped = append(view.Dropped, Drop{Source: tool.Source, Change: Change{
			Rule:    "name-collision",
			Path:    "/name",
			Message: "a later tool gets the same name, and takes its place",
			Fix:     "Give the tools short names that differ in their letters or digits.",
			IsLoss:  true,
		}})
	}
	view.Tools = kept
}

// sdkTaskChanges has a change if the tool is listed, but is never called.
func sdkTaskChanges(tool *jsontext.Node) []Change {
	if tool.Get("execution").Get("taskSupport").Str() != "required" {
		return nil
	}
	return []Change{{
		Rule:    "call-refused",
		Path:    "/execution/taskSupport",
		Message: "the tool must run as a task, so each call fails before it is sent",
		Fix:     `Make taskSupport "optional".`,
		IsLoss:  true,
	}}
}
