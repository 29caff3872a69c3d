package upgrade

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/manifest"
	"mcpcall/cmd/internal/registry"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/survey"
	"mcpcall/cmd/internal/versions"
)

// status is what upgrade makes of a package.
type status string

const (
	current    status = "current"
	upgrade    status = "upgrade"
	downgrade  status = "downgrade"
	pin        status = "pin"
	kept       status = "kept" // no release may be chosen, and the notes say why
	notChecked status = "not-checked"
	failed     status = "failed"
	skipped    status = "skipped"
)

// row is one package of one server. Files that give it different versions have a row each.
type row struct {
	Server    string            `json:"server"`
	Package   string            `json:"package,omitempty"`
	Registry  launcher.Registry `json:"registry,omitempty"`
	Status    status            `json:"status"`
	Version   string            `json:"version,omitempty"` // as it is written
	IsPinned  bool              `json:"pinned"`
	Newest    string            `json:"newest,omitempty"`
	Candidate string            `json:"candidate,omitempty"`
	Files     []string          `json:"files,omitempty"`
	Notes     []string          `json:"notes,omitempty"`

	text string // by textOf
	exit int    // if it failed
}

func (r *row) end(outcome status, note string) {
	r.Status = outcome
	r.Notes = append(r.Notes, note)
}

func (r *row) fail(exit int, cause string) {
	r.exit = exit
	r.end(failed, cause)
}

// textOf tells a package from one that is written alike, and comes from another registry.
func textOf(p launcher.Package) string { return string(p.Registry) + " " + p.Text }

func isCalled(p launcher.Package, name string) bool {
	return p.Name == name || p.Registry == launcher.PyPI && p.Name == versions.PythonName(name)
}

// lookUpServer takes each definition by itself, so that it also works where they differ.
func lookUpServer(ctx context.Context, s *survey.Survey, options Options, server config.Entry) []*row {
	if server.Disabled || ctx.Err() != nil {
		return []*row{{Server: server.Name, Status: skipped}}
	}
	var rows []*row
	// add returns nil where another file has given the row already.
	add := func(entry config.Entry, text string) *row {
		if at := slices.IndexFunc(rows, func(r *row) bool { return r.text == text }); at >= 0 {
			rows[at].Files = slices.Compact(append(rows[at].Files, entry.File))
			return nil
		}
		rows = append(rows, &row{Server: server.Name, Files: []string{entry.File}, text: text})
		return rows[len(rows)-1]
	}
	for _, entry := range options.Servers.DefinitionsOf(server.Name) {
		s.Connector.Secrets.AddWords(entry.Command)
		if reason := whyNoPackage(entry); reason != "" {
			r := add(entry, reason)
			switch {
			case r == nil:
			case options.Write && entry.Err != nil && !entry.Unsupported: // it would be left behind
				r.fail(failure.ExitUsage, reason)
			default:
				r.end(notChecked, reason)
			}
			continue
		}
		for _, run := range launcher.ParseSure(entry.Command) {
			if slices.ContainsFunc(run.Candidates, options.selects) {
				if r := add(entry, run.Unknown); r != nil {
					r.endInDoubt(run, options)
				}
			}
			for _, p := range run.Packages {
				if !options.selects(p) {
					continue
				}
				if r := add(entry, textOf(p)); r != nil {
					r.lookUp(ctx, s, options, entry, registry.Query{Package: p, Run: run})
				}
			}
		}
	}
	return rows
}

// endInDoubt is for a run whose package depends on a flag that mcpcall does not know.
func (r *row) endInDoubt(run launcher.Run, options Options) {
	hasRegistry := slices.ContainsFunc(run.Candidates, func(p launcher.Package) bool { return p.Registry != "" })
	if hasRegistry && (options.Write || options.To != "") { // it would be left behind
		r.fail(failure.ExitUsage, run.Unknown)
	} else {
		r.end(notChecked, run.Unknown)
	}
}

// possiblePackages returns what an entry fetches, or may.
func possiblePackages(entry config.Entry) []launcher.Package {
	isSecret := func(p launcher.Package) bool { return secret.MayBeValue(entry.Command, p) }
	var packages []launcher.Package
	for _, run := range launcher.ParseSure(entry.Command) {
		packages = slices.Concat(packages, run.Packages, slices.DeleteFunc(run.Candidates, isSecret))
	}
	return packages
}

