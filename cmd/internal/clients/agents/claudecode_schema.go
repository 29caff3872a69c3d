package agents

import (
	"math"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
)

const claudeMaxPropertyName = 64

// claudeSetSchema gives tool its schema, or returns why the tool is dropped. noteLength is
// how much of the description's room goes to a note about a flattened union.
func claudeSetSchema(tool *Tool, written *jsontext.Node) (noteLength int, drop *Change) {
	root, changes := claudeClean(jsontext.Parse(written.Text()), schemaPath)
	tool.Changes = append(tool.Changes, changes...)
	root = claudeWithoutNulls(tool, root)
	if union := claudeRootUnion(root); union != "" {
		if drop := claudeUnionFault(root); drop != nil {
			return 0, drop
		}
		noteLength = claudeNoteLength(root, union)
		root = claudeFlatten(tool, root, union)
	}
	if drop := claudeSchemaFault(root); drop != nil {
		return 0, drop
	}
	tool.InputSchema, changes = jsStringify(root, schemaPath)
	tool.Changes = append(tool.Changes, changes...)
	return noteLength, nil
}

// claudeWithoutNulls removes the root's own members that are null, and no deeper ones.
func claudeWithoutNulls(tool *Tool, root *jsontext.Node) *jsontext.Node {
	if !slices.ContainsFunc(root.Members(), isAbsent) {
		return root
	}
	var kept []string
	for _, member := range jsMembers(root) {
		if !isAbsent(member) {
			kept = append(kept, claudeMember(member.Name, member.Text()))
			continue
		}
		tool.Changes = append(tool.Changes, Change{
			Rule:    "schema-rewritten",
			Path:    schemaPath + jsontext.Pointer(member.Name),
			Message: "a keyword at the root whose value is null is removed",
			Fix:     "Leave the keyword out.",
		})
	}
	return jsontext.Parse(claudeJoin(kept))
}

func claudeMember(name, value string) string { return jsonrpc.Quote(name) + ":" + value }

// claudeJoin returns the object that has these results of claudeMember.
func claudeJoin(members []string) string { return "{" + strings.Join(members, ",") + "}" }

func claudeIsPropertyName(name string) bool {
	return name != "" && len(name) <= claudeMaxPropertyName && jsSafeName(name, "_.-") == name
}

func claudePropertyNameChange(path, effect string) Change {
	return Change{
		Rule:    "property-name",
		Path:    path,
		Message: "a parameter's name is not 1 to 64 ASCII letters, digits, _, . or -" + effect,
		Fix:     "Rename the parameter.",
		IsLoss:  true,
	}
}

// claudeSchemaFault returns why the model's API would refuse a schema, or nil.
func claudeSchemaFault(root *jsontext.Node) *Change {
	for _, property := range root.Get("properties").Members() {
		if !claudeIsPropertyName(property.Name) {
			return new(claudePropertyNameChange(schemaPath+jsontext.Pointer("properties", property.Name), ""))
		}
	}
	dialect := root.Get("$schema")
	if dialect != nil && strings.TrimSuffix(dialect.Str(), "#") != "https://json-schema.org/draft/2020-12/schema" {
		return nil
	}
	fault := claudeMetaSchema(root).below("inputSchema")
	if fault == nil {
		return nil
	}
	return new(claudeFaultChange("schema-invalid", "the schema is not valid JSON Schema 2020-12", fault))
}

// claudeMetaSchema is the shape of a schema of 2020-12. Formats are not asserted, so a
// pattern or a reference may be any string.
func claudeMetaSchema(value *jsontext.Node) *shapeFault {
	if !schema.IsSchema(value) {
		return faultOf(value, "a schema object")
	}
	for _, keyword := range value.Members() {
		if fault := claudeKeywordFault(keyword); fault != nil {
			return fault.below(keyword.Name)
		}
	}
	return nil
}

func claudeKeywordFault(keyword *jsontext.Node) *shapeFault {
	if keyword.Name == "items" && keyword.Kind() == jsontext.KindArray {
		return &shapeFault{problem: "is an array", fix: "Write a tuple with prefixItems."}
	}
	if shape := claudeKeywordShape(keyword.Name); shape != nil {
		return shape(keyword)
	}
	return nil
}

// claudeKeywordShape returns nil for a keyword that may hold anything.
func claudeKeywordShape(name string) valueShape {
	switch name {
	case "items", "contains", "additionalProperties", "propertyNames", "if", "then", "else", "not",
		"unevaluatedItems", "unevaluatedProperties", "contentSchema":
		return claudeMetaSchema
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return claudeSchemaList
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		return recordShape(claudeMetaSchema)
	case "dependencies":
		return recordShape(claudeDependency)
	case "dependentRequired":
		return recordShape(claudeNames)
	case "$vocabulary":
		return recordShape(booleanShape())
	case "required":
		return claudeNames
	case "type":
		return shapeThat("a JSON type's name, or an array of different ones", claudeIsType)
	case "$schema", "$ref", "$dynamicRef", "$recursiveRef", "$comment", "title", "description", "pattern", "format",
		"contentEncoding", "contentMediaType":
		return stringShape()
	case "$id":
		return shapeThat("a URI with no fragment", claudeIsID)
	case "$anchor", "$dynamicAnchor", "$recursiveAnchor":
		return shapeThat("a plain name", claudeIsAnchor)
	case "uniqueItems", "deprecated", "readOnly", "writeOnly":
		return booleanShape()
	case "enum", "examples":
		return kindShape(jsontext.KindArray, "an array")
	case "maximum", "exclusiveMaximum", "minimum", "exclusiveMinimum":
		return shapeThat("a number that JavaScript can hold", claudeIsNumber)
	case "multipleOf":
		return shapeThat("a number above 0", func(value *jsontext.Node) bool { return claudeNumber(value) > 0 })
	case "maxLength", "minLength", "maxItems", "minItems", "maxContains", "minContains", "maxProperties", "minProperties":
		return shapeThat("a whole number of 0 or more", claudeIsCount)
	}
	return nil
}

func claudeSchemaList(value *jsontext.Node) *shapeFault {
	if len(value.Elements()) == 0 {
		return faultOf(value, "an array of one or more schemas")
	}
	return arrayShape(claudeMetaSchema)(value)
}

func claudeDependency(value *jsontext.Node) *shapeFault {
	if value.Kind() == jsontext.KindArray {
		return claudeNames(value)
	}
	return claudeMetaSchema(value)
}

func claudeNames(value *jsontext.Node) *shapeFault {
	if schema.IsNames(value) && len(distinct(stringsOf(value))) == len(value.Elements()) {
		return nil
	}
	return faultOf(value, "an array of different names")
}

func claudeIsType(value *jsontext.Node) bool {
	isArray := value.Kind() == jsontext.KindArray
	return schema.TypesIn(value) != 0 && (!isArray || claudeNames(value) == nil)
}

func claudeIsID(value *jsontext.Node) bool {
	_, fragment, _ := strings.Cut(value.Str(), "#")
	return value.Kind() == jsontext.KindString && fragment == ""
}

func claudeIsAnchor(value *jsontext.Node) bool {
	name := value.Str()
	return name != "" && jsSafeName(name, "_.-") == name && !strings.ContainsAny(name[:1], "0123456789.-")
}

func claudeIsCount(value *jsontext.Node) bool {
	number := claudeNumber(value)
	return number >= 0 && number == math.Trunc(number)
}
