package launcher

import (
	"slices"
	"strings"
)

// Registry is a kind of place that lists a package's releases.
type Registry string

// The registries.
const (
	NPM       Registry = "npm"
	PyPI      Registry = "pypi"
	GoModules Registry = "go"
)

// FlagValues returns the values of the launcher's own flags that have one of names.
func (r *Run) FlagValues(names string) []Word { return r.flags.values(names) }

// At returns the package's text with another version.
func (p Package) At(version string) string { return p.before + version + p.after }

// Packages returns all that a command line is sure to fetch.
func Packages(command []string) []Package {
	var packages []Package
	for _, run := range ParseSure(command) {
		packages = append(packages, run.Packages...)
	}
	return packages
}

// WithVersion returns command with the nth of its Packages pinned to version. It fails
// where the package's text is not in the command as it is, as with quotes inside it.
func WithVersion(command []string, nth int, version string) (changed []string, isExact bool) {
	const maxTries = 100
	wanted := Packages(command)
	old := wanted[nth]
	wanted[nth].Text = old.At(version)
	isSame := func(a, b Package) bool { return a.Word == b.Word && a.Name == b.Name }
	word := command[old.Index]
	changed = slices.Clone(command)
	// A script may have the same text elsewhere, so only reading the outcome tells which is meant.
	for from, tries := 0, 0; tries < maxTries; tries++ {
		next := strings.Index(word[from:], old.Text)
		if next < 0 {
			break
		}
		at := from + next
		changed[old.Index] = word[:at] + wanted[nth].Text + word[at+len(old.Text):]
		if found := Packages(changed); slices.EqualFunc(found, wanted, isSame) && found[nth].Pin == Pinned {
			return changed, true
		}
		from = at + 1
	}
	return nil, false
}
