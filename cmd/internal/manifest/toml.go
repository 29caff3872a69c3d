package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/versions"
)

// leaf is a scalar of a TOML file, with the keys that lead to it. The items of
// an array all have the array's keys.
type leaf struct {
	keys []string
	text string
	line int
}

// under returns the keys after a dotted prefix, in which * is any key.
func (l leaf) under(prefix string) (rest []string, matches bool) {
	rest = l.keys
	for want := range strings.SplitSeq(prefix, ".") {
		if len(rest) == 0 || want != "*" && want != rest[0] {
			return nil, false
		}
		rest = rest[1:]
	}
	return rest, true
}

func (l leaf) isAt(path string) bool {
	rest, matches := l.under(path)
	return matches && len(rest) == 0
}

// flattener lists a file's scalars. go-toml's decoder would give no lines.
type flattener struct {
	text         string
	offset, line int // of the last scalar
	leaves       []leaf
}

func flatten(file, text string) ([]leaf, error) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	f := flattener{text: text, line: 1}
	var table []string
	for parser.NextExpression() {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			f.add(keysOf(table, expression), expression.Value())
		} else {
			table = keysOf(nil, expression)
		}
	}
	if parser.Error() == nil {
		return f.leaves, nil
	}
	fault := &textfile.Error{File: file, Cause: "not valid TOML: " + parser.Error().Error()}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok && len(syntax.Highlight) > 0 {
		fault.Line, fault.Column = textfile.Position(text, cap(parser.Data())-cap(syntax.Highlight))
	}
	return nil, fault
}

func keysOf(parent []string, expression *unstable.Node) []string {
	keys := slices.Clone(parent)
	for key := expression.Key(); key.Next(); {
		keys = append(keys, string(key.Node().Data))
	}
	return keys
}

func (f *flattener) add(keys []string, value *unstable.Node) {
	const deepestKey = 8 // no dependency lies deeper
	switch {
	case len(keys) > deepestKey:
	case value.Kind == unstable.InlineTable:
		for members := value.Children(); members.Next(); {
			f.add(keysOf(keys, members.Node()), members.Node().Value())
		}
	case value.Kind == unstable.Array:
		for items := value.Children(); items.Next(); {
			f.add(keys, items.Node())
		}
	default:
		if offset := int(value.Raw.Offset); offset > f.offset {
			f.line, f.offset = f.line+strings.Count(f.text[f.offset:offset], "\n"), offset
		}
		f.leaves = append(f.leaves, leaf{keys, string(value.Data), f.line})
	}
}

// declaration is a dependency of Poetry or Cargo: a range, or a table of fields.
type declaration struct {
	name   string
	line   int               // of its version, or else of its first field
	fields map[string]string // a lone range is the field "version"
}

// declarations returns the dependencies in the tables that match one of prefixes.
func declarations(leaves []leaf, prefixes ...string) []declaration {
	var found []declaration
	previous := ""
	for _, each := range leaves {
		for _, prefix := range prefixes {
			rest, matches := each.under(prefix)
			if !matches || len(rest) == 0 {
				continue
			}
			field := "version"
			if len(rest) > 1 {
				field = rest[1]
			}
			// Poetry may list several tables for one name.
			place := strings.Join(each.keys[:len(each.keys)-len(rest)+1], "\x00")
			if place != previous || field == "version" && found[len(found)-1].fields[field] != "" {
				found, previous = append(found, declaration{rest[0], each.line, map[string]string{}}), place
			}
			last := &found[len(found)-1]
			if last.fields[field] = each.text; field == "version" {
				last.line = each.line
			}
		}
	}
	return found
}

// dependency judges a declaration, whose range is for judge to read.
func (d declaration) dependency(file, name string, judge func(string) versions.Range) Dependency {
	found := Dependency{File: file, Line: d.line, Name: name, Text: d.name + " from Git", Range: versions.Range{Reach: versions.Bounded}}
	switch version, hasVersion := d.fields["version"]; {
	case hasVersion:
		found.Text, found.Range = `"`+version+`"`, judge(version)
		if found.Range.Capped != "" {
			found.Range.Capped = `"` + found.Range.Capped + `"`
		}
	case d.fields["git"] != "" && d.fields["rev"]+d.fields["tag"] == "":
		found.Range.Reach = versions.Open
	default:
		found.Text = d.name
	}
	return found
}

func readCargo(file, text string) (contents, error) {
	leaves, err := flatten(file, text)
	var found contents
	for _, d := range declarations(leaves, "dependencies", "target.*.dependencies", "workspace.dependencies") {
		dependency := d.dependency(file, cmp.Or(d.fields["package"], d.name), versions.Cargo)
		dependency.isInherited = d.fields["workspace"] == "true"
		found.dependencies = append(found.dependencies, dependency)
	}
	return found, err
}
