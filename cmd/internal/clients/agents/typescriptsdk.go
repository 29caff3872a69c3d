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
	envelope := objectShape(fieldShapes{
		"tools":      kindShape(jsontext.KindArray, "an array"),
		"nextCursor": stringShape(),
		"_meta":      sdkResultMeta(),
	}, "tools")
	if fault := envelope(page); fault != nil {
		return listRefusal("", "", strings.TrimSpace("the list's "+strings.TrimPrefix(fault.path, "/")), fault)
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
		return listRefusal(name, fault.path, subject, fault)
	}
	return nil
}

func (s typeScriptSDK) tool() valueShape {
	schema := objectShape(fieldShapes{
		"type":       wordShape("object"),
		"properties": s.record(sdkProperty),
		"required":   arrayShape(stringShape()),
	}, "type")
	fields := fieldShapes{
		"name":         stringShape(),
		"title":        stringShape(),
		"description":  stringShape(),
		"icons":        arrayShape(objectShape(iconFields(), "src")),
		"inputSchema":  schema,
		"outputSchema": schema,
		"annotations":  objectShape(toolAnnotationFields()),
		"execution":    objectShape(fieldShapes{"taskSupport": wordShape("required", "optional", "forbidden")}),
		"_meta":        s.record(nil),
	}
	if s.skipsOutputSchema {
		delete(fields, "outputSchema")
	}
	return objectShape(fields, "name", "inputSchema")
}

// record is recordShape, as this SDK's zod has it.
func (s typeScriptSDK) record(shape valueShape) valueShape {
	plain := recordShape(shape)
	return func(value *jsontext.Node) *shapeFault {
		if s.refusesConstructor && value.Get("constructor") != nil {
			return &shapeFault{"/constructor", "has a name that JavaScript objects use", "Give it another name."}
		}
		return plain(value)
	}
}

// sdkProperty passes an array too, which is an object to JavaScript.
func sdkProperty(value *jsontext.Node) *shapeFault {
	switch value.Kind() {
	case jsontext.KindObject, jsontext.KindArray:
		return nil
	case jsontext.KindBoolean:
		return &shapeFault{problem: "is a boolean schema", fix: `Write {} for true, and {"not":{}} for false.`}
	}
	return faultOf(value, "a schema object")
}

// sdkResultMeta is the shape of any result's _meta. With a fault here the message is not
// taken for a response at all, so the agent waits until its time is up.
func sdkResultMeta() valueShape {
	isToken := func(value *jsontext.Node) bool {
		number, err := strconv.ParseFloat(value.Text(), 64)
		isSafeInteger := err == nil && number == math.Trunc(number) && math.Abs(number) < 1<<53
		return isSafeInteger || value.Kind() == jsontext.KindString
	}
	return objectShape(fieldShapes{
		"progressToken":                        shapeThat("a string or an integer", isToken),
		"io.modelcontextprotocol/related-task": objectShape(fieldShapes{"taskId": stringShape()}, "taskId"),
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
	w.note(protoRemoved(), "__proto__")
	return slices.DeleteFunc(members, func(member *jsontext.Node) bool { return member.Name == "__proto__" })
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
