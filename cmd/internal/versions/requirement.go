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

// ParseRequirement splits the like of `mcp[cli]>=1.2; python_version > "3.9"`.
func ParseRequirement(text string) (r Requirement, valid bool) {
	text = strings.TrimSpace(text)
	if at := strings.IndexByte(text, ';'); at >= 0 {
		text, r.Marker = strings.TrimSpace(text[:at]), text[at:]
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r != '+' && !isOutsideVersion(r) })
	name := text[:len(text)-len(rest)]
	if extras, has := strings.CutPrefix(strings.TrimSpace(rest), "["); has {
		var closed bool
		if _, rest, closed = strings.Cut(extras, "]"); !closed {
			return Requirement{}, false
		}
	}
	r.Name, r.Head = PythonName(name), text[:len(text)-len(rest)]
	rest = strings.TrimSpace(rest)
	if address, has := strings.CutPrefix(rest, "@"); has {
		r.URL = strings.TrimSpace(address)
	} else if r.Specifier = strings.Trim(rest, "() \t"); r.Specifier != "" && !strings.ContainsAny(r.Specifier[:1], "<>=!~") {
		return Requirement{}, false
	}
	return r, name != "" && !strings.ContainsAny(name[:1], ".-_")
}

// PythonName returns the spelling that all variants of a project's name share.
func PythonName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

// Range judges the requirement. Its Capped is a whole requirement.
func (r Requirement) Range() Range {
	if r.URL != "" {
		return PythonURL(r.URL)
	}
	judged := Python(r.Specifier)
	if judged.Capped != "" {
		judged.Capped = r.Head + judged.Capped + r.Marker
	}
	return judged
}

// PythonURL judges what pip and uv fetch by URL. A commit, a hash or a wheel,
// whose name holds its version, is exact.
func PythonURL(address string) Range {
	address, fragment, _ := strings.Cut(address, "#")
	reference := address[strings.LastIndexByte(address, '@')+1:]
	if IsCommit(reference) || strings.HasSuffix(address, ".whl") || strings.Contains(fragment, "sha256=") {
		return Range{Reach: Exact}
	}
	return Range{Reach: Open}
}
