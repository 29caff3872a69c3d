package contract

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// maxApplied bounds how many schemas may be in the middle of being applied.
const maxApplied = 5000

// CheckOutput returns how the result of a call breaks the outputSchema of tool,
// or "" if it does not. Both are JSON text. An error owes no structuredContent.
func CheckOutput(tool, result string) string {
	declared := parseDefinition(tool).Get("outputSchema")
	if !isSchema(declared) || jsonrpc.Validate(result) != nil {
		return ""
	}
	fields := jsonrpc.ParseObject(result)
	content := fields.Get("structuredContent")
	switch {
	case fields.Get("isError") == "true":
		return ""
	case content == "":
		return "the result has no structuredContent, though the tool has an outputSchema"
	}
	schema := jsontext.Parse(declared.Canonical())
	v := validator{
		doc: newDocument(schema), work: budgetFor(len(schema.Text())+len(content), checkSteps),
		refAlone: strings.Contains(schema.Get("$schema").Str(), "/draft-0"),
		patterns: map[string]*regexp.Regexp{}, enums: map[*node]map[string]bool{},
	}
	broken := v.check(schema, jsontext.Parse(jsontext.Key(content)))
	switch {
	case v.work.spent():
		return "structuredContent could not be checked: its outputSchema loops or branches too much"
	case broken == nil:
		return ""
	}
	path := "structuredContent"
	for _, step := range slices.Backward(broken.steps) {
		path = extend(path, step)
	}
	return "structuredContent breaks the outputSchema: " + path + " " + broken.problem
}

// violation is how a value breaks a schema.
type violation struct {
	steps   []string // to the value, the innermost first
	problem string
}

func violated(format string, details ...any) *violation {
	return &violation{problem: fmt.Sprintf(format, details...)}
}

func (v *violation) under(step string) *violation {
	v.steps = append(v.steps, step)
	return v
}

// validator applies a schema to a value, both in canonical form. It never
// blames a value for a keyword that it cannot judge.
type validator struct {
	doc      *document
	work     *budget
	refAlone bool // up to draft 7, what stands beside $ref does not count
	depth    int
	doubts   int // keywords passed without being judged
	patterns map[string]*regexp.Regexp
	enums    map[*node]map[string]bool
}

func (v *validator) check(schema, value *node) *violation {
	if v.depth++; v.depth > maxApplied {
		*v.work = -1
	}
	defer func() { v.depth-- }()
	keywords := schema.Members()
	if ref := schema.Get("$ref"); ref != nil && v.refAlone {
		keywords = []*node{ref}
	}
	switch {
	case !v.work.spend(1 + len(keywords)):
		return nil
	case schema.Text() == "false":
		return violated("is not allowed")
	}
	// A wrong type explains more than whatever follows from it.
	if types := typesIn(schema.Get("type")); len(keywords) == len(schema.Members()) && types != 0 && types&typeOf(value) == 0 {
		return violated("is %s, not %s", withArticle(string(value.Kind())), withArticle(types.String()))
	}
	for _, keyword := range keywords {
		if holds(keyword) == holdsList || keyword.Name == "required" || keyword.Name == "type" {
			v.work.spend(len(keyword.Elements()))
		}
		if wanted(keyword) != "" {
			v.doubts++
		} else if broken := v.keyword(schema, keyword, value); broken != nil {
			return broken
		}
	}
	return v.bounds(schema, keywords, value)
}

func withArticle(typeName string) string {
	switch {
	case typeName == "null":
		return typeName
	case strings.ContainsRune("aio", rune(typeName[0])):
		return "an " + typeName
	}
	return "a " + typeName
}

// passes reports whether value satisfies schema, and whether that is certain.
func (v *validator) passes(schema, value *node) (passes, certain bool) {
	doubts := v.doubts
	passes = v.check(schema, value) == nil
	return passes, !passes || v.doubts == doubts
}

