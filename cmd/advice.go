package cmd

import (
	"context"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// adviceWait bounds the listing that explains a failed call. The failure is
// already known, so it is not worth the full wait.
const adviceWait = 3 * time.Second

// adviseOnCall adds to a refused call what the tool list says about it: the
// nearest names if there is no such tool, its signature if the arguments are
// to blame. It calls nothing.
func adviseOnCall(ctx context.Context, server *session.Session, name, args string, refusal failure, complaint string) error {
	ctx, cancel := context.WithTimeout(ctx, adviceWait)
	defer cancel()
	tools, err := server.List(ctx, session.Tools)
	if err != nil {
		return &refusal
	}
	tool, found := tools.Find(name)
	if !found {
		if refusal.rpc == nil {
			refusal.message = "the server lists no tool named " + name
		}
		return withHint(&refusal, nameHint("tool", name, tools))
	}
	given := jsonrpc.ParseObject(args)
	incomplete := slices.ContainsFunc(inputSchema(tool).Properties(), func(p schema.Property) bool { return p.Required && given.Get(p.Name) == "" })
	complaint = strings.ToLower(complaint)
	blamed := slices.ContainsFunc([]string{"argument", "param", "validat", "invalid input", "invalid_type", "is required"},
		func(word string) bool { return strings.Contains(complaint, word) })
	if incomplete || blamed || refusal.rpc != nil && refusal.rpc.Code == jsonrpc.CodeInvalidParams {
		return withHint(&refusal, "usage: "+signature(name, tool), "mcpcall describe "+name+" explains each parameter")
	}
	return &refusal
}

// adviseOnName adds the nearest names to a refusal, if its list lacks name.
func adviseOnName(ctx context.Context, err error, noun, name string, list func(context.Context) (session.Listing, error)) error {
	if explain(err).kind != "rpc" {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, adviceWait)
	defer cancel()
	listing, listErr := list(ctx)
	if _, found := listing.Find(name); listErr != nil || found {
		return err
	}
	return withHint(err, nameHint(noun, name, listing))
}

// nameHint helps with a name that a listing lacks.
func nameHint(noun, name string, listing session.Listing) string {
	const fewEnough = 10
	names := sortedNames(listing)
	switch hint := didYouMean(name, names); {
	case hint != "":
		return hint
	case len(names) == 0:
		return "the server has no " + noun + "s"
	case len(names) <= fewEnough:
		return "its " + noun + "s are " + strings.Join(names, ", ")
	}
	return "no " + noun + " has a name like that; --names lists them all"
}
