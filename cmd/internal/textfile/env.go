package textfile

import (
	"strings"
	"unicode"
)

const maxEnvFile = 1 << 20

// ReadEnv returns the NAME=VALUE entries of a .env file. It takes comments,
// "export", and quoted values over several lines. It expands nothing.
func ReadEnv(path string) ([]string, error) {
	text, err := Read(path, maxEnvFile)
	if err != nil {
		return nil, err
	}
	return ParseEnv(path, text)
}

// ParseEnv is ReadEnv for a text that has been read. path is for its errors. With the
// error for the first line that it cannot read, it returns what the other lines hold.
func ParseEnv(path, text string) ([]string, error) {
	text = UnixLines(text)
	var entries []string
	var firstErr error
	for rest := text; ; {
		// A byte order mark in mid-file is left over from joining two files.
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		if rest == "" {
			return entries, firstErr
		}
		start := len(text) - len(rest)
		line, next, _ := strings.Cut(rest, "\n")
		skip := func(cause, fix string) {
			rest = next
			if firstErr == nil {
				number, _ := Position(text, start)
				firstErr = &Error{File: path, Line: number, Cause: cause, Fix: fix}
			}
		}
		if line[0] == '#' {
			rest = next
			continue
		}
		left, right, assigns := strings.Cut(line, "=")
		name := strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(left), "\t", " "), "export "))
		if !assigns || name == "" || strings.ContainsFunc(name, unicode.IsSpace) || strings.ContainsAny(name, `"':$`) {
			skip("expected NAME=VALUE", "write one variable on each line, or start a comment with #")
			continue
		}
		value := strings.TrimLeftFunc(right, unicode.IsSpace)
		if !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'") {
			entries = append(entries, name+"="+strings.TrimSpace(withoutComment(right)))
			rest = next
			continue
		}
		value, after, closed := cutQuoted(rest[len(line)-len(value):])
		after, rest, _ = strings.Cut(after, "\n")
		if !closed || strings.TrimSpace(withoutComment(" "+after)) != "" {
			skip("the quotes around the value of "+name+" do not pair up", "end the value with the quote that opens it")
			continue
		}
		entries = append(entries, name+"="+value)
	}
}

func withoutComment(value string) string {
	value, _, _ = strings.Cut(value, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return value
}

// cutQuoted reads the quoted value that text starts with. Double quotes know
// \n, \" and \\, except around a Windows path, where C:\new is what it says.
func cutQuoted(text string) (value, after string, closed bool) {
	isPath := strings.Index(text, `:\`) == 2 && !strings.HasPrefix(text[3:], `\\`)
	if text[0] == '\'' || isPath {
		return strings.Cut(text[1:], text[:1])
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`).Replace(text[1:i]), text[i+1:], true
		}
	}
	return "", "", false
}
