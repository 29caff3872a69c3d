package format

import (
	"strconv"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

// object returns the JSON object of names and JSON texts, which alternate. A
// member whose text is "" is left out.
func object(pairs ...string) string {
	members := make(jsonrpc.Object, 0, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			members = append(members, jsonrpc.Member{Name: pairs[i], Value: pairs[i+1]})
		}
	}
	return members.String()
}

// list returns the JSON array of each item's text.
func list[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return jsontext.Array(texts)
}

func quote(text string) string { return jsonrpc.Quote(text) }

func optional(text string) string {
	if text == "" {
		return ""
	}
	return quote(text)
}

// JSON returns the whole result.
func JSON(r audit.Result) string {
	first := ""
	if f, exists := r.First(); exists {
		first = findingJSON(f)
	}
	return render.SafeJSON(object(
		"servers", list(r.Rows, rowJSON),
		"findings", list(r.Findings, findingJSON),
		"notChecked", list(r.Gaps, func(g audit.Gap) string {
			return object("rule", quote(g.Rule), "server", quote(g.Server), "file", quote(g.File), "line", strconv.Itoa(g.Line), "reason", quote(g.Reason))
		}),
		"unreadable", list(r.Unread, func(fault *textfile.Error) string {
			return object("file", quote(fault.File), "line", strconv.Itoa(fault.Line), "reason", quote(fault.Cause))
		}),
		"ignored", strconv.Itoa(r.Ignored),
		"fixFirst", first,
	))
}

func rowJSON(row audit.Row) string {
	var answers []string
	for _, question := range audit.Questions() {
		answer := row.Answers[question]
		answers = append(answers, question.Name(), object("status", quote(string(answer.Status)), "label", quote(answer.Label), "text", quote(answer.Text)))
	}
	return object("name", quote(row.Name), "transport", quote(row.Transport), "file", quote(row.File), "line", strconv.Itoa(row.Line),
		"client", optional(row.Client), "disabled", strconv.FormatBool(row.Off), "answers", object(answers...))
}

func findingJSON(f audit.Finding) string {
	return object("rule", quote(f.Rule), "severity", quote(string(f.Severity)), "server", quote(f.Server), "file", quote(f.File), "line", strconv.Itoa(f.Line),
		"message", quote(f.Message), "why", quote(f.Why), "fix", quote(f.Fix), "replacement", optional(f.Replacement))
}
