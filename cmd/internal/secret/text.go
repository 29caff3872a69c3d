package secret

import (
	"strings"

	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

const spaces = " \t\r\n"

// inText searches a text of which nothing is known: an argument, a URL, a header,
// JSON, a connection string, or a command line of its own.
func (d detector) inText(text string) []Span {
	if len(text) < minTokenLength && !strings.ContainsAny(text, spaces+`=:"`) { // true of most words
		return nil
	}
	spans := d.inJSON(text)
	if d.namesOnly || isJSON(text) {
		return spans
	}
	spans = append(spans, d.inTokens(text)...)
	spans = append(spans, d.inPairs(text)...)
	mayHaveFlags := strings.ContainsAny(text, spaces) && strings.Contains(text, "-")
	switch {
	case !mayHaveFlags:
		return spans
	case d.isProse:
		return append(spans, d.nested(text, detector.inFields)...)
	}
	return append(spans, d.nested(text, detector.inShellScript)...)
}

func isJSON(text string) bool {
	return hasPrefix(strings.TrimSpace(text), "{", "[") && jsonrpc.Validate(text) == nil
}

// inPairs finds NAME=VALUE, NAME: VALUE, and the password in a URL.
func (d detector) inPairs(text string) []Span {
	var spans []Span
	for at := 0; at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], "://"):
			spans = append(spans, d.inURL(text, at)...)
		case text[at] == ':' && hasSuffix(text[:at], "oracle:thin", "oracle:oci"):
			spans = append(spans, shift(inOracleLogin(text[at+1:]), at+1)...)
		case strings.HasPrefix(text[at:], "@tcp("): // as in a MySQL DSN
			start := strings.LastIndexAny(text[:at], spaces+"=)") + 1
			spans = append(spans, shift(d.inUserInfo(noScheme, text[start:at+1]), start)...)
			at = min(len(text), at+indexOrEnd(text[at:], ")"))
		case text[at] == '=' || text[at] == ':':
			if found, isSecret := readPair(text, at); isSecret {
				inValue, end := d.inPair(found)
				spans = append(spans, inValue...)
				at = max(at, end-1)
			}
		}
	}
	return spans
}

// pair is a secret's name in a text, and where its value starts.
type pair struct {
	text      string
	name      string
	nameStart int
	opener    byte // what stands before the name, less spaces; 0 at the text's start
	sign      byte // = or :
	start     int
}

func nameStart(text string, end int) int {
	start := end
	for start > 0 && end-start < maxNameLength && isInToken(rune(text[start-1])) {
		start--
	}
	return start
}

// readPair reads around the sign at text[at].
func readPair(text string, at int) (p pair, isSecret bool) {
	nameEnd := len(strings.TrimSuffix(text[:at], " "))
	for _, closer := range []string{"'", "[]", "]"} {
		nameEnd = len(strings.TrimSuffix(text[:nameEnd], closer))
	}
	p = pair{text: text, sign: text[at], nameStart: nameStart(text, nameEnd), start: at + 1}
	p.name = strings.TrimPrefix(text[p.nameStart:nameEnd], "-D") // as Java sets a property
	if p.name == "" {
		return p, false
	}
	before := text[:p.nameStart]
	if nameEnd < at && text[nameEnd] == '\'' {
		before = strings.TrimSuffix(before, "'")
	}
	if trimmed := strings.TrimSuffix(before, " "); hasSuffix(trimmed, ";", ",", "{") {
		before = trimmed
	}
	if before != "" {
		p.opener = before[len(before)-1]
	}
	if p.sign == ':' || nameEnd < at {
		p.start = len(text) - len(strings.TrimLeft(text[p.start:], " \t"))
	}
	if strings.HasPrefix(text[p.start:], "=") {
		p.start++
	}
	lower := strings.ToLower(p.name)
	switch {
	case len(before) > 1 && (p.opener == '/' || p.opener == '\\') && !hasSuffix(before, " /"): // a path or an image
		return p, false
	case strings.HasPrefix(text[at:], ":/"): // a volume, and where it is mounted
		return p, false
	case p.isInQuery() && wordlist.Has("key code", lower), lower == "pwd" && !hasPrefix(text[p.start:], "/", "$"):
		p.name = "password"
		return p, true
	}
	return p, (isSecretFlag(p.name) || !hasPrefix(p.name, "-") && IsName(p.name)) && !isVersioned(p.name, text[at:])
}

func (p pair) isInQuery() bool { return p.opener == '?' || p.opener == '&' || p.opener == '[' }

// isVersioned reports whether a name and what follows it are a package or an
// image with its version, as in mcp-auth==1.2.3 or vault-secret:1.2.
func isVersioned(name, after string) bool {
	const maxVersion = 32
	version, found := strings.CutPrefix(after, "==")
	if !found {
		version, found = strings.CutPrefix(after, ":")
	}
	version = version[:min(len(version), maxVersion)]
	version = version[:indexOrEnd(version, spaces+`"'`)]
	major, _, dotted := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	isNumber := major != "" && strings.Trim(major, digits) == ""
	isPackage := !strings.HasPrefix(name, "-") && name == strings.ToLower(name)
	return isPackage && found && (version == "latest" || isNumber && (dotted || len(major) <= 2))
}

