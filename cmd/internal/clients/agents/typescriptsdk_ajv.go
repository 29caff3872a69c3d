package agents

import (
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
)

// ajvMaxDepth bounds the recursion through a chain of references.
const ajvMaxDepth = 2000

// ajvCompile returns the first fault that stops Ajv, the SDK's validator, from compiling
// an outputSchema, and whether that is a reference which leads nowhere. Ajv reads every
// schema as draft-07, and compiles only the parts that can affect a value.
func ajvCompile(root *jsontext.Node) (fault *sdkFault, isReference bool) {
	if root == nil {
		return nil, false
	}
	c := ajvCompiler{root: root}
	fault = c.compile(root)
	if fault != nil {
		fault.path = ajvPointer(root, c.faulty) + fault.path
	}
	return fault, c.isReference
}

type ajvCompiler struct {
	root     *jsontext.Node
	document *schema.Document // made for the first reference
	followed map[*jsontext.Node]bool
	depth    int

	faulty      *jsontext.Node // the innermost schema with the fault
	isReference bool
}

// ajvKeywords are those that Ajv acts on, in its order, each with the kinds that it takes.
// A keyword with no kinds takes any.
var ajvKeywords = [...]struct{ name, kinds string }{
	{"$comment", ""}, {"id", ""}, {"$ref", "string"}, {"type", "string or array"}, {"nullable", "boolean"},
	{"const", ""}, {"enum", "array"}, {"not", ajvSchema}, {"anyOf", "array"}, {"oneOf", "array"}, {"allOf", "array"},
	{"if", ajvSchema}, {"then", ajvSchema}, {"else", ajvSchema},
	{"maximum", "number"}, {"minimum", "number"}, {"exclusiveMaximum", "number"}, {"exclusiveMinimum", "number"},
	{"multipleOf", "number"}, {"format", "string"}, {"maxLength", "number"}, {"minLength", "number"},
	{"pattern", "string"}, {"maxItems", "number"}, {"minItems", "number"}, {"additionalItems", ajvSchema},
	{"items", ajvSchema + " or array"}, {"contains", ajvSchema}, {"uniqueItems", "boolean"},
	{"maxProperties", "number"}, {"minProperties", "number"}, {"required", "array"}, {"propertyNames", ajvSchema},
	{"additionalProperties", ajvSchema}, {"dependencies", "object"}, {"properties", "object"},
	{"patternProperties", "object"},
}

const ajvSchema = "object or boolean"

// ajvAllowsAll reports whether Ajv sees nothing to check in a schema.
func ajvAllowsAll(value *jsontext.Node) bool {
	for _, keyword := range ajvKeywords {
		if value.Get(keyword.name) != nil {
			return false
		}
	}
	return value.Text() != "false" && value.Kind() != jsontext.KindNull
}

func (c *ajvCompiler) compile(value *jsontext.Node) *sdkFault {
	if c.depth == ajvMaxDepth {
		return nil
	}
	c.depth++
	fault := c.compileKeywords(value)
	c.depth--
	if fault != nil && c.faulty == nil {
		c.faulty = value
	}
	return fault
}

