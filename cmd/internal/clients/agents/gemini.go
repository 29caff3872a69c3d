package agents

import (
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/jsontext"
)

func geminiCLI() *Agent {
	return &Agent{
		ID:           "gemini-cli",
		Client:       clients.GeminiCLI,
		Version:      "0.72.0",
		Revision:     "2025-11-25",
		ClientInfo:   `{"name":"gemini-cli-mcp-client","version":"0.72.0"}`,
		Capabilities: `{"roots":{"listChanged":true}}`,
		StartWait:    10 * time.Minute,
		LastPage:     1,
		Inherits:     geminiInherits,
		Result:       geminiResult,
		refusal:      geminiRefusal,
		view:         geminiView,
		// These are of /mcp auth. The login that oauth.enabled starts on a 401 takes another way.
		LoginStops: []Obstacle{
			OtherResource, NoIssuer, NoIssuerMetadata, OtherIssuer, NoRegistration, OnlyMetadataDocuments, NeedsDPoP,
		},
	}
}

const (
	geminiMaxName = 63
	geminiNameEnd = 30 // what is kept of each end of a longer name
	// geminiParameter is added to every tool.
	geminiParameter = "wait_for_previous"
)

func geminiSDK() typeScriptSDK { return typeScriptSDK{refusesConstructor: true} }

func geminiRefusal(pages []*jsontext.Node) *Drop {
	if len(pages) == 0 {
		return nil
	}
	return geminiSDK().refusal(pages[0])
}

func geminiView(server string, pages []*jsontext.Node) View {
	if len(pages) == 0 {
		return View{}
	}
	var view View
	for _, tool := range toolsOf(pages[:1]) {
		if tool.Get("name").Str() != "" {
			view.Tools = append(view.Tools, geminiTool(server, tool))
			continue
		}
		view.Dropped = append(view.Dropped, Drop{Change: Change{
			Rule:    "name-empty",
			Path:    "/name",
			Message: "a tool with an empty name is left out",
			Fix:     "Give the tool a name.",
			IsLoss:  true,
		}})
	}
	keepLastOfEachName(&view)
	view.dropPages(pages[1:], "only the first page of tools/list is fetched", "List all tools on one page.")
	return view
}

func geminiTool(server string, definition *jsontext.Node) Tool {
	source := definition.Get("name").Str()
	name, changes := geminiName(server, source)
	w := jsWriter{root: schemaPath, members: geminiMembers}
	w.write(definition.Get("inputSchema"))
	return Tool{
		Source:      source,
		Definition:  definition.Text(),
		Name:        name,
		Description: definition.Get("description").Str(),
		InputSchema: w.out.String(),
		Changes:     slices.Concat(changes, w.changes, sdkTaskChanges(definition)),
	}
}

func geminiName(server, source string) (string, []Change) {
	var changes []Change
	safe := jsSafeName(source, "_-.:")
	if safe != source {
		changes = append(changes, nameRewritten())
	}
	name := server + "_"
	if !strings.HasPrefix(name, "mcp_") {
		name = "mcp_" + name
	}
	name = jsSafeName(name, "_-.:") + safe
	if len(name) <= geminiMaxName {
		return name, changes
	}
	return name[:geminiNameEnd] + "..." + name[len(name)-geminiNameEnd:], append(changes, Change{
		Rule:    "name-cut",
		Path:    "/name",
		Message: "with its prefix the name is over 63 characters, so only the first and last 30 are kept",
		Fix:     "Shorten the name of the tool, or of the server.",
		IsLoss:  true,
	})
}

// geminiMembers rewrites one object of an inputSchema. Gemini CLI does not tell schemas
// from data, so a default or an example is rewritten too.
func geminiMembers(w *jsWriter, object *jsontext.Node) []*jsontext.Node {
	members := sdkMembers(w, object)
	if other := geminiNullable(object.Get("type")); other != nil {
		members = jsSet(members, jsMember("type", other.Text()))
		members = jsSet(members, jsMember("nullable", "true"))
		w.note(Change{
			Rule:    "schema-rewritten",
			Message: `a type that is paired with "null" becomes that type with "nullable": true`,
			Fix:     `To keep it as written, use anyOf with {"type":"null"}.`,
		}, "type")
	}
	if len(w.steps) == 0 && object.Get("properties") == nil {
		return append(members, jsMember("properties", "{}"))
	}
	if len(w.steps) == 1 && w.steps[0] == "properties" && object.Get(geminiParameter) != nil {
		w.note(Change{
			Rule:    "property-name",
			Message: "a parameter called " + geminiParameter + " is replaced by the client's own",
			Fix:     "Give it another name.",
			IsLoss:  true,
		}, geminiParameter)
		return slices.DeleteFunc(members, func(member *jsontext.Node) bool { return member.Name == geminiParameter })
	}
	return members
}

// geminiNullable returns the other of two types where one is "null", or else nil.
func geminiNullable(keyword *jsontext.Node) *jsontext.Node {
	types := keyword.Elements()
	if len(types) != 2 {
		return nil
	}
	at := slices.IndexFunc(types, func(each *jsontext.Node) bool { return each.Str() == "null" })
	if at < 0 || types[1-at].Kind() != jsontext.KindString {
		return nil
	}
	return types[1-at]
}
