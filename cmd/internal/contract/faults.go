package contract

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

const (
	maxToolName = 128
	// maxSchemaFaults is how many faults of one schema are spelt out.
	maxSchemaFaults = 3
)

// Faults returns what an agent would trip on in a contract's tools, a line each.
func Faults(c Contract) []string {
	var faults []string
	for tools := canonicalList(c.Tools, "name"); len(tools) > 0; {
		name := tools[0].name
		namesakes := takeNamed(&tools, name)
		if name == "" {
			for _, each := range namesakes {
				faults = append(faults, "a tool has no name: "+brief(each.text))
			}
			continue
		}
		var found []string
		if len(namesakes) > 1 {
			found = append(found, fmt.Sprintf("duplicate name, listed %d times; a client can call only one of them", len(namesakes)))
		}
		if len(name) > maxToolName || strings.ContainsFunc(name, isForbiddenInName) {
			found = append(found, fmt.Sprintf("invalid name; use 1 to %d of A-Z, a-z, 0-9, _, - and .", maxToolName))
		}
		for _, each := range namesakes {
			found = append(found, toolFaults(jsontext.Parse(each.text))...)
		}
		for _, fault := range found {
			faults = append(faults, "tool "+quoted(name)+": "+fault)
		}
	}
	return faults
}

func isForbiddenInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-' && r != '.'
}

func toolFaults(tool *node) []string {
	var faults []string
	switch schema := tool.Get("inputSchema"); {
	case schema == nil:
		faults = append(faults, `no inputSchema; a tool without parameters has {"type":"object"}`)
	case schema.Get("type").Str() != "object":
		faults = append(faults, `invalid inputSchema: it must be an object with "type":"object", not `+brief(schema.Text()))
	default:
		faults = schemaFaults("inputSchema", schema)
	}
	if schema := tool.Get("outputSchema"); schema != nil {
		faults = append(faults, schemaFaults("outputSchema", schema)...)
	}
	return faults
}

// schemaFaults finds what no dialect from draft 4 to 2020-12 allows.
func schemaFaults(field string, root *node) []string {
	var faults []string
	report := func(path, fault string) {
		if path != "" {
			path = " at " + path
		}
		faults = append(faults, "invalid "+field+path+": "+fault)
	}
	doc := newDocument(root)
	// An address may be another spelling of some $id, which doc matches only as text.
	hasIDs := strings.Contains(root.Text(), `"$id"`)
	walk("", root, func(path string, schema *node) bool {
		if !isSchema(schema) {
			report(path, "a schema must be an object or a boolean, not "+brief(schema.Text()))
		}
		for _, keyword := range schema.Members() {
			if want := wanted(keyword); want != "" {
				report(path, fmt.Sprintf("%q must be %s, not %s", keyword.Name, want, brief(keyword.Text())))
			} else if keyword.Name == "$ref" && doc.targets[keyword] == nil && (!hasIDs || strings.HasPrefix(keyword.Str(), "#")) {
				report(path, "$ref "+brief(keyword.Text())+" leads to nothing in this schema, and clients fetch no other")
			}
		}
		return true
	})
	if more := len(faults) - maxSchemaFaults; more > 0 {
		faults = faults[:maxSchemaFaults]
		faults[maxSchemaFaults-1] += fmt.Sprintf(" (and %d more)", more)
	}
	return faults
}

// wanted returns what a malformed keyword should have been, and otherwise "".
func wanted(keyword *node) string {
	kind := keyword.Kind()
	unless := func(fine bool, want string) string {
		if fine {
			return ""
		}
		return want
	}
	number := kind == jsontext.KindNumber
	switch keyword.Name {
	case "type":
		return unless(typesIn(keyword) != 0, "string, number, integer, boolean, object, array, null or a list of those")
	case "required":
		return unless(isNames(keyword), "an array of property names")
	case "enum", "examples", "prefixItems":
		return unless(kind == jsontext.KindArray, "an array")
	case "allOf", "anyOf", "oneOf":
		return unless(isCombination(keyword), "an array of one or more schemas")
	case "properties", "patternProperties", "dependentSchemas", "dependentRequired", "dependencies", "$defs", "definitions":
		return unless(kind == jsontext.KindObject, "an object")
	case "title", "description", "pattern", "format", "$ref", "$schema", "$id", "$anchor":
		return unless(kind == jsontext.KindString, "a string")
	case "minimum", "maximum":
		return unless(number, "a number")
	case "exclusiveMinimum", "exclusiveMaximum":
		return unless(number || kind == jsontext.KindBoolean, "a number")
	case "multipleOf":
		return unless(number && jsontext.CompareNumbers(keyword.Text(), "0") > 0, "a number above 0")
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		return unless(number && jsontext.IsInteger(keyword.Text()) && keyword.Text()[0] != '-', "an integer, 0 or more")
	case "uniqueItems":
		return unless(kind == jsontext.KindBoolean, "true or false")
	}
	return ""
}
