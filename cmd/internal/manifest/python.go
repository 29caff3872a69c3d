package manifest

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/versions"
)

// addRequirement adds a dependency whose Text is a PEP 508 requirement. Of one that
// cannot be read it keeps the name, since that may be an SDK's.
func (c *contents) addRequirement(d Dependency) {
	if required, valid := versions.ParseRequirement(d.Text); valid {
		d.Name = required.Name
		d.Range = required.Range()
		d.Always = d.Always && required.Marker == ""
		if required.URL != "" {
			d.Text = required.Head + " from a URL" // the URL may hold a credential
		}
	} else {
		text := strings.TrimLeft(d.Text, `"'`)
		nameEnd := strings.IndexAny(text+" ", " \t[<>=!~,;:\"'")
		d.Name = versions.PythonName(text[:nameEnd])
		d.Text = ""
	}
	c.dependencies = append(c.dependencies, d)
}

func readPyproject(file, text string) (contents, error) {
	leaves, err := flatten(file, text)
	var found contents
	for _, each := range leaves {
		d := Dependency{File: file, Line: each.line, Text: each.text}
		switch {
		case each.isAt("project.dependencies"):
			d.Always = true
		case each.isAt("tool.uv.constraint-dependencies"):
			d.Always = true
			d.isConstraint = true
		case each.isAt("project.optional-dependencies.*"):
		case each.isAt("project.dynamic") && each.text == "dependencies":
			found.unknown = file + " has dynamic dependencies, which only its build can list"
			continue
		default:
			continue
		}
		found.addRequirement(d)
	}
	poetryTables := []string{"tool.poetry.dependencies", "tool.poetry.group.*.dependencies"}
	for _, d := range declarations(leaves, poetryTables...) {
		dependency := d.dependency(file, versions.PythonName(d.name), versions.Python)
		found.dependencies = append(found.dependencies, dependency)
		found.unknown = "" // Poetry's tables are what "dynamic" stood for
	}
	return found, err
}

// scriptHeader returns the TOML in a script's PEP 723 block, on the lines that
// it has in the script.
func scriptHeader(script string) (header string, found bool) {
	var out strings.Builder
	isOpen := false
	for line := range strings.Lines(script) {
		line = strings.TrimRight(line, " \t\n")
		content, isComment := strings.CutPrefix(line, "#")
		switch {
		case !isOpen:
			isOpen = line == "# /// script"
			content = ""
		case line == "# ///":
			return out.String(), true
		case !isComment && line != "":
			return "", false
		}
		out.WriteString(content + "\n")
	}
	return "", false
}

func readScriptHeader(file, header string) (contents, error) {
	leaves, err := flatten(file, header)
	var found contents
	for _, each := range leaves {
		isConstraint := each.isAt("tool.uv.constraint-dependencies")
		if isConstraint || each.isAt("dependencies") {
			found.addRequirement(Dependency{
				File:         file,
				Line:         each.line,
				Text:         each.text,
				Always:       true,
				isConstraint: isConstraint,
			})
		}
	}
	return found, err
}

// readRequirements reads a requirements file, and those that it includes.
func (s *search) readRequirements(path string, isConstraint bool) {
	const maxFiles = 100
	switch {
	case slices.Contains(s.project.Files, s.shown(path)):
		return
	case len(s.project.Files) >= maxFiles:
		s.project.Unknown = "its requirements include too many files"
		return
	case !s.exists(path):
		s.project.Unknown = s.shown(path) + " does not exist here"
		return
	}
	s.read(path, func(file, text string) (contents, error) {
		var found contents
		for number, line := range logicalLines(text) {
			included, holdsConstraints := includedBy(line)
			switch {
			case strings.Contains(included, "://"):
				found.unknown = file + " includes a URL, which mcpcall does not fetch"
			case included != "":
				if !filepath.IsAbs(included) {
					included = filepath.Join(filepath.Dir(path), included)
				}
				s.readRequirements(included, isConstraint || holdsConstraints)
			case strings.Contains(line, "#egg="):
				_, name, _ := strings.Cut(line, "#egg=")
				name, _, _ = strings.Cut(name, "&")
				found.addRequirement(Dependency{File: file, Line: number, Text: name + " @ " + line})
			case line[0] != '-':
				line, _, _ = strings.Cut(line, " --") // --hash
				found.addRequirement(Dependency{
					File:         file,
					Line:         number,
					Text:         strings.TrimSpace(line),
					Always:       true,
					isConstraint: isConstraint,
				})
			}
		}
		return found, nil
	})
}

// includedBy returns the file that a line's -r or -c names.
func includedBy(line string) (file string, holdsConstraints bool) {
	for _, flag := range []string{"--requirement", "--constraint", "-r", "-c"} {
		if rest, has := strings.CutPrefix(line, flag); has {
			return strings.Trim(rest, "= \t\"'"), flag == "--constraint" || flag == "-c"
		}
	}
	return "", false
}

// logicalLines yields the lines that hold something, less their comments, with
// those that end in a backslash joined to the next.
func logicalLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		number, first := 0, 1
		for line := range strings.Lines(text + "\n\n") {
			number++
			line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
			line, continues := strings.CutSuffix(strings.TrimRightFunc(line, unicode.IsSpace), `\`)
			joined.WriteString(line)
			if continues {
				continue
			}
			whole := strings.TrimSpace(joined.String())
			if whole != "" && !yield(first, whole) {
				return
			}
			joined.Reset()
			first = number + 1
		}
	}
}
