package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// adviceWait bounds the listing that explains a failed call. The failure is
// already known, so it is not worth the full wait.
const adviceWait = 3 * time.Second

func (a *app) callTool(ctx context.Context, server *session.Session, name string, given arguments, options outputOptions) error {
	var tool gjson.Result
	if given.needsSchema() {
		var err error
		if tool, _, err = server.Tool(ctx, name); err != nil {
			return err
		}
	}
	args, err := given.json(inputSchema(tool))
	if err != nil {
		return withHint(err, "usage: "+signature(name, tool))
	}
	a.BeginStatus("calling " + name)
	result, err := server.CallTool(ctx, name, args)
	if err != nil {
		if f := explain(err); f.kind == "rpc" {
			return adviseOnCall(ctx, server, name, args, f, f.rpc.Message)
		}
		return err
	}
	printErr := a.printToolResult(result, name, options)
	if !result.Get("isError").Bool() {
		return printErr
	}
	_ = a.flush() // the server's words come before ours; Main reports a failure
	refusal := failure{exit: exitRefused, kind: "tool", message: "tool " + name + " reported an error", answered: true}
	if printErr != nil {
		if refusal.answered = explain(printErr).answered; refusal.answered {
			a.Warn(a.mask(printErr.Error())) // a file was not saved
		}
	}
	complaint := resultText(result)
	if options.path != "" && complaint != "" {
		refusal.message += ": " + complaint // --get may have hidden it
	}
	return adviseOnCall(ctx, server, name, args, refusal, complaint)
}

func (a *app) printToolResult(result gjson.Result, name string, options outputOptions) error {
	fields := jsonrpc.ParseObject(result.Raw)
	blocks := parseBlocks(fields.Get("content"))
	err := a.printBlocks(blocks, name, options)
	if options.wantsJSON() {
		return cmp.Or(a.printJSON(result.Raw, options, exact), err)
	}
	// Some SDKs write null for every member that is not set.
	fields = slices.DeleteFunc(fields, func(field jsonrpc.Member) bool { return field.Value == "null" })
	// toolResult is where servers from before 2024-11-05 put theirs.
	if structured := cmp.Or(fields.Get("structuredContent"), fields.Get("toolResult")); len(blocks) == 0 && structured != "" {
		a.PrintJSON(structured)
	} else if fields.Get("content") == "" && len(fields) > 0 {
		a.PrintJSON(result.Raw) // whatever it is, it is the answer
	}
	return err
}

// resultText returns the text blocks of a tool's result.
func resultText(result gjson.Result) string {
	var texts []string
	for _, b := range parseBlocks(result.Get("content").Raw) {
		if b.kind == "text" {
			texts = append(texts, gjson.Parse(b.text).Str)
		}
	}
	return strings.Join(texts, "\n")
}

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
