package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
	"mcpcall/session/transport"
)

// Limits on one list, so that a server with endless pages is refused.
const (
	maxPages     = 10_000
	maxEntries   = 1_000_000
	maxListBytes = transport.DefaultMaxMessage
)

// Catalog is one of a server's lists. Its value is the list's member in a result.
type Catalog string

// The catalogs.
const (
	Tools             Catalog = "tools"
	Prompts           Catalog = "prompts"
	Resources         Catalog = "resources"
	ResourceTemplates Catalog = "resourceTemplates"
)

// wire returns the method that lists c, the capability that promises it, and
// the member that identifies an item.
func (c Catalog) wire() (method, capability, key string) {
	switch c {
	case Resources:
		return "resources/list", "resources", "uri"
	case ResourceTemplates:
		return "resources/templates/list", "resources", "uriTemplate"
	}
	return string(c) + "/list", string(c), "name"
}

// Item is a tool, prompt, resource or resource template.
type Item struct {
	Name       string // the name of a tool or prompt, the URI of the others
	Definition gjson.Result
}

// Listing is every page of a catalog.
type Listing struct {
	Items      []Item // in the server's order
	Result     string // the result as the server sent it, with the pages merged
	Incomplete bool   // the pages went in a circle, so some may be missing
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
	_, capability, _ := catalog.wire()
	return s.offers(capability)
}

