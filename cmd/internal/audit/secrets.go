package audit

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/secret"
)

// credential is a secret that stands in an entry as it is.
type credential struct {
	line     int
	place    string // in words
	variable string // a name for a variable that could hold it
	scheme   string // such as "Bearer ", where it is the whole of a setting's value
	isWhole  bool
	value    string
}

// credentials returns the literal secrets of a server's entry.
func (s *Server) credentials() []credential {
	var all []credential
	own := variableName(s.Name) + "_TOKEN"
	add := func(values []string, line int, place string) {
		for _, value := range values {
			all = append(all, credential{line: line, place: place, variable: own, value: value})
		}
	}
	addSetting := func(setting config.Setting, place, variable string) {
		value := secret.WithoutScheme(strings.TrimSpace(setting.Value))
		if (secret.IsToken(value) || secret.IsName(setting.Name)) && isLiteral(setting.Name, value) && !strings.Contains(value, "://") {
			scheme := strings.TrimSuffix(strings.TrimSpace(setting.Value), value)
			all = append(all, credential{setting.Line, place, variable, scheme, true, value})
		} else {
			add(embedded(setting.Value, 0), setting.Line, place)
		}
	}
	for _, setting := range s.Env {
		addSetting(setting, "the variable "+setting.Name, variableName(setting.Name))
	}
	for _, header := range s.Headers {
		addSetting(header, "the header "+header.Name, own)
	}
	add(embedded(s.URL, 0), s.URLLine, "its URL")
	for i, word := range s.Command {
		values := embedded(word, 0)
		if !s.isPackage(word) && !strings.Contains(word, "://") && !strings.Contains(word, " ") {
			values = append(values, inWord(s.Command, i)...)
		}
		add(slices.DeleteFunc(values, s.isVersion), s.LineOf(i), "an argument")
	}
	return all
}

func (s *Server) isPackage(word string) bool {
	return slices.ContainsFunc(s.Runs, func(run Run) bool {
		return slices.ContainsFunc(run.Packages, func(p launcher.Package) bool { return p.Text == word && !secret.IsToken(word) })
	})
}

// isVersion tells the end of the like of mcp-auth==1.0, in a script, from a secret.
func (s *Server) isVersion(value string) bool {
	return slices.ContainsFunc(s.Runs, func(run Run) bool {
		return slices.ContainsFunc(run.Packages, func(p launcher.Package) bool {
			return (strings.HasSuffix(p.Text, "="+value) || strings.HasSuffix(p.Text, ":"+value)) && !strings.Contains(p.Text, "://")
		})
	})
}

func inWord(words []string, i int) []string {
	name := words[i]
	if i > 0 {
		name = words[i-1] + name
	}
	return slices.DeleteFunc(secret.InWord(words, i), func(value string) bool { return !isLiteral(name, value) })
}

// embedded returns the secrets within a text: in a URL, in JSON, in the default
// of a variable, or in a command line.
func embedded(text string, depth int) []string {
	if !strings.ContainsAny(text, ":{ ") { // as most words are
		return nil
	}
	var values []string
	if !strings.Contains(text, " ") {
		values = slices.DeleteFunc(secret.InURL(text), func(value string) bool {
			const shortestLoneSecret = 16 // less is a user's name, as in ssh://git@host
			return !isLiteral("password", value) || len(value) < shortestLoneSecret && strings.Contains(text, "://"+value+"@")
		})
	}
	for _, rest := range strings.Split(text, "${")[1:] {
		inside, _, _ := strings.Cut(rest, "}")
		if name, fallback, _ := strings.Cut(inside, ":-"); (secret.IsName(name) || secret.IsToken(fallback)) && isLiteral(name, fallback) {
			values = append(values, fallback)
		}
	}
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, `{`) && strings.Contains(trimmed, `"`) || strings.Contains(text, `={"`) {
		return append(values, inJSON(text)...)
	}
	if strings.Contains(text, " ") && depth < 2 {
		if whole := inWord([]string{text}, 0); len(whole) > 0 && !strings.Contains(text[:strings.IndexAny(text+"=", "=:")], " ") && !strings.Contains(whole[0], " ") {
			return append(values, whole...) // a header, as in "Authorization: Bearer ..."
		}
		words := launcher.Words(text)
		for i, word := range words {
			if values = append(values, embedded(word, depth+1)...); !strings.Contains(word, "://") && !strings.Contains(word, " ") {
				values = append(values, inWord(words, i)...)
			}
		}
	}
	return values
}

