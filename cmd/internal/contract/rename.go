package contract

import (
	"strings"
	"unicode"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// traits are the texts that may stay the same through a renaming, the most
// reliable first. An empty one is ignored.
type traits [5]string

func traitsOf(each definition, key string) traits {
	tree := jsontext.Parse(each.text)
	var rest, parameters strings.Builder
	for _, field := range tree.Members() {
		if field.Name != key {
			rest.WriteString(jsonrpc.Quote(field.Name))
			rest.WriteString(field.Text())
		}
	}
	for _, parameter := range tree.Get("inputSchema").Get("properties").Members() {
		parameters.WriteString(jsonrpc.Quote(parameter.Name))
	}
	for _, argument := range tree.Get("arguments").Elements() {
		parameters.WriteString(argument.Get("name").Text())
	}
	description := tree.Get("description").Str()
	if description == "" && parameters.Len() == 0 {
		rest.Reset() // bare definitions are all alike
	}
	title := tree.Get("title").Str()
	return traits{looseName(each.name), rest.String(), description, title, parameters.String()}
}

// looseName is the same for read_file, readFile and read-file.
func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// renames guesses, by the index of each removed definition, its new name.
func renames(removed, added []definition, key string) map[int]string {
	if len(removed) == 0 || len(added) == 0 {
		return nil
	}
	all := func(definitions []definition) []traits {
		found := make([]traits, len(definitions))
		for i, each := range definitions {
			found[i] = traitsOf(each, key)
		}
		return found
	}
	names := map[int]string{}
	for from, to := range matchByTraits(all(removed), all(added)) {
		names[from] = added[to].name
	}
	return names
}

// matchByTraits pairs the indexes of two items that share a trait which no
// other item on either side has. Looking traits up, rather than scoring pairs,
// keeps the time linear.
// It empties the traits of those that it pairs.
func matchByTraits(before, after []traits) map[int]int {
	const shared = -1
	owners := func(side []traits, trait int) map[string]int {
		owner := map[string]int{}
		for i := range side {
			if _, taken := owner[side[i][trait]]; taken {
				owner[side[i][trait]] = shared
			} else if side[i][trait] != "" {
				owner[side[i][trait]] = i
			}
		}
		return owner
	}
	pairs := map[int]int{}
	for trait := range len(traits{}) {
		candidates := owners(after, trait)
		for value, from := range owners(before, trait) {
			if to, found := candidates[value]; found && from != shared && to != shared {
				pairs[from] = to
				before[from], after[to] = traits{}, traits{}
			}
		}
	}
	return pairs
}
