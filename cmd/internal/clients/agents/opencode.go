package agents

import (
	"cmp"
	"slices"
	"time"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/jsontext"
)

// openCode is OpenCode with an OpenAI-compatible provider. For OpenAI's own provider, and
// for Gemini and Kimi models, it rewrites schemas further.
func openCode() *Agent {
	return &Agent{
		ID:           "opencode",
		Client:       clients.OpenCode,
		Version:      "1.19.5",
		Revision:     "2025-11-25",
		ClientInfo:   `{"name":"opencode","version":"1.19.5"}`,
		Capabilities: `{"roots":{}}`,
		StartWait:    30 * time.Second,
		Inherits:     func(string, string) bool { return true },
		Result:       openCodeResult,
		refusal:      openCodeRefusal,
		view:         openCodeView,
		LoginStops: []Obstacle{
			Forbidden, BrokenMetadataLink, OtherResource, NoIssuer, NoIssuerMetadata,
			NoS256, NoRegistration, OnlyMetadataDocuments, NeedsDPoP,
		},
	}
}

const openCodeMaxPages = 1000

func openCodeView(server string, pages []*jsontext.Node) View {
	var view View
	for _, tool := range toolsOf(pages) {
		view.Tools = append(view.Tools, openCodeTool(server, tool))
	}
	keepLastOfEachName(&view)
	return view
}

func openCodeRefusal(pages []*jsontext.Node) *Drop {
	cursors := map[string]bool{}
	for i, page := range pages {
		isLast := i == len(pages)-1
		refusal := cmp.Or(openCodePageRefusal(page), openCodeCursorRefusal(page.Get("nextCursor"), cursors, isLast))
		if refusal != nil {
			return refusal
		}
	}
	return nil
}

// openCodePageRefusal returns why a page is refused, or nil. The SDK checks the page, and then
// compiles each outputSchema. If it fails over the shape of an outputSchema or over a
// reference, OpenCode asks again and ignores them all. Any other failure stands.
func openCodePageRefusal(page *jsontext.Node) *Drop {
	if (typeScriptSDK{}).refusal(page) != nil {
		return typeScriptSDK{skipsOutputSchema: true}.refusal(page)
	}
	for _, tool := range page.Get("tools").Elements() {
		fault, isReference := ajv{}.compile(tool.Get("outputSchema"))
		if isReference {
			return nil
		}
		if fault != nil {
			path := "/outputSchema" + fault.path
			return listRefusal(tool.Get("name").Str(), path, path[1:], fault)
		}
	}
	return nil
}

// openCodeCursorRefusal adds a page's cursor to those seen, and says if the paging never ends.
func openCodeCursorRefusal(cursor *jsontext.Node, seen map[string]bool, isLast bool) *Drop {
	if cursor == nil {
		return nil
	}
	fault := &shapeFault{fix: "Leave nextCursor out of the last page."}
	switch {
	case seen[cursor.Str()]:
		fault.problem = "comes twice"
	case cursor.Str() == "" && isLast:
		// It sends the empty cursor back, for which a server gives its first page again.
		fault.problem = "is empty, which starts the list again"
	case len(seen)+1 == openCodeMaxPages:
		fault = &shapeFault{problem: "leads to more than 1,000 pages", fix: "Put more tools on a page."}
	default:
		seen[cursor.Str()] = true
		return nil
	}
	return listRefusal("", "", "the list's nextCursor", fault)
}

func openCodeTool(server string, definition *jsontext.Node) Tool {
	source := definition.Get("name").Str()
	safe := jsSafeName(source, "_-")
	var changes []Change
	if safe != source {
		changes = append(changes, nameRewritten())
	}
	w := jsWriter{root: schemaPath, members: openCodeMembers}
	w.write(definition.Get("inputSchema"))
	return Tool{
		Source:      source,
		Definition:  definition.Text(),
		Name:        jsSafeName(server, "_-") + "_" + safe,
		Description: definition.Get("description").Str(),
		InputSchema: w.out.String(),
		Changes:     slices.Concat(changes, w.changes, sdkTaskChanges(definition)),
	}
}

// openCodeMembers closes the root of an inputSchema. That is done to every tool, so it is
// a change only where it forbids arguments that the server describes.
func openCodeMembers(w *jsWriter, object *jsontext.Node) []*jsontext.Node {
	members := sdkMembers(w, object)
	if len(w.steps) > 0 {
		return members
	}
	if more := object.Get("additionalProperties"); more != nil && more.Text() != "false" {
		w.note(Change{
			Rule:    "schema-rewritten",
			Message: "additionalProperties at the root becomes false",
			Fix:     "Name each argument in properties, or take the free ones in a nested object.",
			IsLoss:  len(more.Members()) > 0 || len(object.Get("properties").Members()) == 0,
		}, "additionalProperties")
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		if openCodeForbidsBranch(object, keyword) {
			w.note(Change{
				Rule:    "root-union",
				Message: "the root gets additionalProperties: false, which forbids the properties of its branches",
				Fix:     "Name each argument in the root's properties.",
				IsLoss:  true,
			}, keyword)
		}
	}
	if object.Get("properties") == nil {
		members = append(members, jsMember("properties", "{}"))
	}
	return jsSet(members, jsMember("additionalProperties", "false"))
}

// openCodeForbidsBranch reports whether closing the root forbids a property of a branch.
func openCodeForbidsBranch(root *jsontext.Node, keyword string) bool {
	if root.Get("additionalProperties").Text() == "false" {
		return false
	}
	named := root.Get("properties")
	isUnnamed := func(property *jsontext.Node) bool { return named.Get(property.Name) == nil }
	return slices.ContainsFunc(root.Get(keyword).Elements(), func(branch *jsontext.Node) bool {
		isOnlyPlace := branch.Get("$ref") != nil && len(named.Members()) == 0
		return isOnlyPlace || slices.ContainsFunc(branch.Get("properties").Members(), isUnnamed)
	})
}
