// Package registry asks npm, a Python index or Go's module proxy for a package's releases.
// The caller owns the deadline.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/versions"
	"mcpcall/session/transport"
)

const maxAnswerBytes = 64 << 20

// Release is one version of a package. Only its Version has been validated.
type Release struct {
	Version      string
	Time         time.Time // zero if the registry does not say
	IsPrerelease bool
	// Withdrawn says why not to use it, as in "deprecated: use another".
	Withdrawn string
}

// Listing is what a registry has of a package.
type Listing struct {
	Releases []Release         // the highest first
	Tags     map[string]string // the versions that latest and its like stand for
}

// Find returns the release that version names, in any spelling.
func (l Listing) Find(version string) (Release, bool) {
	at := slices.IndexFunc(l.Releases, func(r Release) bool { return versions.Compare(r.Version, version) == 0 })
	if at < 0 {
		return Release{}, false
	}
	return l.Releases[at], true
}

// Query is a package, and what decides which registry its launcher would ask.
type Query struct {
	Package launcher.Package
	Run     launcher.Run
	Dir     string           // where the launcher starts
	Env     []config.Setting // what it is given; of several with one name, the last counts
	// Expand fills in the variables of a value of Env, or of one of the launcher's flags.
	Expand func(string) (string, error)
	// Wanted are versions to include, even if they are old or prereleases.
	Wanted  []string
	Secrets *secret.Masker // is told of the credentials in a registry's URL
}

// NotAskedError says why no registry was asked. Nothing went wrong.
type NotAskedError struct{ Reason string }

func (e *NotAskedError) Error() string { return e.Reason }

// List returns the releases of a package. An error may quote the registry, unescaped.
func List(ctx context.Context, q Query) (Listing, error) {
	if !isName(q.Package.Name) {
		return Listing{}, &NotAskedError{"that is no name of a package in a registry"}
	}
	q.Wanted = slices.DeleteFunc(slices.Clone(q.Wanted), func(v string) bool { return !versions.IsRelease(v) })
	list := listNPM
	switch q.Package.Registry {
	case launcher.PyPI:
		list = listPyPI
	case launcher.GoModules:
		list = listGo
	}
	listing, err := list(ctx, q)
	if err != nil {
		return Listing{}, err
	}
	isInvalid := func(r Release) bool { return !versions.IsRelease(r.Version) }
	listing.Releases = slices.DeleteFunc(listing.Releases, isInvalid)
	sorting.By(listing.Releases, func(a, b Release) int { return versions.Compare(b.Version, a.Version) })
	if len(listing.Releases) == 0 {
		return Listing{}, errors.New("the registry lists no release of it")
	}
	return listing, nil
}

// isName refuses what npm or go would take for a flag, a file or a pattern.
func isName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789@/._-~"
	return name != "" && strings.Trim(strings.ToLower(name), allowed) == "" &&
		!strings.ContainsAny(name[:1], "/._-~") && !strings.Contains(name, "..") && !versions.IsArchive(name)
}

// expand is Expand for a value that says where a registry is.
func (q Query) expand(written string) (string, error) {
	value, err := q.Expand(written)
	q.Secrets.AddWords([]string{value})
	return value, err
}

// settings returns the launcher's variables that are wanted, as NAME=VALUE. The rest must
// not reach npm or go, since one such as NODE_OPTIONS would run a config's code.
func (q Query) settings(isWanted func(name string) bool) ([]string, error) {
	var assignments []string
	for _, setting := range q.Env {
		if !isWanted(setting.Name) {
			continue
		}
		value, err := q.expand(setting.Value)
		if err != nil {
			return nil, err
		}
		assignments = append(assignments, setting.Name+"="+value)
	}
	return assignments, nil
}

// output runs one of the user's programs, with command.Env on top of our own. It also
// returns the stdout of one that failed.
func output(ctx context.Context, command transport.Command) (string, error) {
	var stdout, stderr []byte
	into := func(data *[]byte) func(io.Reader) {
		return func(pipe io.Reader) {
			*data, _ = io.ReadAll(io.LimitReader(pipe, maxAnswerBytes)) // a part is no valid answer
			_, _ = io.Copy(io.Discard, pipe)
		}
	}
	command.Env = append(os.Environ(), command.Env...)
	child, err := command.Start(into(&stdout), into(&stderr))
	if err != nil {
		return "", fmt.Errorf("mcpcall asks through your own %s: %s", command.Name, err.Error())
	}
	_ = child.Stdin.Close() // so that it waits for no password
	select {
	case <-child.Exited():
	case <-ctx.Done():
	}
	child.Stop(0)
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case child.Status() != 0:
		cause := cmp.Or(firstLine(string(stderr)), fmt.Sprint("exit status ", child.Status()))
		return string(stdout), errors.New(command.Name + " failed: " + cause)
	}
	return string(stdout), nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// withReason spells Release.Withdrawn.
func withReason(state, reason string) string {
	return strings.TrimSuffix(state+": "+strings.TrimSpace(reason), ": ")
}
