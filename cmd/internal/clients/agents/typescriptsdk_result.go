package agents

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
)

// callFailure returns why the model gets an error in place of a result, or nil. structured
// is what the agent takes as the result's structuredContent. tool may be nil.
func (s typeScriptSDK) callFailure(tool, result, structured *jsontext.Node) []Change {
	if changes := sdkTaskChanges(tool); changes != nil {
		changes[0].Path = ""
		return changes
	}
	fault := sdkObject(sdkFields{
		"content": sdkArray(s.block()),
		"isError": sdkBoolean(),
		"_meta":   sdkResultMeta(),
	})(result)
	if fault == nil && structured != nil {
		fault = s.record(nil)(structured).below("structuredContent")
	}
	if fault == nil {
		fault = sdkOutputFault(tool.Get("outputSchema"), structured, sdkIsError(result))
	}
	if fault == nil {
		return nil
	}
	return sdkRefusedResult(fault)
}

func sdkRefusedResult(fault *sdkFault) []Change {
	subject := cmp.Or(strings.TrimPrefix(fault.path, "/"), "the result")
	return []Change{{
		Rule:    "result-refused",
		Path:    fault.path,
		Message: "the model gets an error in place of the result, because " + subject + " " + fault.problem,
		Fix:     fault.fix,
		IsLoss:  true,
	}}
}

func sdkIsError(result *jsontext.Node) bool { return result.Get("isError").Text() == "true" }

// sdkOutputFault holds a result to its outputSchema, unless Ajv cannot compile that.
func sdkOutputFault(outputSchema, structured *jsontext.Node, isError bool) *sdkFault {
	if outputSchema == nil || structured == nil && isError {
		return nil
	}
	if structured == nil {
		return &sdkFault{"/structuredContent", "is missing, though the tool has an outputSchema",
			"Return structuredContent, or remove the outputSchema."}
	}
	if fault, _ := ajvCompile(outputSchema); fault != nil {
		return nil
	}
	violation, _ := schema.Validate(ajvReading(outputSchema), structured.Text()) // too complex counts as valid
	if violation == nil {
		return nil
	}
	steps := []string{"structuredContent"}
	for _, step := range violation.Path {
		if step.IsElement {
			step.Name = strconv.Itoa(step.Index)
		}
		steps = append(steps, step.Name)
	}
	return &sdkFault{jsPointer(steps...), "breaks the outputSchema", "Make the result and the outputSchema agree."}
}

func (s typeScriptSDK) block() sdkShape {
	text, meta, base64 := sdkString(), s.record(nil), sdkThat("Base64 text", sdkIsBase64)
	annotations := sdkObject(sdkFields{
		"audience":     sdkArray(sdkOneOf("user", "assistant")),
		"priority":     sdkThat("a number from 0 to 1", sdkIsPriority),
		"lastModified": sdkThat("a date and time with a zone", sdkIsTime),
	})
	block := func(fields sdkFields, required ...string) sdkShape {
		fields["annotations"] = annotations
		fields["_meta"] = meta
		return sdkObject(fields, required...)
	}
	asText := sdkObject(sdkFields{"uri": text, "mimeType": text, "_meta": meta, "text": text}, "uri", "text")
	asBlob := sdkObject(sdkFields{"uri": text, "mimeType": text, "_meta": meta, "blob": base64}, "uri", "blob")
	resource := func(value *jsontext.Node) *sdkFault {
		if fault := asText(value); fault == nil || value.Get("blob") == nil {
			return fault
		}
		return asBlob(value)
	}
	media := block(sdkFields{"data": base64, "mimeType": text}, "data", "mimeType")
	shapes := map[string]sdkShape{
		"text":     block(sdkFields{"text": text}, "text"),
		"image":    media,
		"audio":    media,
		"resource": block(sdkFields{"resource": resource}, "resource"),
		"resource_link": block(sdkFields{
			"uri": text, "name": text, "title": text, "description": text, "mimeType": text,
			"icons": sdkIcons(), "size": sdkKind(jsontext.KindNumber, "a number"),
		}, "uri", "name"),
	}
	unknown := sdkObject(sdkFields{"type": sdkOneOf("text", "image", "audio", "resource", "resource_link")}, "type")
	return func(value *jsontext.Node) *sdkFault {
		if shape := shapes[value.Get("type").Str()]; shape != nil {
			return shape(value)
		}
		return unknown(value)
	}
}

// sdkIsBase64 is what atob takes: white space anywhere, and padding or none.
func sdkIsBase64(value *jsontext.Node) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	isSpace := func(r rune) bool { return strings.ContainsRune(" \t\n\f\r", r) }
	text := strings.Join(strings.FieldsFunc(value.Str(), isSpace), "")
	if len(text)%4 == 0 {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "="), "=")
	}
	return value.Kind() == jsontext.KindString && len(text)%4 != 1 && strings.TrimLeft(text, alphabet) == ""
}

func sdkIsPriority(value *jsontext.Node) bool {
	number, err := strconv.ParseFloat(value.Text(), 64)
	return err == nil && 0 <= number && number <= 1
}

func sdkIsTime(value *jsontext.Node) bool {
	return slices.ContainsFunc([]string{time.RFC3339, "2006-01-02T15:04Z07:00"}, func(layout string) bool {
		_, err := time.Parse(layout, value.Str())
		return err == nil
	})
}

// sdkHidden returns the change for a part of a result that the model never gets.
func sdkHidden(path, what, fix string) Change {
	return Change{Rule: "result-hidden", Path: path, Message: what + " is not given to the model", Fix: fix, IsLoss: true}
}

func sdkHiddenBlock(index int, what string) Change {
	return sdkHidden(jsPointer("content", strconv.Itoa(index)), what, "Say in a text block what it holds.")
}

// sdkCut returns the change for a result that is too long.
func sdkCut(message string) Change {
	return Change{
		Rule:    "result-cut",
		Path:    "/content",
		Message: message,
		Fix:     "Return less at a time, with a filter or with pages.",
		IsLoss:  true,
	}
}

// sdkHiddenStructure has a change if the result has structuredContent that no text repeats.
func sdkHiddenStructure(result *jsontext.Node) []Change {
	structured := result.Get("structuredContent")
	if len(structured.Members()) == 0 {
		return nil
	}
	repeats := map[string]bool{structured.Canonical(): true}
	// Several SDKs wrap a value that is no object in one with a single member.
	if members := structured.Members(); len(members) == 1 {
		repeats[members[0].Canonical()] = true
	}
	for _, block := range result.Get("content").Elements() {
		text := block.Get("text")
		if text == nil {
			continue
		}
		isJSON := jsonrpc.Validate(text.Str()) == nil
		if repeats[text.Canonical()] || isJSON && repeats[jsontext.Parse(text.Str()).Canonical()] {
			return nil
		}
	}
	return []Change{sdkHidden("/structuredContent", "structuredContent", "Return its JSON in a text block too.")}
}
