package agents

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/jsontext"
)

const (
	claudeMaxPages = 20
	// In UTF-16 units.
	claudeMaxName        = 128
	claudeMaxDescription = 4096
)

func claudeCode() *Agent {
	return &Agent{
		ID:           "claude-code",
		Client:       clients.ClaudeCode,
		Version:      "2.1.358",
		Discovers:    true,
		Revision:     "2025-11-25",
		ClientInfo:   `{"name":"claude-code","title":"Claude Code","version":"2.1.358"}`,
		Capabilities: `{"roots":{"listChanged":true},"elicitation":{"form":{},"url":{}}}`,
		StartWait:    30 * time.Second,
		Inherits:     func(name, _ string) bool { return !strings.HasPrefix(name, "OTEL_") },
		View:         claudeView,
		Result:       claudeResult,
	}
}

// claudeListing is a view in the making.
type claudeListing struct {
	View
	server, prefix string
	taken          map[string]bool // the model's names
	isModern       bool
}

func claudeView(server string, pages []string) View {
	if refusal := claudeServerRefusal(server); refusal != nil {
		return refusedView(pages, refusal)
	}
	listing := claudeListing{server: server, prefix: claudePrefix(server), taken: map[string]bool{}}
	cursors := map[string]bool{"": true}
	for i, text := range pages {
		page := jsontext.ParseLazily(text)
		if refusal := listing.addPage(page); refusal != nil {
			return refusedView(pages, refusal)
		}
		cursor := page.Get("nextCursor").Str()
		if cursors[cursor] || i+1 == claudeMaxPages {
			listing.dropPages(pages[i+1:],
				"its page is never fetched: paging ends after 20 pages, and at an empty or repeated cursor",
				"List the tools on fewer pages, each with a cursor of its own.")
			break
		}
		cursors[cursor] = true
	}
	return listing.View
}

func claudeServerRefusal(server string) *Drop {
	reserved := []string{"workspace", "computer-use", "claude-in-chrome", "Claude Browser", "Claude Preview"}
	if !slices.Contains(reserved, server) {
		return nil
	}
	return &Drop{Change: Change{
		Rule:    "server-name",
		Message: "the server is not started, because its name is reserved",
		Fix:     "Give the server another name in the config file.",
		IsLoss:  true,
	}}
}

func claudePrefix(server string) string {
	safe := jsSafeName(server, "_-")
	if strings.HasPrefix(server, "claude.ai ") {
		safe = strings.Join(strings.FieldsFunc(safe, func(r rune) bool { return r == '_' }), "_")
	}
	return "mcp__" + safe + "__"
}

// addPage returns why the whole list is refused, or nil.
func (l *claudeListing) addPage(page *jsontext.Node) *Drop {
	if fault := claudePageShape()(page); fault != nil {
		return listRefusal("", "", strings.TrimSpace("the list's "+strings.TrimPrefix(fault.path, "/")), fault)
	}
	// Only a result of 2026-07-28 has a resultType.
	l.isModern = page.Get("resultType") != nil
	shape := claudeToolShape(l.isModern)
	tools := page.Get("tools").Elements()
	var invalid []Drop
	for _, tool := range tools {
		source := tool.Get("name").Str()
		fault := shape(tool)
		if fault == nil {
			l.add(source, tool)
			continue
		}
		drop := Drop{Source: source, Change: claudeFaultChange("tool-invalid", "the definition is not valid", fault)}
		invalid = append(invalid, drop)
		l.Dropped = append(l.Dropped, drop)
	}
	if len(tools) == 0 || len(invalid) < len(tools) {
		return nil
	}
	refusal := invalid[0]
	refusal.Rule = "list-refused"
	refusal.Message = "the whole list is refused, because a page has no valid tool; of its first, " + refusal.Message
	return &refusal
}

// add takes a definition that has the right shape.
func (l *claudeListing) add(source string, definition *jsontext.Node) {
	tool := Tool{Source: source}
	drop := l.convert(&tool, definition)
	if drop == nil {
		l.Tools = append(l.Tools, tool)
		return
	}
	drop.IsLoss = true
	l.Dropped = append(l.Dropped, Drop{Source: source, Change: *drop})
}

