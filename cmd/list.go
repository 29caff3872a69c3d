package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/session"
)

const (
	indent = "    "
	// summaryLines is how much of a description a listing shows on a terminal.
	summaryLines = 2
)

func (a *app) listTools(ctx context.Context, server *peer, options outputOptions) error {
	tools, err := server.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	server.dismiss()
	return a.printListing(server.Server(), tools, "tool", options, func(tool session.Item) {
		a.printSignature(tool.Name, inputSchema(tool.Definition).Parameters(), effectOf(tool.Definition))
	})
}

// printListing prints a catalog in the form that the options ask for. For
// people, that is a header, each item's headline and description, and the total.
func (a *app) printListing(server session.Server, listing session.Listing, noun string, options outputOptions, headline func(session.Item)) error {
	switch {
	case options.wantsJSON():
		return a.printJSON(listing.Result, options, escaped)
	case options.names:
		for _, name := range sortedNames(listing) {
			a.Println(render.Line(name))
		}
		return nil
	}
	a.Println(a.Style.Bold(serverName(server)), a.Style.Dim(" (protocol "+server.Revision+")"), "\n")
	// Positions, since a stable sort of the items themselves is slow on a long list.
	items := listing.Items
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(strings.Compare(items[i].Name, items[j].Name), i-j) })
	for _, i := range order {
		item := items[i]
		headline(item)
		if description := render.Prose(cmp.Or(item.Definition.Get("description").Str, item.Definition.Get("title").Str)); description != "" {
			a.Paragraph(indent, description, summaryLines)
		}
	}
	if len(items) > 0 {
		a.Println()
	}
	a.Println(render.Count(len(items), noun))
	return nil
}

func serverName(server session.Server) string {
	return render.Line(strings.TrimSpace(cmp.Or(server.Name, "unnamed server") + " " + server.Version))
}

func sortedNames(listing session.Listing) []string {
	names := make([]string, len(listing.Items))
	for i, item := range listing.Items {
		names[i] = item.Name
	}
	slices.Sort(names)
	return names
}

func inputSchema(tool gjson.Result) schema.Schema { return schema.New(tool.Get("inputSchema")) }

func signature(name string, tool gjson.Result) string {
	return name + "(" + strings.Join(inputSchema(tool).Parameters(), ", ") + ")"
}

// effect is what a tool says that it does to its world.
type effect string

const (
	readOnly    effect = "read-only"
	destructive effect = "destructive"
)

// effectOf follows the specification: destructiveHint matters only to a tool
// that writes, and is true unless denied. A tool with neither hint gets no
// mark, because it has said nothing.
func effectOf(tool gjson.Result) effect {
	hints := tool.Get("annotations")
	reads, destroys := hints.Get("readOnlyHint"), hints.Get("destructiveHint")
	switch {
	case reads.Type == gjson.True:
		return readOnly
	case destroys.Type == gjson.True, reads.Type == gjson.False && destroys.Type != gjson.False:
		return destructive
	}
	return ""
}

// printSignature prints name(parameters) and the mark on one line. Where a
// terminal is too narrow, the last parameters give way to their number.
func (a *app) printSignature(name string, parameters []string, does effect) {
	name = render.Line(name)
	mark, paint := "", a.Style.Green
	if does != "" {
		mark = "  [" + string(does) + "]"
	}
	if does == destructive {
		paint = a.Style.Red
	}
	list := render.Line(strings.Join(parameters, ", "))
	room := a.Columns - render.Width(name+"()"+mark)
	for shown := min(len(parameters)-1, a.Columns); a.Terminal && shown >= 0 && render.Width(list) > room; shown-- {
		list = render.Line(strings.Join(append(slices.Clip(parameters[:shown]), fmt.Sprintf("…+%d", len(parameters)-shown)), ", "))
	}
	a.Println(a.Style.Bold(name), "(", a.Style.Cyan(list), ")", paint(mark))
}
