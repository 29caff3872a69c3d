package config

import (
	"errors"
	"io"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcpcall/cmd/internal/textfile"
)

func parseYAML(path, source string) (node, error) {
	if len(source) > maxYAMLBytes {
		return node{}, limitError(path, 0, maxYAMLBytes>>20, "MiB for YAML")
	}
	top := node{kind: object}
	builder := yamlBuilder{}
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for isFirst := true; ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return top, nil
		}
		if err != nil {
			return node{}, explainYAMLError(path, source, err)
		}
		value := builder.node(document.Content[0], 0)
		switch {
		case builder.values > maxValues:
			return node{}, limitError(path, 0, maxValues, "values, with its aliases followed")
		case builder.bytes > maxYAMLText:
			return node{}, limitError(path, 0, maxYAMLText>>20, "MiB of text, with its aliases followed")
		case !value.isSet():
		case isFirst:
			top = value
			isFirst = false
		default:
			const cause = "a second YAML document follows the first"
			return node{}, &textfile.Error{File: path, Line: value.line, Cause: cause, Fix: "move its servers into the first"}
		}
	}
}

// yamlProblem returns the parser's error, or "".
func yamlProblem(source string) string {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		err := decoder.Decode(&yaml.Node{})
		if errors.Is(err, io.EOF) {
			return ""
		}
		if err != nil {
			return err.Error()
		}
	}
}

// explainYAMLError names the usual causes of a syntax error in a hand-edited file. The parser's
// own line is that of the enclosing block, so the line is the first with which the error comes.
func explainYAMLError(path, source string, err error) error {
	lines := slices.Collect(strings.Lines(source))
	at := sort.Search(len(lines)-1, func(i int) bool { return yamlProblem(strings.Join(lines[:i+1], "")) == err.Error() })
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	fileErr := &textfile.Error{File: path, Line: at + 1, Cause: "not valid YAML: " + problem}
	line := strings.TrimLeft(lines[at], " ")
	mentions := func(words string) bool { return strings.Contains(problem, words) }
	switch {
	case strings.Contains("\n"+source, "\n<<<<<<<"):
		fileErr.Line, _ = textfile.Position(source, strings.Index("\n"+source, "\n<<<<<<<"))
		fileErr.Cause = "not valid YAML: merge conflict markers"
		fileErr.Fix = "resolve the conflict"
	case strings.HasPrefix(line, "```"):
		fileErr.Cause = "not valid YAML: a Markdown code fence"
		fileErr.Fix = "remove the lines of backticks"
	case strings.HasPrefix(line, "\t"):
		fileErr.Cause = "not valid YAML: a line is indented with a tab"
		fileErr.Fix = "indent with spaces"
	case strings.Contains(source, ":\u00a0"): // which makes the parser stumble only later
		fileErr.Line, _ = textfile.Position(source, strings.Index(source, ":\u00a0"))
		fileErr.Cause = "not valid YAML: an invisible character (U+00A0) after a colon"
		fileErr.Fix = "replace it with a plain space"
	case mentions("anchor"): // its name may be a password that starts with *
		fileErr.Cause = "not valid YAML: a value starts with *, and is no alias"
		fileErr.Fix = "put it in quotes"
	case mentions("cannot start any token"):
		fileErr.Fix = `put a value that starts with @, % or a backtick in quotes, as in "@scope/package"`
	case mentions("escape"), mentions("hexdecimal"):
		fileErr.Cause = "not valid YAML: a single backslash in double quotes"
		fileErr.Fix = `double each backslash, or use single quotes, as in 'C:\Users'`
	default:
		fileErr.Fix = `check its indentation; a value with ": " in it, or with braces inside [ ], needs quotes`
	}
	return fileErr
}

// yamlBuilder builds nodes with aliases followed. It stops once it is past a limit.
type yamlBuilder struct{ values, bytes int }

func (b *yamlBuilder) isFull() bool { return b.values > maxValues || b.bytes > maxYAMLText }

func (b *yamlBuilder) node(value *yaml.Node, depth int) node {
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	b.values++
	b.bytes += len(value.Value)
	n := node{line: value.Line}
	switch value.Kind {
	case yaml.SequenceNode:
		n.kind = list
		for _, item := range value.Content {
			if depth >= maxJSONDepth || b.isFull() {
				break
			}
			n.children = append(n.children, b.node(item, depth+1))
		}
	case yaml.MappingNode:
		n.kind = object
		if depth < maxJSONDepth {
			n.children = b.members(value, depth, maxJSONDepth)
		}
	default:
		n.kind, n.text = yamlScalar(value)
	}
	return n
}

// members returns a mapping's own, and then those that << brings in. A mapping may
// merge itself, so merges counts how many more are followed.
func (b *yamlBuilder) members(mapping *yaml.Node, depth, merges int) []node {
	var members []node
	var merged []*yaml.Node
	seen := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content) && !b.isFull(); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		default:
			member := b.node(value, depth+1)
			member.name = b.node(key, maxJSONDepth).text
			member.line = key.Line
			seen[member.name] = true
			members = append(members, member)
		}
	}
	for _, other := range merged {
		if other.Kind == yaml.AliasNode {
			other = other.Alias
		}
		b.values++
		if other.Kind != yaml.MappingNode || merges == 0 || b.isFull() {
			continue
		}
		for _, member := range b.members(other, depth, merges-1) {
			if !seen[member.name] {
				seen[member.name] = true
				members = append(members, member)
			}
		}
	}
	return members
}

// yamlScalar keeps a number as it was typed. A date is text.
func yamlScalar(value *yaml.Node) (kind, string) {
	switch value.ShortTag() {
	case "!!null":
		return null, ""
	case "!!bool":
		return boolean, strings.ToLower(value.Value)
	case "!!int", "!!float":
		return number, value.Value
	}
	return text, value.Value
}
