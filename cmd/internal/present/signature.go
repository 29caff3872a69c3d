package present

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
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

// PromptSchema returns a schema that names a prompt's arguments, which are all strings.
func PromptSchema(prompt gjson.Result) schema.Schema {
	var members jsonrpc.Object
	for _, parameter := range promptParameters(prompt) {
		members = append(members, jsonrpc.Member{Name: parameter.Name, Value: "{}"})
	}
	return schema.New(gjson.Parse(`{"properties":` + members.String() + "}"))
}

func usage(name string, parameters []schema.Parameter) string {
	return "usage: " + name + "(" + parameterList(parameters, briefTypes, 0) + ")"
}

func promptParameters(prompt gjson.Result) []schema.Parameter {
	var parameters []schema.Parameter
	for _, argument := range prompt.Get("arguments").Array() {
		required := argument.Get("required").Bool()
		parameters = append(parameters, schema.Parameter{Name: argument.Get("name").Str, Required: required})
	}
	return parameters
}

// typeDetail is how much a signature says of types.
type typeDetail int

const (
	fullTypes typeDetail = iota
	briefTypes
	noTypes
)

// parameterList writes each parameter as "name: type" or "name?: type", and counts the hidden ones.
func parameterList(parameters []schema.Parameter, detail typeDetail, hidden int) string {
	var list strings.Builder
	for _, parameter := range parameters {
		list.WriteString(parameter.Name)
		if !parameter.Required {
			list.WriteString("?")
		}
		kinds := [...]string{fullTypes: parameter.Type, briefTypes: parameter.BriefType, noTypes: ""}
		if kinds[detail] != "" {
			list.WriteString(": ")
			list.WriteString(kinds[detail])
		}
		list.WriteString(", ")
	}
	if hidden > 0 {
		return list.String() + "…+" + strconv.Itoa(hidden)
	}
	return strings.TrimSuffix(list.String(), ", ")
}

// fitParameters returns an escaped list for the given columns. Long enums give way first, then
// optional parameters, then the types of the required ones, and only then their names.
func fitParameters(parameters []schema.Parameter, columns int) string {
	list := render.Line(parameterList(parameters, fullTypes, 0))
	if render.Width(list) <= columns {
		return list
	}
	required := slices.DeleteFunc(slices.Clone(parameters), func(each schema.Parameter) bool { return !each.Required })
	optional := slices.DeleteFunc(slices.Clone(parameters), func(each schema.Parameter) bool { return each.Required })
	ordered := slices.Concat(required, optional)
	fits := func(shown int, detail typeDetail) bool {
		list = render.Line(parameterList(ordered[:shown], detail, len(ordered)-shown))
		return render.Width(list) <= columns
	}
	most := max(0, min(len(ordered), columns))
	for shown := most; shown >= len(required); shown-- {
		if fits(shown, briefTypes) {
			return list
		}
	}
	for shown := min(most, len(required)); shown >= 0; shown-- {
		if fits(shown, noTypes) {
			break
		}
	}
	return list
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
func (p *Printer) signature(name string, parameters []schema.Parameter, tool gjson.Result) {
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
	var list string
	if p.out.Terminal {
		list = fitParameters(parameters, p.out.Columns-render.Width(name+"()"+mark+marks))
	} else {
		list = render.Line(parameterList(parameters, fullTypes, 0))
	}
	p.out.Println(style.Bold(name), "(", style.Cyan(list), ")", paint(mark), style.Yellow(marks))
}
