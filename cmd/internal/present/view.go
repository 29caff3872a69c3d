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
	InputSchema json.RawMessage `json:"inputSchema"`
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

func (v View) json() string {
	listing := viewJSON{Client: v.Agent.ID, Version: v.Agent.Version, Tools: []toolJSON{}, Dropped: []dropJSON{}}
	for _, tool := range v.Tools {
		listing.Tools = append(listing.Tools, newToolJSON(tool))
	}
	for _, drop := range v.Dropped {
		listing.Dropped = append(listing.Dropped, dropJSON{Source: drop.Source, Rule: drop.Rule, Message: drop.Message})
	}
	return jsontext.Marshal(listing)
}

func parametersOf(tool agents.Tool) schema.Schema { return schema.New(gjson.Parse(tool.InputSchema)) }

// View prints the tools that a model gets, then what was changed, and last what was dropped.
func (p *Printer) View(server session.Server, view View) error {
	switch {
	case p.options.WantsJSON():
		return p.JSON(view.json(), Escaped)
	case p.options.Names:
		for _, name := range view.Names() {
			p.out.Println(render.Line(name))
		}
		return nil
	}
	style := p.out.Style
	p.out.Println(style.Bold(ServerName(server)), style.Dim(" (protocol "+server.Revision+")"),
		" as ", style.Bold(view.Client()), "\n")
	byName := func(a, b agents.Tool) int { return strings.Compare(a.Name, b.Name) }
	for _, tool := range slices.SortedFunc(slices.Values(view.Tools), byName) {
		p.signature(tool.Name, parametersOf(tool).Parameters(), gjson.Result{})
		if description := render.Prose(tool.Description); description != "" {
			p.out.Paragraph(indent, description, summaryLines)
		}
		p.changeMark(tool)
	}
	if len(view.Tools) > 0 {
		p.out.Println()
	}
	p.out.Println(view.total())
	p.changeLegend(view.Tools)
	p.drops(view)
	return nil
}

// total counts the tools that the model gets, and says what else there is to count.
func (v View) total() string {
	changed := 0
	for _, tool := range v.Tools {
		changed += min(len(tool.Changes), 1)
	}
	total := render.Count(len(v.Tools), "tool")
	if changed > 0 {
		total += ", " + strconv.Itoa(changed) + " of them changed"
	}
	if len(v.Dropped) > 0 {
		total += "; " + strconv.Itoa(len(v.Dropped)) + " dropped"
	}
	return total
}

// ViewedTool prints one tool as a model gets it, with each change. exampleCall is as for Tool.
func (p *Printer) ViewedTool(view View, tool agents.Tool, exampleCall func() []string) error {
	if p.options.WantsJSON() {
		described := struct {
			toolJSON
			Changes []changeJSON `json:"changes"`
		}{newToolJSON(tool), []changeJSON{}}
		for _, change := range tool.Changes {
			described.Changes = append(described.Changes, changeJSON(change))
		}
		return p.JSON(jsontext.Marshal(described), Escaped)
	}
	p.signature(tool.Name, parametersOf(tool).Parameters(), gjson.Result{})
	p.description(indent, tool.Description)
	p.heading("Parameters")
	p.schema(parametersOf(tool))
	p.heading("What " + view.Client() + " changes of " + render.Line(tool.Source))
	p.changes(tool)
	p.exampleCall(exampleCall())
	return nil
}