func (v *validator) keyword(schema, keyword, value *node) *violation {
	switch keyword.Name {
	case "$ref":
		if target := v.doc.targets[keyword]; target != nil {
			return v.check(target, value)
		}
		v.doubts++
	case "$dynamicRef", "$recursiveRef", "unevaluatedProperties", "unevaluatedItems":
		v.doubts++
	case "const":
		if keyword.Text() != value.Text() {
			return violated("is %s, not %s", brief(value.Text()), brief(keyword.Text()))
		}
	case "enum":
		if v.work.spend(len(value.Text())/bytesPerStep) && !v.enum(keyword)[value.Text()] {
			return violated("is %s, not one of %s", brief(value.Text()), brief(keyword.Text()))
		}
	case "allOf", "anyOf", "oneOf", "not", "if":
		return v.combination(schema, keyword, value)
	case "pattern":
		if value.Kind() == jsontext.KindString {
			if matches, known := v.matches(keyword.Str(), value.Str()); known && !matches {
				return violated("is %s, which does not match %s", brief(value.Text()), brief(keyword.Text()))
			}
		}
	case "multipleOf":
		if value.Kind() == jsontext.KindNumber && v.work.spend(len(keyword.Text())+len(value.Text())) {
			if multiple, known := jsontext.IsMultiple(value.Text(), keyword.Text()); !known {
				v.doubts++
			} else if !multiple {
				return violated("is %s, not a multiple of %s", brief(value.Text()), brief(keyword.Text()))
			}
		}
	default:
		if value.Kind() == jsontext.KindObject {
			return v.object(schema, keyword, value)
		}
		if value.Kind() == jsontext.KindArray {
			return v.array(schema, keyword, value)
		}
	}
	return nil
}

func (v *validator) enum(keyword *node) map[string]bool {
	if v.enums[keyword] == nil {
		v.enums[keyword] = map[string]bool{}
		for _, each := range keyword.Elements() {
			v.enums[keyword][each.Text()] = true
		}
	}
	return v.enums[keyword]
}

// matches cannot judge a pattern that Go does not read, such as a lookahead.
func (v *validator) matches(pattern, text string) (matches, known bool) {
	compiled, tried := v.patterns[pattern]
	if !tried {
		compiled, _ = regexp.Compile(pattern)
		v.patterns[pattern] = compiled
	}
	if compiled == nil || !v.work.spend(1+min(len(pattern), 1<<10)*min(len(text)/bytesPerStep+1, 1<<20)) {
		v.doubts++
		return false, false
	}
	return compiled.MatchString(text), true
}

func (v *validator) combination(schema, keyword, value *node) *violation {
	switch keyword.Name {
	case "allOf":
		for _, branch := range keyword.Elements() {
			if broken := v.check(branch, value); broken != nil {
				return broken
			}
		}
		return nil
	case "not":
		if passes, certain := v.passes(keyword, value); passes && certain {
			return violated(`matches what "not" forbids: %s`, brief(keyword.Text()))
		}
		return nil
	case "if":
		if passes, certain := v.passes(keyword, value); !passes {
			return v.check(schema.Get("else"), value)
		} else if certain {
			return v.check(schema.Get("then"), value)
		}
		return nil
	}
	possible, sure := 0, 0
	for _, branch := range keyword.Elements() {
		passes, certain := v.passes(branch, value)
		if passes && keyword.Name == "anyOf" {
			return nil
		}
		if passes {
			possible++
		}
		if passes && certain {
			sure++
		}
	}
	if possible == 0 || sure > 1 {
		return violated("matches %d of the %d alternatives of %s: %s", sure, len(keyword.Elements()), keyword.Name, brief(value.Text()))
	}
	return nil
}

func (v *validator) bounds(schema *node, keywords []*node, value *node) *violation {
	if len(keywords) != len(schema.Members()) {
		return nil
	}
	for _, sc := range scales {
		var exclusive all
		if sc.exclusive != "" {
			exclusive = present(schema.Get(sc.exclusive))
		}
		limit, _ := sc.tightest(present(schema.Get(sc.inclusive)), exclusive)
		if limit.number == "" || sc.types&typeOf(value) == 0 {
			continue
		}
		measure, verb := value.Text(), "is"
		if sc.types != typeNumber {
			measure, verb = strconv.Itoa(utf8.RuneCountInString(value.Str())+len(value.Elements())+len(value.Members())), "has size"
		}
		if sc.types&(typeNumber|typeString) != 0 {
			v.work.spend((len(limit.number) + len(value.Text())) / bytesPerStep)
		}
		if sc.compare(limit, bound{number: measure}) > 0 {
			return violated("%s %s, where %s is %s", verb, brief(measure), sc.inclusive, limit)
		}
	}
	return nil
}