func whyNoPackage(entry config.Entry) string {
	switch {
	case entry.Err != nil:
		return entry.Err.Error()
	case entry.URL != "":
		return "it is at a URL, so its host chooses the version"
	case len(possiblePackages(entry)) == 0:
		return "its command names no package to fetch"
	}
	return ""
}

func (r *row) lookUp(ctx context.Context, s *survey.Survey, options Options, entry config.Entry, q registry.Query) {
	p := q.Package
	r.Package = cmp.Or(p.Name, p.Text)
	r.Registry = p.Registry
	r.Version = p.Version
	r.IsPinned = p.Pin == launcher.Pinned
	switch {
	case p.Registry == "":
		r.end(notChecked, "only npm, PyPI and Go modules can be looked up, not an image, a URL, a file or JSR")
		return
	case p.Registry == launcher.PyPI && p.Name == "python":
		r.end(notChecked, "it is the interpreter, and no package")
		return
	case p.Pin == launcher.Hidden && (options.Write || options.To != ""):
		r.fail(failure.ExitUsage, "a variable or a substitution gives its version, so set it where that is defined")
		return
	case launcher.IsHidden(p.Name) || p.Name == "":
		r.end(notChecked, "a variable or a substitution hides its name")
		return
	}
	wait := s.Connector.Options.Wait
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	q.Wanted = []string{options.To, strings.TrimPrefix(p.Version, "=")}
	var listing registry.Listing
	err := addLaunch(&q, s, entry)
	if err == nil {
		listing, err = registry.List(ctx, q)
	}
	_, isNotAsked := errors.AsType[*registry.NotAskedError](err)
	switch {
	case err == nil:
		r.choose(p, listing, options, whyLeftAlone(entry, q), time.Now())
	case isNotAsked && options.To == "":
		r.end(notChecked, err.Error())
	case ctx.Err() != nil:
		r.fail(failure.ExitTimeout, "its registry did not answer in "+render.Duration(wait)+"; allow more with --wait")
	case isNotAsked || failure.Explain(err).Exit == failure.ExitUsage:
		r.fail(failure.ExitUsage, err.Error())
	default:
		r.fail(failure.ExitBroken, err.Error())
	}
}

// addLaunch fills in how the launcher is started. Unlike a start, it needs no variable of the server's own.
func addLaunch(q *registry.Query, s *survey.Survey, entry config.Entry) error {
	overrides := s.Resolver.Overrides()
	q.Secrets = s.Connector.Secrets
	q.Expand = func(text string) (string, error) {
		expansion, err := entry.Expand(text, overrides.Inputs)
		return expansion.Value, err
	}
	q.Dir = entry.Root
	for _, next := range []string{entry.Dir, q.Run.Dir} {
		next, _ = q.Expand(next) // a folder that is not known is not found
		next = filepath.Clean(launcher.Within(q.Dir, next))
		if info, err := os.Stat(next); err == nil && info.IsDir() {
			q.Dir = next
		}
	}
	fromFile, err := entry.ReadEnvFile(overrides.Inputs)
	later := slices.Clone(overrides.Env)
	for _, word := range q.Run.Env {
		later = append(later, word.Text)
	}
	q.Env = slices.Concat(config.Assignments(fromFile), entry.Env, config.Assignments(later))
	if q.Package.Registry == launcher.PyPI { // the file may name a private index
		return err
	}
	return nil
}

// whyLeftAlone says why only --to may set a package's version, or is "".
func whyLeftAlone(entry config.Entry, q registry.Query) string {
	p := q.Package
	versionFile := p.Lock
	if p.MayBeInstalled {
		versionFile = filepath.Join("node_modules", p.Name)
	}
	var finder manifest.Finder
	finder.Home, _ = os.UserHomeDir() // without one, the search only goes further up
	switch {
	case p.Pin == launcher.Hidden:
		return "a variable or a substitution gives its version"
	case p.IsConstraint:
		return "it bounds a dependency, so only --to pins it"
	case p.Pin == launcher.Floating && versionFile != "" && !entry.User && finder.IsAbove(q.Dir, versionFile):
		return "it takes its version from " + versionFile + ", so only --to pins it"
	}
	return ""
}
