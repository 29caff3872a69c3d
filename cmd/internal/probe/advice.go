package probe

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// adviceWait bounds the listing that explains a refused request. The failure is
// already known, so it is not worth the full wait.
const adviceWait = 3 * time.Second

// adviseOnCall adds to a refused call what the server wrote to stderr meanwhile, and what
// the tool list says about it: the nearest names if there is no such tool, or its
// signature if the arguments are to blame. It calls nothing.
func (p *Probe) adviseOnCall(ctx context.Context, refusal *failure.Error, name, args, complaint string) error {
	// This comes before the listing, which the server may log too. -v has shown it all.
	if p.Client.Server().Transport == transport.Stdio && !p.connection.Verbose {
		refusal.Stderr = p.Client.Stderr.Lines(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, adviceWait)
	defer cancel()
	tools, err := p.Client.List(ctx, session.Tools)
	if err != nil {
		return refusal
	}
	tool, found := tools.Find(name)
	if !found {
		unknown := failure.UnknownTool(name, present.SortedNames(tools))
		if refusal.RPC == nil {
			refusal.Message = unknown.Message
		}
		return refusal.WithHint(unknown.Hints...)
	}
	invalidParams := refusal.RPC != nil && refusal.RPC.Code == jsonrpc.CodeInvalidParams
	if invalidParams || blamesArguments(complaint) || lacksRequired(tool, args) {
		return refusal.WithHint(present.ToolUsage(name, tool), "mcpcall describe "+name+" explains each parameter")
	}
	return refusal
}

func blamesArguments(complaint string) bool {
	complaint = strings.ToLower(complaint)
	signs := []string{"argument", "param", "validat", "invalid input", "invalid_type", "is required"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(complaint, sign) })
}

func lacksRequired(tool gjson.Result, args string) bool {
	given := jsonrpc.ParseObject(args)
	return slices.ContainsFunc(present.InputSchema(tool).Properties(), func(property schema.Property) bool {
		return property.Required && given.Get(property.Name) == ""
	})
}

// adviseOnResource adds the nearest URIs to a refusal, if the server lists no such resource.
func (p *Probe) adviseOnResource(ctx context.Context, err error, uri string) error {
	refusal := failure.Explain(err)
	if refusal.Kind != failure.RPC {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, adviceWait)
	defer cancel()
	resources, listErr := p.resources(ctx)
	if _, found := resources.Find(uri); listErr != nil || found {
		return err
	}
	return refusal.WithHint(failure.NameHint("resource", uri, present.SortedNames(resources)))
}

// adviseOnPrompt adds to a refusal the prompt's signature, or else the nearest names.
func (p *Probe) adviseOnPrompt(ctx context.Context, err error, name string) error {
	refusal := failure.Explain(err)
	if refusal.Kind != failure.RPC {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, adviceWait)
	defer cancel()
	prompts, listErr := p.Client.List(ctx, session.Prompts)
	if listErr != nil {
		return err
	}
	if prompt, found := prompts.Find(name); found {
		return refusal.WithHint(present.PromptUsage(name, prompt))
	}
	return refusal.WithHint(failure.NameHint("prompt", name, present.SortedNames(prompts)))
}
