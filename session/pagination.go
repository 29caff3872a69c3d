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

// emptyCursor is a valid cursor, but some servers mean "no more pages" by it.
const emptyCursor = `""`

// pages is what has been read of a catalog.
type pages struct {
	first    string // the first result
	entries  []gjson.Result
	count    int  // of requests that were answered
	circular bool // a cursor came twice
}

// readPages follows nextCursor to the end of a catalog.
func (s *Session) readPages(ctx context.Context, catalog Catalog) (pages, error) {
	var (
		method = catalog.method()
		all    pages
		size   int
		cursor string // as JSON text; "" for the first page
		seen   = map[string]bool{}
	)
	for {
		params := jsonrpc.Object{}
		if cursor != "" {
			params.Set("cursor", cursor)
		}
		result, err := s.request(ctx, method, params)
		switch {
		case all.count == 0 && s.lacksCatalog(catalog, err):
			return all, nil
		case cursor == emptyCursor && hasCode(err, jsonrpc.CodeInvalidParams):
			const format = "%s gave an empty nextCursor and then refused it; the last page must leave it out"
			s.fault(topic.Cursor, fmt.Sprintf(format, method))
			all.count++
			return all, nil
		case err != nil:
			return pages{}, err
		}

		next := nextCursor(result)
		if next != "" {
			// A slice would keep its whole message in memory, which size does not count.
			result.Raw = strings.Clone(result.Raw)
			next = strings.Clone(next)
		}
		entries, err := s.pageEntries(result, catalog, maxEntries-len(all.entries))
		if err != nil {
			return pages{}, err
		}
		if all.count == 0 {
			all.first = result.Raw
		}
		all.count++
		size += len(result.Raw)

		if seen[next] {
			const format = "%s repeats nextCursor %s; stopped there, and dropped the repeated page"
			s.fault(topic.Cursor, fmt.Sprintf(format, method, next))
			all.entries = append(all.entries, withoutSeen(entries, all.entries, catalog.key())...)
			all.circular = cursor != emptyCursor || next != emptyCursor
			return all, nil
		}
		all.entries = append(all.entries, entries...)
		switch {
		case next == "":
			return all, nil
		case all.count >= maxPages:
			return pages{}, fmt.Errorf("%s goes on past the limit of %d pages", method, maxPages)
		case size > maxListBytes:
			return pages{}, fmt.Errorf("%s goes on past the limit of %d MiB", method, maxListBytes>>20)
		}
		seen[next] = true
		cursor = next
	}
}

// lacksCatalog reports whether err only says that the server has no such list.
// Templates are optional even for a server that declares resources.
func (s *Session) lacksCatalog(catalog Catalog, err error) bool {
	optional := !s.Offers(catalog) || catalog == ResourceTemplates
	return optional && hasCode(err, jsonrpc.CodeMethodNotFound)
}

// nextCursor returns a page's cursor as JSON text, or "" on the last page.
func nextCursor(result gjson.Result) string {
	cursor := result.Get("nextCursor")
	if cursor.Type == gjson.Null {
		return ""
	}
	return cursor.Raw
}

// pageEntries returns the entries of one page, which has room for so many.
func (s *Session) pageEntries(result gjson.Result, catalog Catalog, room int) ([]gjson.Result, error) {
	method := catalog.method()
	list := s.dropRepeatedKeys(result).Get(string(catalog))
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
		message := fmt.Sprintf("the result of %s has no %s array; taken as empty", method, catalog)
		s.fault(topic.NullList(string(catalog)), message)
		return nil, nil
	}
	return nil, badResult("the result of %s must be an object with a %s array", method, catalog)
}

// withoutSeen compares by key, since the rest of an entry may change between requests.
func withoutSeen(page, seen []gjson.Result, key string) []gjson.Result {
	known := make(map[string]bool, len(seen))
	for _, entry := range seen {
		known[entry.Get(key).Str] = true
	}
	return slices.DeleteFunc(page, func(entry gjson.Result) bool { return known[entry.Get(key).Str] })
}
