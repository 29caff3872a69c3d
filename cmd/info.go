package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

func (a *app) newInfo() *cobra.Command {
	var output outputOptions
	var connect connectOptions
	command := &cobra.Command{
		Use:   "info [flags] TARGET",
		Short: "Show a server's identity, revision, capabilities and cost in tokens.",
		Example: `mcpcall info -- npx -y @modelcontextprotocol/server-memory
mcpcall info --get revision --url http://127.0.0.1:8000/mcp`,
		Args: a.positionals(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			connect.take(command, args)
			return a.withSession(command.Context(), &connect, func(ctx context.Context, server *peer) error {
				facts := serverFacts{Server: server.Server(), startup: server.startup, pinned: connect.protocol.value != session.Auto}
				var err error
				if facts.tools, err = server.List(ctx, session.Tools); err != nil {
					return err
				}
				if output.wantsJSON() {
					return a.printJSON(facts.json(), output, escaped)
				}
				a.printInfo(facts)
				return nil
			})
		},
	}
	a.registerOutput(command, &output, 0)
	connect.register(command)
	return command
}

type serverFacts struct {
	session.Server
	startup time.Duration
	pinned  bool
	tools   session.Listing
}

// speaksCurrent is unknown where --protocol kept the question from being asked.
func (f serverFacts) speaksCurrent() (speaks, known bool) {
	speaks = slices.Contains(f.Offered, session.CurrentRevision)
	return speaks, speaks || !f.pinned
}

func (f serverFacts) json() string {
	current := "null"
	if speaks, known := f.speaksCurrent(); known {
		current = strconv.FormatBool(speaks)
	}
	return jsonrpc.Object{
		{Name: "name", Value: jsonrpc.Quote(f.Name)},
		{Name: "version", Value: jsonrpc.Quote(f.Version)},
		{Name: "transport", Value: jsonrpc.Quote(string(f.Transport))},
		{Name: "revision", Value: jsonrpc.Quote(f.Revision)},
		{Name: "reason", Value: jsonrpc.Quote(f.Reason)},
		{Name: "revisions", Value: jsontext.Strings(f.Offered)},
		{Name: "current", Value: current},
		{Name: "capabilities", Value: cmp.Or(f.Capabilities.Raw, "{}")},
		{Name: "instructions", Value: jsonrpc.Quote(f.Instructions)},
		{Name: "startupMs", Value: milliseconds(f.startup)},
		{Name: "toolCount", Value: strconv.Itoa(len(f.tools.Items))},
		{Name: "estimatedTokens", Value: strconv.Itoa(estimateTokens(f.tools))},
	}.String()
}

func milliseconds(d time.Duration) string {
	return strconv.FormatFloat(float64(d.Microseconds())/1000, 'f', -1, 64)
}

func (a *app) printInfo(f serverFacts) {
	row := func(label, value string) { a.Println(a.Style.Dim(render.Pad(label, 14)), render.Line(value)) }
	current := "no, it does not speak the current revision, " + session.CurrentRevision
	if speaks, known := f.speaksCurrent(); speaks {
		current = "yes, it speaks the current revision, " + session.CurrentRevision
	} else if !known {
		current = "not asked; leave --protocol out to learn whether it speaks " + session.CurrentRevision
	}
	a.Println(a.Style.Bold(serverName(f.Server)), "\n")
	row("transport", string(f.Transport))
	row("revision", f.Revision+", as "+f.Reason)
	row("offered", strings.Join(f.Offered, ", "))
	row("current", current)
	row("capabilities", describeCapabilities(f.Capabilities))
	row("tools", fmt.Sprintf("%d, which cost an agent about %d tokens (an estimate)", len(f.tools.Items), estimateTokens(f.tools)))
	row("start-up", render.Duration(f.startup))
	if f.Instructions != "" {
		a.Println("\n", a.Style.Bold("Instructions"))
		a.printDescription("  ", f.Instructions)
	}
}

func describeCapabilities(capabilities gjson.Result) string {
	var phrases []string
	for _, capability := range jsontext.SortedMembers(capabilities.Raw) {
		var details []string
		for _, detail := range jsontext.SortedMembers(capability.Value) {
			if detail.Value != "false" {
				details = append(details, detail.Name)
			}
		}
		if len(details) > 0 {
			capability.Name += " (" + strings.Join(details, ", ") + ")"
		}
		phrases = append(phrases, capability.Name)
	}
	return cmp.Or(strings.Join(phrases, ", "), "none")
}

// estimateTokens counts what clients hand a model of each tool, by a rule of
// thumb: a token for four ASCII characters, or for any other one.
func estimateTokens(tools session.Listing) int {
	const perToken = 4
	weight := 0
	for _, tool := range tools.Items {
		for _, r := range tool.Name + tool.Definition.Get("description").Str + jsontext.Compact(inputSchema(tool.Definition).Raw) {
			if weight++; r >= utf8.RuneSelf {
				weight += perToken - 1
			}
		}
	}
	return (weight + perToken - 1) / perToken
}
