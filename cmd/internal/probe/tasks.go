package probe

import (
	"context"
	"errors"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// DetachTool is CallTool that prints the id of the call's task, and leaves it running.
func (p *Probe) DetachTool(ctx context.Context, name string, given arguments.Arguments) error {
	p.detaches = true
	return p.CallTool(ctx, name, given)
}

// call returns a tool's result, or else the id and description of a task that was left running.
func (p *Probe) call(ctx context.Context, name, args string) (result session.Result, taskID string, err error) {
	if !p.detaches {
		result, err = p.Client.Call(ctx, name, args)
		return result, "", err
	}
	result, taskID, err = p.Client.Detach(ctx, name, args)
	if errors.Is(err, session.ErrNoTask) {
		return result, "", p.noTaskError(ctx, name)
	}
	if err == nil && taskID == "" {
		p.warn("the server answered at once, so there is no task to detach from")
	}
	return result, taskID, err
}

func (p *Probe) noTaskError(ctx context.Context, name string) error {
	reason := "the server declares no tasks"
	if p.Client.OffersTasks() {
		reason = "tool " + name + " does not run as one"
		tools, err := p.Client.List(ctx, session.Tools)
		if _, found := tools.Find(name); err == nil && !found {
			return failure.UnknownTool(name, present.SortedNames(tools))
		}
	}
	return failure.Usagef("--detach needs a task, but %s", reason).
		WithHint("nothing was called; leave --detach out to call it and wait")
}

// printTask prints a detached task's id, or with --json or --get what the server sent.
func (p *Probe) printTask(id string, created session.Result) error {
	if !p.keepsTasks() {
		p.warn("the task may end with this connection; hold the server with mcpcall session start, and use --session")
	}
	if p.options.Output.WantsJSON() {
		return p.printer.ServerJSON(created, present.Exact)
	}
	p.streams.Println(render.Line(id))
	return nil
}

// keepsTasks reports whether a later command can expect to find a task. A process
// ends with the command, and a legacy server's tasks belong to its session.
func (p *Probe) keepsTasks() bool {
	server := p.Client.Server()
	return p.target.Session != "" || server.Transport != transport.Stdio && server.Revision == session.CurrentRevision
}

// skills lists the skills of a server that declares them. Failing to is only a warning.
func (p *Probe) skills(ctx context.Context) ([]session.Item, error) {
	if !p.Client.Offers(session.Skills) {
		return nil, nil
	}
	skills, err := p.Client.List(ctx, session.Skills)
	if err != nil && failure.Explain(err).Kind == failure.RPC {
		p.warn("the server declares skills, but refused to list them: " + err.Error())
		return nil, nil
	}
	return skills.Items, err
}
