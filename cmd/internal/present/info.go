package present

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/session"
)

// Info is what the info command has learnt of a server.
type Info struct {
	session.Server
	Startup        time.Duration
	ProtocolForced bool // --protocol chose the version, so the server was not asked
	Tools          session.Listing
}

// speaksCurrent says whether the server speaks the current protocol version, or
// is nil where it was not asked.
func (i Info) speaksCurrent() *bool {
	speaks := slices.Contains(i.Offered, session.CurrentRevision)
	if !speaks && i.ProtocolForced {
		return nil
	}
	return &speaks
}

type infoJSON struct {
	Name            string          `json:"name"`
	Version         string          `json:"version"`
	Transport       string          `json:"transport"`
	Revision        string          `json:"revision"`
	Reason          string          `json:"reason"`
	Revisions       []string        `json:"revisions"`
	Current         *bool           `json:"current"`
	Capabilities    json.RawMessage `json:"capabilities"`
	Instructions    string          `json:"instructions"`
	StartupMs       json.Number     `json:"startupMs"`
	ToolCount       int             `json:"toolCount"`
	EstimatedTokens int             `json:"estimatedTokens"`
}

func (i Info) json() string {
	return jsontext.Marshal(infoJSON{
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
		EstimatedTokens: estimateTokens(i.Tools),
	})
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
	row("transport", string(info.Transport))
	row("revision", info.Revision+", as "+info.Reason)
	row("offered", strings.Join(info.Offered, ", "))
	row("current", describeCurrent(info.speaksCurrent()))
	row("capabilities", describeCapabilities(info.Capabilities))
	row("tools", fmt.Sprintf("%d, which cost an agent about %d tokens (an estimate)",
		len(info.Tools.Items), estimateTokens(info.Tools)))
	row("start-up", render.Duration(info.Startup))
	if info.Instructions != "" {
		p.heading("Instructions")
		p.description("  ", info.Instructions)
	}
	return nil
}

func describeCurrent(speaks *bool) string {
	switch {
	case speaks == nil:
		return "not asked; leave --protocol out to learn whether it speaks " + session.CurrentRevision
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

// estimateTokens counts what clients hand a model of each tool, by a rule of
// thumb: a token for four ASCII characters, or for any other one.
func estimateTokens(tools session.Listing) int {
	const asciiPerToken = 4
	weight := 0
	for _, tool := range tools.Items {
		parameters := jsontext.Compact(InputSchema(tool.Definition).Raw)
		for _, r := range tool.Name + tool.Definition.Get("description").Str + parameters {
			if r < utf8.RuneSelf {
				weight++
			} else {
				weight += asciiPerToken
			}
		}
	}
	return (weight + asciiPerToken - 1) / asciiPerToken
}
