package manifest

import (
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/versions"
)

func readPackageJSON(file, text string) (contents, error) {
	if fileErr := textfile.CheckJSON(file, text); fileErr != nil {
		return contents{}, fileErr
	}
	root := gjson.Parse(text)
	if !root.IsObject() {
		const cause = "not a JSON object, as a package.json must be"
		return contents{}, &textfile.Error{File: file, Line: 1, Cause: cause}
	}
	var found contents
	lists := []string{"dependencies", "optionalDependencies", "devDependencies", "peerDependencies"}
	for _, list := range lists {
		gjson.Get(text, list).ForEach(func(name, value gjson.Result) bool {
			d := npmDependency(name.Str, value)
			d.File = file
			d.Always = list != "peerDependencies"
			if isSDK(launcher.JavaScript, d.Name) { // counting lines for all would take quadratic time
				d.Line, _ = textfile.Position(text, value.Index)
			}
			found.dependencies = append(found.dependencies, d)
			return true
		})
	}
	return found, nil
}

func npmDependency(name string, value gjson.Result) Dependency {
	d := Dependency{Name: name, Text: `"` + value.Str + `"`}
	prefix, version := "", value.Str
	if aliased, isAlias := strings.CutPrefix(version, "npm:"); isAlias {
		d.Name, version = launcher.SplitNPM(aliased)
		prefix = "npm:" + d.Name + "@"
	}
	scheme, _, _ := strings.Cut(version, ":")
	isLocal := scheme == "workspace" || scheme == "file" || scheme == "link" || strings.HasPrefix(version, ".")
	switch {
	case value.Type != gjson.String || scheme == "catalog": // its range is unreadable
	case isLocal:
		d.Range.Reach = versions.Bounded
	case strings.ContainsAny(version, "/:"):
		d.Text = name + " from a URL" // the URL may hold a credential
		d.Range.Reach = reachOfURL(version)
	default:
		d.Range = versions.NPM(version)
		if d.Range.Capped != "" {
			d.Range.Capped = `"` + prefix + d.Range.Capped + `"`
		}
	}
	return d
}

// reachOfURL says whether a tarball's or a repository's URL holds its version in place.
func reachOfURL(url string) versions.Reach {
	_, reference, _ := strings.Cut(url, "#")
	hasBoundedRange := versions.NPM(strings.TrimPrefix(reference, "semver:")).Reach > versions.Open
	if hasBoundedRange || versions.IsCommit(reference) || strings.HasSuffix(url, ".tgz") {
		return versions.Bounded
	}
	return versions.Open
}
