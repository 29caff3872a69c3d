package probe

import (
	"context"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/schema"
	"mcpcall/session"
)

// PromptArguments returns a prompt's arguments as a JSON object, with their keys checked
// as a tool's are. A prompt that the server does not list takes any.
func (p *Probe) PromptArguments(ctx context.Context, name string, given arguments.Arguments) (string, error) {
	var prompts session.Listing
	if given.NeedsSchema() {
		var err error
		prompts, err = p.Client.List(ctx, session.Prompts)
		if err != nil && failure.Explain(err).Kind != failure.RPC {
			return "", err
		}
	}
	prompt, found := prompts.Find(name)
	if !found {
		return given.JSON(schema.Schema{}, nil)
	}
	args, err := given.JSON(present.PromptSchema(prompt), p.warn)
	if err != nil {
		return "", failure.Explain(err).WithHint(present.PromptUsage(name, prompt))
	}
	return args, nil
}