// inJSON returns the strings of JSON text that stand under a secret's name.
func inJSON(text string) []string {
	kept := map[string]bool{}
	secret.ReplaceStrings(secret.MaskJSON(text), func(value string) string { kept[value] = true; return value })
	var values []string
	secret.ReplaceStrings(text, func(value string) string {
		if !kept[value] && isLiteral("password", secret.WithoutScheme(value)) {
			values = append(values, secret.WithoutScheme(value))
		}
		return value
	})
	return values
}

// isLiteral tells a credential from what else stands under a secret's name: a
// variable, a path, a switch, or a blank that is yet to be filled in.
func isLiteral(name, value string) bool {
	const shortestNumericKey = 8
	lower := strings.ToLower(value)
	hasPrefix := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
	}
	isPath := hasPrefix("./", "../", "~/", `.\`) || strings.Index(value, `:\`) == 1 ||
		hasPrefix("/") && !strings.ContainsAny(value, "+=") && strings.Count(value, "/") > 1 ||
		slices.Contains([]string{".json", ".pem", ".key", ".p12", ".txt", ".yaml", ".yml", ".py", ".js"}, path.Ext(lower))
	isVariable := config.HasVariable(value) || hasPrefix("$(", "`") || hasPrefix("%") && strings.HasSuffix(value, "%")
	isBlank := strings.Trim(lower, "x*.…-_ ") == "" || hasPrefix("<", "{{", "your_", "your-", "your ") ||
		strings.HasSuffix(lower, "...") || strings.HasSuffix(lower, "xxxx") || strings.HasSuffix(lower, "_here") || strings.HasSuffix(lower, "-here")
	isSwitch := slices.Contains(strings.Fields("true false yes no on off none null auto required optional enabled disabled oauth oauth2 basic bearer token"), lower) ||
		isNumber(value) && len(value) < shortestNumericKey && !strings.Contains(strings.ToLower(name), "pass")
	return !isPath && !isVariable && !isBlank && !isSwitch
}

func variableName(name string) string {
	name = strings.Trim(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return unicode.ToUpper(r)
	}, name), "_")
	if name == "" || name[0] <= '9' {
		return strings.TrimSuffix("MCP_"+name, "_")
	}
	return name
}

func checkSecrets(_ *Facts, s *Server) verdict {
	var v verdict
	if s.File == "" { // a shell has put them there, and no file holds them
		return v
	}
	for _, c := range s.literals {
		finding := Finding{Line: c.line, Message: c.place + " holds a literal credential"}
		if s.User { // such a file is seldom shared
			finding.Severity = Warning
		}
		switch reference := spell(s.Entry, c.variable); {
		case reference != "" && c.isWhole:
			finding.Replacement = c.scheme + reference
			finding.Fix = `write "` + finding.Replacement + `" as its value, and set ` + c.variable + " outside the file"
		case reference != "":
			finding.Replacement = reference
			finding.Fix = "write " + reference + " in its place, and set " + c.variable + " outside the file"
		case s.Client == "Codex":
			finding.Fix = "keep it in a variable, and name that in env_vars, bearer_token_env_var or env_http_headers"
		default:
			finding.Fix = s.Client + " expands no variables, so start the server through a script that sets it"
		}
		finding.Fix += "; if the file was ever shared, revoke the credential"
		v.find(finding)
	}
	return v
}

// spell returns how an entry's client writes a variable, or "" if it expands none.
func spell(entry config.Entry, name string) string {
	switch entry.Client {
	case "Claude Desktop", "Codex", "Zed":
		return ""
	case "OpenCode":
		return "{env:" + name + "}"
	case "", "Claude Code", "Gemini CLI":
		return "${" + name + "}"
	}
	if filepath.Base(entry.File) == "mcp-config.json" { // VS Code's portable file
		return "${" + name + "}"
	}
	return "${env:" + name + "}"
}

// scrub hides an entry's credentials wherever else they turn up, as in a
// manifest's path. Short values and plain words would match by chance.
func (v *verdict) scrub(credentials []credential) {
	const shortest = 8
	for _, c := range credentials {
		if len(c.value) < shortest || len(c.value) < 2*shortest && !strings.ContainsFunc(c.value, func(r rune) bool { return !unicode.IsLetter(r) }) {
			continue
		}
		hide := func(text *string) { *text = strings.ReplaceAll(*text, c.value, secret.Mask) }
		for i := range v.findings {
			hide(&v.findings[i].Message)
			hide(&v.findings[i].Fix)
			hide(&v.findings[i].Replacement)
		}
		for _, texts := range [][]string{v.gaps, v.remarks} {
			for i := range texts {
				hide(&texts[i])
			}
		}
	}
}
