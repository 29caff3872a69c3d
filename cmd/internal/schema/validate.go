package schema

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/jsontext"
)

const (
	// maxApplied bounds how many schemas may be in the middle of being applied.
	maxApplied = 5000
	// validateStepsPerByte can be generous, since these steps hold no memory.
	validateStepsPerByte = 50
)

// ErrTooComplex means that a validation ran out of its work budget.
var ErrTooComplex = errors.New("the schema loops or branches too much")

// Validate returns the first way in which value, which is valid JSON, breaks
// schema, or nil. A keyword that it cannot evaluate never counts against the
// value. Its only error is ErrTooComplex.
func Validate(schema *jsontext.Node, value string) (*Violation, error) {
	root := jsontext.Parse(schema.Canonical())
	v := validator{
		document:     NewDocument(root),
		work:         NewBudget(len(root.Text())+len(value), validateStepsPerByte),
		refOverrides: strings.Contains(root.Get("$schema").Str(), "/draft-0"),
		patterns:     map[string]*regexp.Regexp{},
		enums:        map[*node]map[string]bool{},
	}
	broken := v.check(root, jsontext.Parse(jsontext.Key(value)))
	if v.work.Exhausted() {
		return nil, ErrTooComplex
	}
	if broken != nil {
		slices.Reverse(broken.Path)
	}
	return broken, nil
}

// validator applies a schema to a value. Both are in canonical form, so equal
// values have equal text.
type validator struct {
	document     *Document
	work         *Budget
	refOverrides bool // up to draft 7, the keywords beside $ref are ignored
	depth        int
	skipped      int // how many keywords could not be evaluated
	patterns     map[string]*regexp.Regexp
	enums        map[*node]map[string]bool
}

func (v *validator) check(schema, value *node) *Violation {
	v.depth++
	defer func() { v.depth-- }()
	if v.depth > maxApplied {
		v.work.exhaust()
	}
	keywords := schema.Members()
	ref := schema.Get("$ref")
	onlyRef := ref != nil && v.refOverrides
	if onlyRef {
		keywords = []*node{ref}
	}
	if !v.work.TrySpend(1 + len(keywords)) {
		return nil
	}
	if schema.Text() == "false" {
		return violation(Forbidden, nil, value)
	}
	if onlyRef {
		return v.checkKeywords(schema, keywords, value)
	}
	// The type comes first, since a wrong one explains more than what follows from it.
	declared := schema.Get("type")
	if types := TypesIn(declared); types != 0 && types&TypeOf(value) == 0 {
		return violation(WrongType, declared, value)
	}
	if broken := v.checkKeywords(schema, keywords, value); broken != nil {
		return broken
	}
	return v.checkLimits(schema, value)
}

// passes reports whether value satisfies schema, and whether that is certain.
// A pass is uncertain if a keyword was skipped on the way.
func (v *validator) passes(schema, value *node) (passes, certain bool) {
	skippedBefore := v.skipped
	passes = v.check(schema, value) == nil
	return passes, !passes || v.skipped == skippedBefore
}

func (v *validator) checkKeywords(schema *node, keywords []*node, value *node) *Violation {
	for _, keyword := range keywords {
		if Holds(keyword) == HoldsList || keyword.Name == "required" || keyword.Name == "type" {
			v.work.Spend(len(keyword.Elements()))
		}
		if _, ok := CheckKeyword(keyword); !ok {
			v.skipped++
			continue
		}
		if broken := v.checkKeyword(schema, keyword, value); broken != nil {
			return broken
		}
	}
	return nil
}

func (v *validator) checkKeyword(schema, keyword, value *node) *Violation {
	switch keyword.Name {
	case "$ref":
		if target := v.document.Target(keyword); target != nil {
			return v.check(target, value)
		}
		v.skipped++
	case "$dynamicRef", "$recursiveRef", "unevaluatedProperties", "unevaluatedItems":
		v.skipped++
	case "const":
		if keyword.Text() != value.Text() {
			return violation(NotConst, keyword, value)
		}
	case "enum":
		return v.checkEnum(keyword, value)
	case "pattern":
		return v.checkPattern(keyword, value)
	case "multipleOf":
		return v.checkMultiple(keyword, value)
	case "allOf":
		return v.checkAll(keyword.Elements(), value)
	case "anyOf", "oneOf":
		return v.checkUnion(keyword, value)
	case "not":
		if passes, certain := v.passes(keyword, value); passes && certain {
			return violation(MatchesNot, keyword, value)
		}
	case "if":
		return v.checkConditional(schema, keyword, value)
	default:
		switch value.Kind() {
		case jsontext.KindObject:
			return v.checkObject(schema, keyword, value)
		case jsontext.KindArray:
			return v.checkArray(schema, keyword, value)
		}
	}
	return nil
}

