package failure

import (
	"strings"

	"mcpcall/cmd/internal/suggest"
)

// UnknownTool is the failure for a tool that is not among the server's sorted names.
func UnknownTool(name string, names []string) *Error {
	return Refused(Tool, "the server lists no tool named "+name).WithHint(NameHint("tool", name, names))
}

// NameHint helps with the name of a tool, prompt or resource that is not among
// the server's sorted names.
func NameHint(noun, name string, names []string) string {
	const maxListed = 10
	if hint := suggest.DidYouMean(name, names); hint != "" {
		return hint
	}
	switch {
	case len(names) == 0:
		return "the server has no " + noun + "s"
	case len(names) <= maxListed:
		return "its " + noun + "s are " + strings.Join(names, ", ")
	}
	return "no " + noun + " has a name like that; --names lists them all"
}
