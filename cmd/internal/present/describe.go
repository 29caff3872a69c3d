package present

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/session"
)

// Bounds on the parameter tree, since definitions may refer to each other.
const (
	maxParameterLevels = 12
	maxParameters      = 2000
)

// ExampleCall returns the words of a command line that calls the tool name with args.
type ExampleCall func(name, args string) []string

// Tool prints one of the tools in full.
func (p *Printer) Tool(name string, tools session.Listing, call ExampleCall) error {
	item := tools.Items[slices.IndexFunc(tools.Items, func(item session.Item) bool { return item.Name == name })]
	if p.options.WantsJSON() {
		return p.ServerJSON(session.Result{Result: item.Definition, Original: item.Original}, Escaped)
	}
	p.tool(name, item.Definition, call)
	return nil
}

// EveryTool prints each tool in full, or those that --grep matches.
func (p *Printer) EveryTool(tools session.Listing, call ExampleCall) error {
	shown, err := p.filter(tools, "tool")
	switch {
	case err != nil:
		return err
	case p.options.WantsJSON():
		return p.listingJSON(shown)
	}
	for _, i := range orderByName(shown.Items) {
		p.tool(shown.Items[i].Name, shown.Items[i].Definition, call)
		p.separator()
	}
	p.out.Println(countOf(len(shown.Items), len(tools.Items), "tool"))
	return nil
}

func (p *Printer) separator() { p.out.Println("\n", p.out.Style.Dim("---"), "\n") }

func (p *Printer) tool(name string, tool gjson.Result, call ExampleCall) {
	p.signature(name, InputSchema(tool).Parameters(), tool)
	p.description(indent, cmp.Or(tool.Get("title").Str, tool.Get("annotations.title").Str))
	p.description(indent, tool.Get("description").Str)

	p.heading("Parameters")
	p.schema(InputSchema(tool))
	if output := tool.Get("outputSchema"); output.IsObject() {
		p.heading("Output")
		p.schema(schema.New(output))
	}
	p.heading("Hints")
	p.out.Paragraph("  ", describeHints(tool), 0)
	p.exampleCall(name, tool, call)
}

func (p *Printer) exampleCall(name string, tool gjson.Result, call ExampleCall) {
	args, isValid := InputSchema(tool).Example()
	p.heading("Call it")
	p.out.Println("  ", render.ShellLine(call(name, render.SafeJSON(args))))
	if !isValid {
		p.out.Paragraph("  ", "These arguments may not fit the schema; edit them first.", 0)
	}
}

func (p *Printer) heading(text string) { p.out.Println("\n", p.out.Style.Bold(text)) }

func (p *Printer) schema(root schema.Schema) {
	if len(root.Properties()) == 0 && root.Err() == nil {
		if kind := root.TypeText(); kind != "object" && kind != "any" {
			p.out.Println("  ", render.Line(kind))
		} else {
			p.out.Println("  none")
		}
	}
	budget := maxParameters
	p.objects(root.Objects(), "  ", nil, &budget)
	if err := root.Err(); err != nil {
		p.out.Println("  … ", err.Error(), "; --json has it all")
	} else if budget < 0 {
		p.out.Println("  … and more; --json has them all")
	}
}

// objects prints the members of each object that a value may be. enclosing holds
// those above, so that a recursive one is shown once.
func (p *Printer) objects(objects []schema.Schema, margin string, enclosing []string, budget *int) {
	style := p.out.Style
	var members []string
	for _, object := range objects {
		members = append(members, object.Keyword("properties").Raw)
	}
	identity := strings.Join(members, ",")
	switch {
	case len(objects) == 0:
		return
	case slices.Contains(enclosing, identity):
		p.out.Println(margin, style.Dim("(the same fields again)"))
		return
	case len(enclosing) == maxParameterLevels:
		p.out.Println(margin, style.Dim("(more levels; --json has them all)"))
		return
	}
	enclosing = append(enclosing, identity)
	if len(objects) == 1 {
		p.properties(objects[0], margin, enclosing, budget)
		return
	}
	for i, object := range objects {
		if *budget < 0 || object.Err() != nil {
			return
		}
		branch := object.Branch()
		label := "variant " + strconv.Itoa(i+1) + " of " + strconv.Itoa(len(objects))
		if name := variantName(branch); name != "" {
			label += ": " + render.Line(name)
		}
		p.out.Println(margin, style.Yellow(label))
		p.description(margin+indent, branch.Keyword("description").Str)
		p.properties(object, margin+indent, enclosing, budget)
	}
	if len(objects) == schema.MaxVariants {
		p.out.Println(margin, style.Dim("(there may be more variants; --json has them all)"))
	}
}

func variantName(branch schema.Schema) string {
	if ref := branch.Get("$ref").Str; ref != "" {
		return cmp.Or(branch.Keyword("title").Str, path.Base(ref))
	}
	return branch.Keyword("title").Str
}

func (p *Printer) properties(parent schema.Schema, margin string, enclosing []string, budget *int) {
	style := p.out.Style
	for _, property := range parent.Properties() {
		kind := property.Schema.TypeText()
		*budget--
		if *budget < 0 || parent.Err() != nil {
			return
		}
		need := "optional"
		if property.Required {
			need = "required"
		}
		p.out.Println(margin, style.Bold(render.Line(property.Name)), "  ", style.Cyan(render.Line(kind)), ", ", need)
		objects := property.Schema.Objects()
		description := property.Schema.Keyword("description").Str
		// A union without a description would otherwise show that of a variant.
		describes := func(object schema.Schema) bool { return object.Branch().Keyword("description").Str == description }
		if len(objects) < 2 || !slices.ContainsFunc(objects, describes) {
			p.description(margin+indent, description)
		}
		if constraints := property.Schema.Constraints(); len(constraints) > 0 {
			p.out.Paragraph(margin+indent, render.Prose(strings.Join(constraints, "; ")), 0)
		}
		p.objects(objects, margin+indent, enclosing, budget)
		if values := property.Schema.Others().Objects(); len(values) > 0 {
			p.out.Println(margin+indent, style.Dim("each value:"))
			p.objects(values, margin+indent+indent, enclosing, budget)
		}
	}
}

func describeHints(tool gjson.Result) string {
	annotations := tool.Get("annotations")
	var phrases []string
	if does := effectOf(tool); does != unknownEffect {
		phrases = append(phrases, string(does))
	} else if annotations.Get("destructiveHint").Type == gjson.False {
		phrases = append(phrases, "writes, but only adds")
	} else {
		phrases = append(phrases, "none on what it changes, so clients assume the worst")
	}
	add := func(hint, ifTrue, ifFalse string) {
		switch annotations.Get(hint).Type {
		case gjson.True:
			phrases = append(phrases, ifTrue)
		case gjson.False:
			phrases = append(phrases, ifFalse)
		}
	}
	add("idempotentHint", "idempotent", "not idempotent")
	add("openWorldHint", "reaches the outside world", "closed world")
	return strings.Join(phrases, "; ")
}
