// Package upgrade does the work of the upgrade command: it looks up the packages that
// servers run, tries newer versions, and writes them into the config files.
package upgrade

import (
	"context"
	"slices"
	"time"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/suggest"
	"mcpcall/cmd/internal/survey"
)

// Options are what the upgrade command is given.
type Options struct {
	Servers    lookup.Selection
	NamedFiles bool     // --config chose the files, so they may be the user's own
	Packages   []string // with none, every package is meant
	To         string
	MinAge     time.Duration

	Try, Write, JSON bool
	LockCommand      string // that approves the outcome
}

func (o Options) selects(p launcher.Package) bool {
	return len(o.Packages) == 0 || slices.ContainsFunc(o.Packages, func(name string) bool { return isCalled(p, name) })
}

// Run looks up the servers' packages, and then tries and writes as the options say.
func Run(ctx context.Context, s *survey.Survey, options Options) error {
	if err := options.validate(); err != nil {
		return err
	}
	var drafts []*config.Draft
	var err error
	if options.Write { // now, so that any change during the look-up is noticed
		drafts, err = readDrafts(options.Servers.Files)
		if err != nil {
			return err
		}
	}
	r := result{out: s.Connector.Streams, secrets: s.Connector.Secrets, options: options}
	lookUp := func(entry config.Entry) []*row { return lookUpServer(ctx, s, options, entry) }
	err = survey.Each(ctx, s, options.Servers.Entries, lookUp, func(rows []*row) { r.rows = append(r.rows, rows...) })
	if err != nil {
		return err
	}
	r.printRows()
	if options.Try {
		if err := r.tryAll(ctx, s); err != nil {
			return err
		}
	}
	err = r.exitError()
	if options.Write && err == nil {
		err = r.write(ctx, drafts)
	}
	r.finish(err)
	return failure.AfterAnswer(err)
}

// validate refuses a --package that no server runs, and a --to that could mean several.
func (o Options) validate() error {
	var packages []launcher.Package
	for _, server := range o.Servers.Enabled() {
		for _, entry := range o.Servers.DefinitionsOf(server.Name) {
			packages = append(packages, possiblePackages(entry)...)
		}
	}
	var names []string
	for _, p := range packages {
		if p.Registry != "" && o.selects(p) && !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	for _, name := range o.Packages {
		if !slices.ContainsFunc(packages, func(p launcher.Package) bool { return isCalled(p, name) }) {
			return failure.Usagef("no server runs a package named %s", name).
				WithHint(suggest.DidYouMean(name, namesOf(packages)), "without --package, upgrade lists them all")
		}
	}
	switch {
	case o.To != "" && len(names) == 0:
		return failure.Usagef("--to needs a package of npm, PyPI or Go, and there is none").
			WithHint("without --to, upgrade says what each server runs")
	case o.To != "" && len(names) > 1:
		return failure.Usagef("--to is for one package, and there are %s", render.List(names)).
			WithHint("choose one with --server NAME or --package NAME")
	}
	return nil
}

func namesOf(packages []launcher.Package) []string {
	names := make([]string, len(packages))
	for i, p := range packages {
		names[i] = p.Name
	}
	return names
}

// exitError returns the failure with the smallest exit code.
func (r *result) exitError() error {
	exit := failure.ExitOK
	message := "not every candidate passed"
	for _, t := range r.trials {
		exit = failure.CombineExits(exit, t.Exit)
	}
	for _, row := range r.rows {
		if row.Status == failed {
			exit = failure.CombineExits(exit, row.exit)
			message = "not every package has a version to go to"
		}
	}
	if exit == failure.ExitOK {
		return nil
	}
	if r.options.Write {
		message += ", so nothing was written"
	}
	err := &failure.Error{Exit: exit, Message: message}
	if len(r.options.Servers.Enabled()) > 1 {
		return err.WithHint("to go on without a server, add --skip NAME")
	}
	return err
}
