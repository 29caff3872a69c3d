package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/suggest"
	"mcpcall/session"
)

// view lists the tools, and returns them also as the target's agent gives them to its model.
func (p *Probe) view(ctx context.Context) (session.Listing, present.View, error) {
	agent := p.target.As
	asked := time.Now()
	tools, err := p.Client.List(ctx, session.Tools)
	took := p.Client.Startup + time.Since(asked)
	switch {
	case err != nil && (ctx.Err() != nil || agent.LastPage == 0 || len(tools.Pages) < agent.LastPage):
		return session.Listing{}, present.View{}, err
	case err != nil:
		// The time went partly to that page, so it says nothing of the agent's wait.
		p.warn(fmt.Sprintf("%s stops at page %d of the list, and a later one fails: %s",
			agent.Client.Name, agent.LastPage, failure.Explain(err).Message))
	case took > agent.StartWait:
		p.warn(fmt.Sprintf("the server took %s to start and list its tools, and %s gives up after %s",
			render.Duration(took), agent.Client.Name, agent.StartWait))
	}
	name := p.target.NameForAgent(p.options.ServerName, p.Client.Server())
	return tools, present.View{View: agent.View(name, tools.Pages), Agent: agent, ServerName: name}, nil
}

func (p *Probe) listAsAgent(ctx context.Context) error {
	_, view, err := p.view(ctx)
	if err != nil {
		return err
	}
	p.letServerExit()
	return p.printer.View(p.Client.Server(), view)
}

func (p *Probe) describeAsAgent(ctx context.Context, names []string, call present.ExampleCall) error {
	tools, view, err := p.view(ctx)
	if err != nil {
		return err
	}
	callBySureName := func(source, args string) []string { return call(sureName(view, source), args) }
	if len(names) == 0 {
		return p.printer.EveryViewedTool(view, callBySureName)
	}
	viewed, err := findInView(tools, view, names[0])
	if err != nil {
		return err
	}
	return p.printer.ViewedTool(view, viewed, callBySureName)
}

func (p *Probe) infoAsAgent(ctx context.Context) error {
	tools, view, err := p.view(ctx)
	if err != nil {
		return err
	}
	info := p.info(tools)
	info.View = &view
	if opensWithHandshake(p.target, p.connection) {
		info.ForcedBy = "--as"
		info.Reason = view.Agent.Client.Name + " opens with the handshake"
	}
	return p.printer.Info(info)
}

// sourcePrefix says that what follows is the server's name for a tool.
const sourcePrefix = "server:"

// meanings returns whether the server lists a tool of that name, and the tool that the model knows by it.
func meanings(view present.View, name string) (isSource bool, modelsTool *agents.Tool) {
	isSource = slices.ContainsFunc(view.Tools, func(tool agents.Tool) bool { return tool.Source == name }) ||
		slices.ContainsFunc(view.Dropped, func(drop agents.Drop) bool { return drop.Source == name })
	if at := slices.IndexFunc(view.Tools, func(tool agents.Tool) bool { return tool.Name == name }); at >= 0 {
		modelsTool = &view.Tools[at]
	}
	return isSource, modelsTool
}

// sureName returns a name that findInView takes for no other tool than the server's source.
func sureName(view present.View, source string) string {
	if at := slices.IndexFunc(view.Tools, func(tool agents.Tool) bool { return tool.Source == source }); at >= 0 {
		if isSource, _ := meanings(view, view.Tools[at].Name); !isSource {
			return view.Tools[at].Name
		}
	}
	if _, other := meanings(view, source); other == nil {
		return source
	}
	return sourcePrefix + source
}

// findInView takes either name of a tool, but none that is one tool's and the model's for another.
func findInView(tools session.Listing, view present.View, name string) (agents.Tool, error) {
	isSource, modelsTool := meanings(view, name)
	switch {
	case isSource && modelsTool != nil:
		const format = "%s means two tools: the server's %[1]s, and its %s, which %s calls %[1]s"
		hint := "write " + sureName(view, name) + " for the first, or " + sureName(view, modelsTool.Source) +
			" for the second"
		return agents.Tool{}, failure.Usagef(format, name, modelsTool.Source, view.Agent.Client.Name).WithHint(hint)
	case modelsTool != nil:
		return *modelsTool, nil
	case !isSource:
		name = strings.TrimPrefix(name, sourcePrefix)
	}
	if at := slices.IndexFunc(view.Tools, func(tool agents.Tool) bool { return tool.Source == name }); at >= 0 {
		return view.Tools[at], nil
	}
	if at := slices.IndexFunc(view.Dropped, func(drop agents.Drop) bool { return drop.Source == name }); at >= 0 {
		return agents.Tool{}, droppedError(view, view.Dropped[at])
	}
	if view.Refusal != nil {
		return agents.Tool{}, droppedError(view, *view.Refusal)
	}
	client := view.Agent.Client.Name
	unknown := failure.Refused(failure.Tool, "neither the server nor "+client+" has a tool named "+name)
	// A dropped tool has no name of the model's, but someone who knows the pattern will try one.
	isMeant := func(drop agents.Drop) bool { return strings.HasSuffix(name, "_"+drop.Source) }
	if at := slices.IndexFunc(view.Dropped, isMeant); at >= 0 {
		return agents.Tool{}, unknown.WithHint(droppedError(view, view.Dropped[at]).Message)
	}
	hint := cmp.Or(suggest.DidYouMean(name, present.SortedNames(tools)), failure.NameHint("tool", name, view.Names()))
	return agents.Tool{}, unknown.WithHint(hint)
}

func droppedError(view present.View, drop agents.Drop) *failure.Error {
	lead := view.Agent.Client.Name + " drops tool " + drop.Source + ": "
	if view.Refusal != nil {
		drop = *view.Refusal
		lead = "in " + view.Agent.Client.Name + ", "
		if drop.Source != "" {
			drop.Path = strings.TrimSuffix("tool "+drop.Source+", "+drop.Path, ", ")
		}
	}
	return failure.Refused(failure.Tool, lead+present.ChangeLines([]agents.Change{drop.Change})[0]).
		WithHint(drop.Fix, "leave --as out to reach the tool all the same")
}

// warnOfResult says what the target's agent would cut or hide of a result. Both are JSON text.
func (p *Probe) warnOfResult(tool, result string) {
	agent := p.target.As
	for _, line := range present.ChangeLines(agent.Result(tool, result)) {
		p.warn("in " + agent.Client.Name + ", " + line)
	}
}

// warnOfRefusals points to the reason if any agent would give its model none of these tools.
func (p *Probe) warnOfRefusals(tools session.Listing) {
	refusing := agents.Refusing(tools.Pages)
	if len(refusing) == 0 {
		return
	}
	var names []string
	for _, agent := range refusing {
		names = append(names, agent.Client.Name)
	}
	advice := "mcpcall doctor says why"
	if p.target.Entry.File != "" {
		// doctor reads no file of the user's, and judges a project's server only for the clients that have it.
		advice = "add --as " + refusing[0].ID + " to see why"
	}
	p.warn(render.List(names) + " would refuse this whole list; " + advice)
}
