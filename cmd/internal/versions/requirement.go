package versions

import "strings"

// Requirement is a Python dependency, as PEP 508 writes it.
type Requirement struct {
	Name      string // in the one spelling that PyPI gives all of its variants
	Head      string // the name and the extras, as written
	Specifier string
	URL       string // in place of a specifier
	Marker    string // from the semicolon on
}

// ParseRequirement splits a line such as `mcp[cli]>=1.2; python_version > "3.9"`.
func ParseRequirement(text string) (r Requirement, valid bool) {
	text = strings.TrimSpace(text)
	if at := strings.IndexByte(text, ';'); at >= 0 {
		r.Marker = text[at:]
		text = strings.TrimSpace(text[:at])
	}
	rest := strings.TrimLeftFunc(text, isNameCharacter)
	name := text[:len(text)-len(rest)]
	if extras, has := strings.CutPrefix(strings.TrimSpace(rest), "["); has {
		_, afterExtras, closed := strings.Cut(extras, "]")
		if !closed {
			return Requirement{}, false
		}
		rest = afterExtras
	}
	r.Name = PythonName(name)
	r.Head = text[:len(text)-len(rest)]
	rest = strings.TrimSpace(rest)
	if address, has := strings.CutPrefix(rest, "@"); has {
		r.URL = strings.TrimSpace(address)
	} else {
		r.Specifier = strings.Trim(rest, "() \t")
	}
	if r.Specifier != "" && !strings.ContainsAny(r.Specifier[:1], "<>=!~") {
		return Requirement{}, false
	}
	return r, name != "" && !strings.ContainsAny(name[:1], ".-_")
}

func isNameCharacter(r rune) bool { return r != '+' && !isOutsideVersion(r) }

// PythonName returns the spelling that all variants of a project's name share.
func PythonName(name string) string {
	isSeparator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

// Range classifies the requirement. Its Capped is a whole requirement.
func (r Requirement) Range() Range {
	if r.URL != "" {
		return PythonURL(r.URL)
	}
	classified := Python(r.Specifier)
	if classified.Capped != "" {
		classified.Capped = r.Head + classified.Capped + r.Marker
	}
	return classified
}

// PythonURL classifies what pip and uv fetch by URL. A commit, a hash or a wheel,
// whose name holds its version, is exact.
func PythonURL(address string) Range {
	address, fragment, _ := strings.Cut(address, "#")
	reference := address[strings.LastIndexByte(address, '@')+1:]
	isWheel := strings.HasSuffix(address, ".whl")
	hasHash := strings.Contains(fragment, "sha256=")
	if IsCommit(reference) || isWheel || hasHash {
		return Range{Reach: Exact}
	}
	return Range{Reach: Open}
}
