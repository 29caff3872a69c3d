package versions

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// IsRelease reports whether text is the version of one release, and so means nothing else
// to a shell, a config file or a launcher.
func IsRelease(text string) bool {
	const maxLength = 128
	v, valid := parseVersion(text)
	return valid && len(v.numbers) > 0 && !v.wild && len(text) <= maxLength &&
		!strings.Contains(text, "*") && !IsArchive(text)
}

// IsArchive reports whether a launcher would take text for a file's name.
func IsArchive(text string) bool {
	return slices.Contains([]string{".tgz", ".tar", ".gz", ".zip", ".whl"}, strings.ToLower(path.Ext(text)))
}

// IsPrerelease reports whether a version is an alpha, a release candidate or the like.
func IsPrerelease(text string) bool { return splitRelease(text).stage < 0 }

// Compare orders the releases of npm, PyPI and Go. Two prereleases of one version are
// only told apart: their order is that of their text.
func Compare(a, b string) int {
	x, y := splitRelease(a), splitRelease(b)
	return cmp.Or(
		slices.CompareFunc(x.numbers, y.numbers, compareNumbers),
		cmp.Compare(x.stage, y.stage),
		compareNumbers(x.suffix, y.suffix),
	)
}

// compareNumbers takes digits with no leading zero, however many.
func compareNumbers(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// release is a version in the parts that order it.
type release struct {
	numbers []string // the epoch first; zero is "", and is left off the end
	stage   int      // -1 for a prerelease, and 1 for Python's post-release
	suffix  string
}

func splitRelease(text string) release {
	text, _, _ = strings.Cut(strings.TrimPrefix(text, "v"), "+")
	if !strings.Contains(text, "!") {
		text = "0!" + text
	}
	r := release{suffix: strings.TrimLeft(text, "0123456789.!")}
	isSeparator := func(c rune) bool { return c == '.' || c == '!' }
	for _, number := range strings.FieldsFunc(strings.TrimSuffix(text, r.suffix), isSeparator) {
		r.numbers = append(r.numbers, strings.TrimLeft(number, "0"))
	}
	for len(r.numbers) > 0 && r.numbers[len(r.numbers)-1] == "" {
		r.numbers = r.numbers[:len(r.numbers)-1]
	}
	switch {
	case strings.HasPrefix(r.suffix, "post") && !strings.Contains(r.suffix, "dev"):
		r.stage = 1
	case r.suffix != "":
		r.stage = -1
	}
	return r
}
