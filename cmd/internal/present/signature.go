package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
)

// InputSchema returns the schema of a tool's arguments.
func InputSchema(tool gjson.Result) schema.Schema { return schema.New(tool.Get("inputSchema")) }

// ToolUsage returns a hint with a tool's signature.
func ToolUsage(name string, tool gjson.Result) string {
	return usage(name, InputSchema(tool).Parameters())
}

// PromptUsage returns a hint with a prompt's signature.
func PromptUsage(name string, prompt gjson.Result) string {
	return usage(name, promptParameters(prompt))
}

func usage(name string, parameters []string) string {
	return "usage: " + name + "(" + strings.Join(parameters, ", ") + ")"
}

func promptParameters(prompt gjson.Result) []string {
	var parameters []string
	for _, argument := range prompt.Get("arguments").Array() {
		name := argument.Get("name").Str
		if !argument.Get("required").Bool() {
			name += "?"
		}
		parameters = append(parameters, name)
	}
	return parameters
}

// effect is what a tool's annotations say that it does.
type effect string

const (
	unknownEffect effect = ""
	readOnly      effect = "read-only"
	destructive   effect = "destructive"
)

// effectOf follows the specification: destructiveHint matters only to a tool
// that writes, and is true unless denied. A tool with neither hint gets no
// mark, because it has said nothing.
func effectOf(tool gjson.Result) effect {
	annotations := tool.Get("annotations")
	readOnlyHint := annotations.Get("readOnlyHint").Type
	destructiveHint := annotations.Get("destructiveHint").Type
	switch {
	case readOnlyHint == gjson.True:
		return readOnly
	case destructiveHint == gjson.True, readOnlyHint == gjson.False && destructiveHint != gjson.False:
		return destructive
	}
	return unknownEffect
}

// signature prints name(parameters) and a tool's marks on one line.
func (p *Printer) signature(name string, parameters []string, tool gjson.Result) {
	does := effectOf(tool)
	marks := callMarks(tool)
	style := p.out.Style
	name = render.Line(name)
	mark := ""
	if does != unknownEffect {
		mark = "  [" + string(does) + "]"
	}
	paint := style.Green
	if does == destructive {
		paint = style.Red
	}
	list := render.Line(strings.Join(parameters, ", "))
	if p.out.Terminal {
		// Where the terminal is too narrow, the last parameters give way to their number.
		room := p.out.Columns - render.Width(name+"()"+mark+marks)
		for shown := min(len(parameters)-1, p.out.Columns); shown >= 0 && render.Width(list) > room; shown-- {
			rest := fmt.Sprintf("…+%d", len(parameters)-shown)
			list = render.Line(strings.Join(append(slices.Clip(parameters[:shown]), rest), ", "))
		}
	}
	p.out.Println(style.Bold(name), "(", style.Cyan(list), ")", paint(mark), style.Yellow(marks))
}
