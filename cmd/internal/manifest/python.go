package manifest

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/versions"
)

// add enters a PEP 508 requirement. One that cannot be read counts only if it
// may be an SDK's.
func (c *contents) add(d Dependency) {
	required, valid := versions.ParseRequirement(d.Text)
	if valid {
		if d.Name, d.Range, d.Always = required.Name, required.Range(), d.Always && required.Marker == ""; required.URL != "" {
			d.Text = required.Head + " from a URL" // which may hold a credential
		}
	} else {
		name := strings.TrimLeft(d.Text, `"'`)
		d.Name, d.Text = versions.PythonName(name[:strings.IndexAny(name+" ", " \t[<>=!~,;:\"'")]), ""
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
			d.Always, d.isConstraint = true, true
		case each.isAt("project.optional-dependencies.*"):
		case each.isAt("project.dynamic") && each.text == "dependencies":
			found.unknown = file + " has dynamic dependencies, which only its build can list"
			continue
		default:
			continue
		}
		found.add(d)
	}
	for _, d := range declarations(leaves, "tool.poetry.dependencies", "tool.poetry.group.*.dependencies") {
		found.dependencies, found.unknown = append(found.dependencies, d.dependency(file, versions.PythonName(d.name), versions.Python)), ""
	}
	return found, err
}

// scriptHeader returns the TOML in a script's PEP 723 block, on the lines that
// it has in the script.
func scriptHeader(script string) (header string, found bool) {
	var out strings.Builder
	end, isOpen := 0, false
	for line := range strings.Lines(script) {
		line = strings.TrimRight(line, " \t\n")
		content, isComment := strings.CutPrefix(line, "#")
		switch {
		case !isOpen:
			isOpen, content = line == "# /// script", ""
		case line == "# ///":
			return out.String()[:end], true
		case !isComment && line != "":
			return "", false
		}
		out.WriteString(content + "\n")
		end = out.Len()
	}
	return "", false
}

func readScriptHeader(file, header string) (contents, error) {
	leaves, err := flatten(file, header)
	var found contents
	for _, each := range leaves {
		if isConstraint := each.isAt("tool.uv.constraint-dependencies"); isConstraint || each.isAt("dependencies") {
			found.add(Dependency{File: file, Line: each.line, Text: each.text, Always: true, isConstraint: isConstraint})
		}
	}
	return found, err
}

// readRequirements reads a requirements file, and those that it includes.
func (s *search) readRequirements(path string, isConstraint bool) {
	const mostFiles = 100
	switch {
	case slices.Contains(s.project.Files, s.shown(path)):
		return
	case len(s.project.Files) >= mostFiles:
		s.project.Unknown = "its requirements include too many files"
		return
	case !s.exists(path):
		s.project.Unknown = s.shown(path) + " does not exist here"
		return
	}
	s.read(path, func(file, text string) (contents, error) {
		var found contents
		for number, line := range logicalLines(text) {
			option, included := includedBy(line)
			switch {
			case strings.Contains(included, "://"):
				found.unknown = file + " includes a URL, which mcpcall does not fetch"
			case included != "" && filepath.IsAbs(included):
				s.readRequirements(included, isConstraint || option == 'c')
			case included != "":
				s.readRequirements(filepath.Join(filepath.Dir(path), included), isConstraint || option == 'c')
			case strings.Contains(line, "#egg="):
				_, name, _ := strings.Cut(line, "#egg=")
				name, _, _ = strings.Cut(name, "&")
				found.add(Dependency{File: file, Line: number, Text: name + " @ " + line})
			case line[0] != '-':
				line, _, _ = strings.Cut(line, " --") // --hash
				found.add(Dependency{File: file, Line: number, Text: strings.TrimSpace(line), Always: true, isConstraint: isConstraint})
			}
		}
		return found, nil
	})
}

// includedBy returns the file that a line's -r or -c names.
func includedBy(line string) (option byte, file string) {
	for _, flag := range []string{"--requirement", "--constraint", "-r", "-c"} {
		if rest, has := strings.CutPrefix(line, flag); has {
			return strings.TrimLeft(flag, "-")[0], strings.Trim(rest, "= \t\"'")
		}
	}
	return 0, ""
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
			if joined.WriteString(line); continues {
				continue
			}
			if whole := strings.TrimSpace(joined.String()); whole != "" && !yield(first, whole) {
				return
			}
			joined.Reset()
			first = number + 1
		}
	}
}
