package probe

import (
	"cmp"
	"context"
	"slices"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// ListResources prints the server's resources and resource templates.
func (p *Probe) ListResources(ctx context.Context) error {
	listing, err := p.resources(ctx)
	if err != nil {
		return err
	}
	return p.printer.Resources(p.Client.Server(), listing)
}

// resources lists resources and templates as one listing.
func (p *Probe) resources(ctx context.Context) (session.Listing, error) {
	resources, err := p.Client.List(ctx, session.Resources)
	if err != nil {
		return session.Listing{}, err
	}
	templates, err := p.Client.List(ctx, session.ResourceTemplates)
	if err != nil {
		return session.Listing{}, err
	}
	const member = string(session.ResourceTemplates)
	merged := jsonrpc.ParseObject(resources.Result)
	merged.Set(member, cmp.Or(jsonrpc.ParseObject(templates.Result).Get(member), "[]"))
	return session.Listing{Items: slices.Concat(resources.Items, templates.Items), Result: merged.String()}, nil
}

// ReadResource prints one resource.
func (p *Probe) ReadResource(ctx context.Context, uri string) error {
	params := jsonrpc.Object{{Name: "uri", Value: jsonrpc.Quote(uri)}}
	result, err := p.Client.Do(ctx, "resources/read", params.String())
	if err != nil {
		return p.adviseOnResource(ctx, err, uri)
	}
	return p.printer.Resource(result)
}

// ListPrompts prints the server's prompts.
func (p *Probe) ListPrompts(ctx context.Context) error {
	prompts, err := p.Client.List(ctx, session.Prompts)
	if err != nil {
		return err
	}
	return p.printer.Prompts(p.Client.Server(), prompts)
}

// GetPrompt prints one prompt, given its arguments as a JSON object.
func (p *Probe) GetPrompt(ctx context.Context, name, args string) error {
	params := jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(name)}, {Name: "arguments", Value: args}}
	result, err := p.Client.Do(ctx, "prompts/get", params.String())
	if err != nil {
		return p.adviseOnPrompt(ctx, err, name)
	}
	return p.printer.Prompt(name, result)
}

// Raw sends any request, and prints its result as JSON.
func (p *Probe) Raw(ctx context.Context, method, params string) error {
	result, err := p.Client.Raw(ctx, method, params)
	if err != nil {
		return err
	}
	if err := p.printer.ServerJSON(result, present.Exact); err != nil {
		return err
	}
	if result.Get("isError").Bool() {
		return failure.AfterAnswer(failure.Refused(failure.Tool, "the result has isError set"))
	}
	return nil
}
