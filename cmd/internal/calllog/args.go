package calllog

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
)

// maxArgs keeps a record's line short. Larger arguments are logged as their size.
const maxArgs = 16 << 10

// loggedArgs returns valid JSON text on one line, with its secrets masked. It masks
// more than a trace does, since an agent wrote it and nobody reviews what is stored.
func loggedArgs(args string, known *secret.Masker) string {
	if len(args) > maxArgs {
		return jsonrpc.Quote("(" + strconv.Itoa(len(args)) + " bytes)")
	}
	masked := maskMembers(strings.ToValidUTF8(args, "\uFFFD"))
	return known.Strings(secret.ReplaceStrings(masked, maskText))
}

// maskMembers hides all that stands under a secret-looking name, and drops white space.
func maskMembers(value string) string {
	if strings.HasPrefix(value, "[") {
		var elements []string
		for element := range gjson.Parse(value).Values() {
			elements = append(elements, maskMembers(element.Raw))
		}
		return jsontext.Array(elements)
	}
	object := jsonrpc.ParseObject(value)
	if object == nil {
		return value
	}
	// Headers and variables often come as {"name":...,"value":...}.
	label := gjson.Parse(cmp.Or(object.Get("name"), object.Get("key"))).Str
	for i, member := range object {
		switch member.Value {
		case "true", "false", "null", `""`:
			continue
		}
		isLabelledSecret := member.Name == "value" && secret.IsName(label)
		if secret.IsName(member.Name) || isLabelledSecret {
			object[i].Value = jsonrpc.Quote(secret.Mask)
		} else {
			object[i].Value = maskMembers(member.Value)
		}
	}
	return object.String()
}

// maskText hides the credentials in prose, a command line, a config file or JSON.
func maskText(text string) string {
	if strings.Contains(text, "PRIVATE KEY-----") {
		return secret.Mask
	}
	trimmed := strings.TrimSpace(text)
	if strings.IndexAny(trimmed, "{[") == 0 && jsonrpc.Validate(trimmed) == nil {
		return secret.ReplaceStrings(maskMembers(trimmed), maskText)
	}
	text = secret.MaskJSON(text)
	var masked strings.Builder
	previous := ""
	expected := false // whether the words so far announce a secret
	for _, word := range strings.FieldsFunc(text, separatesWords) {
		gap, rest, _ := strings.Cut(text, word)
		shown := secret.MaskWords([]string{previous, word})[1]
		name := strings.TrimRight(word, ":=")
		switch {
		case name == "": // the sign of an assignment
			expected = expected || secret.IsName(previous)
		case isScheme(word):
		case expected, isScheme(previous) && looksLikeToken(word):
			shown = secret.Mask
			expected = false
		default:
			expected = name != word && secret.IsName(name)
		}
		masked.WriteString(gap + shown)
		previous = word
		text = rest
	}
	return masked.String() + text
}

func isScheme(word string) bool { return secret.WithoutScheme(word+" x") == "x" }

func separatesWords(r rune) bool { return unicode.IsSpace(r) || r == '"' || r == '\'' }

func looksLikeToken(word string) bool {
	return len(word) >= 8 && strings.ContainsAny(word, "0123456789=")
}
