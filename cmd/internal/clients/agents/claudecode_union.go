package agents

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/sorting"
)

// claudeRootUnion returns the keyword for which a schema is flattened, or "".
func claudeRootUnion(root *jsontext.Node) string {
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		if root.Get(keyword) != nil {
			return keyword
		}
	}
	return ""
}

func claudeUnionFault(root *jsontext.Node) *Change {
	array := kindShape(jsontext.KindArray, "an array")
	fault := objectShape(fieldShapes{"oneOf": array, "anyOf": array, "allOf": array})(root).below("inputSchema")
	if fault == nil {
		return nil
	}
	return new(claudeFaultChange("schema-invalid", "the schema cannot be flattened", fault))
}

// claudeBranches returns the different branches of a root's keyword. A reference to one
// of the root's definitions is followed, once, and its name is not unescaped.
func claudeBranches(root *jsontext.Node, keyword string) []*jsontext.Node {
	branches := slices.Clone(root.Get(keyword).Elements())
	for i, branch := range branches {
		steps := strings.SplitN(branch.Get("$ref").Str(), "/", 4)
		if len(steps) != 3 || steps[0] != "#" || steps[1] != "$defs" && steps[1] != "definitions" || steps[2] == "" {
			continue
		}
		if target := root.Get(steps[1]).Get(steps[2]); target.Kind() == jsontext.KindObject {
			branches[i] = target
		}
	}
	return distinct(branches)
}

// claudeFlatten returns one object schema with the properties of all the branches.
func claudeFlatten(tool *Tool, root *jsontext.Node, union string) *jsontext.Node {
	tool.Changes = append(tool.Changes, Change{
		Rule:    "root-union",
		Path:    schemaPath + jsontext.Pointer(union),
		Message: "a union at the root is flattened into one object, and only a note in the description tells of it",
		Fix:     "Make the root a plain object: move the union into a property, or split the tool.",
		IsLoss:  true,
	})
	merge := claudeMerge{variants: map[string][]*jsontext.Node{}}
	merge.addFirst(root)
	merge.addVariants(slices.Concat(claudeBranches(root, "anyOf"), claudeBranches(root, "oneOf")))
	merge.addFirst(claudeBranches(root, "allOf")...)
	if merge.hasBadName {
		change := claudePropertyNameChange(schemaPath+jsontext.Pointer(union), ", so flattening leaves it out")
		tool.Changes = append(tool.Changes, change)
	}
	required := slices.DeleteFunc(claudeRequired(root), func(name string) bool { return merge.variants[name] == nil })
	members := []string{
		claudeMember("type", `"object"`),
		claudeMember("properties", merge.properties()),
		claudeMember("required", jsontext.Strings(required)),
		claudeMember("additionalProperties", cmp.Or(root.Get("additionalProperties").Text(), "true")),
	}
	for _, name := range []string{"$defs", "definitions", "$schema", "description", "title"} {
		if kept := root.Get(name); kept != nil {
			members = append(members, claudeMember(name, kept.Text()))
		}
	}
	return jsontext.Parse(claudeJoin(members))
}

// claudeMerge collects the properties of a flattened schema.
type claudeMerge struct {
	names      []string
	variants   map[string][]*jsontext.Node // each name's schemas
	hasBadName bool
}

// usable returns the properties of a branch that flattening keeps.
func (m *claudeMerge) usable(branch *jsontext.Node) []*jsontext.Node {
	return slices.DeleteFunc(claudeOrdered(nil, branch.Get("properties")), func(property *jsontext.Node) bool {
		isBadName := !claudeIsPropertyName(property.Name)
		m.hasBadName = m.hasBadName || isBadName
		return isBadName || property.Kind() != jsontext.KindObject
	})
}

// addFirst gives each new name the first schema that a branch has for it.
func (m *claudeMerge) addFirst(branches ...*jsontext.Node) {
	for _, branch := range branches {
		for _, property := range m.usable(branch) {
			if m.variants[property.Name] == nil {
				m.names = append(m.names, property.Name)
				m.variants[property.Name] = []*jsontext.Node{property}
			}
		}
	}
}

