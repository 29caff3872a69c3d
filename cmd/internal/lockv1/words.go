package lockv1

import (
	"slices"
	"strings"
	"unicode"
)

func isName(name string) bool {
	words := splitWords(name)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	before := ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch last {
	case "token":
		return !slices.Contains([]string{"progress", "page", "next", "continuation", "pagination"}, before)
	case "key":
		return !slices.Contains([]string{
			"", "sort", "primary", "foreign", "partition", "cache", "public", "project", "issue", "object",
		}, before)
	case "keys", "tokens":
		return slices.Contains([]string{"api", "access", "auth", "private"}, before)
	case "pwd":
		return before != ""
	case "pass", "auth", "authorization", "cookie", "pat", "jwt", "bearer", "dsn",
		"signature", "sig", "credential", "credentials", "passphrase":
		return true
	case "file", "path", "dir", "url", "name", "id", "type", "length":
		return false
	}
	endings := []string{"secret", "password", "passwd", "apikey", "accesskey", "accesstoken", "authtoken", "apitoken"}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

func splitWords(name string) []string {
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

func isToken(value string) bool {
	if len(value) < 20 || strings.ContainsAny(value, " /@:$") {
		return false
	}
	return strings.ContainsAny(value, "0123456789") && slices.ContainsFunc([]string{
		"sk-", "sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-",
		"xoxb-", "xoxp-", "xapp-", "AKIA", "AIza", "eyJ", "hf_", "npm_", "ntn_", "lin_api_", "sbp_",
	}, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}

type span struct{ start, end int }

func textsAt(text string, spans []span) []string {
	var texts []string
	for _, each := range spans {
		texts = append(texts, text[each.start:each.end])
	}
	return texts
}

func spansInURL(url string) []span {
	_, rest, isURL := strings.Cut(url, "://")
	if !isURL {
		return nil
	}
	var found []span
	at := len(url) - len(rest)
	step := func(part string, isSecret bool) {
		if isSecret && part != "" {
			found = append(found, span{at, at + len(part)})
		}
		at += len(part) + 1
	}
	if end := userInfoEnd(rest); end >= 0 {
		user, password, hasPassword := strings.Cut(rest[:end], ":")
		step(user, password == "" || isToken(user))
		if hasPassword {
			step(password, true)
		}
		rest = rest[end+1:]
	}
	path, query, _ := strings.Cut(rest, "?")
	for i, segment := range strings.Split(path, "/") {
		step(segment, i > 0 && isToken(segment))
	}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, assigns := strings.Cut(pair, "=")
		step(name, false)
		if assigns {
			step(value, isName(name) || name == "key" || name == "code" || isToken(value))
		}
	}
	return found
}

func userInfoEnd(afterScheme string) int {
	authority := afterScheme[:strings.IndexAny(afterScheme+"/", "/?")]
	_, port, _ := strings.Cut(authority, ":")
	if !strings.ContainsAny(authority, "@[") && strings.Trim(port, "0123456789") != "" {
		return strings.IndexByte(afterScheme, '@')
	}
	return strings.LastIndexByte(authority, '@')
}

func spansInWord(words []string, i int) []span {
	word := words[i]
	if word == "" {
		return nil
	}
	if i > 0 && word[0] != '-' && isSecretFlag(words[i-1]) || isToken(word) {
		return []span{{0, len(word)}}
	}
	for rest := word; ; {
		cut := strings.IndexAny(rest, "=:")
		if cut < 0 || strings.HasPrefix(rest[cut:], "://") {
			return spansInURL(word)
		}
		name := rest[:cut]
		value := strings.TrimSpace(strings.TrimPrefix(rest[cut+1:], "="))
		isName := !strings.ContainsAny(name, "/\\{\"") && (isName(name) || isSecretFlag(name))
		if value != "" && (isName && !isVersioned(name, rest[cut:]) || isToken(value)) {
			return []span{{strings.LastIndex(word, withoutScheme(value)), strings.LastIndex(word, value) + len(value)}}
		}
		rest = value
	}
}

func isVersioned(name, after string) bool {
	if strings.HasPrefix(name, "-") || name != strings.ToLower(name) {
		return false
	}
	version, found := strings.CutPrefix(after, "==")
	if !found && (after[0] == ':' || strings.ContainsAny(name, "<>~!")) {
		version = after[1:]
		found = true
	}
	major, _, dotted := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	isNumber := major != "" && strings.Trim(major, "0123456789") == ""
	return found && (version == "latest" || isNumber && (dotted || len(major) <= 2))
}

func isSecretFlag(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !strings.HasPrefix(word, "--no-") &&
		(isName(word) || word == "--key")
}

func withoutScheme(value string) string {
	scheme, credential, _ := strings.Cut(value, " ")
	if credential != "" && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		return strings.TrimSpace(credential)
	}
	return value
}
