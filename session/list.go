package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// Catalog is one of a server's lists. Its value is the list's member in a result.
type Catalog string

// The catalogs.
const (
	Tools             Catalog = "tools"
	Prompts           Catalog = "prompts"
	Resources         Catalog = "resources"
	ResourceTemplates Catalog = "resourceTemplates"
	Skills            Catalog = "skills" // of the extension io.modelcontextprotocol/skills
)

// method returns the method that lists c.
func (c Catalog) method() string {
	if c == ResourceTemplates {
		return "resources/templates/list"
	}
	return string(c) + "/list"
}

// capability returns the capability by which a server declares c.
func (c Catalog) capability() string {
	switch c {
	case ResourceTemplates:
		return "resources"
	case Skills:
		return "extensions." + gjson.Escape(metaPrefix+"skills")
	}
	return string(c)
}

// key returns the member that identifies an item of c.
func (c Catalog) key() string {
	switch c {
	case Resources, Skills:
		return "uri"
	case ResourceTemplates:
		return "uriTemplate"
	}
	return "name"
}

// Item is a tool, prompt, resource, resource template or skill.
type Item struct {
	Name       string // the name of a tool or prompt, the URI of the others
	Definition gjson.Result
	Original   string // Definition as the server sent it, repeated keys included
}

// Listing is every page of a catalog.
type Listing struct {
	Items      []Item   // in the server's order
	Pages      []string // each result, in which a repeated key has only its last value
	Result     string   // the result as the server sent it, with the pages merged
	Incomplete bool     // a cursor came twice, so some pages may be missing
}

// Find returns the definition of the item called name.
func (l Listing) Find(name string) (gjson.Result, bool) {
	i := slices.IndexFunc(l.Items, func(item Item) bool { return item.Name == name })
	if i < 0 {
		return gjson.Result{}, false
	}
	return l.Items[i].Definition, true
}

// Offers reports whether the server declared the capability behind a catalog.
func (s *Session) Offers(catalog Catalog) bool {
	return s.offers(catalog.capability())
}

// Tool returns a tool's definition. It asks the server only if the tools have
// not been listed yet, or have changed since.
func (s *Session) Tool(ctx context.Context, name string) (definition gjson.Result, found bool, err error) {
	tools := s.cachedTools.Load()
	if tools == nil {
		listing, err := s.List(ctx, Tools)
		if err != nil {
			return gjson.Result{}, false, err
		}
		tools = &listing
	}
	definition, found = tools.Find(name)
	return definition, found, nil
}

// ListedTool is Tool for a caller that will not ask the server. The definition does
// not exist unless the tools have been listed, and have not changed since.
func (s *Session) ListedTool(name string) (definition gjson.Result) {
	if tools := s.cachedTools.Load(); tools != nil {
		definition, _ = tools.Find(name)
	}
	return definition
}

// List returns every page of a catalog. It is empty for a server that does not
// have that catalog. With an error it has only the Pages that came before.
func (s *Session) List(ctx context.Context, catalog Catalog) (Listing, error) {
	pages, err := s.readPages(ctx, catalog)
	if err != nil {
		return Listing{Pages: pages.results}, err
	}
	key := catalog.key()
	listing := Listing{
		Items:      make([]Item, 0, len(pages.entries)),
		Pages:      pages.results,
		Result:     pages.first,
		Incomplete: pages.circular,
	}
	kept := make([]string, 0, len(pages.entries))
	named := make(map[string]bool, len(pages.entries))
	for _, entry := range pages.entries {
		item := Item{Name: entry.Get(key).Str, Definition: entry.Result, Original: entry.Original}
		switch {
		case item.Name == "":
			message := fmt.Sprintf("skipped an entry of %s that has no %s", catalog, key)
			s.fault(topic.NamelessItem(string(catalog)), message)
		case catalog == Tools && !s.admitTool(item):
			continue
		default:
			if named[item.Name] {
				message := fmt.Sprintf("the server lists %s more than once", item.Name)
				s.fault(topic.RepeatedItem(string(catalog)), message)
			}
			named[item.Name] = true
			listing.Items = append(listing.Items, item)
		}
		kept = append(kept, entry.Original)
	}
	if pages.count != 1 || len(kept) != len(pages.entries) {
		listing.Result = mergedResult(pages.first, catalog, kept)
	}
	if catalog == Tools {
		s.cachedTools.Store(&Listing{Items: slices.Clone(listing.Items)})
	}
	return listing, nil
}

// mergedResult returns the first page's result with all the entries, and no cursor.
func mergedResult(first string, catalog Catalog, entries []string) string {
	isCursor := func(member jsonrpc.Member) bool { return member.Name == "nextCursor" }
	merged := slices.DeleteFunc(jsonrpc.ParseObject(first), isCursor)
	merged.Set(string(catalog), "["+strings.Join(entries, ",")+"]")
	return merged.String()
}

// admitTool warns of a tool's faults, and reports whether it may be listed.
func (s *Session) admitTool(tool Item) bool {
	schema := tool.Definition.Get("inputSchema")
	if !schema.IsObject() {
		s.fault(topic.NoSchema, fmt.Sprintf("tool %s has no inputSchema object", tool.Name))
	}
	if s.mirrorsParams() {
		if _, err := mirroredParams(schema); err != nil {
			message := fmt.Sprintf("left out tool %s: %v", tool.Name, err)
			s.fault(topic.InvalidHeaderMark(tool.Name), message)
			s.invalidTools[tool.Name] = err
			return false
		}
		delete(s.invalidTools, tool.Name)
	}
	return true
}
