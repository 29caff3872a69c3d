package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/tomlwalk"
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

// maxKeyDepth is as deep as any dependency lies.
const maxKeyDepth = 8

// flattener lists a file's scalars. As a tomlwalk.Visitor, its places are lists of keys.
type flattener struct{ leaves []leaf }

func flatten(file, text string) ([]leaf, error) {
	var f flattener
	err := tomlwalk.Walk(text, nil, &f)
	if err == nil {
		return f.leaves, nil
	}
	fileErr := &textfile.Error{File: file, Cause: err.Error()}
	if syntaxErr, ok := errors.AsType[*tomlwalk.SyntaxError](err); ok && syntaxErr.Offset >= 0 {
		fileErr.Line, fileErr.Column = textfile.Position(text, syntaxErr.Offset)
	}
	return nil, fileErr
}

// Key takes a key that is defined twice, since the package manager is the judge of that.
func (*flattener) Key(table []string, key tomlwalk.Key) ([]string, error) {
	if len(table) > maxKeyDepth {
		return table, nil // Scalar drops all that is below it
	}
	return slices.Concat(table, key.Names), nil
}

func (*flattener) Array([]string) {}

func (*flattener) Item(array []string, _ int) []string { return array }

func (f *flattener) Scalar(keys []string, value tomlwalk.Scalar) {
	if len(keys) <= maxKeyDepth {
		f.leaves = append(f.leaves, leaf{keys: keys, text: value.Text, line: value.Line})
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
			path := strings.Join(each.keys[:len(each.keys)-len(rest)+1], "\x00")
			// Poetry may list several tables for one name, each with a version.
			if path != previous || field == "version" && found[len(found)-1].fields[field] != "" {
				next := declaration{name: rest[0], line: each.line, fields: map[string]string{}}
				found = append(found, next)
				previous = path
			}
			last := &found[len(found)-1]
			last.fields[field] = each.text
			if field == "version" {
				last.line = each.line
			}
		}
	}
	return found
}

// dependency converts a declaration. parseRange reads its ecosystem's version ranges.
func (d declaration) dependency(file, name string, parseRange func(string) versions.Range) Dependency {
	found := Dependency{File: file, Line: d.line, Name: name, Text: d.name}
	found.Range.Reach = versions.Bounded
	version, hasVersion := d.fields["version"]
	followsBranch := d.fields["git"] != "" && d.fields["rev"] == "" && d.fields["tag"] == ""
	switch {
	case hasVersion:
		found.Text = `"` + version + `"`
		found.Range = parseRange(version)
		if found.Range.Capped != "" {
			found.Range.Capped = `"` + found.Range.Capped + `"`
		}
	case followsBranch:
		found.Text += " from Git"
		found.Range.Reach = versions.Open
	}
	return found
}

func readCargo(file, text string) (contents, error) {
	leaves, err := flatten(file, text)
	var found contents
	tables := []string{"dependencies", "target.*.dependencies", "workspace.dependencies"}
	for _, d := range declarations(leaves, tables...) {
		dependency := d.dependency(file, cmp.Or(d.fields["package"], d.name), versions.Cargo)
		dependency.isInherited = d.fields["workspace"] == "true"
		found.dependencies = append(found.dependencies, dependency)
	}
	return found, err
}
