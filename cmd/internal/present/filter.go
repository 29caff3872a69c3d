package present

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// matches reports whether --grep finds something in any of texts.
func (p *Printer) matches(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return text != "" && p.options.Grep.MatchString(text) })
}

func noneMatch(count int, noun string) error {
	return failure.Refused(failure.NoMatch, "--grep matches no name or description among "+render.Count(count, noun)).
		WithHint("--brief in place of --grep lists them all, a line each")
}

// countOf returns "3 tools", or "3 of 9 tools" after --grep.
func countOf(shown, all int, noun string) string {
	if shown == all {
		return render.Count(all, noun)
	}
	return strconv.Itoa(shown) + " of " + render.Count(all, noun)
}

// filter returns what --grep keeps of a listing. Its JSON is also shortened for --brief.
func (p *Printer) filter(listing session.Listing, noun string) (session.Listing, error) {
	if p.options.Grep != nil {
		all := len(listing.Items)
		listing.Items = slices.DeleteFunc(slices.Clone(listing.Items), func(item session.Item) bool {
			get := item.Definition.Get
			return !p.matches(item.Name, get("name").Str, get("title").Str, get("description").Str)
		})
		if len(listing.Items) == 0 {
			return listing, noneMatch(all, noun)
		}
	}
	if p.options.WantsJSON() && (p.options.Grep != nil || p.options.Brief) {
		listing.Result = p.resultWithItems(listing, noun)
	}
	return listing, nil
}

// resultWithItems returns a listing's result with only its Items in the lists.
func (p *Printer) resultWithItems(listing session.Listing, noun string) string {
	texts := map[string]string{}
	for _, item := range listing.Items {
		texts[item.Original] = item.Original
		if p.options.Brief {
			texts[item.Original] = briefJSON(item.Definition)
		}
	}
	result := jsonrpc.ParseObject(listing.Result)
	for i, member := range result {
		if member.Name != noun+"s" && member.Name != noun+"Templates" {
			continue
		}
		var kept []string
		for entry := range gjson.Parse(member.Value).Values() {
			if text := texts[entry.Raw]; text != "" {
				kept = append(kept, text)
			}
		}
		result[i].Value = jsontext.Array(kept)
	}
	return result.String()
}

// filterView is filter for an agent's tools. It goes by either name of a tool.
func (p *Printer) filterView(view View) (View, error) {
	if p.options.Grep == nil {
		return view, nil
	}
	all := len(view.Tools) + len(view.Dropped)
	view.Tools = slices.DeleteFunc(slices.Clone(view.Tools), func(tool agents.Tool) bool {
		return !p.matches(tool.Name, tool.Source, tool.Description)
	})
	view.Dropped = slices.DeleteFunc(slices.Clone(view.Dropped), func(drop agents.Drop) bool {
		return !p.matches(drop.Source)
	})
	if len(view.Tools)+len(view.Dropped) == 0 && view.Refusal == nil {
		return view, noneMatch(all, "tool")
	}
	return view, nil
}

// briefLine is one item of a listing under --brief.
type briefLine struct{ name, description string }

// brief prints each name, with the start of its description in a second column.
func (p *Printer) brief(lines []briefLine) {
	const maxNameColumn = 50 // so that one long name does not push every description away
	column := 0
	for _, line := range lines {
		if width := render.Width(render.Line(line.name)); width <= maxNameColumn {
			column = max(column, width)
		}
	}
	for _, line := range lines {
		name := render.Line(line.name)
		summary := render.Prose(firstSentence(line.description))
		rest := strings.TrimRight(render.Pad(name, column)[len(name):]+"  "+summary, " ")
		if p.out.Terminal {
			rest = render.Truncate(rest, max(1, p.out.Columns-render.Width(name)))
		}
		p.out.Println(p.out.Style.Bold(name), rest)
	}
}

func briefJSON(definition gjson.Result) string {
	object := slices.DeleteFunc(jsonrpc.ParseObject(definition.Raw), func(member jsonrpc.Member) bool {
		return member.Name != "name" && member.Name != "uri" && member.Name != "uriTemplate"
	})
	object.Set("description", jsonrpc.Quote(firstSentence(descriptionOf(definition))))
	return object.String()
}

func descriptionOf(definition gjson.Result) string {
	return cmp.Or(definition.Get("description").Str, definition.Get("title").Str)
}

// firstSentence ends at a blank line, or at a full stop that a capital follows.
func firstSentence(text string) string {
	var words []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		if strings.TrimSpace(line) == "" {
			break
		}
		words = append(words, strings.Fields(line)...)
	}
	for i := 1; i < len(words); i++ {
		isAbbreviation := strings.HasSuffix(words[i-1], "e.g.") || strings.HasSuffix(words[i-1], "i.e.")
		if strings.HasSuffix(words[i-1], ".") && !isAbbreviation && words[i][0] >= 'A' && words[i][0] <= 'Z' {
			words = words[:i]
		}
	}
	sentence, _, isCut := strings.Cut(strings.Join(words, " "), "。")
	if isCut {
		return sentence + "。"
	}
	return sentence
}
