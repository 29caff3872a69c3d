package contract

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
)

// CheckOutput returns how the result of a call breaks the outputSchema of tool,
// or "" if it does not. Both are JSON text. A result that is an error needs no
// structuredContent.
func CheckOutput(tool, result string) string {
	declared := parseDefinition(tool).Get("outputSchema")
	if !schema.IsSchema(declared) || jsonrpc.Validate(result) != nil {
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
	violation, err := schema.Validate(declared, content)
	switch {
	case err != nil:
		return "structuredContent could not be checked: its outputSchema loops or branches too much"
	case violation == nil:
		return ""
	}
	path := valuePath("structuredContent", violation.Path)
	return "structuredContent breaks the outputSchema: " + path + " " + describeViolation(violation)
}

func valuePath(path string, steps []schema.Step) string {
	for _, step := range steps {
		if step.IsElement {
			path = element(path, step.Index)
		} else {
			path = member(path, step.Name)
		}
	}
	return path
}

// describeViolation returns the rest of a sentence that starts with the value's path.
func describeViolation(v *schema.Violation) string {
	value := brief(v.Value.Text())
	rule := brief(v.Keyword.Text())
	switch v.Problem {
	case schema.WrongType:
		got := withArticle(string(v.Value.Kind()))
		want := withArticle(schema.TypesIn(v.Keyword).String())
		return fmt.Sprintf("is %s, not %s", got, want)
	case schema.NotConst:
		return fmt.Sprintf("is %s, not %s", value, rule)
	case schema.NotInEnum:
		return fmt.Sprintf("is %s, not one of %s", value, rule)
	case schema.PatternMismatch:
		return fmt.Sprintf("is %s, which does not match %s", value, rule)
	case schema.NotMultiple:
		return fmt.Sprintf("is %s, not a multiple of %s", value, rule)
	case schema.MatchesNot:
		return `matches what "not" forbids: ` + rule
	case schema.WrongBranches:
		return fmt.Sprintf("matches %d of the %d alternatives of %s: %s",
			v.Matches, len(v.Keyword.Elements()), v.Keyword.Name, value)
	case schema.OutOfBounds:
		verb := "has size"
		if v.Limit.Types == schema.TypeNumber {
			verb = "is"
		}
		return fmt.Sprintf("%s %s, where %s is %s",
			verb, brief(v.Measure), v.Limit.Keyword, describeBound(v.Bound))
	case schema.MissingProperty:
		return "lacks the required " + quoted(v.Keyword.Str())
	case schema.DuplicateItems:
		return "has the same item twice, despite uniqueItems"
	case schema.WrongContains:
		return fmt.Sprintf(`has the wrong number of items (%d) that match "contains"`, v.Matches)
	}
	return "is not allowed"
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
