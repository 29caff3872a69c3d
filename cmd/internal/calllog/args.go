package calllog

import (
	"cmp"
	"strconv"
	"strings"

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
	trimmed := strings.TrimSpace(text)
	if strings.IndexAny(trimmed, "{[") == 0 && jsonrpc.Validate(trimmed) == nil {
		return secret.ReplaceStrings(maskMembers(trimmed), maskText)
	}
	return secret.Logged.MaskText(text)
}
