package secret

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/variable"
	"mcpcall/cmd/internal/wordlist"
)

// inValue returns the secrets in what stands under a secret's name. Often that is
// all of it, but it may be an option, a path or an address, whose change matters.
func (d detector) inValue(name, text string) []Span {
	value := WithoutScheme(strings.TrimSpace(text))
	start := len(strings.TrimRightFunc(text, unicode.IsSpace)) - len(value)
	kind := kindOf(name)
	switch {
	case isOption(kind, strings.ReplaceAll(value, string(blank), "")), isVariable(value):
		return nil
	case isPath(kind, value) && (kind != password || value[0] == blank):
		return nil
	case isPath(kind, value), (kind == method || kind == doubtful) && isNameLike(value):
		return guess(text, start, start+len(value))
	case isAddress(kind, value):
		return shift(d.inAddress(kind, value), start)
	case d.certainOnly && kind != password && len(value) < minNumericKey && strings.Trim(value, digits) == "":
		return nil
	}
	return certain(text, start, start+len(value))
}

// minNumericKey tells a key from a count or a port.
const minNumericKey = 8

// WithoutScheme returns the credential in an Authorization value.
func WithoutScheme(value string) string {
	scheme, credential, _ := strings.Cut(value, " ")
	if credential != "" && isScheme(scheme) {
		return strings.TrimSpace(credential)
	}
	return value
}

func isScheme(word string) bool {
	return len(word) <= len("bearer") && wordlist.Has("bearer basic token", strings.ToLower(word))
}

// isOption reports whether value is a switch, or names a way to authenticate.
func isOption(kind kind, value string) bool {
	const (
		switches = "true false yes no on off none null 0 1"
		methods  = "auto default required optional enabled disabled anonymous interactive browser device " +
			"oauth oauth2 oidc openid sso saml ldap kerberos ntlm digest basic bearer token jwt pat password " +
			"key apikey api-key api_key header cookie session tls mtls cert iam adc env envvar cli azcli " +
			"client-credentials client_credentials service-account managed-identity " +
			"aws azure entra gcp google github gitlab okta auth0 keycloak"
	)
	if len(value) > maxNameLength {
		return false
	}
	value = strings.ToLower(value)
	return value == "" || wordlist.Has(switches, value) || kind != password && wordlist.Has(methods, value)
}

func isPath(kind kind, value string) bool {
	const extensions = ".json .pem .key .p12 .txt .yaml .yml .toml .env .py .js .mjs .ts .sh"
	rest := strings.TrimLeft(value, string(blank))
	switch {
	case hasPrefix(value, "./", "../", "~/", `.\`), strings.Index(value, `:\`) == 1:
		return true
	case strings.HasPrefix(rest, "/"): // so may a key in base64
		hasFolder := rest != value || strings.Count(rest, "/") > 1
		return hasFolder && !strings.ContainsAny(rest, "+=") && !looksRandom(strings.ReplaceAll(rest, "/", ""))
	}
	return kind != password && wordlist.Has(extensions, strings.ToLower(path.Ext(value)))
}

// isNameLike is true of a mode, a host or a relative path, and of few credentials.
func isNameLike(value string) bool {
	isHost := strings.Contains(value, ".") && value == strings.ToLower(value)
	return !strings.ContainsFunc(value, func(r rune) bool {
		return !unicode.IsLetter(r) && !strings.ContainsRune("-_./", r) && (!isHost || !unicode.IsDigit(r))
	})
}

// isVariable knows the forms that are not blanked, because a password may hold them too.
func isVariable(value string) bool {
	name, isWindows := strings.CutPrefix(value, "%")
	name, isClosed := strings.CutSuffix(name, "%")
	isSubstitution := strings.HasPrefix(value, "$(") && strings.HasSuffix(value, ")") ||
		len(value) > 1 && value[0] == '`' && strings.HasSuffix(value, "`")
	return isSubstitution || isWindows && isClosed && wordlist.IsVariable(name) ||
		strings.HasPrefix(value, "$") && variable.In(value)
}

// isPlaceholder reports whether value is yet to be filled in, or has been redacted.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	isBracketed := strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]")
	return strings.Trim(lower, "x*.…•-_ ") == "" ||
		isBracketed ||
		hasPrefix(lower, "<", "{{", "your_", "your-", "your ", "xxxx", "...", "…", "••") ||
		hasSuffix(lower, "...", "…", "xxxx", "_here", "-here") ||
		strings.Contains(lower, "redacted") ||
		strings.Contains(lower, "placeholder")
}

func isAddress(kind kind, value string) bool {
	scheme, _, isURL := strings.Cut(value, "://")
	switch {
	case isURL && len(scheme) <= maxNameLength && !strings.ContainsAny(scheme, `{" `):
		return kind != password
	case kind == method:
		return strings.HasPrefix(value, `{"`)
	}
	return kind == address
}

// inAddress hides no host, since that says which server is reached.
func (d detector) inAddress(kind kind, value string) []Span {
	_, rest, isURL := strings.Cut(value, "://")
	if kind == method && !isURL {
		return d.inJSONUnder("credentials", value)
	}
	spans := d.nested(value, detector.inText)
	switch {
	case isURL:
	case strings.ContainsAny(value, ":/=@"):
		return slices.Concat(spans, d.inUserInfo(noScheme, value), inOracleLogin(value))
	default:
		return guess(value, 0, len(value))
	}
	// Under a secret's name, a URL may be one by its path alone, as a webhook's is.
	slash := strings.IndexByte(rest, '/')
	if kind != address && kind != method && len(spans) == 0 && slash >= 0 {
		return guess(value, len(value)-len(rest)+slash+1, len(value))
	}
	return spans
}
