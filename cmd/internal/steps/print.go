package steps

import (
	"fmt"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

const indent = "    "

func (p *Performer) printText(out *render.Streams, o Outcome) {
	verdict := out.Style.Green("PASS")
	if !o.Passed() {
		verdict = out.Style.Red("FAIL")
	}
	took := out.Style.Dim(" (" + render.Duration(o.took) + ")")
	out.Println(verdict, fmt.Sprintf(" line %d: ", o.Line), render.Line(o.Label()), took)
	for _, line := range p.Details(o, out.Style) {
		out.Println(indent, line)
	}
	// Nothing has checked this result, so the reader will want to.
	if o.Passed() && !o.Expects() {
		for line := range strings.Lines(render.Text(o.text())) {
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
	safe := func(text string) string {
		return render.Truncate(render.Line(p.secrets.Redact(text)), maxColumns)
	}
	var lines []string
	for _, m := range o.mismatches {
		lines = append(lines, safe(m.What)+": expected "+safe(m.Expected)+", got "+safe(m.Actual))
	}
	for _, hint := range o.hints {
		lines = append(lines, style.Cyan("hint:")+" "+hint)
	}
	return lines
}

type mismatchJSON struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// printJSON prints an outcome on one line. The line is not made from a struct,
// because encoding/json would respace the result, which must stay exact.
func (p *Performer) printJSON(out *render.Streams, o Outcome) {
	object := jsonrpc.Object{{Name: "line", Value: strconv.Itoa(o.Line)}}
	setText := func(name, text string) {
		if text != "" {
			object.Set(name, jsonrpc.Quote(text))
		}
	}
	setText("name", o.Name)
	setText("tool", o.Tool)
	setText("method", o.Method)
	object.Set("ok", strconv.FormatBool(o.Passed()))
	object.Set("ms", string(render.Milliseconds(o.took)))
	if result := o.Result.Original; strings.ContainsAny(result, "\r\n") {
		object.Set("result", jsontext.Compact(result))
	} else if result != "" {
		object.Set("result", result)
	}
	if o.Err != nil {
		object.Set("error", failure.Explain(o.Err).JSON(p.secrets))
	}
	var failures []mismatchJSON
	for _, m := range o.mismatches {
		failures = append(failures, mismatchJSON{
			What:     m.What,
			Expected: p.secrets.Redact(m.Expected),
			Actual:   p.secrets.Redact(m.Actual),
		})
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
