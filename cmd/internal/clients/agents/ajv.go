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

// ajv is the TypeScript SDK's validator. It reads every schema in one dialect, whatever $schema says.
type ajv struct {
	is2020 bool // or else draft-07
}

// compile returns the first fault that stops Ajv from compiling an outputSchema, and whether
// that is a reference which leads nowhere. It compiles only the parts that can affect a value.
func (a ajv) compile(root *jsontext.Node) (fault *shapeFault, isReference bool) {
	if root == nil {
		return nil, false
	}
	c := ajvCompiler{is2020: a.is2020, root: root}
	fault = c.compile(root)
	if fault != nil {
		fault.path = ajvPointer(root, c.faulty) + fault.path
	}
	return fault, c.isReference
}

type ajvCompiler struct {
	is2020   bool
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

func (c *ajvCompiler) compile(value *jsontext.Node) *shapeFault {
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

func (c *ajvCompiler) compileKeywords(value *jsontext.Node) *shapeFault {
	if value.Kind() == jsontext.KindNull {
		return faultOf(value, "a schema")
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
			return faultOf(keyword, "a JSON "+known.kinds).below(keyword.Name)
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

func ajvTypeFault(value *jsontext.Node) *shapeFault {
	keyword, nullable := value.Get("type"), value.Get("nullable")
	types := keyword.Elements()
	if keyword.Str() != "" {
		types = []*jsontext.Node{keyword}
	}
	for _, each := range types {
		if each.Kind() != jsontext.KindString || schema.TypesIn(each) == 0 {
			return &shapeFault{"/type", "names no type of JSON Schema",
				"Use string, number, integer, boolean, object, array or null."}
		}
		if each.Str() == "null" && nullable.Text() == "false" {
			return &shapeFault{"/nullable", `is false beside the type "null"`, "Remove nullable."}
		}
	}
	if nullable != nil && len(types) == 0 {
		return &shapeFault{"/nullable", "has no type beside it", `Remove nullable, and allow null with {"type":"null"}.`}
	}
	return nil
}

// keywordFault returns what is wrong with a keyword that is of the right kind.
func (c *ajvCompiler) keywordFault(parent, keyword *jsontext.Node) *shapeFault {
	switch keyword.Name {
	case "id":
		return &shapeFault{problem: "is a keyword of draft-04", fix: "Write $id, or remove it."}
	case "enum":
		if len(keyword.Elements()) == 0 {
			return &shapeFault{problem: "is empty", fix: "List a value, or remove enum."}
		}
	case "items":
		if c.is2020 && keyword.Kind() == jsontext.KindArray {
			return &shapeFault{problem: "is an array", fix: "Write a tuple with prefixItems."}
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
			return &shapeFault{problem: "leads nowhere", fix: "Refer to a definition within the schema."}
		}
	}
	return nil
}

func ajvAllAllowAll(schemas []*jsontext.Node) bool {
	return !slices.ContainsFunc(schemas, func(each *jsontext.Node) bool { return !ajvAllowsAll(each) })
}

func ajvPatternFault(pattern string) *shapeFault {
	problem := jsRegexpProblem(pattern)
	if problem == "" {
		return nil
	}
	return &shapeFault{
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
	return jsontext.Pointer(steps...)
}

// outputFault holds a result to its outputSchema, unless Ajv cannot compile that.
func (a ajv) outputFault(outputSchema, structured *jsontext.Node, isError bool) *shapeFault {
	if outputSchema == nil || structured == nil && isError {
		return nil
	}
	if structured == nil {
		return &shapeFault{"/structuredContent", "is missing, though the tool has an outputSchema",
			"Return structuredContent, or remove the outputSchema."}
	}
	if fault, _ := a.compile(outputSchema); fault != nil {
		return nil
	}
	violation, _ := schema.Validate(a.reading(outputSchema), structured.Text()) // too complex counts as valid
	if violation == nil {
		return nil
	}
	steps := []string{"structuredContent"}
	for _, step := range violation.Path {
		if step.IsElement {
			step.Name = strconv.Itoa(step.Index)
		}
		steps = append(steps, step.Name)
	}
	const fix = "Make the result and the outputSchema agree."
	return &shapeFault{jsontext.Pointer(steps...), "breaks the outputSchema", fix}
}

// reading returns a schema that asks of a value what Ajv does: it knows no keyword
// after its dialect, honours nullable, and checks formats.
func (a ajv) reading(root *jsontext.Node) *jsontext.Node {
	later := strings.Fields(`prefixItems minContains maxContains dependentRequired dependentSchemas
		unevaluatedItems unevaluatedProperties`)
	isLater := func(keyword *jsontext.Node) bool { return !a.is2020 && slices.Contains(later, keyword.Name) }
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
