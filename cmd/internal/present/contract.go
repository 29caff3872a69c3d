package present

import (
	"cmp"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/session"
)

// Contract shows what a server's first approval covers.
func (p *Printer) Contract(c contract.Contract) {
	if c.Launch.URL != "" {
		p.out.Println(indent, "is at ", render.Line(c.Launch.URL))
	} else {
		p.out.Println(indent, "runs ", render.Line(render.ShellWords(c.Launch.Command)))
	}
	if c.Instructions != "" {
		p.contractItem("instructions", c.Instructions)
	}
	tools := make([]session.Item, len(c.Tools))
	for i, definition := range c.Tools {
		tools[i] = session.Item{Name: gjson.Get(definition, "name").Str, Definition: gjson.Parse(definition)}
	}
	sorting.By(tools, func(a, b session.Item) int { return cmp.Compare(a.Name, b.Name) })
	for _, tool := range tools {
		p.contractTool(tool)
	}
	for _, prompt := range c.Prompts {
		p.contractDefinition("prompt", prompt, "name", "description")
	}
	for _, template := range c.ResourceTemplates {
		p.contractDefinition("template", template, "uriTemplate", "description")
	}
	for _, skill := range c.Skills {
		p.contractDefinition("skill", skill, "uri", "frontmatter.description")
	}
}

func (p *Printer) contractTool(tool session.Item) {
	input := InputSchema(tool.Definition)
	description := tool.Definition.Get("description").Str
	p.signature(indent+tool.Name, input.Parameters(), tool.Definition)
	p.contractText(description)
	shown := []string{tool.Name, description}
	// A signature that does not fit the terminal leaves parameters out.
	longest := indent + tool.Name + "()  [destructive]" + callMarks(tool.Definition) +
		parameterList(input.Parameters(), fullTypes, 0)
	if !p.out.Terminal || render.Width(render.Line(longest)) <= p.out.Columns {
		for _, parameter := range input.Parameters() {
			shown = append(shown, parameter.Name)
		}
	}
	for _, parameter := range input.Properties() {
		if description := parameter.Schema.Keyword("description").Str; description != "" {
			p.contractText(parameter.Name + ": " + description)
			shown = append(shown, parameter.Name, description)
		}
	}
	p.contractRest(tool.Definition.Raw, shown...)
}

func (p *Printer) contractDefinition(noun, definition, namePath, descriptionPath string) {
	name, description := gjson.Get(definition, namePath).Str, gjson.Get(definition, descriptionPath).Str
	p.contractItem(noun+" "+name, description)
	p.contractRest(definition, name, description)
}

// contractRest shows whatever else a model will read of a definition.
func (p *Printer) contractRest(definition string, shown ...string) {
	for _, line := range contract.TextLines(definition, shown) {
		p.out.Paragraph(indent+indent, line, 0)
	}
}

func (p *Printer) contractItem(headline, description string) {
	p.out.Println(indent, p.out.Style.Bold(render.Line(headline)))
	p.contractText(description)
}

func (p *Printer) contractText(text string) {
	if prose := render.Prose(text); prose != "" {
		p.out.Paragraph(indent+indent, prose, 0)
	}
}
