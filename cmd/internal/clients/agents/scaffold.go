package agents

// scaffoldView stands in until each agent has its own. It is deleted at the merge.
func scaffoldView(server string, pages []string) View {
	var view View
	for _, tool := range toolsOf(pages) {
		name := tool.Get("name").Str
		view.Tools = append(view.Tools, Tool{
			Source:      name,
			Name:        server + "_" + name,
			Description: tool.Get("description").Str,
			InputSchema: tool.Get("inputSchema").Raw,
		})
	}
	return view
}
