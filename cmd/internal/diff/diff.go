// Package diff does the work of the diff command: it compares two locks, and starts no server.
package diff

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/tokens"
)

// Side is one of the two locks, and what reports call it.
type Side struct {
	Name string
	contract.Lock
}

// Options are what the diff command is given.
type Options struct {
	Old, New Side
	FailOn   contract.Severity
	Outputs  report.Outputs
}

// Run compares the locks, and writes the reports.
func Run(out *render.Streams, secrets *secret.Masker, options Options) error {
	names := slices.Collect(maps.Keys(options.Old.Servers))
	names = slices.AppendSeq(names, maps.Keys(options.New.Servers))
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 {
		return failure.Usagef("neither lock has a server").WithHint("approve some with mcpcall lock")
	}
	if !options.Outputs.JSON {
		out.Println("Comparing ", render.Line(options.Old.Name+" with "+options.New.Name), "\n")
	}
	table := report.NewTable(out, names, options.Outputs.JSON)
	for _, name := range names {
		server := compare(name, options.Old.Lock, options.New.Lock)
		server.File = options.New.Name
		server.FailOn(options.FailOn)
		table.Add(server)
	}
	table.Finish([]string{options.Old.Name, options.New.Name}, options.New.Name, secrets)
	err := options.Outputs.Write(out, table.Servers)
	if err == nil && table.Exit() != failure.ExitOK {
		return &failure.Error{Exit: table.Exit(), Message: "the locks differ", Answered: true}
	}
	return err
}

func compare(name string, oldLock, newLock contract.Lock) report.Server {
	before, wasLocked := oldLock.Servers[name]
	after, isLocked := newLock.Servers[name]
	server := report.Server{
		Name:   name,
		Status: report.Unchanged,
		Tools:  len(after.Tools),
		Tokens: &report.Tokens{Old: tokensOf(before.Tools), New: tokensOf(after.Tools)},
	}
	// Reports print a revision unescaped, and a lock can hold anything.
	if _, err := time.Parse(time.DateOnly, after.Revision); err == nil {
		server.Revision = after.Revision
	}
	before, after = remasked(before), remasked(after)
	switch {
	case !wasLocked:
		server.Status = report.New
		launch := cmp.Or(after.Launch.URL, render.ShellWords(after.Launch.Command))
		server.Changes = contract.ServerChange("server added: "+launch, after.Text())
	case !isLocked:
		server.Status = report.Removed
		server.Changes = contract.ServerChange("server removed", nil)
	default:
		server.Changes, server.Covered = changes(name, before, after)
		if len(server.Changes) > 0 {
			server.Status = report.Changed
		}
		if after.IsVersion1 && !before.IsVersion1 {
			server.Warnings = []string{"its approval went back to version 1, so env and header values, " +
				"an entry's other fields, capabilities, packages and skills are not compared"}
		}
	}
	return server
}

func tokensOf(tools []string) int {
	total := 0
	for _, text := range tools {
		tool := gjson.Parse(text)
		total += tokens.OfTool(tool.Get("name").Str, tool.Get("description").Str, tool.Get("inputSchema").Raw)
	}
	return total
}