func (v *validator) checkEnum(keyword, value *node) *Violation {
	if !v.work.TrySpend(len(value.Text()) / BytesPerStep) {
		return nil
	}
	allowed := v.enums[keyword]
	if allowed == nil {
		allowed = textSet(keyword.Elements())
		v.enums[keyword] = allowed
	}
	if !allowed[value.Text()] {
		return violation(NotInEnum, keyword, value)
	}
	return nil
}

func textSet(values []*node) map[string]bool {
	set := make(map[string]bool, len(values))
	for _, value := range values {
		set[value.Text()] = true
	}
	return set
}

func (v *validator) checkPattern(keyword, value *node) *Violation {
	if value.Kind() != jsontext.KindString {
		return nil
	}
	if matches, known := v.matches(keyword.Str(), value.Str()); known && !matches {
		return violation(PatternMismatch, keyword, value)
	}
	return nil
}

// matches cannot evaluate a pattern that Go does not read, such as a lookahead.
func (v *validator) matches(pattern, text string) (matches, known bool) {
	compiled, tried := v.patterns[pattern]
	if !tried {
		compiled, _ = regexp.Compile(pattern)
		v.patterns[pattern] = compiled
	}
	cost := 1 + min(len(pattern), 1<<10)*min(len(text)/BytesPerStep+1, 1<<20)
	if compiled == nil || !v.work.TrySpend(cost) {
		v.skipped++
		return false, false
	}
	return compiled.MatchString(text), true
}

func (v *validator) checkMultiple(keyword, value *node) *Violation {
	if value.Kind() != jsontext.KindNumber {
		return nil
	}
	if !v.work.TrySpend(len(keyword.Text()) + len(value.Text())) {
		return nil
	}
	multiple, known := jsontext.IsMultiple(value.Text(), keyword.Text())
	switch {
	case !known:
		v.skipped++
	case !multiple:
		return violation(NotMultiple, keyword, value)
	}
	return nil
}

func (v *validator) checkAll(schemas []*node, value *node) *Violation {
	for _, schema := range schemas {
		if broken := v.check(schema, value); broken != nil {
			return broken
		}
	}
	return nil
}

// checkUnion applies anyOf or oneOf.
func (v *validator) checkUnion(keyword, value *node) *Violation {
	possibleMatches, certainMatches := 0, 0
	for _, branch := range keyword.Elements() {
		passes, certain := v.passes(branch, value)
		if !passes {
			continue
		}
		if keyword.Name == "anyOf" {
			return nil
		}
		possibleMatches++
		if certain {
			certainMatches++
		}
	}
	if possibleMatches > 0 && certainMatches <= 1 {
		return nil
	}
	return &Violation{Problem: WrongBranches, Keyword: keyword, Value: value, Matches: certainMatches}
}

func (v *validator) checkConditional(schema, condition, value *node) *Violation {
	passes, certain := v.passes(condition, value)
	switch {
	case !passes:
		return v.check(schema.Get("else"), value)
	case certain:
		return v.check(schema.Get("then"), value)
	}
	return nil
}

func (v *validator) checkLimits(schema, value *node) *Violation {
	for _, limit := range Limits {
		bound := limit.boundIn(schema)
		if bound.Number == "" || limit.Types&TypeOf(value) == 0 {
			continue
		}
		if limit.Types&(TypeNumber|TypeString) != 0 {
			v.work.Spend((len(bound.Number) + len(value.Text())) / BytesPerStep)
		}
		measure := measureOf(value)
		if limit.Compare(bound, Bound{Number: measure}) > 0 {
			return &Violation{
				Problem: OutOfBounds,
				Value:   value,
				Limit:   limit,
				Bound:   bound,
				Measure: measure,
			}
		}
	}
	return nil
}

// measureOf returns a number itself, and the size of any other value.
func measureOf(value *node) string {
	switch value.Kind() {
	case jsontext.KindString:
		return strconv.Itoa(utf8.RuneCountInString(value.Str()))
	case jsontext.KindArray:
		return strconv.Itoa(len(value.Elements()))
	case jsontext.KindObject:
		return strconv.Itoa(len(value.Members()))
	}
	return value.Text()
}
