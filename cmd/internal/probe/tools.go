package probe

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/content"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/session"
)

// ListTools prints the server's tools.
func (p *Probe) ListTools(ctx context.Context) error {
	if p.target.As != nil {
		return p.listAsAgent(ctx)
	}
	tools, err := p.Client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	p.letServerExit()
	err = p.printer.Tools(p.Client.Server(), tools)
	_ = p.streams.Flush() // so that the answer does not wait for the agents' rules; Run reports a failure
	p.warnOfRefusals(tools)
	return err
}

// CallTool calls a tool once, and prints its result. It lists the tools first only
// for an agent, or if an argument needs the schema.
func (p *Probe) CallTool(ctx context.Context, name string, given arguments.Arguments) error {
	name, tool, err := p.toolToCall(ctx, name, given)
	if err != nil {
		return err
	}
	args, err := given.JSON(present.InputSchema(tool), p.warn)
	if err != nil {
		return failure.Explain(err).WithHint(present.ToolUsage(name, tool))
	}
	p.streams.BeginStatus("calling " + name)
	p.Client.Stderr.Start()
	result, taskID, err := p.call(ctx, name, args)
	if taskID != "" {
		return p.printTask(taskID, result)
	}
	if err != nil {
		if refusal := failure.Explain(err); refusal.Kind == failure.RPC {
			return p.adviseOnCall(ctx, refusal, name, args, refusal.RPC.Message)
		}
		return err
	}
	printErr := p.printer.ToolResult(name, result)
	_ = p.streams.Flush() // so that the server's words come before ours
	p.judgeResult(name, tool, result)
	if !result.Get("isError").Bool() {
		return printErr
	}

	refusal := failure.Refused(failure.Tool, "tool "+name+" reported an error")
	refusal.Answered = printErr == nil || failure.Explain(printErr).Answered
	if printErr != nil && refusal.Answered {
		p.warn(printErr.Error()) // a file was not saved
	}
	complaint := content.ResultText(result.Result)
	if p.options.Output.Path != "" && complaint != "" {
		refusal.Message += ": " + complaint // --get may have hidden it
	}
	if p.target.As != nil && p.options.Output.Path == "" { // or else Run finds it in the message
		refusal = refusal.WithHint(namedVariablesHint(p.target, complaint))
	}
	return p.adviseOnCall(ctx, refusal, name, args, complaint)
}

// toolToCall returns the server's name for a tool, and its definition if the call needs that.
func (p *Probe) toolToCall(ctx context.Context, name string, given arguments.Arguments) (string, gjson.Result, error) {
	switch {
	case p.target.As != nil:
		tools, view, err := p.view(ctx)
		if err != nil {
			return "", gjson.Result{}, err
		}
		viewed, err := findInView(tools, view, name)
		return viewed.Source, gjson.Parse(viewed.Definition), err
	case given.NeedsSchema():
		tool, _, err := p.Client.Tool(ctx, name)
		return name, tool, err
	}
	return name, gjson.Result{}, nil
}

// judgeResult warns of what a client would make of a result. It asks the server nothing.
func (p *Probe) judgeResult(name string, tool gjson.Result, result session.Result) {
	if !tool.Exists() {
		tool = p.Client.ListedTool(name) // over HTTP, the call's headers may have needed it
	}
	if tool.Get("outputSchema").Exists() {
		if fault := contract.CheckOutput(tool.Raw, result.Raw); fault != "" {
			p.warn(fault)
		}
	}
	if p.target.As != nil {
		p.warnOfResult(tool.Raw, result.Raw)
	}
}

// Describe prints in full the one tool in names, or else every tool. targetWords are the
// words of a command line that reach the server again, for the example call.
func (p *Probe) Describe(ctx context.Context, names, targetWords []string) error {
	call := func(name, args string) []string {
		return p.secrets.Words(slices.Concat([]string{"mcpcall", "--tool", name, "--args", args}, targetWords))
	}
	if p.target.As != nil {
		return p.describeAsAgent(ctx, names, call)
	}
	tools, err := p.Client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return p.printer.EveryTool(tools, call)
	}
	if _, found := tools.Find(names[0]); !found {
		return failure.UnknownTool(names[0], present.SortedNames(tools))
	}
	return p.printer.Tool(names[0], tools, call)
}

// Info prints what the server says of itself.
func (p *Probe) Info(ctx context.Context) error {
	if p.target.As != nil {
		return p.infoAsAgent(ctx)
	}
	tools, err := p.Client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	info := p.info(tools)
	info.Skills, err = p.skills(ctx)
	if err != nil {
		return err
	}
	return p.printer.Info(info)
}

func (p *Probe) info(tools session.Listing) present.Info {
	info := present.Info{Server: p.Client.Server(), Startup: p.Client.Startup, Tools: tools}
	if p.connection.IsProtocolForced() {
		info.ForcedBy = "--protocol"
	}
	return info
}
