package agents

import (
	"cmp"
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
		StartWait:    startWaitOf(clients.ClaudeCode, 30*time.Second),
		LastPage:     claudeMaxPages,
		Inherits:     func(name, _ string) bool { return !strings.HasPrefix(name, "OTEL_") },
		Result:       claudeResult,
		nameRefusal:  claudeServerRefusal,
		refusal:      claudeRefusal,
		view:         claudeView,
		// It follows a challenge's link only once it has tried to connect, which these take for granted.
		LoginStops: []Obstacle{
			BrokenMetadataLink, OtherResource, NoIssuer, NoIssuerMetadata, NoS256, NoRegistration, NeedsDPoP,
		},
	}
}

// claudeListing is a view in the making.
type claudeListing struct {
	View
	server, prefix string
	taken          map[string]bool // the model's names
	isModern       bool
}

// claudePages returns the pages that are fetched.
func claudePages(pages []*jsontext.Node) []*jsontext.Node {
	cursors := map[string]bool{"": true}
	for i, page := range pages {
		cursor := page.Get("nextCursor").Str()
		if cursors[cursor] || i+1 == claudeMaxPages {
			return pages[:i+1]
		}
		cursors[cursor] = true
	}
	return pages
}

func claudeView(server string, pages []*jsontext.Node) View {
	listing := claudeListing{server: server, prefix: claudePrefix(server), taken: map[string]bool{}}
	fetched := claudePages(pages)
	for _, page := range fetched {
		listing.addPage(page)
	}
	listing.dropPages(pages[len(fetched):],
		"its page is never fetched: paging ends after 20 pages, and at an empty or repeated cursor",
		"List the tools on fewer pages, each with a cursor of its own.")
	return listing.View
}

func claudeRefusal(pages []*jsontext.Node) *Drop {
	var refusal *Drop
	for _, page := range claudePages(pages) {
		refusal = cmp.Or(refusal, claudePageRefusal(page))
	}
	return refusal
}

func claudePageRefusal(page *jsontext.Node) *Drop {
	if fault := claudePageShape()(page); fault != nil {
		return listRefusal("", "", strings.TrimSpace("the list's "+strings.TrimPrefix(fault.path, "/")), fault)
	}
	shape := claudeToolShape(claudeIsModern(page))
	tools := page.Get("tools").Elements()
	if len(tools) == 0 || slices.ContainsFunc(tools, func(tool *jsontext.Node) bool { return shape(tool) == nil }) {
		return nil
	}
	const effect = "the whole list is refused, because a page has no valid tool; in its first"
	return &Drop{Source: tools[0].Get("name").Str(), Change: claudeFaultChange("list-refused", effect, shape(tools[0]))}
}

// claudeIsModern reports whether a result is of 2026-07-28.
func claudeIsModern(page *jsontext.Node) bool { return page.Get("resultType") != nil }

func claudeServerRefusal(server string) *Drop {
	reserved := []string{"workspace", "computer-use", "claude-in-chrome", "Claude Browser", "Claude Preview"}
	if !slices.Contains(reserved, server) {
		return nil
	}
	return &Drop{Change: Change{
		Rule:    "server-name",
		Message: "the server is not started, because its name is reserved",
		Fix:     "Give the server another name.",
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

func (l *claudeListing) addPage(page *jsontext.Node) {
	l.isModern = claudeIsModern(page)
	shape := claudeToolShape(l.isModern)
	for _, tool := range page.Get("tools").Elements() {
		source := tool.Get("name").Str()
		fault := shape(tool)
		if fault == nil {
			l.add(source, tool)
			continue
		}
		cause := claudeFaultChange("tool-invalid", "the definition is not valid", fault)
		l.Dropped = append(l.Dropped, Drop{Source: source, Change: cause})
	}
}

// add takes a definition that has the right shape.
func (l *claudeListing) add(source string, definition *jsontext.Node) {
	tool := Tool{Source: source, Definition: definition.Text()}
	drop := l.convert(&tool, definition)
	if drop == nil {
		l.Tools = append(l.Tools, tool)
		return
	}
	drop.IsLoss = *drop != *appOnly()
	l.Dropped = append(l.Dropped, Drop{Source: source, Change: *drop})
}

// convert fills in tool, or returns why it is dropped. The order matters: a tool with a
// bad schema leaves its name to a later one, and a hidden tool does not.
func (l *claudeListing) convert(tool *Tool, definition *jsontext.Node) *Change {
	name, _ := claudeClean(definition.Get("name"), "/name")
	tool.Name = l.prefix + jsSafeName(name.Str(), "_-")
	if tool.Name != l.prefix+tool.Source {
		tool.Changes = append(tool.Changes, nameRewritten())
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
			Fix:     "Give the server another name.",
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
	return appOnly()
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
