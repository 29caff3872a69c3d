package manifest

import (
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/versions"
)

func readPackageJSON(file, text string) (contents, error) {
	if fault := textfile.CheckJSON(file, text); fault != nil {
		return contents{}, fault
	}
	root := gjson.Parse(text)
	if !root.IsObject() {
		return contents{}, &textfile.Error{File: file, Line: 1, Cause: "not a JSON object, as a package.json must be"}
	}
	var found contents
	for _, list := range []string{"dependencies", "optionalDependencies", "devDependencies", "peerDependencies"} {
		gjson.Get(text, list).ForEach(func(name, value gjson.Result) bool {
			d := npmDependency(name.Str, value)
			d.File, d.Always = file, list != "peerDependencies"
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
	switch scheme, _, _ := strings.Cut(version, ":"); {
	case value.Type != gjson.String || scheme == "catalog":
	case scheme == "workspace" || scheme == "file" || scheme == "link" || strings.HasPrefix(version, "."):
		d.Range.Reach = versions.Bounded
	case strings.ContainsAny(version, "/:"):
		_, reference, _ := strings.Cut(version, "#")
		d.Text, d.Range.Reach = name+" from a URL", versions.Open // which may hold a credential
		if judged := versions.NPM(strings.TrimPrefix(reference, "semver:")); versions.IsCommit(reference) || judged.Reach > versions.Open || strings.HasSuffix(version, ".tgz") {
			d.Range.Reach = versions.Bounded
		}
	default:
		if d.Range = versions.NPM(version); d.Range.Capped != "" {
			d.Range.Capped = `"` + prefix + d.Range.Capped + `"`
		}
	}
	return d
}
