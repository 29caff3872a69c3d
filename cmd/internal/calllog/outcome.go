package calllog

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
)

// endingOf returns how a request ends that has this result.
func (r *Recorder) endingOf(result jsonrpc.Object) Record {
	ending := resultOutcome(result)
	ending.Code = r.masked(ending.Code)
	if ending.Outcome == Failed && r.LogsErrors {
		text := gjson.Get(result.Get("content"), `#(type=="text").text`).Str
		ending.Error = r.errorLine(cmp.Or(text, result.Get("structuredContent")))
	}
	return ending
}

// resultOutcome tells success from failure, by the members of a tool's result.
func resultOutcome(result jsonrpc.Object) Record {
	if result.Get("resultType") == `"input_required"` {
		return Record{Outcome: InputRequired}
	}
	reports := []string{result.Get("structuredContent")}
	for block := range gjson.Parse(result.Get("content")).Values() {
		// Decode only text that may report a failure. Most text does not.
		quoted := jsonrpc.ParseObject(block.Raw).Get("text")
		if strings.Contains(quoted, "success") || strings.Contains(quoted, "error_code") {
			if text := gjson.Parse(quoted).Str; jsonrpc.Validate(text) == nil {
				reports = append(reports, text)
			}
		}
	}
	failed := result.Get("isError") == "true"
	code := ""
	for _, report := range reports {
		fields := jsonrpc.ParseObject(report)
		failed = failed || fields.Get("success") == "false"
		if value := gjson.Parse(fields.Get("error_code")); code == "" && value.Type != gjson.JSON {
			code = value.String()
		}
	}
	if failed {
		return Record{Outcome: Failed, Code: code}
	}
	return Record{Outcome: OK}
}

// errorLine returns the first line of an error's text, if those are logged. Where the text
// is a JSON object, whose first line may be a brace, that is its message.
func (r *Recorder) errorLine(text string) string {
	if !r.LogsErrors {
		return ""
	}
	if object := strings.TrimSpace(text); strings.HasPrefix(object, "{") && jsonrpc.Validate(object) == nil {
		text = ""
		for _, path := range []string{"error.message", "message", "error", "detail", "msg", "errors.0.message"} {
			text = cmp.Or(text, gjson.Get(object, path).Str)
		}
	}
	// Masking comes first, since a secret may span lines.
	return truncate(secret.Shown.MaskText(firstLine(r.maskedProse(text))))
}

// firstLine adds to a line that only announces a cause the first cause below it.
func firstLine(text string) string {
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	line = strings.TrimSpace(line)
	switch {
	case strings.HasSuffix(line, ": ["): // zod
		return strings.TrimSuffix(line, "[") + gjson.Get("["+rest, "0.message").Str
	case strings.Contains(line, " validation error"): // Pydantic, whose brackets quote the input
		cause, _, found := strings.Cut(rest, " [type=")
		if found {
			return line + ": " + strings.Join(strings.Fields(cause), " ")
		}
	case strings.HasSuffix(line, ":"):
		next, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
		return strings.TrimSpace(line + " " + next)
	}
	return line
}

// subjectOf returns the resource or the prompt that a request is about.
func (r *Recorder) subjectOf(method string, params jsonrpc.Object) string {
	member := ""
	switch method {
	case "resources/read":
		member = params.Get("uri")
	case "prompts/get":
		member = params.Get("name")
	default:
		return ""
	}
	return truncate(secret.Shown.MaskText(r.maskedProse(gjson.Parse(member).Str)))
}

func (r *Recorder) maskedProse(text string) string {
	return r.Secrets.Text(maskText(text[:min(len(text), maxArgs)]))
}
