package diagnosis

import "github.com/tidwall/gjson"

// Offer is what a server puts before a model.
type Offer struct {
	Server       string // as the client's config calls it
	OwnName      string // its title, or else its name, as it announces them
	Instructions string
	Pages        []string // the results of tools/list, as JSON text
	// These hold one definition each, as JSON text.
	Prompts, Resources, Templates []string
}

// tools returns the definitions on every page.
func (o Offer) tools() []gjson.Result {
	var tools []gjson.Result
	for _, page := range o.Pages {
		tools = append(tools, gjson.Get(page, "tools").Array()...)
	}
	return tools
}
