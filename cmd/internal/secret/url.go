package secret

import (
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

const (
	// noScheme stands for the scheme of a user:password@ that is in no URL.
	noScheme = "none"
	// takesUsers are the schemes in which a lone name before the host is a user's.
	takesUsers = noScheme + " ssh sftp ftp postgres postgresql mysql mariadb mssql mongodb clickhouse amqp" +
		" srv psycopg psycopg2 asyncpg pymysql" // which follow a plus sign
	// maxUserInfo keeps a text full of URLs from taking quadratic time.
	maxUserInfo = 4096
)

// inURL returns the credentials before the host of the URL whose "://" is at text[at].
func (d detector) inURL(text string, at int) []Span {
	schemeStart := nameStart(text, at)
	scheme := text[schemeStart:at]
	start := at + len("://")
	rest := text[start:min(len(text), start+maxUserInfo)]
	if strings.HasSuffix(text[:schemeStart], "jdbc:") || scheme == "sqlserver" {
		host, properties, _ := strings.Cut(rest, ";")
		if isAssignment(properties) {
			rest = host
		}
	}
	return shift(d.inUserInfo(scheme, rest), start)
}

// inUserInfo returns the password, or the lone token, in what follows a URL's "://".
func (d detector) inUserInfo(scheme, rest string) []Span {
	const minLoneSecret = 16
	end := d.userInfoEnd(rest[:min(len(rest), maxUserInfo)])
	if end < 0 {
		return nil
	}
	user, secret, hasColon := strings.Cut(rest[:end], ":")
	// To a URL's parser, these end the host, so what looks like a login may be where it connects.
	host := rest[:indexOrEnd(rest[:end], `#\`)]
	isToken := hasColon && (secret == "" || wordlist.Has("x x-oauth-basic api_token", secret))
	switch {
	case len(host) < end && hasPortOrNone(host):
		return guess(rest, 0, end)
	case hasColon && !isToken && isVariable(secret):
		return nil
	case isToken && !isVariable(user) && !wordlist.Has(takesUsers, scheme):
		return certain(rest, 0, len(user))
	case hasColon:
		return certain(rest, len(user)+1, end)
	case isVariable(user), len(user) < minLoneSecret && (wordlist.Has(takesUsers, scheme) || d.certainOnly):
		return nil
	}
	return certain(rest, 0, len(user))
}

// userInfoEnd returns the index of the @ before the host, or -1.
func (d detector) userInfoEnd(afterScheme string) int {
	word := afterScheme[:indexOrEnd(afterScheme, spaces+`"`)]
	authority := word[:indexOrEnd(word, "/?")]
	if strings.ContainsAny(authority, "@[") || hasPortOrNone(authority) {
		return strings.LastIndexByte(authority, '@')
	}
	// What is no port is the start of a password with an unescaped /, ? or space in it.
	if d.isProse {
		return strings.IndexByte(word, '@')
	}
	return strings.IndexByte(afterScheme, '@')
}

// hasPortOrNone takes a list of hosts too, as a replica set has.
func hasPortOrNone(hosts string) bool {
	for host := range strings.SplitSeq(hosts, ",") {
		_, port, _ := strings.Cut(host, ":")
		if strings.Trim(strings.TrimRight(port, "').;"), digits+string(blank)) != "" {
			return false
		}
	}
	return true
}

// inSplitURLs searches the URLs that an unquoted & has cut in two. The shell runs what
// follows it, but whoever wrote it meant a part of the URL.
func (d detector) inSplitURLs(script string) []Span {
	var spans []Span
	for start := 0; start < len(script); start++ {
		field := script[start : start+indexOrEnd(script[start:], spaces)]
		if strings.Contains(field, "://") && strings.Contains(field, "&") {
			for _, span := range d.inPairs(field) {
				spans = append(spans, guess(script, start+span.Start, start+span.End)...)
			}
		}
		start += len(field)
	}
	return spans
}

// inOracleLogin returns the password in a text that starts with user/password@.
func inOracleLogin(text string) []Span {
	login, _, hasHost := strings.Cut(text[:min(len(text), maxUserInfo)], "@")
	user, secret, _ := strings.Cut(login, "/")
	if !hasHost || !wordlist.IsVariable(user) || isVariable(secret) {
		return nil
	}
	return certain(text, len(user)+1, len(login))
}