// Tool returns a tool's definition. It asks the server only if the tools have
// not been listed yet, or have changed since.
func (s *Session) Tool(ctx context.Context, name string) (definition gjson.Result, found bool, err error) {
	tools := s.lastTools.Load()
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

// List returns every page of a catalog. It is empty for a server that does not
// have that catalog.
func (s *Session) List(ctx context.Context, catalog Catalog) (Listing, error) {
	pages, err := s.readPages(ctx, catalog)
	if err != nil {
		return Listing{}, err
	}
	_, _, key := catalog.wire()
	listing := Listing{Result: pages.first, Incomplete: pages.circular, Items: make([]Item, 0, len(pages.entries))}
	kept := make([]string, 0, len(pages.entries))
	named := make(map[string]bool, len(pages.entries))
	for _, entry := range pages.entries {
		definition := s.asClientsRead(entry)
		item := Item{definition.Get(key).Str, definition}
		switch {
		case item.Name == "":
			s.fault(topic.NamelessItem(string(catalog)), fmt.Sprintf("skipped an entry of %s that has no %s", catalog, key))
		case catalog == Tools && !s.admitTool(item):
			continue
		default:
			if named[item.Name] {
				s.fault(topic.RepeatedItem(string(catalog)), fmt.Sprintf("the server lists %s more than once", item.Name))
			}
			named[item.Name] = true
			listing.Items = append(listing.Items, item)
		}
		kept = append(kept, entry.Raw)
	}
	if pages.count != 1 || len(kept) != len(pages.entries) {
		merged := slices.DeleteFunc(jsonrpc.ParseObject(pages.first), func(m jsonrpc.Member) bool { return m.Name == "nextCursor" })
		merged.Set(string(catalog), jsonArray(kept, func(raw string) string { return raw }))
		listing.Result = merged.String()
	}
	if catalog == Tools {
		s.lastTools.Store(&Listing{Items: slices.Clone(listing.Items)})
	}
	return listing, nil
}

// asClientsRead keeps the last of an object's members with one name. gjson would
// show the first, and so a description that no agent gets.
func (s *Session) asClientsRead(object gjson.Result) gjson.Result {
	members := jsonrpc.ParseObject(object.Raw)
	count := len(members)
	slices.Reverse(members)
	seen := map[string]bool{}
	members = slices.DeleteFunc(members, func(member jsonrpc.Member) bool {
		repeated := seen[member.Name]
		seen[member.Name] = true
		return repeated
	})
	if len(members) == count {
		return object
	}
	s.fault(topic.RepeatedKey, "the server's list has an object with the same key twice; the last counts, as in most clients")
	slices.Reverse(members)
	return gjson.Parse(members.String())
}

// admitTool warns of a tool's faults, and reports whether it may be listed.
func (s *Session) admitTool(tool Item) bool {
	schema := tool.Definition.Get("inputSchema")
	if !schema.IsObject() {
		s.fault(topic.NoSchema, fmt.Sprintf("tool %s has no inputSchema object", tool.Name))
	}
	if s.mirrorsParams() {
		if _, err := mirroredParams(schema); err != nil {
			s.fault(topic.InvalidHeaderMark(tool.Name), fmt.Sprintf("left out tool %s: %v", tool.Name, err))
			s.leftOut[tool.Name] = err
			return false
		}
		delete(s.leftOut, tool.Name)
	}
	return true
}

type pages struct {
	first    string // the first result
	entries  []gjson.Result
	count    int // of requests that were answered
	circular bool
}

func (s *Session) readPages(ctx context.Context, catalog Catalog) (pages, error) {
	method, _, key := catalog.wire()
	var (
		all     pages
		cursor  gjson.Result
		cursors = map[string]bool{}
		size    int
	)
	for {
		params := jsonrpc.Object{}
		if all.count > 0 {
			params.Set("cursor", cursor.Raw)
		}
		result, err := s.request(ctx, method, params)
		// An empty cursor is a cursor, but some servers mean "no more" by it.
		afterEmpty := cursor.Raw == `""`
		switch refused := (outcome{err: err}); {
		case all.count == 0 && refused.refusedWith(jsonrpc.CodeMethodNotFound) && (!s.Offers(catalog) || catalog == ResourceTemplates):
			return all, nil
		case afterEmpty && refused.refusedWith(jsonrpc.CodeInvalidParams):
			s.fault(topic.Cursor, method+" gave an empty nextCursor and then refused it; the last page must leave it out")
			all.count++
			return all, nil
		case err != nil:
			return pages{}, err
		}
		if cursor = result.Get("nextCursor"); cursor.Type != gjson.Null {
			// A copy, since what else its message held would escape the limit on size.
			result.Raw = strings.Clone(result.Raw)
			cursor = result.Get("nextCursor")
		}
		entries, err := s.pageEntries(result, catalog, maxEntries-len(all.entries))
		if err != nil {
			return pages{}, err
		}
		if all.count++; all.count == 1 {
			all.first = result.Raw
		}
		if cursors[cursor.Raw] {
			s.fault(topic.Cursor, fmt.Sprintf("%s repeats nextCursor %s; stopped there, and dropped the repeated page", method, cursor.Raw))
			entries = withoutSeen(entries, all.entries, key)
			all.circular = !afterEmpty || cursor.Raw != `""`
			cursor = gjson.Result{}
		}
		all.entries = append(all.entries, entries...)
		cursors[cursor.Raw] = true
		switch size += len(result.Raw); {
		case cursor.Type == gjson.Null:
			return all, nil
		case all.count >= maxPages:
			return pages{}, fmt.Errorf("%s goes on past the limit of %d pages", method, maxPages)
		case size > maxListBytes:
			return pages{}, fmt.Errorf("%s goes on past the limit of %d MiB", method, maxListBytes>>20)
		}
	}
}

func (s *Session) pageEntries(result gjson.Result, catalog Catalog, room int) ([]gjson.Result, error) {
	method, _, _ := catalog.wire()
	list := s.asClientsRead(result).Get(string(catalog))
	switch {
	case list.IsArray():
		var entries []gjson.Result
		for entry := range list.Values() {
			if len(entries) == room {
				return nil, fmt.Errorf("%s goes on past the limit of %d entries", method, maxEntries)
			}
			entries = append(entries, entry)
		}
		return entries, nil
	case list.Type == gjson.Null && (result.IsObject() || result.Type == gjson.Null):
		s.fault(topic.NullList(string(catalog)), fmt.Sprintf("the result of %s has no %s array; taken as empty", method, catalog))
		return nil, nil
	}
	return nil, fmt.Errorf("%w: the result of %s must be an object with a %s array", errBadResult, method, catalog)
}

// withoutSeen compares by key, since the rest of an entry may change between requests.
func withoutSeen(page, seen []gjson.Result, key string) []gjson.Result {
	known := make(map[string]bool, len(seen))
	for _, entry := range seen {
		known[entry.Get(key).Str] = true
	}
	return slices.DeleteFunc(page, func(entry gjson.Result) bool { return known[entry.Get(key).Str] })
}