// convert fills in tool, or returns why it is dropped. The order matters: a tool with a
// bad schema leaves its name to a later one, and a hidden tool does not.
func (l *claudeListing) convert(tool *Tool, definition *jsontext.Node) *Change {
	name, _ := claudeClean(definition.Get("name"), "/name")
	tool.Name = l.prefix + jsSafeName(name.Str(), "_-")
	if tool.Name != l.prefix+tool.Source {
		tool.Changes = append(tool.Changes, Change{
			Rule:    "name-rewritten",
			Path:    "/name",
			Message: "characters of the name other than ASCII letters, digits, _ and - are replaced",
			Fix:     "Use only ASCII letters, digits, _ and - in the name.",
		})
	}
	noteLength, drop := claudeSetSchema(tool, definition.Get("inputSchema"))
	if drop != nil {
		return drop
	}
	if drop := l.claim(tool.Name); drop != nil {
		return drop
	}
	if drop := claudeHiding(definition); drop != nil {
		return drop
	}
	claudeSetDescription(tool, definition.Get("description"), claudeMaxDescription-noteLength)
	if l.isModern {
		tool.Changes = append(tool.Changes, claudeCallRefusal(definition)...)
	}
	return nil
}

// claim returns why a tool cannot have a name, or nil.
func (l *claudeListing) claim(name string) *Change {
	own := strings.TrimPrefix(name, l.prefix)
	switch {
	case len(name) > claudeMaxName:
		return &Change{
			Rule:    "name-too-long",
			Path:    "/name",
			Message: "the name is over 128 characters with its prefix, " + l.prefix,
			Fix:     "Shorten the tool's name, or the server's.",
		}
	case l.taken[name]:
		return &Change{
			Rule:    "name-collision",
			Path:    "/name",
			Message: "an earlier tool gets the same name",
			Fix:     "Give the tools names that differ in their ASCII letters or digits.",
		}
	case l.server == "ide" && own != "getDiagnostics" && own != "executeCode":
		return &Change{
			Rule:    "server-name",
			Message: "a server called ide keeps only the tools getDiagnostics and executeCode",
			Fix:     "Give the server another name in the config file.",
		}
	}
	l.taken[name] = true
	return nil
}

// claudeHiding returns a change for a tool that is meant only for an MCP app's own page.
func claudeHiding(definition *jsontext.Node) *Change {
	ui, _ := claudeClean(definition.Get("_meta").Get("ui"), "")
	visibility := ui.Get("visibility")
	isModel := func(audience *jsontext.Node) bool { return audience.Str() == "model" }
	isUnsaid := isAbsent(ui) || ui.Kind() == jsontext.KindObject && isAbsent(visibility)
	if isUnsaid || slices.ContainsFunc(visibility.Elements(), isModel) {
		return nil
	}
	return &Change{
		Rule:    "tool-hidden",
		Path:    "/_meta/ui",
		Message: `_meta.ui.visibility does not list "model"`,
		Fix:     `If the model is meant to call the tool, add "model" to that array.`,
	}
}

// claudeSetDescription keeps what fits into room, and never half a surrogate pair.
func claudeSetDescription(tool *Tool, description *jsontext.Node, room int) {
	description, changes := claudeClean(description, "/description")
	tool.Changes = append(tool.Changes, changes...)
	text := description.Str()
	tool.Description = jsHead(text, room)
	if !strings.HasPrefix(text, tool.Description) {
		tool.Description = jsHead(text, room-1)
	}
	if tool.Description != text {
		tool.Changes = append(tool.Changes, Change{
			Rule:    "description-cut",
			Path:    "/description",
			Message: "the description is cut at 4,096 characters, or at 16,384 when tool search loads it",
			Fix:     "Keep it to " + strconv.Itoa(max(room, 0)) + " characters, with what matters first.",
			IsLoss:  true,
		})
	}
}
