package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session"
)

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
