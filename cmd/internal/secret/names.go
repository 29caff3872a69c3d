package secret

import (
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/wordlist"
)

// maxNameLength keeps a long text from being read as a name.
const maxNameLength = 80

// kind is what a name says of its value.
type kind int

const (
	ordinary   kind = iota
	credential      // a token or a key
	doubtful        // as for SECRET_SERVER or --use-token: a credential, or a setting about one
	password        // a person chose it, so it may look like anything
	method          // as for --auth: a credential, or else how to get one
	address         // as for --dsn: a server's address, with a credential within
)

// IsName reports whether a variable, header, flag or parameter called name is
// likely to hold a credential.
func IsName(name string) bool { return kindOf(name) != ordinary }

// aboutSecrets are the last words of names such as PASSWORD_FILE, which hold none.
const aboutSecrets = "file path dir url uri endpoint host name id arn ref type length mode policy backend store " +
	"provider region project mount engine version prefix command cmd helper env var stdin ttl enabled required"

func kindOf(name string) kind {
	words := splitName(name)
	if len(words) == 0 {
		return ordinary
	}
	if len(words) > 1 && wordlist.Has("prod production dev test staging work personal old new", words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	last := words[len(words)-1]
	before := ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	anyEndsIn := func(endings ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return hasSuffix(word, endings...) })
	}
	secretEndings := []string{"secret", "apikey", "accesskey", "accesstoken", "authtoken", "apitoken"}
	const otherKeys = "sort primary foreign partition cache public project issue object"
	switch {
	case wordlist.Has(aboutSecrets, last):
		return ordinary
	case last == "dsn":
		return address
	case last == "auth":
		return method
	case wordlist.Has("pass pw passphrase passcode mnemonic", last),
		last == "pwd" && name != "PWD" && name != "pwd", // which is the working directory
		hasSuffix(last, "password", "passwd") && last != "onepassword",
		slices.Contains(words, "password"):
		return password
	case last == "token" && !wordlist.Has("progress page next continuation pagination max min", before),
		last == "key" && before != "" && !wordlist.Has(otherKeys, before),
		wordlist.Has("keys tokens", last) && wordlist.Has("api access auth private", before), // else mostly counts
		wordlist.Has("authorization cookie pat jwt bearer signature sig", last),
		hasSuffix(last, secretEndings...):
		if wordlist.Has("use require enable allow", words[0]) {
			return doubtful
		}
		return credential
	case wordlist.Has("credential credentials", last), anyEndsIn(secretEndings...), anyEndsIn("password", "passwd"):
		return doubtful
	}
	return ordinary
}

// splitName reads snake_case, kebab-case and camelCase alike.
func splitName(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// isSecretFlag reports whether a credential is likely to follow word.
func isSecretFlag(word string) bool {
	isSwitch := hasPrefix(word, "--no-", "--without-", "--disable-", "--skip-")
	isFlag := strings.HasPrefix(word, "-") && len(word) <= maxNameLength && !strings.ContainsAny(word, "= ")
	return isFlag && !isSwitch && (IsName(word) || word == "--key")
}

// isFlag tells the next flag from a value that happens to start with a dash.
func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	bare := strings.TrimLeft(name, "-")
	return bare != name && (len(bare) <= 2 || !strings.ContainsAny(bare, digits) || hasPrefix(name, "--"))
}

// namesAnID reports whether text ends in a name such as --sheet-id, whose value
// looks random and is no secret.
func namesAnID(text string) bool {
	words := splitName(text[max(0, len(text)-maxNameLength):])
	return len(words) > 0 && wordlist.Has("id ids commit rev sha hash digest", words[len(words)-1])
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
