package registry

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/versions"
	"mcpcall/session/transport"
)

func listNPM(ctx context.Context, q Query) (Listing, error) {
	name := q.Package.Name
	whole, err := q.npmView(ctx, name, "name", "dist-tags", "time")
	if err != nil {
		return Listing{}, err
	}
	if whole.IsArray() {
		whole = whole.Get("0")
	}
	listing := Listing{Tags: map[string]string{}}
	for tag, version := range whole.Get("dist-tags").Map() {
		listing.Tags[tag] = version.Str
	}
	// Only a question about versions tells which are deprecated, and a range leaves out prereleases.
	// To npm, >=0.0.0 would be *, which swallows the other alternatives.
	ranges := append([]string{">0.0.0"}, q.Wanted...)
	if latest := listing.Tags["latest"]; versions.IsRelease(latest) {
		ranges = append(ranges, latest)
	}
	each, err := q.npmView(ctx, name+"@"+strings.Join(ranges, "||"), "name", "version", "deprecated")
	times := whole.Get("time").Map()
	for _, manifest := range each.Array() { // for one version, npm prints no list
		version := manifest.Get("version").Str
		if versions.NPM(version).Reach != versions.Exact {
			continue
		}
		release := Release{Version: version, Time: times[version].Time(), IsPrerelease: versions.IsPrerelease(version)}
		if deprecated := manifest.Get("deprecated"); deprecated.Str != "" || deprecated.Type == gjson.True {
			release.Withdrawn = withReason("deprecated", deprecated.Str)
		}
		listing.Releases = append(listing.Releases, release)
	}
	return listing, err
}

// npmView needs two fields that every package has, or npm would print a bare value.
func (q Query) npmView(ctx context.Context, spec string, fields ...string) (gjson.Result, error) {
	args := []string{"view", "--json"}
	scope, _, _ := strings.Cut(q.Package.Name, "/")
	for _, flag := range []string{"--registry", "--" + scope + ":registry", "--userconfig"} {
		for _, word := range q.Run.FlagValues(flag) {
			value, err := q.expand(word.Text)
			if err != nil {
				return gjson.Result{}, err
			}
			args = append(args, flag+"="+value)
		}
	}
	env, err := q.settings(func(name string) bool {
		key, isNPMs := strings.CutPrefix(strings.ToLower(name), "npm_config_")
		return isNPMs && (key == "registry" || key == "userconfig" || key == scope+":registry")
	})
	if err != nil {
		return gjson.Result{}, err
	}
	args = slices.Concat(args, []string{"--", spec}, fields)
	text, err := output(ctx, transport.Command{Name: "npm", Args: args, Env: env, Dir: q.Dir})
	switch {
	case !json.Valid([]byte(text)) && err == nil:
		err = errors.New("npm view printed no JSON; the package may have no latest tag")
	case err == nil:
		return gjson.Parse(text), nil
	case gjson.Get(text, "error.summary").Str != "":
		err = errors.New("npm failed: " + firstLine(gjson.Get(text, "error.summary").Str))
	}
	return gjson.Result{}, err
}
