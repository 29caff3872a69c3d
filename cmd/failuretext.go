package cmd

import (
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

// How much of a server's text a failure shows; -v and --json have the rest.
const (
	shownMessageLines = 30
	shownStderrLines  = 12
	shownColumns      = 2000
)

// report prints a command's failure, and returns its exit code.
func (a *app) report(err error) int {
	f := explain(err)
	a.EndStatus()
	if a.json && !f.answered {
		a.PrintJSON(`{"error":` + a.failureJSON(f) + "}")
		_ = a.flush() // the failure at hand matters more
	}
	if f.message != "" {
		a.printFailure(f)
	}
	return f.exit
}

func (a *app) printFailure(f failure) {
	a.Note(a.ErrStyle.Red("mcpcall:") + " " + strings.Join(a.failureLines(f, a.ErrStyle), "\n") + "\n")
}

// failureLines returns what happened, the evidence, and what to try, escaped.
func (a *app) failureLines(f failure, style render.Palette) []string {
	safe := func(text string) string {
		return render.Truncate(render.Line(strings.ReplaceAll(a.mask(text), "\t", "    ")), shownColumns)
	}
	var lines []string
	// Masked before it is cut into lines, since a secret may span several.
	message := strings.Split(strings.TrimSpace(a.mask(f.message)), "\n")
	if extra := len(message) - shownMessageLines; extra > 1 { // a stack trace has its cause at either end
		message = slices.Replace(message, shownMessageLines/2, shownMessageLines/2+extra, "… "+render.Count(extra, "more line"))
	}
	// Later lines are indented, so that none can pass for one of our own.
	for i, line := range message {
		if i > 0 {
			line = "  | " + line
		}
		lines = append(lines, safe(strings.TrimSuffix(line, "\r")))
	}
	if f.rpc != nil && f.rpc.Data != "" {
		lines = append(lines, "  data: "+safe(f.rpc.Data))
	}
	if tail := stderrTail(f.stderr); len(tail) > 0 {
		lines = append(lines, "  its last lines on stderr:")
		for _, line := range tail {
			lines = append(lines, style.Dim("  | ")+safe(line))
		}
	}
	for _, hint := range f.hints {
		lines = append(lines, style.Cyan("hint:")+" "+safe(hint))
	}
	return lines
}

// stderrTail picks the lines most likely to hold the cause. Node and Java print
// it above their stack frames, so those make way.
func stderrTail(stderr []string) []string {
	var lines []string
	for _, line := range stderr {
		line = render.WithoutColor(line)
		if trimmed := strings.TrimSpace(line); trimmed != "" && (trimmed == line || !strings.HasPrefix(trimmed, "at ")) {
			lines = append(lines, line)
		}
	}
	if len(lines) <= shownStderrLines {
		return lines
	}
	earlier, last := lines[:len(lines)-shownStderrLines], lines[len(lines)-shownStderrLines:]
	names := func(line string) bool {
		return strings.HasPrefix(line, "panic: ") || strings.Contains(line, "Error: ") || strings.Contains(line, "Exception: ")
	}
	for _, line := range slices.Backward(earlier) {
		if names(line) && !slices.ContainsFunc(last, names) {
			return append([]string{line, "…"}, last...)
		}
	}
	return last
}

// failureJSON returns the object that stands under "error".
func (a *app) failureJSON(f failure) string {
	quote := func(text string) string { return jsonrpc.Quote(a.mask(text)) }
	object := jsonrpc.Object{{Name: "kind", Value: jsonrpc.Quote(f.kind)}, {Name: "message", Value: quote(f.message)}}
	if f.rpc != nil {
		if f.kind == "rpc" {
			object.Set("message", quote(f.rpc.Message))
		}
		object.Set("code", strconv.FormatInt(f.rpc.Code, 10))
		if f.rpc.Data != "" {
			object.Set("data", a.secrets.JSON(jsontext.Compact(f.rpc.Data)))
		}
	}
	if f.exitStatus != nil {
		object.Set("exitStatus", strconv.Itoa(*f.exitStatus))
	}
	if len(f.stderr) > 0 {
		object.Set("stderr", quote(strings.Join(f.stderr, "\n")))
	}
	if len(f.hints) > 0 {
		object.Set("hint", quote(strings.Join(f.hints, "\n")))
	}
	return render.SafeJSON(object.String())
}
