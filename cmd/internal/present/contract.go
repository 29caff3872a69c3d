package present

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/render"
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
	slices.SortStableFunc(tools, func(a, b session.Item) int { return cmp.Compare(a.Name, b.Name) })
	for _, tool := range tools {
		p.contractTool(tool)
	}
	for _, prompt := range c.Prompts {
		p.contractItem("prompt "+gjson.Get(prompt, "name").Str, gjson.Get(prompt, "description").Str)
	}
	for _, template := range c.ResourceTemplates {
		p.contractItem("template "+gjson.Get(template, "uriTemplate").Str, gjson.Get(template, "description").Str)
	}
	for _, skill := range c.Skills {
		p.contractItem("skill "+gjson.Get(skill, "uri").Str, gjson.Get(skill, "frontmatter.description").Str)
	}
}

func (p *Printer) contractTool(tool session.Item) {
	input := InputSchema(tool.Definition)
	p.signature(indent+tool.Name, input.Parameters(), tool.Definition)
	p.contractText(tool.Definition.Get("description").Str)
	for _, parameter := range input.Properties() {
		if description := parameter.Schema.Keyword("description").Str; description != "" {
			p.contractText(parameter.Name + ": " + description)
		}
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