// addVariants gives each new name all its different schemas. The order of keys counts.
func (m *claudeMerge) addVariants(branches []*jsontext.Node) {
	isNew := map[string]bool{}
	seen := map[[2]string]bool{}
	for _, branch := range branches {
		for _, property := range m.usable(branch) {
			name := property.Name
			if m.variants[name] == nil {
				m.names = append(m.names, name)
				isNew[name] = true
			}
			writer := jsWriter{members: claudeOrdered}
			writer.write(property)
			if key := [2]string{name, writer.out.String()}; isNew[name] && !seen[key] {
				seen[key] = true
				m.variants[name] = append(m.variants[name], property)
			}
		}
	}
}

func (m *claudeMerge) properties() string {
	var members []string
	for _, name := range m.names {
		members = append(members, claudeMember(name, claudeAnyOf(m.variants[name])))
	}
	return claudeJoin(members)
}

// claudeAnyOf joins a property's schemas, with those of strings first.
func claudeAnyOf(variants []*jsontext.Node) string {
	if len(variants) == 1 {
		return variants[0].Text()
	}
	var first, last []string
	for _, variant := range variants {
		if variant.Get("type").Str() == "string" {
			first = append(first, variant.Text())
		} else {
			last = append(last, variant.Text())
		}
	}
	return `{"anyOf":` + jsontext.Array(append(first, last...)) + "}"
}

// claudeOrdered returns an object's members as JavaScript has them: array indexes first.
func claudeOrdered(_ *jsWriter, object *jsontext.Node) []*jsontext.Node {
	rank := func(member *jsontext.Node) uint64 {
		index, err := strconv.ParseUint(member.Name, 10, 32)
		if err != nil || strconv.FormatUint(index, 10) != member.Name {
			return math.MaxUint32
		}
		return index
	}
	members := jsMembers(object)
	sorting.By(members, func(a, b *jsontext.Node) int { return cmp.Compare(rank(a), rank(b)) })
	return members
}

// claudeRequired returns the names that are required whichever branches apply.
func claudeRequired(root *jsontext.Node) []string {
	required := stringsOf(root.Get("required"))
	for _, branch := range claudeBranches(root, "allOf") {
		required = append(required, stringsOf(branch.Get("required"))...)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		branches := claudeBranches(root, keyword)
		counts := map[string]int{}
		var names []string
		for _, branch := range branches {
			for _, name := range distinct(stringsOf(branch.Get("required"))) {
				counts[name]++
				names = append(names, name)
			}
		}
		isOptional := func(name string) bool { return counts[name] < len(branches) }
		required = append(required, slices.DeleteFunc(names, isOptional)...)
	}
	return distinct(required)
}

// claudeNoteLength returns the length of the note that a flattened union puts before the
// description. It lists each branch's parameters, as in "(a, b) or (c)", if any has some.
func claudeNoteLength(root *jsontext.Node, union string) int {
	// The lengths of its wording: around such a list, and with none.
	around, alone := 61, 128
	switch union {
	case "allOf":
		return 94
	case "oneOf":
		around, alone = 60, 127
	}
	var groups []string
	for _, branch := range claudeBranches(root, union) {
		if names := claudeGroup(branch); len(names) > 0 {
			groups = append(groups, "("+strings.Join(names, ", ")+")")
		}
	}
	if len(groups) == 0 {
		return alone
	}
	return around + jsLength(strings.Join(distinct(groups), " or "))
}

// claudeGroup returns a branch's required names, or else all that it has.
func claudeGroup(branch *jsontext.Node) []string {
	if required := branch.Get("required"); schema.IsNames(required) && len(required.Elements()) > 0 {
		return stringsOf(required)
	}
	var names []string
	for _, property := range claudeOrdered(nil, branch.Get("properties")) {
		names = append(names, property.Name)
	}
	return names
}
