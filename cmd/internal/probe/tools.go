package probe

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/content"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/session"
)

// ListTools prints the server's tools.
func (p *Probe) ListTools(ctx context.Context) error {
	tools, err := p.Client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	if p.options.Linger == 0 {
		p.Client.StartClosing()
	}
	return p.printer.Tools(p.Client.Server(), tools)
}

// CallTool calls a tool once, and prints its result. It lists the tools first only
// if an argument needs the schema.
func (p *Probe) CallTool(ctx context.Context, name string, given arguments.Arguments) error {
	var tool gjson.Result
	if given.NeedsSchema() {
		var err error
		tool, _, err = p.Client.Tool(ctx, name)
		if err != nil {
			return err
		}
	}
	args, err := given.JSON(present.InputSchema(tool))
	if err != nil {
		return failure.Explain(err).WithHint(present.ToolUsage(name, tool))
	}
	p.streams.BeginStatus("calling " + name)
	result, err := p.Client.Call(ctx, name, args)
	if err != nil {
		if refusal := failure.Explain(err); refusal.Kind == failure.RPC {
			return p.adviseOnCall(ctx, refusal, name, args, refusal.RPC.Message)
		}
		return err
	}
	printErr := p.printer.ToolResult(name, result)
	if !result.Get("isError").Bool() {
		return printErr
	}

	_ = p.streams.Flush() // so that the server's words come before ours
	refusal := failure.Refused(failure.Tool, "tool "+name+" reported an error")
	refusal.Answered = printErr == nil || failure.Explain(printErr).Answered
	if printErr != nil && refusal.Answered {
		p.streams.Warn(p.secrets.Redact(printErr.Error())) // a file was not saved
	}
	complaint := content.ResultText(result.Result)
	if p.options.Output.Path != "" && complaint != "" {
		refusal.Message += ": " + complaint // --get may have hidden it
	}
	return p.adviseOnCall(ctx, refusal, name, args, complaint)
}

// Describe prints one tool in full. targetWords are the words of a command line
// that reach the server again, for the example call.
func (p *Probe) Describe(ctx context.Context, name string, targetWords []string) error {
	tools, err := p.Client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	tool, found := tools.Find(name)
	if !found {
		return failure.UnknownTool(name, present.SortedNames(tools))
	}
	return p.printer.Tool(name, tools, func() []string {
		example := present.InputSchema(tool).Example()
		call := slices.Concat([]string{"mcpcall", "--tool", name, "--args", example}, targetWords)
		// Mask before quoting, which would respell a secret that holds a quote.
		for i, word := range call {
			call[i] = p.secrets.Text(word)
		}
		return call
	})
}

// Info prints what the server says of itself.
func (p *Probe) Info(ctx context.Context) error {
	tools, err := p.Client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	return p.printer.Info(present.Info{
		Server:         p.Client.Server(),
		Startup:        p.Client.Startup,
		ProtocolForced: p.protocolForced,
		Tools:          tools,
	})
}
