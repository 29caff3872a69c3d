package registry

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/wordlist"
)

const (
	publicIndex = "https://pypi.org/simple"
	fixIndex    = "set UV_DEFAULT_INDEX or PIP_INDEX_URL to the index that has it"
)

// indexes returns the Python indexes to ask, in order. The public one is among them only if
// nothing names another, since the package may be private. hasMain is false if they are all extra.
func (q Query) indexes() (urls []string, hasMain bool, err error) {
	mainVariables := "UV_DEFAULT_INDEX UV_INDEX_URL PIP_INDEX_URL"
	extraVariables := "UV_INDEX UV_EXTRA_INDEX_URL"
	if q.usesPip() {
		mainVariables = "PIP_INDEX_URL UV_DEFAULT_INDEX UV_INDEX_URL"
		extraVariables = "PIP_EXTRA_INDEX_URL"
	}
	for name := range strings.FieldsSeq("--no-index --pip-args --exclude-newer") {
		if len(q.Run.FlagValues(name)) > 0 {
			return nil, false, &NotAskedError{name + " decides what it may install, so no index is asked"}
		}
	}
	urls, err = q.values("--index --extra-index-url", extraVariables)
	main, mainErr := q.values("--default-index --index-url -i", mainVariables)
	switch {
	case err != nil || mainErr != nil:
		return nil, false, cmp.Or(err, mainErr)
	case len(main) > 0:
		return append(urls, main[0]), true, nil
	case len(urls) > 0:
		return urls, false, nil
	}
	if source := q.otherSource(); source != "" {
		return nil, false, &NotAskedError{source + " may name a private index, so PyPI is not asked; " + fixIndex}
	}
	return []string{publicIndex}, true, nil
}

func (q Query) usesPip() bool { return strings.HasPrefix(q.Run.Launcher, "pipx") }

// values returns the words of the launcher's flags, and then those of its variables.
func (q Query) values(flags, variables string) ([]string, error) {
	var values []string
	for _, word := range q.Run.FlagValues(flags) {
		value, err := q.expand(word.Text)
		if err != nil {
			return nil, err
		}
		values = append(values, strings.Fields(value)...)
	}
	for name := range strings.FieldsSeq(variables) {
		own, err := q.settings(func(other string) bool { return other == name })
		if err != nil {
			return nil, err
		}
		value := os.Getenv(name)
		if len(own) > 0 {
			_, value, _ = strings.Cut(own[len(own)-1], "=")
		}
		values = append(values, strings.Fields(value)...)
	}
	return values, nil
}

// otherSource names a flag or a file that may send the launcher elsewhere than to PyPI, or is "".
func (q Query) otherSource() string {
	const maxBytes = 1 << 20
	const flags = "-f --find-links --config-file --env-file"
	const variables = "UV_FIND_LINKS UV_CONFIG_FILE PIP_FIND_LINKS PIP_NO_INDEX PIP_CONFIG_FILE PIP_EXTRA_INDEX_URL"
	for name := range strings.FieldsSeq(flags) {
		if len(q.Run.FlagValues(name)) > 0 {
			return name
		}
	}
	if values, err := q.values("", variables); len(values) > 0 || err != nil {
		return "a variable of uv or pip"
	}
	for _, path := range q.settingsFiles() {
		text, _ := textfile.ReadRegular(path, maxBytes) // most do not exist
		for line := range strings.Lines(text) {
			key, _, _ := strings.Cut(strings.NewReplacer("_", "-", ":", "=").Replace(line), "=")
			key = strings.TrimPrefix(strings.Trim(key, "[] \t\r\n"), "tool.uv.")
			if wordlist.Has("index index-url extra-index-url no-index find-links", key) {
				return path
			}
		}
	}
	return ""
}

// settingsFiles returns where uv and pip look for their settings, on any system.
func (q Query) settingsFiles() []string {
	home, _ := os.UserHomeDir()
	appData, _ := os.UserConfigDir()
	folders := []string{appData, filepath.Join(home, ".config"), home, "/etc", "/etc/xdg", os.Getenv("ProgramData")}
	var paths []string
	for _, folder := range slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }) {
		for name := range strings.FieldsSeq("uv/uv.toml pip/pip.conf pip/pip.ini .pip/pip.conf pip.conf") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	for folder := q.Dir; ; folder = filepath.Dir(folder) {
		paths = append(paths, filepath.Join(folder, "uv.toml"), filepath.Join(folder, "pyproject.toml"))
		if folder == filepath.Dir(folder) {
			return paths
		}
	}
}
