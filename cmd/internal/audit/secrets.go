package audit

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/secret"
)

// credential is a secret that is written out in an entry.
type credential struct {
	value    string
	line     int
	place    string // in words
	variable string // a name for a variable that could hold it
	// isWholeValue is set if it is all of a variable's or a header's value, but for scheme.
	isWholeValue bool
	scheme       string // such as "Bearer "
}

// credentials returns the literal secrets of a server's entry.
func (s *Server) credentials() []credential {
	var all []credential
	serverVariable := variableName(s.Name) + "_TOKEN"
	add := func(values []string, line int, place string) {
		for _, value := range values {
			all = append(all, credential{value: value, line: line, place: place, variable: serverVariable})
		}
	}
	addSetting := func(setting config.Setting, place, variable string) {
		whole := strings.TrimSpace(setting.Value)
		value := secret.WithoutScheme(whole)
		looksSecret := secret.IsToken(value) || secret.IsName(setting.Name)
		if !looksSecret || !isLiteral(setting.Name, value) || isURL(value) {
			add(secretsInText(setting.Value, 0), setting.Line, place)
			return
		}
		all = append(all, credential{
			value:        value,
			line:         setting.Line,
			place:        place,
			variable:     variable,
			isWholeValue: true,
			scheme:       strings.TrimSuffix(whole, value),
		})
	}
	for _, setting := range s.Env {
		addSetting(setting, "the variable "+setting.Name, variableName(setting.Name))
	}
	for _, header := range s.Headers {
		addSetting(header, "the header "+header.Name, serverVariable)
	}
	add(secretsInText(s.URL, 0), s.URLLine, "its URL")
	for i, word := range s.Command {
		values := secretsInText(word, 0)
		if !s.isPackage(word) && isPlainWord(word) {
			values = append(values, secretsInWord(s.Command, i)...)
		}
		add(slices.DeleteFunc(values, s.isVersion), s.LineOf(i), "an argument")
	}
	return all
}

func isURL(text string) bool { return strings.Contains(text, "://") }

// isPlainWord reports whether word is neither a URL nor a command line of its own.
func isPlainWord(word string) bool { return !isURL(word) && !strings.Contains(word, " ") }

func (s *Server) hasPackage(matches func(launcher.Package) bool) bool {
	return slices.ContainsFunc(s.Runs, func(run Run) bool {
		return slices.ContainsFunc(run.Packages, matches)
	})
}

func (s *Server) isPackage(word string) bool {
	return s.hasPackage(func(p launcher.Package) bool { return p.Text == word && !secret.IsToken(word) })
}

// isVersion reports whether value is a package's version. In mcp-auth==1.0 it looks like
// the value of a secret.
func (s *Server) isVersion(value string) bool {
	return s.hasPackage(func(p launcher.Package) bool {
		endsInValue := strings.HasSuffix(p.Text, "="+value) || strings.HasSuffix(p.Text, ":"+value)
		return endsInValue && !isURL(p.Text)
	})
}

// secretsInWord returns the secrets in words[i], which may be the value of a flag before it.
func secretsInWord(words []string, i int) []string {
	name := words[i]
	if i > 0 {
		name = words[i-1] + name
	}
	isHarmless := func(value string) bool { return !isLiteral(name, value) }
	return slices.DeleteFunc(secret.InWord(words, i), isHarmless)
}

// secretsInText returns the secrets within a text: in a URL, in JSON, in the default
// of a variable, or in a command line. depth counts the command lines around it.
func secretsInText(text string, depth int) []string {
	const maxDepth = 2
	if !strings.ContainsAny(text, ":{ ") { // true of most words
		return nil
	}
	var values []string
	hasSpace := strings.Contains(text, " ")
	if !hasSpace {
		values = secretsInURL(text)
	}
	values = append(values, secretsInDefaults(text)...)
	switch {
	case holdsJSON(text):
		values = append(values, secretsInJSON(text)...)
	case hasSpace && depth < maxDepth:
		values = append(values, secretsInLine(text, depth)...)
	}
	return values
}

func secretsInURL(text string) []string {
	const minLoneSecret = 16 // less is a user's name, as in ssh://git@host
	return slices.DeleteFunc(secret.InURL(text), func(value string) bool {
		isUserName := len(value) < minLoneSecret && strings.Contains(text, "://"+value+"@")
		return isUserName || !isLiteral("password", value)
	})
}

// secretsInDefaults returns the secrets that stand as the default in ${NAME:-default}.
func secretsInDefaults(text string) []string {
	var values []string
	for _, rest := range strings.Split(text, "${")[1:] {
		inside, _, _ := strings.Cut(rest, "}")
		name, fallback, _ := strings.Cut(inside, ":-")
		looksSecret := secret.IsName(name) || secret.IsToken(fallback)
		if looksSecret && isLiteral(name, fallback) {
			values = append(values, fallback)
		}
	}
	return values
}

