package schema

import (
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
)

// A tool listing calls New and Parameters once for each tool.
func BenchmarkParameters(b *testing.B) {
	const common = `"type":"object","required":["path"],"properties":{
		"path":{"type":"string","description":"The file to edit, relative to the root."},
		"mode":{"enum":["append","replace"],"default":"replace"},
		"limit":{"anyOf":[{"type":"integer"},{"type":"null"}],"title":"Limit"},`
	const edit = `{"type":"object","required":["old","new"],"properties":{
		"old":{"type":"string","description":"The text to find."},
		"new":{"type":"string","description":"The text to put in its place."}}}`
	for _, c := range []struct{ name, schema string }{
		{"inline", `{` + common + `"edits":{"type":"array","items":` + edit + `}}}`},
		{"ref", `{` + common + `"edits":{"type":"array","items":{"$ref":"#/$defs/edit"}}},
			"$defs":{"edit":` + edit + `}}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			root := gjson.Parse(jsontext.Compact(c.schema))
			b.ReportAllocs()
			for b.Loop() {
				New(root).Parameters()
			}
		})
	}
}
