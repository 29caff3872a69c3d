package present

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// summaryLines is how much of a description a listing shows on a terminal.
const summaryLines = 2

// Tools prints a server's tools.
func (p *Printer) Tools(server session.Server, tools session.Listing) error {
	return p.listing(server, tools, "tool", func(tool session.Item) {
		p.signature(tool.Name, InputSchema(tool.Definition).Parameters(), tool.Definition)
	})
}

// Prompts prints a server's prompts.
func (p *Printer) Prompts(server session.Server, prompts session.Listing) error {
	return p.listing(server, prompts, "prompt", func(prompt session.Item) {
		p.signature(prompt.Name, promptParameters(prompt.Definition), gjson.Result{})
	})
}

// Resources prints a server's resources and resource templates.
func (p *Printer) Resources(server session.Server, resources session.Listing) error {
	return p.listing(server, resources, "resource", func(item session.Item) {
		mark := ""
		if item.Definition.Get("uriTemplate").Exists() {
			mark = "  [template]"
		}
		style := p.out.Style
		facts := render.Line(resourceFacts(item.Definition))
		p.out.Println(style.Bold(render.Line(item.Name)), "  ", style.Cyan(facts), style.Yellow(mark))
	})
}

func resourceFacts(resource gjson.Result) string {
	sizeText := ""
	if size := resource.Get("size").Int(); size > 0 {
		sizeText = render.Size(int(size))
	}
	return joinKnown(resource.Get("name").Str, resource.Get("mimeType").Str, sizeText)
}

// listing prints a list in the form that the options ask for. For people, that is
// a header, each item's headline and description, and the total.
func (p *Printer) listing(
	server session.Server, listing session.Listing, noun string, headline func(session.Item),
) error {
	all := len(listing.Items)
	listing, err := p.filter(listing, noun)
	switch {
	case err != nil:
		return err
	case p.options.WantsJSON():
		return p.listingJSON(listing)
	case p.options.Names:
		for _, name := range SortedNames(listing) {
			p.out.Println(render.Line(name))
		}
		return nil
	case p.options.Brief:
		var lines []briefLine
		for _, i := range orderByName(listing.Items) {
			lines = append(lines, briefLine{listing.Items[i].Name, descriptionOf(listing.Items[i].Definition)})
		}
		p.brief(lines)
		return nil
	}
	p.out.Println(p.out.Style.Bold(ServerName(server)), p.out.Style.Dim(" (protocol "+server.Revision+")"), "\n")
	for _, i := range orderByName(listing.Items) {
		item := listing.Items[i]
		headline(item)
		if description := render.Prose(descriptionOf(item.Definition)); description != "" {
			p.out.Paragraph(indent, description, summaryLines)
		}
	}
	if len(listing.Items) > 0 {
		p.out.Println()
	}
	p.out.Println(countOf(len(listing.Items), all, noun))
	return nil
}

func (p *Printer) listingJSON(listing session.Listing) error {
	if p.options.Path != "" { // pages are merged as they came, for --json
		return p.JSON(jsonrpc.DropRepeatedKeys(listing.Result), Escaped)
	}
	return p.JSON(listing.Result, Escaped)
}

// orderByName sorts indexes, since a stable sort of the items is slow on a long list.
func orderByName(items []session.Item) []int {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	sorting.By(order, func(i, j int) int {
		return cmp.Or(strings.Compare(items[i].Name, items[j].Name), i-j)
	})
	return order
}

// ServerName returns a server's name and version, escaped.
func ServerName(server session.Server) string {
	return render.Line(strings.TrimSpace(cmp.Or(server.Name, "unnamed server") + " " + server.Version))
}

// SortedNames returns the names in a listing.
func SortedNames(listing session.Listing) []string {
	names := make([]string, len(listing.Items))
	for i, item := range listing.Items {
		names[i] = item.Name
	}
	slices.Sort(names)
	return names
}
