package oauth

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// answer is what a token endpoint or a registration endpoint has said.
type answer struct {
	status      int
	contentType string
	size        int
	fields      gjson.Result
}

// parseAnswer takes JSON, or the form that some older providers send.
func parseAnswer(response fetched) answer {
	contentType, _, _ := strings.Cut(strings.ToLower(response.header.Get("Content-Type")), ";")
	a := answer{status: response.status, contentType: strings.TrimSpace(contentType), size: len(response.body)}
	text := strings.TrimSpace(strings.TrimPrefix(response.body, "\ufeff"))
	mayBeForm := a.contentType == "application/x-www-form-urlencoded" || a.contentType == "text/plain"
	if jsonrpc.Validate(text) == nil {
		a.fields = gjson.Parse(text)
	} else if form, err := url.ParseQuery(text); err == nil && mayBeForm {
		var object jsonrpc.Object
		for _, name := range slices.Sorted(maps.Keys(form)) {
			if value := form.Get(name); strings.Trim(value, "=") != "" { // else it is a bare token
				object = append(object, jsonrpc.Member{Name: name, Value: jsonrpc.Quote(value)})
			}
		}
		a.fields = gjson.Parse(object.String())
	}
	return a
}

// text returns a field that is a string, or "".
func (a answer) text(name string) string { return a.fields.Get(name).Str }

func (a answer) isRefusal() bool { return a.status/100 != 2 || a.text("error") != "" }

func (a answer) refusal() refusal {
	r := refusal{status: a.status, code: a.text("error"), description: a.text("error_description")}
	if r.code == "" && r.description == "" && len(a.fieldNames()) > 0 {
		r.remark = "with " + a.shape()
	}
	return r
}

// expiry takes expires_in as a number or as text. It is zero if there is none.
func (a answer) expiry() time.Time {
	const longest = 100 * 365 * 24 * 60 * 60 // so that no number overflows
	seconds := a.fields.Get("expires_in").Float()
	if !(seconds > 0 || seconds < 0) {
		return time.Time{}
	}
	lifetime := time.Duration(min(max(seconds, 0), longest) * float64(time.Second))
	return time.Now().Add(lifetime).UTC().Truncate(time.Second)
}

// shape says what came, without any value: one of them is likely to be the token.
func (a answer) shape() string {
	const maxNames = 20
	names := a.fieldNames()
	switch {
	case a.size == 0:
		return "an empty body"
	case len(names) == 0:
		return fmt.Sprintf("%d bytes of %s, and no fields", a.size, cmp.Or(a.contentType, "no stated type"))
	case len(names) > maxNames:
		names = append(names[:maxNames], fmt.Sprintf("and %d more", len(names)-maxNames))
	}
	return "the fields " + strings.Join(names, ", ")
}

func (a answer) fieldNames() []string { return appendFieldNames(nil, "", a.fields) }

// appendFieldNames spells nested fields as data.token, and of a list takes the first item.
func appendFieldNames(names []string, path string, value gjson.Result) []string {
	const maxDepth = 3
	before := len(names)
	switch {
	case strings.Count(path, ".")+strings.Count(path, "[") >= maxDepth:
	case value.IsArray():
		if first := value.Get("0"); first.IsObject() {
			names = appendFieldNames(names, path+"[0]", first)
		}
	case value.IsObject():
		for name, member := range value.ForEach {
			names = appendFieldNames(names, strings.TrimPrefix(path+"."+shownName(name.Str), "."), member)
		}
	}
	if len(names) == before && path != "" {
		return append(names, path)
	}
	return names
}

// shownName hides a name that is not made of words, since a token may stand as a key.
func shownName(name string) string {
	const maxLength, maxCapitals = 32, 4
	capitals := 0
	for _, r := range name {
		switch {
		case r >= 'A' && r <= 'Z':
			capitals++
		case (r < 'a' || r > 'z') && r != '_' && r != '-':
			return "***"
		}
	}
	if name == "" || len(name) > maxLength || capitals > maxCapitals && name != strings.ToUpper(name) {
		return "***"
	}
	return name
}
