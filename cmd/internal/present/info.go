package present

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/tokens"
	"mcpcall/session"
)

// Info is what the info command has learnt of a server.
type Info struct {
	session.Server
	Startup  time.Duration
	ForcedBy string // the flag that chose the version, if one did, so that the server was not asked
	Tools    session.Listing
	Skills   []session.Item
	View     *View // nil unless mcpcall behaves as an agent
}

// speaksCurrent says whether the server speaks the current protocol version, or
// is nil where it was not asked.
func (i Info) speaksCurrent() *bool {
	speaks := slices.Contains(i.Offered, session.CurrentRevision)
	if !speaks && i.ForcedBy != "" {
		return nil
	}
	return &speaks
}

type infoJSON struct {
	Name            string            `json:"name"`
	Version         string            `json:"version"`
	Transport       string            `json:"transport"`
	Revision        string            `json:"revision"`
	Reason          string            `json:"reason"`
	Revisions       []string          `json:"revisions"`
	Current         *bool             `json:"current"`
	Capabilities    json.RawMessage   `json:"capabilities"`
	Instructions    string            `json:"instructions"`
	StartupMs       json.Number       `json:"startupMs"`
	ToolCount       int               `json:"toolCount"`
	EstimatedTokens int               `json:"estimatedTokens"`
	Skills          []json.RawMessage `json:"skills,omitempty"`
	*agentJSON
}

// agentJSON is what an agent adds to infoJSON.
type agentJSON struct {
	Client        string `json:"client"`
	ClientVersion string `json:"clientVersion"`
	NameInClient  string `json:"nameInClient"`
	DroppedCount  int    `json:"droppedCount"`
}

func (i Info) json() string {
	object := infoJSON{
		Name:            i.Name,
		Version:         i.Version,
		Transport:       string(i.Transport),
		Revision:        i.Revision,
		Reason:          i.Reason,
		Revisions:       append([]string{}, i.Offered...),
		Current:         i.speaksCurrent(),
		Capabilities:    json.RawMessage(cmp.Or(i.Capabilities.Raw, "{}")),
		Instructions:    i.Instructions,
		StartupMs:       render.Milliseconds(i.Startup),
		ToolCount:       len(i.Tools.Items),
		EstimatedTokens: i.estimateTokens(),
	}
	for _, skill := range i.Skills {
		object.Skills = append(object.Skills, json.RawMessage(skill.Definition.Raw))
	}
	if view := i.View; view != nil {
		object.ToolCount = len(view.Tools)
		object.agentJSON = &agentJSON{
			Client:        view.Agent.ID,
			ClientVersion: view.Agent.Version,
			NameInClient:  view.ServerName,
			DroppedCount:  len(view.Dropped),
		}
	}
	return jsontext.Marshal(object)
}

// Info prints a server's identity, protocol version, capabilities and cost.
func (p *Printer) Info(info Info) error {
	if p.options.WantsJSON() {
		return p.JSON(info.json(), Escaped)
	}
	row := func(label, value string) {
		p.out.Println(p.out.Style.Dim(render.Pad(label, 14)), render.Line(value))
	}
	p.out.Println(p.out.Style.Bold(ServerName(info.Server)), "\n")
	if view := info.View; view != nil {
		row("client", view.Client()+", with the server named "+view.ServerName)
	}
	row("transport", string(info.Transport))
	row("revision", info.Revision+", as "+info.Reason)
	row("offered", strings.Join(info.Offered, ", "))
	row("current", info.describeCurrent())
	row("capabilities", describeCapabilities(info.Capabilities))
	const cost = "%d, which cost %s about %d tokens (an estimate)"
	if view := info.View; view != nil {
		row("tools", fmt.Sprintf(cost, len(view.Tools), "its model", info.estimateTokens()))
		row("dropped", view.describeDropped())
	} else {
		row("tools", fmt.Sprintf(cost, len(info.Tools.Items), "an agent", info.estimateTokens()))
	}
	row("start-up", render.Duration(info.Startup))
	if len(info.Skills) > 0 {
		p.heading("Skills")
	}
	for _, i := range orderByName(info.Skills) {
		skill := info.Skills[i]
		p.out.Println("  ", p.out.Style.Bold(render.Line(skill.Name)))
		p.description("  "+indent, skill.Definition.Get("frontmatter.description").Str)
	}
	if info.Instructions != "" {
		p.heading("Instructions")
		p.description("  ", info.Instructions)
	}
	return nil
}

func (v View) describeDropped() string {
	if v.Refusal != nil {
		return "the whole list of " + render.Count(len(v.Dropped), "tool")
	}
	names := make([]string, len(v.Dropped))
	for i, drop := range v.Dropped {
		names[i] = drop.Source
	}
	return cmp.Or(FirstFew(names), "none")
}

func (i Info) describeCurrent() string {
	speaks := i.speaksCurrent()
	switch {
	case speaks == nil:
		return "not asked; leave " + i.ForcedBy + " out to learn whether it speaks " + session.CurrentRevision
	case *speaks:
		return "yes, it speaks the current revision, " + session.CurrentRevision
	}
	return "no, it does not speak the current revision, " + session.CurrentRevision
}

func describeCapabilities(capabilities gjson.Result) string {
	var phrases []string
	for _, capability := range jsontext.SortedMembers(capabilities.Raw) {
		var details []string
		for _, detail := range jsontext.SortedMembers(capability.Value) {
			if detail.Value != "false" {
				details = append(details, detail.Name)
			}
		}
		if len(details) > 0 {
			capability.Name += " (" + strings.Join(details, ", ") + ")"
		}
		phrases = append(phrases, capability.Name)
	}
	return cmp.Or(strings.Join(phrases, ", "), "none")
}

func (i Info) estimateTokens() int {
	count := 0
	if i.View != nil {
		for _, tool := range i.View.Tools {
			count += tokens.OfTool(tool.Name, tool.Description, tool.InputSchema)
		}
		return count
	}
	for _, tool := range i.Tools.Items {
		count += tokens.OfTool(tool.Name, tool.Definition.Get("description").Str, InputSchema(tool.Definition).Raw)
	}
	return count
}
