package audit

import (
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
	add := func(spans []secret.Span, line int, place string) {
		for _, span := range spans {
			all = append(all, credential{value: span.Value, line: line, place: place, variable: serverVariable})
		}
	}
	addSetting := func(setting config.Setting, place, variable string) {
		spans := secret.Audited.InSetting(setting.Name, setting.Value)
		add(spans, setting.Line, place)
		whole := strings.TrimSpace(setting.Value)
		if len(spans) == 1 && spans[0].Value == secret.WithoutScheme(whole) {
			found := &all[len(all)-1]
			found.variable = variable
			found.isWholeValue = true
			found.scheme = strings.TrimSuffix(whole, found.value)
		}
	}
	for _, setting := range s.Env {
		addSetting(setting, "the variable "+setting.Name, variableName(setting.Name))
	}
	for _, header := range s.Headers {
		addSetting(header, "the header "+header.Name, serverVariable)
	}
	add(secret.Audited.InText(s.URL), s.URLLine, "its URL")
	addSetting(config.Setting{Name: "CLIENT_SECRET", Value: s.OAuth.ClientSecret, Line: s.OAuth.SecretLine},
		"its OAuth client secret", variableName(s.Name)+"_CLIENT_SECRET")
	for i, spans := range secret.Audited.InWords(s.Command) {
		add(slices.DeleteFunc(spans, s.isVersion), s.LineOf(i), "an argument")
	}
	return all
}

// isVersion reports whether span is a package's version. In secret:edge it looks like
// the value of a secret.
func (s *Server) isVersion(span secret.Span) bool {
	hasVersion := func(p launcher.Package) bool {
		endsInValue := strings.HasSuffix(p.Text, "="+span.Value) || strings.HasSuffix(p.Text, ":"+span.Value)
		return endsInValue && !strings.Contains(p.Text, "://")
	}
	return slices.ContainsFunc(s.Runs, func(run Run) bool { return slices.ContainsFunc(run.Packages, hasVersion) })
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
	if format.RemoteExpands != 0 && format.HasClient() { // where a variable counts only once it is named
		reference = ""
	}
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
	if len(credentials) == 0 {
		return
	}
	known := secret.Audited.NewSet()
	for _, c := range credentials {
		known.Add(c.value)
	}
	for i := range v.findings {
		finding := &v.findings[i]
		finding.Message = known.Mask(finding.Message)
		finding.Fix = known.Mask(finding.Fix)
		finding.Replacement = known.Mask(finding.Replacement)
	}
	for _, texts := range [][]string{v.gaps, v.remarks} {
		for i := range texts {
			texts[i] = known.Mask(texts[i])
		}
	}
}
