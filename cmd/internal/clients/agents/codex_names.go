package agents

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// codexMaxName counts the namespace, two underscores and the tool's name.
const codexMaxName = 128

// codexNames returns each tool with its names and what was done to them, by the server's name for it.
func codexNames(server string, definitions []*jsontext.Node) map[string]Tool {
	namespace := codexSafeName(server)
	if !strings.HasPrefix(namespace, "mcp__") {
		namespace = "mcp__" + namespace
	}
	safeNames := map[string]string{}
	sharers := map[string]int{}
	for _, definition := range definitions {
		if source := definition.Get("name").Str(); safeNames[source] == "" {
			safeNames[source] = codexSafeName(source)
			sharers[safeNames[source]]++
		}
	}

	tools := map[string]Tool{}
	taken := map[string]bool{}
	// The order matters where one tool's name is what another's becomes.
	for _, source := range slices.Sorted(maps.Keys(safeNames)) {
		tool := Tool{Source: source}
		note := func(rule, message, fix string) {
			tool.Changes = append(tool.Changes, Change{Rule: rule, Path: "/name", Message: message, Fix: fix})
		}
		identity := server + "\x00" + server + "\x00\x00" + source + "\x00" + source
		name := safeNames[source]
		if name != source {
			tool.Changes = append(tool.Changes, nameRewritten())
		}
		collides := sharers[name] > 1
		if collides {
			name += codexHash(identity)
		}
		tool.Name = namespace + "__" + name
		if collides || taken[tool.Name] {
			note("name-collision", "the name would be another tool's too, so a hash is added",
				"Make the names differ in a letter or a digit.")
		}
		if len(tool.Name) > codexMaxName {
			note("name-cut", "the name is cut to 128 characters with its prefix, and ends in a hash",
				"Shorten the name of the tool or of the server.")
		}
		for try := 0; len(tool.Name) > codexMaxName || taken[tool.Name]; try++ {
			hash := codexHash(identity)
			if try > 0 {
				hash = codexHash(identity + "\x00" + strconv.Itoa(try))
			}
			tool.Name = codexFitName(namespace, name, hash)
		}
		taken[tool.Name] = true
		tools[source] = tool
	}
	return tools
}

// codexSafeName puts one _ for each odd character, however many UTF-16 units that has.
func codexSafeName(name string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name), "_")
}

func codexHash(identity string) string {
	sum := sha1.Sum([]byte(identity))
	return "_" + hex.EncodeToString(sum[:6])
}

// codexFitName makes room for the hash, first in the name and then in the namespace.
func codexFitName(namespace, name, hash string) string {
	room := codexMaxName - len("__") - len(hash)
	namespace = namespace[:min(len(namespace), room)]
	return namespace + "__" + name[:min(len(name), room-len(namespace))] + hash
}