func (c *ajvCompiler) compileKeywords(value *jsontext.Node) *sdkFault {
	if value.Kind() == jsontext.KindNull {
		return sdkWant(value, "a schema")
	}
	if fault := ajvTypeFault(value); fault != nil {
		return fault
	}
	for _, known := range ajvKeywords {
		keyword := value.Get(known.name)
		if keyword == nil {
			continue
		}
		if known.kinds != "" && !strings.Contains(known.kinds, string(keyword.Kind())) {
			return sdkWant(keyword, "a JSON "+known.kinds).below(keyword.Name)
		}
		if fault := c.keywordFault(value, keyword); fault != nil {
			return fault.below(keyword.Name)
		}
		for _, subschema := range c.subschemas(value, keyword) {
			if fault := c.compile(subschema); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func ajvTypeFault(value *jsontext.Node) *sdkFault {
	keyword, nullable := value.Get("type"), value.Get("nullable")
	types := keyword.Elements()
	if keyword.Str() != "" {
		types = []*jsontext.Node{keyword}
	}
	for _, each := range types {
		if each.Kind() != jsontext.KindString || schema.TypesIn(each) == 0 {
			return &sdkFault{"/type", "names no type of JSON Schema",
				"Use string, number, integer, boolean, object, array or null."}
		}
		if each.Str() == "null" && nullable.Text() == "false" {
			return &sdkFault{"/nullable", `is false beside the type "null"`, "Remove nullable."}
		}
	}
	if nullable != nil && len(types) == 0 {
		return &sdkFault{"/nullable", "has no type beside it", `Remove nullable, and allow null with {"type":"null"}.`}
	}
	return nil
}

// keywordFault returns what is wrong with a keyword that is of the right kind.
func (c *ajvCompiler) keywordFault(parent, keyword *jsontext.Node) *sdkFault {
	switch keyword.Name {
	case "id":
		return &sdkFault{problem: "is a keyword of draft-04", fix: "Write $id, or remove it."}
	case "enum":
		if len(keyword.Elements()) == 0 {
			return &sdkFault{problem: "is empty", fix: "List a value, or remove enum."}
		}
	case "pattern":
		return ajvPatternFault(keyword.Str())
	case "patternProperties":
		isUsed := !ajvAllowsAll(parent.Get("additionalProperties")) || !ajvAllAllowAll(keyword.Members())
		for _, member := range keyword.Members() {
			if fault := ajvPatternFault(member.Name); fault != nil && isUsed {
				return fault.below(member.Name)
			}
		}
	case "$ref":
		if c.document == nil {
			c.document = schema.NewDocument(c.root)
			c.followed = map[*jsontext.Node]bool{c.root: true}
		}
		// Ajv has the schema of draft-07 built in.
		isBuiltIn := strings.HasPrefix(keyword.Str(), "http://json-schema.org/draft-07/schema")
		if c.document.Target(keyword) == nil && !isBuiltIn {
			c.isReference = true
			return &sdkFault{problem: "leads nowhere", fix: "Refer to a definition within the schema."}
		}
	}
	return nil
}

func ajvAllAllowAll(schemas []*jsontext.Node) bool {
	return !slices.ContainsFunc(schemas, func(each *jsontext.Node) bool { return !ajvAllowsAll(each) })
}

func ajvPatternFault(pattern string) *sdkFault {
	problem := jsRegexpProblem(pattern)
	if problem == "" {
		return nil
	}
	return &sdkFault{
		problem: "is no regular expression to JavaScript: it has " + problem,
		fix:     "Write the pattern so that new RegExp(pattern, \"u\") takes it.",
	}
}

// subschemas returns the schemas that Ajv compiles for a keyword.
func (c *ajvCompiler) subschemas(parent, keyword *jsontext.Node) []*jsontext.Node {
	switch keyword.Name {
	case "$ref":
		target := c.document.Target(keyword)
		if target != nil && !c.followed[target] {
			c.followed[target] = true
			return []*jsontext.Node{target}
		}
	case "anyOf":
		if !slices.ContainsFunc(keyword.Elements(), ajvAllowsAll) {
			return keyword.Elements()
		}
	case "if":
		branches := []*jsontext.Node{parent.Get("then"), parent.Get("else")}
		if !ajvAllAllowAll(branches) {
			return append([]*jsontext.Node{keyword}, branches...)
		}
	case "additionalItems":
		if parent.Get("items").Kind() == jsontext.KindArray {
			return []*jsontext.Node{keyword}
		}
	case "oneOf", "allOf", "items", "not", "contains", "propertyNames", "additionalProperties":
		if keyword.Kind() == jsontext.KindArray {
			return keyword.Elements()
		}
		return []*jsontext.Node{keyword}
	case "dependencies", "properties", "patternProperties":
		return jsMembers(keyword)
	}
	return nil
}

// ajvPointer returns the path from a value to a part of it.
func ajvPointer(value, part *jsontext.Node) string {
	holdsPart := func(child *jsontext.Node) bool {
		return child.Offset() <= part.Offset() && part.Offset() < child.Offset()+len(child.Text())
	}
	var steps []string
	for value != part {
		if at := slices.IndexFunc(value.Elements(), holdsPart); at >= 0 {
			value = value.Elements()[at]
			steps = append(steps, strconv.Itoa(at))
		} else {
			value = value.Members()[slices.IndexFunc(value.Members(), holdsPart)]
			steps = append(steps, value.Name)
		}
	}
	return jsPointer(steps...)
}

// ajvReading returns a schema that asks of a value what Ajv does: it knows no keyword
// after draft-07, honours nullable, and checks formats.
func ajvReading(root *jsontext.Node) *jsontext.Node {
	later := strings.Fields(`prefixItems minContains maxContains dependentRequired dependentSchemas
		unevaluatedItems unevaluatedProperties`)
	isLater := func(keyword *jsontext.Node) bool { return slices.Contains(later, keyword.Name) }
	isSchema := schema.NewDocument(root).Reachable()
	w := jsWriter{members: func(_ *jsWriter, object *jsontext.Node) []*jsontext.Node {
		members := jsMembers(object)
		if !isSchema[object] {
			return members
		}
		if pattern := ajvFormat(object.Get("format").Str()); pattern != "" && object.Get("pattern") == nil {
			members = append(members, jsMember("pattern", jsonrpc.Quote(pattern)))
		}
		if object.Get("nullable").Text() == "true" {
			types := strings.Trim(object.Get("type").Text(), "[]")
			members = jsSet(members, jsMember("type", `["null",`+types+"]"))
		}
		return slices.DeleteFunc(members, isLater)
	}}
	w.write(root)
	return jsontext.Parse(w.out.String())
}

// ajvFormat returns a pattern for each common format, which takes at least what Ajv does.
func ajvFormat(format string) string {
	const (
		date = `\d{4}-\d\d-\d\d`
		time = `\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+]\d\d(:?\d\d)?)`
	)
	switch format {
	case "date":
		return "^" + date + "$"
	case "time":
		return "^" + time + "$"
	case "date-time":
		return "^" + date + `[Tt\s]` + time + "$"
	case "email":
		return `^\S+@\S+\.\S+$`
	case "uri":
		return `^[A-Za-z][-+.A-Za-z0-9]*:[!-~]*$`
	case "uuid":
		return `^([A-Za-z]{3}:[A-Za-z]{4}:)?[-0-9A-Fa-f]{36}$`
	}
	return ""
}
