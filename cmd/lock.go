package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session"
)

type lockOptions struct {
	surveyOptions
	renew bool
}

func (a *app) newLock() *cobra.Command {
	var options lockOptions
	command := &cobra.Command{
		Use:   "lock [flags] [TARGET]",
		Short: "Approve what the project's servers offer, in " + defaultLock + ".",
		Example: `mcpcall lock
mcpcall lock --server memory
mcpcall lock -- npx -y @modelcontextprotocol/server-memory@2026.8.31`,
		Args: a.positionals(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			options.connect.take(command, args)
			return a.runLock(command.Context(), &options)
		},
	}
	flagGroup(command, "Lock", func(flags *pflag.FlagSet) {
		flags.BoolVar(&options.renew, "renew", false, "date the approval today, even where nothing changed")
		options.register(flags)
		flags.BoolVar(&a.json, "json", false, "print the report as JSON")
	})
	options.registerConnection(command)
	return command
}

// readLock returns an empty lock, and found false, where there is no file.
func readLock(path string) (lock contract.Lock, found bool, err error) {
	if lock, err = contract.ReadLock(path); errors.Is(err, fs.ErrNotExist) {
		return contract.Lock{}, false, nil
	}
	return lock, err == nil, err
}

func noSuchLock(path string) error {
	return withHint(textfile.SystemError(path, fs.ErrNotExist), "write it with: mcpcall lock --lock "+path)
}

func writeLock(path string, lock contract.Lock) error {
	text := lock.Text()
	if len(text) > contract.MaxLockSize {
		return &textfile.Error{File: path, Cause: fmt.Sprintf("not written: it would pass the limit of %d MiB", contract.MaxLockSize>>20),
			Fix: "give the largest servers a lock each, with --server NAME --lock FILE"}
	}
	return textfile.Replace(path, text, 0o666)
}

func (a *app) runLock(ctx context.Context, options *lockOptions) error {
	if err := options.validate(); err != nil {
		return err
	}
	old, _, err := readLock(options.lockPath)
	if err != nil {
		return err
	}
	s, err := a.newSurvey(&options.surveyOptions)
	if err != nil {
		return err
	}
	if !a.json && len(s.files) > 0 {
		a.Println("Locking the servers of ", render.Line(strings.Join(s.files, ", ")), "\n")
	}
	updated := contract.Lock{Servers: map[string]contract.Approval{}}
	maps.Copy(updated.Servers, old.Servers) // a server that is switched off keeps its approval
	shown := s.newOutcomes(old)
	dirty := false
	err = s.visitAll(ctx, a.readContract, func(v *visit) {
		if v.Status == report.OK {
			dirty = a.approve(v, updated, options.renew) || dirty
		}
		if shown.add(v); v.Status == report.New && !a.json {
			a.printContract(v.live)
		}
	})
	if err != nil {
		return err
	}
	for _, name := range s.unconfigured(old) {
		delete(updated.Servers, name)
		shown.add(&visit{Server: report.Server{Name: name, Status: report.Removed}})
		dirty = true
	}
	exit := shown.exit()
	verdict := options.lockPath + " is up to date"
	if dirty && exit == exitOK {
		if err := writeLock(options.lockPath, updated); err != nil {
			return err
		}
		verdict = "Wrote " + options.lockPath + "; review it and commit it"
	}
	if shown.finish(s.files, options.lockPath); exit != exitOK {
		return &failure{exit: exit, answered: true, message: options.lockPath + " was not written, because not every server answered",
			hints: []string{"to approve the others one by one, use --server NAME"}}
	} else if !a.json {
		a.Println(render.Line(verdict))
	}
	return nil
}

// approve enters a visit in lock, and reports whether that changed it.
func (a *app) approve(v *visit, lock contract.Lock, renew bool) bool {
	today := time.Now().UTC().Format(time.DateOnly)
	earlier, known := lock.Servers[v.Name]
	if v.Status = report.New; known {
		if v.Status, v.Changes = report.Changed, contract.Diff(earlier.Contract, v.live); len(v.Changes) == 0 {
			v.Status = report.Unchanged
		}
	}
	a.addFaults(v)
	if v.Status == report.Unchanged && (!renew || earlier.Approved == today) {
		return false
	}
	lock.Servers[v.Name] = contract.Approval{Approved: today, Contract: v.live}
	return true
}

// printContract shows what a first approval covers.
func (a *app) printContract(c contract.Contract) {
	describe := func(description string) {
		if description = render.Prose(description); description != "" {
			a.Paragraph(indent+indent, description, 0)
		}
	}
	show := func(headline, description string) {
		a.Println(indent, a.Style.Bold(render.Line(headline)))
		describe(description)
	}
	if c.Launch.URL != "" {
		a.Println(indent, "is at ", render.Line(c.Launch.URL))
	} else {
		a.Println(indent, "runs ", render.Line(render.ShellWords(c.Launch.Command)))
	}
	if c.Instructions != "" {
		show("instructions", c.Instructions)
	}
	tools := make([]session.Item, len(c.Tools))
	for i, definition := range c.Tools {
		tools[i] = session.Item{Name: gjson.Get(definition, "name").Str, Definition: gjson.Parse(definition)}
	}
	slices.SortStableFunc(tools, func(a, b session.Item) int { return cmp.Compare(a.Name, b.Name) })
	for _, item := range tools {
		tool, input := item.Definition, inputSchema(item.Definition)
		a.printSignature(indent+item.Name, input.Parameters(), effectOf(tool))
		describe(tool.Get("description").Str)
		for _, parameter := range input.Properties() {
			if description := parameter.Schema.Keyword("description").Str; description != "" {
				describe(parameter.Name + ": " + description)
			}
		}
	}
	for _, prompt := range c.Prompts {
		show("prompt "+gjson.Get(prompt, "name").Str, gjson.Get(prompt, "description").Str)
	}
	for _, template := range c.ResourceTemplates {
		show("template "+gjson.Get(template, "uriTemplate").Str, gjson.Get(template, "description").Str)
	}
}
