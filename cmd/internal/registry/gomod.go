package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/versions"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/session/transport"
)

// maxGoReleases bounds the look at a module, since each release costs go a request.
const maxGoReleases = 20

// module is what go list -m -json prints.
type module struct {
	Path, Version, Deprecated string
	Versions, Retracted       []string
	Time                      time.Time
	Error                     *struct{ Err string }
}

func listGo(ctx context.Context, q Query) (Listing, error) {
	latest, err := q.findModule(ctx)
	if err != nil {
		return Listing{}, err
	}
	// A module without tags has only the pseudo-version of its last commit.
	isTagged := len(latest.Versions) > 0
	listed := slices.DeleteFunc(latest.Versions, func(version string) bool {
		return !versions.IsRelease(version) || versions.IsPrerelease(version) ||
			versions.Compare(version, latest.Version) >= 0
	})
	listed = append(listed[max(0, len(listed)-maxGoReleases):], latest.Version)
	asked := slices.Clone(listed)
	for _, version := range q.Wanted {
		if versions.NPM(version).Reach == versions.Exact {
			asked = append(asked, "v"+strings.TrimPrefix(version, "v"))
		}
	}
	args := []string{"-u", "--"}
	for _, version := range slices.Compact(slices.Sorted(slices.Values(asked))) {
		args = append(args, latest.Path+"@"+version)
	}
	modules, err := q.goList(ctx, args...)
	listing := Listing{Tags: map[string]string{"latest": latest.Version}}
	for _, m := range modules {
		release := Release{Version: m.Version, Time: m.Time}
		release.IsPrerelease = versions.IsPrerelease(m.Version) && (isTagged || m.Version != latest.Version)
		switch {
		case m.Error != nil && !slices.Contains(listed, m.Version):
			continue
		case m.Error != nil:
			release.Withdrawn = withReason("unavailable", firstLine(m.Error.Err))
		case len(m.Retracted) > 0:
			release.Withdrawn = withReason("retracted", m.Retracted[0])
		case m.Deprecated != "":
			release.Withdrawn = withReason("deprecated", m.Deprecated)
		}
		listing.Releases = append(listing.Releases, release)
	}
	return listing, err
}

// findModule returns the latest release of the module with the longest path that the
// package's starts with, which is the one that go run tries first.
func (q Query) findModule(ctx context.Context) (module, error) {
	cause := ""
	name := q.Package.Name
	for prefix := name; prefix == name || strings.Contains(prefix, "/"); prefix = path.Dir(prefix) {
		modules, err := q.goList(ctx, "-versions", "--", prefix+"@latest")
		switch {
		case err != nil:
			return module{}, err
		case modules[0].Error != nil:
			cause = cmp.Or(cause, firstLine(modules[0].Error.Err))
		case versions.IsRelease(modules[0].Version):
			return modules[0], nil
		}
	}
	return module{}, errors.New(withReason("go finds no module for it", cause))
}

// goList returns at least one module, or an error.
func (q Query) goList(ctx context.Context, args ...string) ([]module, error) {
	const variables = "GOPROXY GOPRIVATE GONOPROXY GONOSUMDB"
	env, err := q.settings(func(name string) bool { return wordlist.Has(variables, name) })
	if err != nil {
		return nil, err
	}
	text, err := output(ctx, transport.Command{
		Name: "go",
		Args: append([]string{"list", "-m", "-e", "-json", "-retracted"}, args...),
		Env:  append(env, "GOWORK=off", "GO111MODULE=on"),
		Dir:  os.TempDir(), // since go run PATH@VERSION ignores the project's go.mod too
	})
	if err != nil {
		return nil, err
	}
	var modules []module
	for decoder := json.NewDecoder(strings.NewReader(text)); len(modules) == 0 || decoder.More(); {
		var m module
		if decoder.Decode(&m) != nil {
			return nil, errors.New("go list printed no module")
		}
		modules = append(modules, m)
	}
	return modules, nil
}
