package lookup

import (
	"slices"

	"mcpcall/cmd/internal/config"
)

// DefinitionsOf returns a server as each file has it, also where they differ.
func (s Selection) DefinitionsOf(server string) []config.Entry {
	isOther := func(entry config.Entry) bool { return entry.Name != server || !entry.IsDefinition() }
	return slices.DeleteFunc(slices.Clone(s.definitions), isOther)
}