func (v *validator) object(schema, keyword, value *node) *violation {
	switch keyword.Name {
	case "required":
		return missing(keyword, value)
	case "dependentRequired", "dependentSchemas", "dependencies":
		for _, dependency := range keyword.Members() {
			if !v.work.spend(1+len(dependency.Elements())) || value.Get(dependency.Name) == nil {
				continue
			}
			if broken := missing(dependency, value); broken != nil {
				return broken
			}
			if broken := v.check(dependency, value); broken != nil {
				return broken
			}
		}
	case "properties", "patternProperties", "additionalProperties", "propertyNames":
		for _, field := range value.Members() {
			if !v.work.spend(1) {
				break
			}
			if broken := v.field(schema, keyword, field); broken != nil {
				return broken.under("." + word(field.Name))
			}
		}
	}
	return nil
}

func missing(names, value *node) *violation {
	for _, name := range names.Elements() {
		if value.Get(name.Str()) == nil {
			return violated("lacks the required %s", quoted(name.Str()))
		}
	}
	return nil
}

func (v *validator) field(schema, keyword, field *node) *violation {
	switch keyword.Name {
	case "properties":
		return v.check(keyword.Get(field.Name), field)
	case "propertyNames":
		return v.check(keyword, jsontext.Parse(jsonrpc.Quote(field.Name)))
	}
	listed := schema.Get("properties").Get(field.Name) != nil
	for _, pattern := range schema.Get("patternProperties").Members() {
		matches, known := v.matches(pattern.Name, field.Name)
		listed = listed || matches || !known
		if matches && keyword.Name == "patternProperties" {
			if broken := v.check(pattern, field); broken != nil {
				return broken
			}
		}
	}
	if keyword.Name == "additionalProperties" && !listed {
		return v.check(keyword, field)
	}
	return nil
}

func (v *validator) array(schema, keyword, value *node) *violation {
	elements := value.Elements()
	first, schemaAt := 0, func(int) *node { return keyword }
	switch name, tuple := keyword.Name, schema.Get("items").Kind() == jsontext.KindArray; {
	case name == "uniqueItems" && keyword.Text() == "true" && v.work.spend(len(elements)+len(value.Text())/bytesPerStep):
		texts := textsOf(elements)
		if slices.Sort(texts); len(slices.Compact(texts)) < len(elements) {
			return violated("has the same item twice, despite uniqueItems")
		}
		return nil
	case name == "contains":
		return v.contains(schema, keyword, elements)
	case name == "prefixItems" || name == "items" && tuple:
		elements, schemaAt = elements[:min(len(elements), len(keyword.Elements()))], func(i int) *node { return keyword.Elements()[i] }
	case name == "items":
		first = len(schema.Get("prefixItems").Elements())
	case name == "additionalItems" && tuple:
		first = len(schema.Get("items").Elements())
	default:
		return nil
	}
	for i := first; i < len(elements) && !v.work.spent(); i++ {
		if broken := v.check(schemaAt(i), elements[i]); broken != nil {
			return broken.under(element("", i))
		}
	}
	return nil
}

func (v *validator) contains(schema, keyword *node, elements []*node) *violation {
	doubts, count := v.doubts, 0
	for i := 0; i < len(elements) && !v.work.spent(); i++ {
		if v.check(keyword, elements[i]) == nil {
			count++
		}
	}
	least, most, found := "1", schema.Get("maxContains"), strconv.Itoa(count)
	if given := schema.Get("minContains"); given.Kind() == jsontext.KindNumber {
		least = given.Text()
	}
	tooMany := most.Kind() == jsontext.KindNumber && v.doubts == doubts && jsontext.CompareNumbers(found, most.Text()) > 0
	if tooMany || jsontext.CompareNumbers(found, least) < 0 {
		return violated(`has the wrong number of items (%d) that match "contains"`, count)
	}
	return nil
}
