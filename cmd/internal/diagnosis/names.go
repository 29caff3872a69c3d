package diagnosis

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/clients/consumers"
)

// toolBreaches returns where one tool breaks a limit.
func toolBreaches(limit consumers.Limit, server string, tool *node) []breach {
	name := nameOf(tool)
	var broken breach
	switch limit.Check {
	case consumers.NameSymbols:
		broken = symbolsBreach(limit, name)
	case consumers.NameStart:
		if name != "" && (isDigit(rune(name[0])) || !isPlain(rune(name[0]), limit.Symbols)) {
			cause := "the name does not start with a letter or " + limit.Symbols
			broken = breach{rule: ruleNameCharacters, path: "/name", cause: cause, fix: "start the name with a letter"}
		}
	case consumers.NameLength:
		broken = lengthBreach(limit, server, name)
	case consumers.NoDescription:
		if isUndescribed(tool) {
			broken = breach{rule: ruleNoDescription, path: "/description", cause: noDescription, fix: fixDescription}
		}
	default:
		return schemaBreaches(limit, tool.Get("inputSchema"))
	}
	if broken.rule == "" {
		return nil
	}
	return []breach{broken}
}

const fixSymbols = "use only ASCII letters, digits, _ and - in the name"

func symbolsBreach(limit consumers.Limit, name string) breach {
	switch {
	case name == "":
		return breach{rule: ruleNameEmpty, path: "/name", cause: "the name is empty", fix: "give the tool a name"}
	case withSymbols(name, limit.Symbols) == name:
		return breach{}
	}
	cause := "the name has " + otherCharacters(limit.Symbols)
	return breach{rule: ruleNameCharacters, path: "/name", cause: cause, fix: fixSymbols}
}

func otherCharacters(symbols string) string {
	return "characters other than ASCII letters, digits and " + strings.Join(strings.Split(symbols, ""), " ")
}

func lengthBreach(limit consumers.Limit, server, name string) breach {
	prefix := strings.ReplaceAll(limit.Prefix, "SERVER", server)
	if utf8.RuneCountInString(prefix+name) <= limit.Max {
		return breach{}
	}
	broken := breach{
		rule:  ruleNameLength,
		path:  "/name",
		cause: fmt.Sprintf("the name is longer than %d characters", limit.Max),
		fix:   "shorten the name",
	}
	if prefix != "" {
		broken.cause += " with " + quote(prefix) + " before it"
		broken.fix += ", or the server's name in the config"
	}
	return broken
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isPlain reports whether r is an ASCII letter, a digit, or one of symbols.
func isPlain(r rune, symbols string) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || isDigit(r) || strings.ContainsRune(symbols, r)
}

// withSymbols puts _ for each character that is not plain.
func withSymbols(name, symbols string) string {
	return strings.Map(func(r rune) rune {
		if isPlain(r, symbols) {
			return r
		}
		return '_'
	}, name)
}

// renamings returns the names that c changes by more than its prefix, and those that then coincide.
func renamings(c *consumers.Consumer, offer Offer, tools []*node) []Finding {
	how := c.Renaming
	if how == nil {
		return nil
	}
	// A run of other characters in the server's name becomes one _.
	words := strings.FieldsFunc("x"+cmp.Or(offer.OwnName, offer.Server)+"x", func(r rune) bool {
		return !isPlain(r, how.Symbols+".")
	})
	serverLength := min(len(strings.Join(words, "_"))-len("xx"), how.MaxServer)
	room := how.Max - len(how.Prefix) - serverLength - len("_")

	var findings []Finding
	taken := map[string]bool{}
	for _, tool := range tools {
		report := func(rule string, severity Severity, message, fix string) {
			findings = append(findings, Finding{
				Rule:     rule,
				Severity: severity,
				Server:   offer.Server,
				Tool:     nameOf(tool),
				Path:     "/name",
				Clients:  []string{c.ID},
				Effect:   Changes,
				Evidence: how.Source.Evidence(),
				Message:  message,
				Fix:      fix,
			})
		}
		name := withSymbols(nameOf(tool), how.Symbols)
		if name != nameOf(tool) {
			report(ruleNameRewritten, Note, "the name has "+otherCharacters(how.Symbols)+", which become _", fixSymbols)
		}
		if len(name) > room {
			name = name[:room]
			message := fmt.Sprintf("the name is longer than %d characters with its prefix, so it is cut", how.Max)
			report(ruleNameCut, Note, message, "shorten the name")
		}
		if taken[name] {
			report(ruleNameCollision, Warning, "the model would know it by the same name as an earlier tool",
				"give the tools names that differ early, and by more than punctuation")
		}
		taken[name] = true
	}
	return findings
}
