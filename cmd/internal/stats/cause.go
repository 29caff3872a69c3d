package stats

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/calllog"
)

// blank stands for the part of an error that differs from call to call.
const blank = "…"

// cause returns what a failure is counted under. A server's own code says enough, but
// one of JSON-RPC stands for many causes.
func cause(record calllog.Record) string {
	if record.Error == "" {
		return cmp.Or(record.Code, NoCode)
	}
	_, err := strconv.Atoi(record.Code)
	switch {
	case record.Code == "":
		return pattern(record.Error)
	case err == nil:
		return record.Code + " " + pattern(record.Error)
	}
	return record.Code
}

// pattern returns the same text for errors that differ only in what they quote, and in
// their paths, addresses, numbers and ids.
func pattern(message string) string {
	var words []string
	closing := "" // the quote that is open
	for word := range strings.FieldsSeq(message) {
		inner := strings.TrimRight(strings.TrimLeft(word, "(["), ".,:;)]")
		if closing == "" && strings.IndexAny(inner, "\"'`") == 0 {
			closing = inner[:1]
			inner = inner[1:]
		}
		isQuoted := closing != ""
		if isQuoted && strings.HasSuffix(inner, closing) {
			closing = ""
		}
		isRepeat := len(words) > 0 && words[len(words)-1] == blank
		switch {
		case !isQuoted && !varies(inner):
			words = append(words, word)
		case !isRepeat:
			words = append(words, blank)
		}
	}
	if len(words) == 1 && words[0] == blank { // nothing would be left to tell it by
		return message
	}
	return strings.Join(words, " ")
}

// varies reports whether a word is a value, and no part of the sentence. A status or an
// error's number, such as 404 or -32602, tells causes apart and stays.
func varies(word string) bool {
	number, err := strconv.Atoi(word)
	isCode := err == nil && (400 <= number && number < 600 || -32768 <= number && number <= -32000)
	return !isCode && (strings.ContainsAny(word, `/\@.=`) || strings.ContainsFunc(word, unicode.IsDigit))
}
