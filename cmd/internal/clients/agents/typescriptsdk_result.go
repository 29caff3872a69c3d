package agents

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpcall/cmd/internal/jsontext"
)

// callFailure returns why the model gets an error in place of a result, or nil. structured
// is what the agent takes as the result's structuredContent. tool may be nil.
func (s typeScriptSDK) callFailure(tool, result, structured *jsontext.Node) []Change {
	if changes := sdkTaskChanges(tool); changes != nil {
		changes[0].Path = ""
		return changes
	}
	fault := objectShape(s.resultFields())(result)
	if fault == nil && structured != nil {
		fault = s.record(nil)(structured).below("structuredContent")
	}
	if fault == nil {
		fault = ajv{}.outputFault(tool.Get("outputSchema"), structured, isErrorResult(result))
	}
	if fault == nil {
		return nil
	}
	return refusedResult(fault)
}

func (s typeScriptSDK) resultFields() fieldShapes {
	return fieldShapes{"content": arrayShape(s.block()), "isError": booleanShape(), "_meta": sdkResultMeta()}
}

func (s typeScriptSDK) block() valueShape {
	text, meta, base64 := stringShape(), s.record(nil), shapeThat("Base64 text", sdkIsBase64)
	annotations := objectShape(fieldShapes{
		"audience":     arrayShape(wordShape("user", "assistant")),
		"priority":     shapeThat("a number from 0 to 1", sdkIsPriority),
		"lastModified": shapeThat("a date and time with a zone", sdkIsTime),
	})
	block := func(fields fieldShapes, required ...string) valueShape {
		fields["annotations"] = annotations
		fields["_meta"] = meta
		return objectShape(fields, required...)
	}
	asText := objectShape(fieldShapes{"uri": text, "mimeType": text, "_meta": meta, "text": text}, "uri", "text")
	asBlob := objectShape(fieldShapes{"uri": text, "mimeType": text, "_meta": meta, "blob": base64}, "uri", "blob")
	resource := func(value *jsontext.Node) *shapeFault {
		if fault := asText(value); fault == nil || value.Get("blob") == nil {
			return fault
		}
		return asBlob(value)
	}
	media := block(fieldShapes{"data": base64, "mimeType": text}, "data", "mimeType")
	shapes := map[string]valueShape{
		"text":     block(fieldShapes{"text": text}, "text"),
		"image":    media,
		"audio":    media,
		"resource": block(fieldShapes{"resource": resource}, "resource"),
		"resource_link": block(fieldShapes{
			"uri": text, "name": text, "title": text, "description": text, "mimeType": text,
			"icons": arrayShape(objectShape(iconFields(), "src")), "size": kindShape(jsontext.KindNumber, "a number"),
		}, "uri", "name"),
	}
	unknown := objectShape(fieldShapes{"type": wordShape("text", "image", "audio", "resource", "resource_link")}, "type")
	return func(value *jsontext.Node) *shapeFault {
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
