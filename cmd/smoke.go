package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/steps"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// smokeTests are what --steps and --expect-tool ask of each server, by its name.
type smokeTests struct {
	*app
	steps    map[string][]steps.Step
	tools    map[string][]string
	anywhere []string // tools that any one of several servers may have
}

func (s *survey) planSmokeTests(ctx context.Context, stepsFile string, expectTools []string) (*smokeTests, error) {
	plan := &smokeTests{app: s.app, steps: map[string][]steps.Step{}, tools: map[string][]string{}}
	active := slices.DeleteFunc(slices.Clone(s.entries), func(entry config.Entry) bool { return entry.Disabled })
	isAmong := func(entries []config.Entry, name string) bool {
		return slices.ContainsFunc(entries, func(entry config.Entry) bool { return entry.Name == name })
	}
	for _, expected := range expectTools {
		switch server, tool, qualified := strings.Cut(expected, ":"); {
		case qualified && isAmong(active, server):
			plan.tools[server] = append(plan.tools[server], tool)
		case len(active) == 1:
			plan.tools[active[0].Name] = append(plan.tools[active[0].Name], expected)
		default:
			plan.anywhere = append(plan.anywhere, expected)
		}
	}
	if stepsFile == "" {
		return plan, nil
	}
	all, err := s.readSteps(ctx, stepsFile)
	if err != nil {
		return nil, err
	}
	if !s.isWhole() {
		plan.steps[active[0].Name], err = stepsFor(all, stepsFile, s.options.connect.config.server)
		return plan, err
	}
	for _, step := range all {
		fault := &textfile.Error{File: stepsFile, Line: step.Line, Fix: `say which with "server":"NAME"; mcpcall servers lists them`}
		switch {
		case step.Server == "" && len(active) == 1:
			step.Server = active[0].Name
		case step.Server == "":
			fault.Cause = "there are several servers, and the step names none"
			return nil, fault
		case !isAmong(s.entries, step.Server):
			fault.Cause = fmt.Sprintf("no server is called %q", step.Server)
			return nil, fault
		}
		plan.steps[step.Server] = append(plan.steps[step.Server], step)
	}
	return plan, nil
}

// run tests one server. Its steps stop at the first that fails.
func (t *smokeTests) run(ctx context.Context, server *peer, v *visit) {
	for _, name := range t.tools[v.Name] {
		if _, found := v.tools.Find(name); !found {
			t.fail(v, unknownTool(name, v.tools))
		}
	}
	saved := steps.Saved{}
	for _, step := range t.steps[v.Name] {
		outcome := t.perform(ctx, server, step, saved)
		if tool, listed := v.tools.Find(step.Tool); listed && outcome.err == nil {
			if fault := contract.CheckOutput(tool.Raw, outcome.result.Raw); fault != "" {
				t.addWarning(v, transport.Warning{Message: fmt.Sprintf("step on line %d: %s", step.Line, fault), Fault: true})
			}
		}
		if outcome.exit != exitOK {
			details := strings.Join(t.stepDetails(outcome, render.Palette{}), "\n")
			t.fail(v, &failure{exit: outcome.exit, kind: "step", message: fmt.Sprintf("the step on line %d (%s) failed\n%s", step.Line, step.Label(), details)})
			return
		}
	}
}

// unmetAnywhere returns a failed row for each tool that no server lists. While
// a server has not answered, that cannot be known.
func (t *smokeTests) unmetAnywhere(visits []*visit) []*visit {
	if slices.ContainsFunc(visits, func(v *visit) bool { return v.Status == report.Failed && v.Revision == "" }) {
		return nil
	}
	var rows []*visit
	for _, name := range t.anywhere {
		var names []string
		for _, v := range visits {
			names = append(names, sortedNames(v.tools)...)
		}
		if !slices.Contains(names, name) {
			row := &visit{Server: report.Server{Name: "--expect-tool " + name}}
			t.fail(row, withHint(&failure{exit: exitRefused, kind: "tool", message: "no server lists a tool named " + name}, didYouMean(name, names)))
			rows = append(rows, row)
		}
	}
	return rows
}

// stepsFor returns the steps that are meant for one server: the configured one
// called name, or if name is "" the one after -- or --url.
func stepsFor(all []steps.Step, file, name string) ([]steps.Step, error) {
	if name != "" {
		own := slices.DeleteFunc(all, func(step steps.Step) bool { return step.Server != "" && step.Server != name })
		if len(own) == 0 {
			return nil, &textfile.Error{File: file, Cause: "holds no steps for the server " + name}
		}
		return own, nil
	}
	for _, step := range all {
		if step.Server != "" && name != "" && step.Server != name {
			return nil, &textfile.Error{File: file, Line: step.Line, Cause: "the steps are for several servers", Fix: "choose one with --server NAME"}
		} else if step.Server != "" {
			name = step.Server
		}
	}
	return all, nil
}
