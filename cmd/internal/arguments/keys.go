package arguments

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/suggest"
)

const (
	maxKeyWarnings = 10
	// maxDefinitions bounds the schemas for one key, which unions within unions multiply.
	maxDefinitions = 200
)

// keyCheck finds the keys that a schema does not know. Most servers ignore such a key,
// so a misspelt dryRun makes a real change.
type keyCheck struct {
	warn     func(string)
	warnings int
}

// values checks all the values at one path at once, so that a long array costs one reading
// of its schema. A key is known if any of the schemas knows it.
func (c *keyCheck) values(schemas []schema.Schema, values []gjson.Result, path string) error {
	schemas = schemas[:min(len(schemas), maxDefinitions)]
	if len(schemas) == 0 {
		return nil
	}
	var elements []gjson.Result
	members := map[string][]gjson.Result{}
	for _, value := range values {
		if !value.IsObject() && !value.IsArray() {
			continue
		}
		for key, inner := range value.All() {
			if value.IsObject() {
				members[key.Str] = append(members[key.Str], inner)
			} else if inner.Type == gjson.JSON {
				elements = append(elements, inner)
			}
		}
	}
	if len(elements) > 0 {
		var items []schema.Schema
		for _, each := range schemas {
			if item := each.Items(); item.IsObject() {
				items = append(items, item)
			}
		}
		if err := c.values(items, elements, path); err != nil {
			return err
		}
	}
	if len(members) == 0 {
		return nil
	}
	return c.members(schemas, members, path)
}

func (c *keyCheck) members(schemas []schema.Schema, members map[string][]gjson.Result, path string) error {
	declared := map[string][]schema.Schema{}
	spellings := map[string]string{}
	var others []schema.Schema
	// An object within the arguments that names no member is free-form, but such a tool takes nothing.
	mayBeFreeForm := path != ""
	for _, each := range schemas {
		for _, member := range each.Declared() {
			declared[member.Name] = append(declared[member.Name], member.Schema)
			spellings[fold(member.Name)] = member.Name
		}
		other := each.Others()
		if other.TypeText() != "any" {
			others = append(others, other)
		}
		mayBeFreeForm = mayBeFreeForm || other.IsObject() || other.Bool() || each.Keyword("patternProperties").Exists()
	}
	if err := schemas[0].Err(); err != nil {
		return failure.Usagef("--arg: %v", err).WithHint(literalHint("KEY"))
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		definitions, isDeclared := declared[key]
		if !isDeclared {
			if meant := respell(key, spellings, declared); meant != "" {
				return failure.Usagef("--arg %s: the parameter is spelt %s, so nothing was sent", path+key, path+meant).
					WithHint("to send the key as it is, use KEY:=JSON or --args")
			}
			if len(others) == 0 && (len(declared) > 0 || !mayBeFreeForm) {
				c.warnOfUnknown(path, key, declared)
			}
			definitions = others
		}
		if err := c.values(definitions, members[key], path+key+"."); err != nil {
			return err
		}
	}
	return nil
}

func (c *keyCheck) warnOfUnknown(path, key string, declared map[string][]schema.Schema) {
	c.warnings++
	if c.warnings > maxKeyWarnings {
		return
	}
	message := "--arg " + path + key + ": no such parameter is listed, so the server may ignore it"
	if hint := suggest.DidYouMean(key, slices.Collect(maps.Keys(declared))); hint != "" {
		message += "; " + hint
	}
	c.warn(message)
}

// respell returns the declared name that key misspells, or "". A key that still has a dot
// may misspell the object that it starts with.
func respell(key string, spellings map[string]string, declared map[string][]schema.Schema) string {
	if meant := spellings[fold(key)]; meant != "" {
		return meant
	}
	head, rest, _ := strings.Cut(key, ".")
	meant := spellings[fold(head)]
	if declared[head] == nil && meant != "" && slices.ContainsFunc(declared[meant], schema.Schema.AllowsObject) {
		return meant + "." + rest
	}
	return ""
}

// CheckSpelling refuses an answer that is meant for one of a form's fields, and misspells it.
func (all Assignments) CheckSpelling(fields []schema.Property) error {
	for _, field := range fields {
		if _, isGiven := all.Find(field.Name); isGiven {
			continue
		}
		for _, given := range all {
			isOwn := func(other schema.Property) bool { return other.Name == given.key }
			if fold(given.key) == fold(field.Name) && !slices.ContainsFunc(fields, isOwn) {
				return failure.Usagef("the answer %s is for a field that is spelt %s", given.key, field.Name)
			}
		}
	}
	return nil
}

// fold leaves out what naming conventions differ in.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