// secretsInLine returns the secrets of a text with spaces: a header or a command line.
func secretsInLine(text string, depth int) []string {
	name := text[:strings.IndexAny(text+"=", "=:")]
	inHeader := secretsInWord([]string{text}, 0)
	if len(inHeader) > 0 && !strings.Contains(name, " ") && !strings.Contains(inHeader[0], " ") {
		return inHeader // as in "Authorization: Bearer ..."
	}
	var values []string
	words := launcher.Words(text)
	for i, word := range words {
		values = append(values, secretsInText(word, depth+1)...)
		if isPlainWord(word) {
			values = append(values, secretsInWord(words, i)...)
		}
	}
	return values
}

// holdsJSON reports whether text is a JSON object, or assigns one.
func holdsJSON(text string) bool {
	isObject := strings.HasPrefix(strings.TrimSpace(text), "{") && strings.Contains(text, `"`)
	return isObject || strings.Contains(text, `={"`)
}

// secretsInJSON returns the strings of JSON text that stand under a secret's name.
// Those are the ones that masking removes.
func secretsInJSON(text string) []string {
	survivesMasking := map[string]bool{}
	secret.ReplaceStrings(secret.MaskJSON(text), func(value string) string {
		survivesMasking[value] = true
		return value
	})
	var values []string
	secret.ReplaceStrings(text, func(value string) string {
		if !survivesMasking[value] && isLiteral("password", secret.WithoutScheme(value)) {
			values = append(values, secret.WithoutScheme(value))
		}
		return value
	})
	return values
}

// isLiteral tells a credential from what else stands under a secret's name: a
// path, a variable, a placeholder or an option.
func isLiteral(name, value string) bool {
	return !isPath(value) && !isVariable(value) && !isPlaceholder(value) && !isOption(name, value)
}

func isPath(value string) bool {
	extensions := []string{".json", ".pem", ".key", ".p12", ".txt", ".yaml", ".yml", ".py", ".js"}
	isRelative := hasAnyPrefix(value, "./", "../", "~/", `.\`)
	hasDrive := strings.Index(value, `:\`) == 1
	mayBeBase64 := strings.ContainsAny(value, "+=")
	isAbsolute := strings.HasPrefix(value, "/") && strings.Count(value, "/") > 1 && !mayBeBase64
	hasExtension := slices.Contains(extensions, path.Ext(strings.ToLower(value)))
	return isRelative || hasDrive || isAbsolute || hasExtension
}

func isVariable(value string) bool {
	isSubstitution := hasAnyPrefix(value, "$(", "`")
	isWindowsVariable := strings.HasPrefix(value, "%") && strings.HasSuffix(value, "%")
	return isSubstitution || isWindowsVariable || config.HasVariable(value)
}

// isPlaceholder reports whether value is yet to be filled in, as <your key> is.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	return strings.Trim(lower, "x*.…-_ ") == "" ||
		hasAnyPrefix(lower, "<", "{{", "your_", "your-", "your ") ||
		hasAnySuffix(lower, "...", "xxxx", "_here", "-here")
}

// isOption reports whether value is a switch, a method's name or a small number.
func isOption(name, value string) bool {
	const minNumericKey = 8
	words := []string{
		"true", "false", "yes", "no", "on", "off", "none", "null", "auto",
		"required", "optional", "enabled", "disabled",
		"oauth", "oauth2", "basic", "bearer", "token",
	}
	if isNumber(value) && len(value) < minNumericKey {
		return !strings.Contains(strings.ToLower(name), "pass")
	}
	return slices.Contains(words, strings.ToLower(value))
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// variableName turns any name into one that a shell takes for a variable.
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
		finding.Fix, finding.Replacement = fixForCredential(c, s.Format())
		finding.Fix += "; if the file was ever shared, revoke the credential"
		v.find(finding)
	}
	return v
}

// fixForCredential says how to keep a credential out of a file of that format.
func fixForCredential(c credential, format *clients.Format) (fix, replacement string) {
	reference := format.Reference(c.variable)
	setOutside := ", and set " + c.variable + " outside the file"
	switch {
	case reference != "" && c.isWholeValue:
		replacement = c.scheme + reference
		return `write "` + replacement + `" as its value` + setOutside, replacement
	case reference != "":
		return "write " + reference + " in its place" + setOutside, reference
	case len(format.VariableFields) > 0:
		return "keep it in a variable, and name that in " + joinWithOr(format.VariableFields), ""
	}
	const useScript = "start the server through a script that sets it"
	return format.ClientName + " expands no variables, so " + useScript, ""
}

// joinWithOr writes one word or more as "a, b or c".
func joinWithOr(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// redact hides an entry's credentials wherever else they turn up, as in a
// manifest's path.
func (v *verdict) redact(credentials []credential) {
	for _, c := range credentials {
		if mayMatchByChance(c.value) {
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

// mayMatchByChance reports whether value is short, or could be an ordinary word.
func mayMatchByChance(value string) bool {
	const minLength, minWordLength = 8, 16
	isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(value) < minLength || isWord && len(value) < minWordLength
}
