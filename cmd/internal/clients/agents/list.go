package agents

import (
	"slices"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

const schemaPath = "/inputSchema"

func parsePages(pages []string) []*jsontext.Node {
	var parsed []*jsontext.Node
	for _, page := range pages {
		parsed = append(parsed, jsontext.Parse(page))
	}
	return parsed
}

// toolsOf returns the definitions on pages.
func toolsOf(pages []*jsontext.Node) []*jsontext.Node {
	var tools []*jsontext.Node
	for _, page := range pages {
		tools = append(tools, page.Get("tools").Elements()...)
	}
	return tools
}

// keepTools returns a page with only the tools whose names keep accepts.
func keepTools(page *jsontext.Node, keep func(name string) bool) *jsontext.Node {
	tools := page.Get("tools").Elements()
	var kept []string
	for _, tool := range tools {
		if keep(tool.Get("name").Str()) {
			kept = append(kept, tool.Text())
		}
	}
	if len(kept) == len(tools) {
		return page
	}
	members := jsonrpc.ParseObject(page.Text())
	members.Set("tools", jsontext.Array(kept))
	return jsontext.Parse(members.String())
}

// withoutRepeats is for a list that ends because a cursor comes twice. What its last page lists
// again is no second tool: an agent that gets so far keeps the first, and adds the new ones.
func withoutRepeats(pages []*jsontext.Node) []*jsontext.Node {
	if len(pages) < 2 {
		return pages
	}
	earlier, last := pages[:len(pages)-1], pages[len(pages)-1]
	cursor := last.Get("nextCursor").Text()
	hasCursor := func(page *jsontext.Node) bool { return page.Get("nextCursor").Text() == cursor }
	if !slices.ContainsFunc(earlier, hasCursor) {
		return pages
	}
	listed := map[string]bool{}
	for _, tool := range toolsOf(earlier) {
		listed[tool.Get("name").Str()] = true
	}
	return append(slices.Clip(earlier), keepTools(last, func(name string) bool { return !listed[name] }))
}

// nameRewritten reads the same for every agent, so that a report can have it once.
func nameRewritten() Change {
	return Change{
		Rule:    "name-rewritten",
		Path:    "/name",
		Message: "some characters of the name become _",
		Fix:     "To keep the name, use only ASCII letters, digits and _ in it.",
	}
}

// appOnly is no loss, since the server asks for it.
func appOnly() *Change {
	return &Change{
		Rule:    "app-only",
		Path:    "/_meta/ui/visibility",
		Message: `its visibility does not include "model"`,
		Fix:     `Add "model" to the visibility, unless only an app should call the tool.`,
	}
}

func listRefusal(source, path, subject string, fault *shapeFault) *Drop {
	return &Drop{Source: source, Change: Change{
		Rule:    "list-refused",
		Path:    path,
		Message: "the whole list is refused, because " + subject + " " + fault.problem,
		Fix:     fault.fix,
		IsLoss:  true,
	}}
}

// refusedView returns the view of an agent that refuses the list.
func refusedView(pages []*jsontext.Node, refusal *Drop) View {
	view := View{Refusal: refusal}
	for _, tool := range toolsOf(pages) {
		drop := Drop{Source: tool.Get("name").Str(), Change: refusal.Change}
		if drop.Source != refusal.Source {
			drop.Path = ""
		}
		view.Dropped = append(view.Dropped, drop)
	}
	return view
}

// dropPages drops the tools of pages that the agent never asks for.
func (v *View) dropPages(pages []*jsontext.Node, message, fix string) {
	change := Change{Rule: "later-page", Message: message, Fix: fix, IsLoss: true}
	for _, tool := range toolsOf(pages) {
		v.Dropped = append(v.Dropped, Drop{Source: tool.Get("name").Str(), Change: change})
	}
}

// keepLastOfEachName drops each tool whose name for the model a later one has too.
func keepLastOfEachName(view *View) {
	last := make(map[string]int, len(view.Tools))
	for i, tool := range view.Tools {
		last[tool.Name] = i
	}
	kept := view.Tools[:0]
	for i, tool := range view.Tools {
		if last[tool.Name] == i {
			kept = append(kept, tool)
			continue
		}
		view.Dropped = append(view.Dropped, Drop{Source: tool.Source, Change: Change{
			Rule:    "name-collision",
			Path:    "/name",
			Message: "a later tool gets the same name, and takes its place",
			Fix:     "Give the tools short names that differ in their letters or digits.",
			IsLoss:  true,
		}})
	}
	view.Tools = kept
}
