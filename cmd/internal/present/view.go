package present

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/session"
)

// View is a server's tools as one agent gives them to its model.
type View struct {
	agents.View
	Agent      *agents.Agent
	ServerName string // the agent's name for the server
}

// Client returns the agent's name, and the version that was observed.
func (v View) Client() string { return v.Agent.Client.Name + " " + v.Agent.Version }

// Names returns the model's names for the tools, sorted.
func (v View) Names() []string {
	names := make([]string, len(v.Tools))
	for i, tool := range v.Tools {
		names[i] = tool.Name
	}
	slices.Sort(names)
	return names
}

type viewJSON struct {
	Client  string     `json:"client"`
	Version string     `json:"version"`
	Tools   []toolJSON `json:"tools"`
	Dropped []dropJSON `json:"dropped"`
}

type toolJSON struct {
	Source      string          `json:"source"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema,omitzero"` // nil under --brief
	Changes     []changeJSON    `json:"changes,omitzero"`     // nil except in describe
}

type dropJSON struct {
	Source  string `json:"source"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

type changeJSON struct {
	Rule    string `json:"rule"`
	Path    string `json:"path"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	IsLoss  bool   `json:"loss"`
}

func newToolJSON(tool agents.Tool) toolJSON {
	return toolJSON{
		Source:      tool.Source,
		Name:        tool.Name,
		Description: tool.Description,
		InputSchema: json.RawMessage(cmp.Or(tool.InputSchema, "null")),
	}
}

func describedJSON(tool agents.Tool) toolJSON {
	described := newToolJSON(tool)
	described.Changes = []changeJSON{}
	for _, change := range tool.Changes {
		described.Changes = append(described.Changes, changeJSON(change))
	}
	return described
}

func briefToolJSON(tool agents.Tool) toolJSON {
	return toolJSON{Source: tool.Source, Name: tool.Name, Description: firstSentence(tool.Description)}
}

func (v View) json(convert func(agents.Tool) toolJSON) string {
	listing := viewJSON{Client: v.Agent.ID, Version: v.Agent.Version, Tools: []toolJSON{}, Dropped: []dropJSON{}}
	for _, tool := range v.Tools {
		listing.Tools = append(listing.Tools, convert(tool))
	}
	for _, drop := range v.Dropped {
		listing.Dropped = append(listing.Dropped, dropJSON{Source: drop.Source, Rule: drop.Rule, Message: drop.Message})
	}
	return jsontext.Marshal(listing)
}

func parametersOf(tool agents.Tool) schema.Schema { return schema.New(gjson.Parse(tool.InputSchema)) }

// View prints the tools that a model gets, then what was changed, and last what was dropped.
func (p *Printer) View(server session.Server, view View) error {
	all := len(view.Tools)
	view, err := p.filterView(view)
	if (p.options.Names || p.options.Brief && !p.options.WantsJSON()) && len(view.Dropped) > 0 {
		flag := "--brief"
		if p.options.Names {
			flag = "--names"
		}
		p.out.Warn(view.Agent.Client.Name + " drops " + render.Count(len(view.Dropped), "tool") +
			"; leave " + flag + " out to see why")
	}
	switch {
	case err != nil:
		return err
	case p.options.WantsJSON() && p.options.Brief:
		return p.JSON(view.json(briefToolJSON), Escaped)
	case p.options.WantsJSON():
		return p.JSON(view.json(newToolJSON), Escaped)
	case p.options.Names:
		for _, name := range view.Names() {
			p.out.Println(render.Line(name))
		}
		return nil
	case p.options.Brief:
		var lines []briefLine
		for _, tool := range view.sortedTools() {
			lines = append(lines, briefLine{tool.Name, tool.Description})
		}
		p.brief(lines)
		return nil
	}
	style := p.out.Style
	p.out.Println(style.Bold(ServerName(server)), style.Dim(" (protocol "+server.Revision+")"),
		" as ", style.Bold(view.Client()), "\n")
	for _, tool := range view.sortedTools() {
		p.signature(tool.Name, parametersOf(tool).Parameters(), gjson.Result{})
		if description := render.Prose(tool.Description); description != "" {
			p.out.Paragraph(indent, description, summaryLines)
		}
		p.changeMark(tool)
	}
	if len(view.Tools) > 0 {
		p.out.Println()
	}
	p.out.Println(view.total(all))
	p.changeLegend(view.Tools)
	p.drops(view)
	return nil
}

func (v View) sortedTools() []agents.Tool {
	byName := func(a, b agents.Tool) int { return strings.Compare(a.Name, b.Name) }
	return sorting.Copy(v.Tools, byName)
}

// total counts the tools shown of all that the model gets, and says what else there is to count.
func (v View) total(all int) string {
	changed := 0
	for _, tool := range v.Tools {
		changed += min(len(tool.Changes), 1)
	}
	total := countOf(len(v.Tools), all, "tool")
	if changed > 0 {
		total += ", " + strconv.Itoa(changed) + " of them changed"
	}
	if len(v.Dropped) > 0 {
		total += "; " + strconv.Itoa(len(v.Dropped)) + " dropped"
	}
	return total
}

// ViewedTool prints one tool as a model gets it, with each change. call gets the server's name for it.
func (p *Printer) ViewedTool(view View, tool agents.Tool, call ExampleCall) error {
	if p.options.WantsJSON() {
		return p.JSON(jsontext.Marshal(describedJSON(tool)), Escaped)
	}
	p.viewedTool(view, tool, call)
	return nil
}

// EveryViewedTool is ViewedTool for each tool, or those that --grep matches, and then what was dropped.
func (p *Printer) EveryViewedTool(view View, call ExampleCall) error {
	shown, err := p.filterView(view)
	switch {
	case err != nil:
		return err
	case p.options.WantsJSON():
		return p.JSON(shown.json(describedJSON), Escaped)
	}
	for _, tool := range shown.sortedTools() {
		p.viewedTool(view, tool, call)
		p.separator()
	}
	p.out.Println(shown.total(len(view.Tools)))
	p.drops(shown)
	return nil
}

func (p *Printer) viewedTool(view View, tool agents.Tool, call ExampleCall) {
	p.signature(tool.Name, parametersOf(tool).Parameters(), gjson.Result{})
	p.description(indent, tool.Description)
	p.heading("Parameters")
	p.schema(parametersOf(tool))
	p.heading("What " + view.Client() + " changes of " + render.Line(tool.Source))
	p.changes(tool)
	// The example must satisfy the server's schema, not the model's.
	p.exampleCall(tool.Source, gjson.Parse(tool.Definition), call)
}
