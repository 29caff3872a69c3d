package failure

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
)

// How much of a server's text a failure shows; -v and --json have the rest.
const (
	maxMessageLines = 30
	maxStderrLines  = 12
	// MaxColumns is where one line of a failure is cut.
	MaxColumns = 2000
)

// Print writes the failure to stderr.
func (e *Error) Print(streams *render.Streams, secrets *secret.Masker) {
	lines := e.Lines(secrets, streams.ErrStyle)
	streams.Note(streams.ErrStyle.Red("mcpcall:") + " " + strings.Join(lines, "\n") + "\n")
}

// Lines returns what happened, the evidence, and what to try, masked and escaped.
func (e *Error) Lines(secrets *secret.Masker, style render.Palette) []string {
	safe := func(text string) string {
		text = strings.ReplaceAll(secrets.Redact(text), "\t", "    ")
		return render.Truncate(render.Line(text), MaxColumns)
	}
	var lines []string
	// The message is masked before it is split, since a secret may span several lines.
	for i, line := range messageLines(secrets.Redact(e.Message)) {
		if i > 0 {
			line = "  | " + line // so that a server's line cannot pass for one of ours
		}
		lines = append(lines, safe(strings.TrimSuffix(line, "\r")))
	}
	for i, step := range e.Steps {
		lines = append(lines, "  "+safe(stepLine(step, i < len(e.Steps)-1)))
	}
	if e.RPC != nil && e.RPC.Data != "" {
		lines = append(lines, "  data: "+safe(e.RPC.Data))
	}
	if tail := stderrTail(e.Stderr); len(tail) > 0 {
		lines = append(lines, "  its last lines on stderr:")
		for _, line := range tail {
			lines = append(lines, style.Dim("  | ")+safe(line))
		}
	}
	for _, hint := range e.Hints {
		lines = append(lines, style.Cyan("hint:")+" "+safe(hint))
	}
	return lines
}

// stepLine is not escaped.
func stepLine(step LoginStep, hasPassed bool) string {
	status := "stopped"
	if hasPassed {
		status = "ok"
	}
	return strings.TrimSpace(fmt.Sprintf("%-9s%-22s%s", status, step.Name, step.Detail))
}

// messageLines leaves out the middle of a long message, since a stack trace has
// its cause at either end.
func messageLines(message string) []string {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	extra := len(lines) - maxMessageLines
	if extra <= 1 {
		return lines
	}
	const half = maxMessageLines / 2
	return slices.Replace(lines, half, half+extra, "… "+render.Count(extra, "more line"))
}

// stderrTail picks the lines most likely to hold the cause. Node and Java print
// it above their stack frames, so those are left out.
func stderrTail(stderr []string) []string {
	var lines []string
	for _, line := range stderr {
		line = render.WithoutColor(line)
		trimmed := strings.TrimSpace(line)
		isFrame := trimmed != line && strings.HasPrefix(trimmed, "at ")
		if trimmed != "" && !isFrame {
			lines = append(lines, line)
		}
	}
	if len(lines) <= maxStderrLines {
		return lines
	}
	cut := len(lines) - maxStderrLines
	last := lines[cut:]
	if slices.ContainsFunc(last, namesError) {
		return last
	}
	for _, line := range slices.Backward(lines[:cut]) {
		if namesError(line) {
			return append([]string{line, "…"}, last...)
		}
	}
	return last
}

func namesError(line string) bool {
	return strings.HasPrefix(line, "panic: ") ||
		strings.Contains(line, "Error: ") ||
		strings.Contains(line, "Exception: ")
}

type errorJSON struct {
	Kind       Kind            `json:"kind"`
	Message    string          `json:"message"`
	Code       *int64          `json:"code,omitempty"`
	Data       json.RawMessage `json:"data,omitempty"`
	ExitStatus *int            `json:"exitStatus,omitempty"`
	Stderr     *string         `json:"stderr,omitempty"`
	Step       string          `json:"step,omitempty"`
	Hint       string          `json:"hint,omitempty"`
}

// JSON returns the object that stands under "error", masked and escaped.
func (e *Error) JSON(secrets *secret.Masker) string {
	object := errorJSON{
		Kind:       e.Kind,
		Message:    secrets.Redact(e.Message),
		ExitStatus: e.ExitStatus,
		Hint:       secrets.Redact(strings.Join(e.Hints, "\n")),
	}
	if e.RPC != nil {
		object.Code = &e.RPC.Code
		object.Data = json.RawMessage(secrets.JSON(jsontext.Compact(e.RPC.Data)))
		if e.Kind == RPC {
			object.Message = secrets.Redact(e.RPC.Message)
		}
	}
	if len(e.Steps) > 0 {
		object.Step = e.Steps[len(e.Steps)-1].Name
	}
	if len(e.Stderr) > 0 {
		object.Stderr = new(secrets.Redact(strings.Join(e.Stderr, "\n")))
	}
	return render.SafeJSON(jsontext.Marshal(object))
}
