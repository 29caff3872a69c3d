package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/steps"
	"mcpcall/cmd/internal/suggest"
	"mcpcall/cmd/internal/survey"
)

// smokeTests are what --steps and --expect-tool ask of each server, by its name.
type smokeTests struct {
	steps    map[string][]steps.Step
	tools    map[string][]string
	anywhere []string // tools that any one of several servers may have
	secrets  *secret.Masker
}

func planSmokeTests(
	ctx context.Context, streams *render.Streams, secrets *secret.Masker, options Options,
) (*smokeTests, error) {
	plan := &smokeTests{tools: map[string][]string{}, secrets: secrets}
	enabled := options.Servers.Enabled()
	for _, expected := range options.ExpectTools {
		server, tool, hasColon := strings.Cut(expected, ":")
		switch {
		case hasColon && options.Servers.Filter.Skips(server):
			return nil, failure.Usagef("--expect-tool %s is for a server that --skip leaves out", expected).
				WithHint("remove one of the two")
		case hasColon && hasServer(enabled, server):
			plan.tools[server] = append(plan.tools[server], tool)
		case len(enabled) == 1:
			plan.tools[enabled[0].Name] = append(plan.tools[enabled[0].Name], expected)
		default:
			plan.anywhere = append(plan.anywhere, expected)
		}
	}
	if options.StepsFile == "" {
		return plan, nil
	}
	all, err := steps.Read(ctx, options.StepsFile, streams)
	if err != nil {
		return nil, err
	}
	plan.steps, err = steps.Assign(all, options.StepsFile, options.Servers)
	return plan, err
}

func hasServer(entries []config.Entry, name string) bool {
	return slices.ContainsFunc(entries, func(entry config.Entry) bool { return entry.Name == name })
}

// run tests one server. Its steps stop at the first that fails.
func (t *smokeTests) run(ctx context.Context, client *connect.Client, visit *survey.Visit) {
	for _, name := range t.tools[visit.Name] {
		if _, found := visit.Listing.Find(name); !found {
			visit.Fail(failure.UnknownTool(name, present.SortedNames(visit.Listing)), t.secrets)
		}
	}
	performer := steps.NewPerformer(client, t.secrets)
	for _, step := range t.steps[visit.Name] {
		outcome := performer.Perform(ctx, step)
		outcome.CheckOutput(visit)
		if !outcome.Passed() {
			details := strings.Join(performer.Details(outcome, render.Palette{}), "\n")
			message := fmt.Sprintf("the step on line %d (%s) failed\n%s", step.Line, step.Label(), details)
			visit.Fail(&failure.Error{Exit: outcome.Exit, Kind: failure.Step, Message: message}, t.secrets)
			return
		}
	}
}

// missingEverywhere returns a failed row for each tool that no server lists.
func (t *smokeTests) missingEverywhere(visits []*survey.Visit) []report.Server {
	if len(t.anywhere) == 0 {
		return nil
	}
	var listed []string
	for _, visit := range visits {
		if visit.Status == report.Failed && visit.Revision == "" {
			return nil // it has not answered, and may be the one that has the tool
		}
		listed = append(listed, present.SortedNames(visit.Listing)...)
	}
	var rows []report.Server
	for _, name := range t.anywhere {
		if slices.Contains(listed, name) {
			continue
		}
		missing := failure.Refused(failure.Tool, "no server lists a tool named "+name)
		row := report.Server{Name: "--expect-tool " + name}
		row.Fail(missing.WithHint(suggest.DidYouMean(name, listed)), t.secrets)
		rows = append(rows, row)
	}
	return rows
}