// inPair returns the secrets in a pair's value, and where that ends.
func (d detector) inPair(p pair) (spans []Span, end int) {
	rest := p.text[p.start:]
	isWhole := d.isAssignment && p.opener == 0
	if length := enclosedLength(rest); length > 0 && !isWhole {
		return shift(d.inValue(p.name, rest[1:length-1]), p.start+1), p.start + length
	}
	isSure := true
	if !isWhole || d.isProse {
		rest, isSure = d.unquotedValue(p)
	}
	spans = d.inValue(p.name, rest)
	switch {
	case len(spans) != 1 || spans[0].IsGuess || kindOf(p.name) == address:
	case !isSure && d.certainOnly && p.sign == ':' && strings.Contains(spans[0].Value, " "): // a sentence
		spans = nil
	case !isWhole && !d.isProse && p.mayBeImage():
		spans[0].IsGuess = true
	case !isSure, !isWhole && strings.Contains(rest, "("):
		spans = guessTail(rest, spans[0])
	}
	return shift(spans, p.start), p.start + len(rest)
}

// mayBeImage is true of github-token:dev, which may as well be a header.
func (p pair) mayBeImage() bool {
	isJoined := p.sign == ':' && p.text[p.start-1] == ':' && p.opener == 0
	return isJoined && p.name == strings.ToLower(p.name) && strings.Index(p.name, "-") > 1 && !hasSuffix(p.name, "key")
}

// enclosedLength measures the quoted or braced value that text starts with, if it does.
func enclosedLength(text string) int {
	const maxLength = 16 << 10 // so that many unclosed quotes take linear time
	if !hasPrefix(text, `"`, "'", "{") || strings.HasPrefix(text, `{"`) {
		return 0
	}
	closer := strings.Replace(text[:1], "{", "}", 1)[0]
	for i := 1; i < min(len(text), maxLength); i++ {
		switch {
		case text[i] == '\\' && closer == '"':
			i++
		case text[i] == closer && (i+1 == len(text) || strings.IndexByte(spaces+`;,&|)]}"'`, text[i+1]) >= 0):
			return i + 1
		}
	}
	return 0
}

// unquotedValue returns a value up to what most likely ends it. isSure is false
// where the value may hold more than a secret.
func (d detector) unquotedValue(p pair) (value string, isSure bool) {
	rest := p.text[p.start:]
	upTo := func(enders string) string {
		scheme := 0
		if first := rest[:indexOrEnd(rest[:min(len(rest), len("bearer "))], " ")]; isScheme(first) {
			scheme = len(rest) - len(strings.TrimLeft(rest[len(first):], " "))
		}
		return rest[:scheme+indexOrEnd(rest[scheme:], enders)]
	}
	switch {
	case p.isInQuery():
		return upTo(spaces + `&#"`), true
	case d.isProse:
		return upTo(spaces + `"'`), false
	case p.opener == '{' || p.opener == ',':
		return upTo(`,}"`), false
	case p.opener == '"' || p.opener == '\'':
		return upToCommand(upTo(string(p.opener))), false
	case p.opener == ';':
		isConnection := p.text[p.nameStart-1] == ';' || p.name != strings.ToUpper(p.name)
		return upToCommand(upTo(";")), isConnection
	case p.opener != 0 && p.opener != '=':
		return upTo(spaces + `;"'`), false
	case p.sign == ':': // a header, a line of YAML, or a sentence
		return upTo("\n"), hasSuffix(strings.ToLower(p.name), "authorization", "cookie")
	case strings.HasPrefix(p.name, "-"):
		return upToCommand(rest), true
	case p.name == strings.ToUpper(p.name): // a variable, whose value may hold anything
		return upToCommand(rest), false
	}
	return upToCommand(upToNextPair(rest)), false
}

// upToNextPair cuts "secret;User=app" before its second setting.
func upToNextPair(value string) string {
	for at := range len(value) {
		if strings.IndexByte(";, ", value[at]) >= 0 && isAssignment(value[at+1:min(len(value), at+maxNameLength)]) {
			return value[:at]
		}
	}
	return value
}

// upToCommand cuts a value before the word that shows the text to be a command line.
func upToCommand(value string) string {
	const programs = "&& || ; | exec env node npx npm python python3 uv uvx docker go java deno bun"
	words := strings.FieldsSeq(value)
	first := strings.IndexAny(value, spaces)
	for word := range words {
		isCommand := wordlist.Has(programs, word) || shellwords.IsShell(word) ||
			hasPrefix(word, "--", "./") || hasSuffix(word, ".py", ".js", ".sh")
		if isCommand && first >= 0 && word != value[:first] {
			return value[:first]
		}
	}
	return value
}

// guessTail keeps the first word of a value certain. What follows may be the rest of
// a passphrase or a command, and must neither be shown nor change unseen.
func guessTail(text string, span Span) []Span {
	tail := span.Start + indexOrEnd(text[span.Start:span.End], spaces+";(&|")
	if tail == span.End {
		return []Span{span}
	}
	rest := Span{Start: tail, End: span.End, Value: span.Value, IsGuess: true}
	return append(certain(text, span.Start, tail), rest)
}
