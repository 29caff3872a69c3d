package steps

import (
	"fmt"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
)

const indent = "    "

func (p *Performer) printText(out *render.Streams, o Outcome) {
	verdict := out.Style.Green("PASS")
	if !o.Passed() {
		verdict = out.Style.Red("FAIL")
	}
	took := render.Duration(o.took)
	if o.attempts > 0 {
		took += ", " + render.Count(o.attempts, "attempt")
	}
	out.Println(verdict, fmt.Sprintf(" line %d: ", o.Line), render.Line(o.Label()), out.Style.Dim(" ("+took+")"))
	for _, line := range p.Details(o, out.Style) {
		out.Println(indent, line)
	}
	// Nothing has checked this result, so the reader will want to.
	if o.Passed() && !o.Expects() {
		text := o.text()
		if p.hidden != nil {
			text = p.hidden.Mask(text)
		}
		for line := range strings.Lines(render.Text(text)) {
			out.Println(indent, strings.TrimSuffix(line, "\n"))
		}
	}
}

// Details returns why a step failed, masked and escaped.
func (p *Performer) Details(o Outcome, style render.Palette) []string {
	const maxColumns = 400
	if o.Passed() {
		return nil
	}
	if len(o.mismatches) == 0 {
		return failure.Explain(o.Err).Lines(p.secrets, style)
	}
	safe := func(text string) string { return render.Truncate(render.Line(text), maxColumns) }
	var lines []string
	for _, m := range o.mismatches {
		m = p.mask(m)
		expected := ": expected "
		if m.What == notContains {
			expected += "no "
		}
		lines = append(lines, safe(p.secrets.Redact(m.What))+expected+safe(m.Expected)+", got "+safe(m.Actual))
		if difference := m.difference(); difference != "" {
			lines = append(lines, "  difference: "+difference)
		}
	}
	for _, hint := range o.hints {
		lines = append(lines, style.Cyan("hint:")+" "+safe(p.secrets.Redact(hint)))
	}
	return lines
}

func (p *Performer) mask(m Mismatch) Mismatch {
	m.Expected = p.secrets.Redact(m.Expected)
	m.Actual = p.secrets.Redact(m.Actual)
	return m
}

type mismatchJSON struct {
	What       string `json:"what"`
	Expected   string `json:"expected"`
	Actual     string `json:"actual"`
	Difference string `json:"difference,omitempty"`
}

// printJSON prints an outcome on one line. The line is not made from a struct,
// because encoding/json would respace the result, which must stay exact.
func (p *Performer) printJSON(out *render.Streams, file string, o Outcome) {
	object := jsonrpc.Object{{Name: "line", Value: strconv.Itoa(o.Line)}}
	setText := func(name, text string) {
		if text != "" {
			object.Set(name, jsonrpc.Quote(text))
		}
	}
	setText("file", file)
	setText("name", o.Name)
	setText("tool", o.Tool)
	setText("method", o.Method)
	object.Set("ok", strconv.FormatBool(o.Passed()))
	object.Set("ms", string(render.Milliseconds(o.took)))
	if o.attempts > 0 {
		object.Set("attempts", strconv.Itoa(o.attempts))
	}
	result := o.Result.Original
	if strings.ContainsAny(result, "\r\n") {
		result = jsontext.Compact(result)
	}
	if p.hidden != nil {
		result = secret.ReplaceStrings(result, p.hidden.Mask)
	}
	if result != "" {
		object.Set("result", result)
	}
	if o.Err != nil {
		object.Set("error", failure.Explain(o.Err).JSON(p.secrets))
	}
	var failures []mismatchJSON
	for _, m := range o.mismatches {
		m = p.mask(m)
		failures = append(failures, mismatchJSON{m.What, m.Expected, m.Actual, m.difference()})
	}
	if len(failures) > 0 {
		object.Set("failures", jsontext.Marshal(failures))
	}
	line := object.String()
	if out.Terminal {
		line = render.SafeJSON(line)
	}
	out.Println(line)
}
