package present

import (
	"cmp"
	"slices"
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

// Tool prints one of the tools in full. exampleCall returns a command line that calls it.
func (p *Printer) Tool(name string, tools session.Listing, exampleCall func() []string) error {
	item := tools.Items[slices.IndexFunc(tools.Items, func(item session.Item) bool { return item.Name == name })]
	tool := item.Definition
	if p.options.WantsJSON() {
		return p.ServerJSON(session.Result{Result: tool, Original: item.Original}, Escaped)
	}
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
	p.exampleCall(exampleCall())
	return nil
}

func (p *Printer) exampleCall(words []string) {
	p.heading("Call it")
	p.out.Println("  ", render.Line(render.ShellWords(words)))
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
	p.properties(root, "  ", nil, &budget)
	if err := root.Err(); err != nil {
		p.out.Println("  … ", err.Error(), "; --json has it all")
	} else if budget < 0 {
		p.out.Println("  … and more; --json has them all")
	}
}

// properties prints the members of an object, or of an array's objects.
// enclosing holds the schemas above, so that a recursive one is shown once.
func (p *Printer) properties(parent schema.Schema, margin string, enclosing []string, budget *int) {
	style := p.out.Style
	properties := parent.Properties()
	for level := 0; len(properties) == 0 && parent.Items().Exists() && level < maxParameterLevels; level++ {
		parent = parent.Items()
		properties = parent.Properties()
	}
	if len(properties) == 0 {
		return
	}
	identity := parent.Keyword("properties").Raw
	if slices.Contains(enclosing, identity) {
		p.out.Println(margin, style.Dim("(the same fields again)"))
		return
	}
	if len(enclosing) == maxParameterLevels {
		p.out.Println(margin, style.Dim("(more levels; --json has them all)"))
		return
	}
	for _, property := range properties {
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
		p.description(margin+indent, property.Schema.Keyword("description").Str)
		if constraints := property.Schema.Constraints(); len(constraints) > 0 {
			p.out.Paragraph(margin+indent, render.Prose(strings.Join(constraints, "; ")), 0)
		}
		p.properties(property.Schema, margin+indent, append(enclosing, identity), budget)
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
