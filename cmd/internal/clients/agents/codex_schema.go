package agents

import (
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

const (
	codexTypes       = "string number boolean integer object array null"
	codexCombinators = "anyOf oneOf allOf"
	codexTables      = "$defs definitions"
)

// codexSchema is what Codex keeps of a schema, or of one inside it.
type codexSchema struct {
	source  *jsontext.Node // nil where nothing of it is kept
	name    string         // in a table of properties or definitions
	path    string
	values  jsonrpc.Object // the keywords that hold no schema
	groups  []codexGroup   // the keywords that do
	changes []Change
	fault   *Change // that costs the tool, unless it is in an unused definition
}

// codexGroup is a keyword with the schemas in it.
type codexGroup struct {
	keyword string
	schemas []*codexSchema
}

// codexBelow extends a JSON pointer. A very long one stays as it is, so that
// the paths cannot outgrow the schema by much.
func codexBelow(path, step string) string {
	if len(path)+len(step) > 1000 {
		return path
	}
	return path + jsontext.Pointer(step)
}

func codexReadSchema(node *jsontext.Node, path string) *codexSchema {
	s := &codexSchema{name: node.Name, path: path}
	switch node.Kind() {
	case jsontext.KindObject:
		s.read(node)
	case jsontext.KindBoolean:
		s.values.Set("type", `"string"`)
		s.rewrite("a schema that is true or false becomes a string", "Write a schema with a type.", true)
	default:
		s.refuse(path, "a schema", faultOf(node, "an object"))
	}
	return s
}

func (s *codexSchema) read(node *jsontext.Node) {
	s.source = node
	types := s.readTypes()
	if len(types) == 0 && !s.has("$ref "+codexCombinators) {
		s.source = nil
		if slices.ContainsFunc(node.Members(), func(m *jsontext.Node) bool { return !codexIsLabel(m.Name) }) {
			s.rewrite("a schema without a known type is emptied, even of its description", "Give it a type.", true)
		}
		return
	}
	for _, member := range node.Members() {
		s.readKeyword(member)
	}
	if constant := node.Get("const"); constant != nil {
		s.values.Set("enum", "["+codexText(constant)+"]")
		s.rewrite("const becomes an enum of one value", "Nothing needs to change.", false)
	}
	lacksProperties := slices.Contains(types, "object") && !s.has("properties")
	if lacksProperties || s.path == schemaPath && node.Get("properties").Kind() != jsontext.KindObject {
		s.groups = append(s.groups, codexGroup{keyword: "properties"})
	}
	if slices.Contains(types, "array") && !s.has("items") {
		s.values.Set("items", `{"type":"string"}`)
		s.rewrite("an array without items becomes an array of strings", "Give the array items.", true)
	}
}

// readTypes keeps the types that Codex knows, or else guesses one.
func (s *codexSchema) readTypes() []string {
	declared := s.source.Get("type")
	var types []string
	for _, each := range append([]*jsontext.Node{declared}, declared.Elements()...) {
		if name := each.Str(); wordlist.Has(codexTypes, name) {
			types = append(types, name)
		}
	}
	switch {
	case len(types) == 0 && s.has("$ref "+codexCombinators):
		s.keepUnknownType(declared)
	case len(types) == 0:
		types = s.guessType()
	case len(types) < len(declared.Elements()):
		s.rewrite("a type that JSON Schema does not have is removed", "Use the types of JSON Schema.", true)
	}
	if len(types) == 1 {
		s.values.Set("type", `"`+types[0]+`"`)
	} else if len(types) > 1 {
		s.values.Set("type", jsontext.Strings(types))
	}
	if s.path == schemaPath && slices.Equal(types, []string{"null"}) {
		s.refuse(s.path+"/type", "the root's type", &shapeFault{problem: `is "null"`, fix: `Make it "object".`})
	}
	return types
}

// keepUnknownType is for a type beside a reference or a combinator, which Codex does not mend.
func (s *codexSchema) keepUnknownType(declared *jsontext.Node) {
	kind := declared.Kind()
	switch {
	case kind == jsontext.KindArray && len(declared.Elements()) == 0:
		s.values.Set("type", "[]")
	case kind != "" && kind != jsontext.KindNull:
		s.refuse(s.path+"/type", "type", faultOf(declared, "a type of JSON Schema"))
	}
}

func (s *codexSchema) guessType() []string {
	guess := ""
	isWrong := false
	switch {
	case s.path == schemaPath || s.has("properties required additionalProperties"):
		guess = "object"
	case s.has("items prefixItems"):
		guess = "array"
	case s.has("enum const format"):
		guess = "string"
		allowed := append([]*jsontext.Node{s.source.Get("const")}, s.source.Get("enum").Elements()...)
		isWrong = slices.ContainsFunc(allowed, func(value *jsontext.Node) bool {
			return value != nil && value.Kind() != jsontext.KindString
		})
	case s.has("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"):
		guess = "number"
	default:
		return nil
	}
	s.rewrite("a schema without a known type gets the type "+guess, "Give it a type.", isWrong)
	return []string{guess}
}

func (s *codexSchema) readKeyword(member *jsontext.Node) {
	keyword := member.Name
	switch keyword {
	case "type", "const":
	case "$ref", "description":
		s.keepValue(member, stringShape())
	case "encrypted":
		s.keepValue(member, booleanShape())
	case "enum":
		if !s.has("const") {
			s.keepValue(member, kindShape(jsontext.KindArray, "an array"))
		}
	case "minItems":
		s.keepValue(member, codexCount())
	case "required":
		s.keepValue(member, arrayShape(stringShape()))
	case "items", "additionalProperties":
		s.readOne(member)
	case "anyOf", "oneOf", "allOf":
		if s.accepts(member, kindShape(jsontext.KindArray, "an array")) {
			s.readMany(member)
		}
	case "properties":
		if s.accepts(member, recordShape(nil)) {
			s.readMany(member)
		}
	case "$defs", "definitions":
		if member.Kind() == jsontext.KindObject {
			s.readMany(member)
		}
	default:
		s.remove(keyword)
	}
}

// accepts reports whether a keyword is to be kept. One that is null is only left out.
func (s *codexSchema) accepts(member *jsontext.Node, shape valueShape) bool {
	if member.Kind() == jsontext.KindNull {
		return false
	}
	fault := shape(member)
	if fault != nil {
		subject := member.Name
		if fault.path != "" {
			subject = "an element of " + subject
		}
		s.refuse(codexBelow(s.path, member.Name)+fault.path, subject, fault)
	}
	return fault == nil
}

func (s *codexSchema) keepValue(member *jsontext.Node, shape valueShape) {
	if s.accepts(member, shape) {
		s.values.Set(member.Name, codexText(member))
	}
}

func (s *codexSchema) readOne(member *jsontext.Node) {
	path := codexBelow(s.path, member.Name)
	kind := member.Kind()
	switch {
	case kind == jsontext.KindNull:
	case kind == jsontext.KindBoolean && member.Name == "additionalProperties":
		s.values.Set(member.Name, member.Text())
	case kind == jsontext.KindArray && member.Name == "items":
		s.refuse(path, "items", &shapeFault{
			problem: "is an array of schemas (a tuple)",
			fix:     "Give items one schema, or use an object with a property for each position.",
		})
	default:
		s.groups = append(s.groups, codexGroup{member.Name, []*codexSchema{codexReadSchema(member, path)}})
	}
}

func (s *codexSchema) readMany(member *jsontext.Node) {
	path := codexBelow(s.path, member.Name)
	group := codexGroup{keyword: member.Name}
	for _, child := range member.Members() {
		group.schemas = append(group.schemas, codexReadSchema(child, codexBelow(path, child.Name)))
	}
	for i, child := range member.Elements() {
		group.schemas = append(group.schemas, codexReadSchema(child, codexBelow(path, strconv.Itoa(i))))
	}
	s.groups = append(s.groups, group)
}

// has reports whether the server gave any of these keywords, even as null.
func (s *codexSchema) has(keywords string) bool {
	for keyword := range strings.FieldsSeq(keywords) {
		if s.source.Get(keyword) != nil {
			return true
		}
	}
	return false
}

// codexIsLabel reports whether a keyword tells a model nothing about the arguments.
func codexIsLabel(keyword string) bool {
	return wordlist.Has("$schema $id $anchor $comment title x-mcp-header", keyword)
}

func (s *codexSchema) remove(keyword string) {
	// Nearly every generated schema has labels, so noting them would mark every tool.
	if codexIsLabel(keyword) {
		return
	}
	s.changes = append(s.changes, Change{
		Rule:    "keyword-removed",
		Path:    codexBelow(s.path, keyword),
		Message: keyword + " is removed",
		Fix:     "Say it in the description too, and check it in the server.",
		IsLoss:  true,
	})
}

func (s *codexSchema) rewrite(message, fix string, isLoss bool) {
	change := Change{Rule: "schema-rewritten", Path: s.path, Message: message, Fix: fix, IsLoss: isLoss}
	s.changes = append(s.changes, change)
}

func (s *codexSchema) refuse(path, subject string, fault *shapeFault) {
	if s.fault == nil {
		message := subject + " " + fault.problem
		s.fault = &Change{Rule: "schema-invalid", Path: path, Message: message, Fix: fault.fix, IsLoss: true}
	}
}
