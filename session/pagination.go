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
	first    string   // the first result, as it came
	results  []string // all of them, for reading
	entries  []Result
	count    int  // of requests that were answered
	circular bool // a cursor came twice
}

// readPages follows nextCursor to the end of a catalog. With an error it returns what it has read.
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
			return all, err
		}

		next := nextCursor(result.Result)
		if next != "" {
			// A slice would keep its whole message in memory, which size does not count.
			result = result.clone()
			next = strings.Clone(next)
		}
		entries, err := s.pageEntries(result, catalog, maxEntries-len(all.entries))
		if err != nil {
			return all, err
		}
		if all.count == 0 {
			all.first = result.Original
		}
		all.results = append(all.results, result.Raw)
		all.count++
		size += len(result.Original)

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
			return all, fmt.Errorf("%s goes on past the limit of %d pages", method, maxPages)
		case size > maxListBytes:
			return all, fmt.Errorf("%s goes on past the limit of %d MiB", method, maxListBytes>>20)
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
func (s *Session) pageEntries(result Result, catalog Catalog, room int) ([]Result, error) {
	method := catalog.method()
	list := result.Get(string(catalog))
	switch {
	case list.IsArray():
		var entries []Result
		for entry := range list.Values() {
			if len(entries) == room {
				return nil, fmt.Errorf("%s goes on past the limit of %d entries", method, maxEntries)
			}
			entries = append(entries, Result{entry, entry.Raw})
		}
		if result.Original != result.Raw {
			restoreOriginals(entries, jsonrpc.ParseObject(result.Original).Get(string(catalog)))
		}
		return entries, nil
	case list.Type == gjson.Null && (result.IsObject() || result.Type == gjson.Null):
		message := fmt.Sprintf("the result of %s has no %s array; taken as empty", method, catalog)
		s.fault(topic.NullList(string(catalog)), message)
		return nil, nil
	}
	return nil, badResult("the result of %s must be an object with a %s array", method, catalog)
}

// restoreOriginals gives each entry its text in the list as that came.
func restoreOriginals(entries []Result, list string) {
	i := 0
	for original := range gjson.Parse(list).Values() {
		entries[i].Original = original.Raw
		i++
	}
}

// clone returns a result that shares no memory with its message.
func (r Result) clone() Result {
	isOneText := r.Original == r.Raw
	r.Raw = strings.Clone(r.Raw)
	if isOneText {
		r.Original = r.Raw
	} else {
		r.Original = strings.Clone(r.Original)
	}
	return r
}

// withoutSeen compares by key, since the rest of an entry may change between requests.
func withoutSeen(page, seen []Result, key string) []Result {
	known := make(map[string]bool, len(seen))
	for _, entry := range seen {
		known[entry.Get(key).Str] = true
	}
	return slices.DeleteFunc(page, func(entry Result) bool { return known[entry.Get(key).Str] })
}
