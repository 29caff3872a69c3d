package cmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/render"
)

const primer = `mcpcall shows what an agent would see from an MCP server.

An MCP server answers JSON-RPC messages: one a line on stdin and stdout, or
over HTTP. There are two ways to talk to one, and mcpcall finds out which.

  Up to 2025-11-25, a handshake first:   Since 2026-07-28, no handshake:
    -> initialize                          -> server/discover
    <- name, revision, capabilities        <- revisions, capabilities
    -> notifications/initialized           -> tools/list, tools/call
    -> tools/list, tools/call                 each names the revision in _meta

Usage:
  mcpcall -- COMMAND [ARG...]                      list the server's tools
  mcpcall --tool NAME --args JSON -- COMMAND ...   call one
  mcpcall describe NAME -- COMMAND ...             see one in full
  mcpcall doctor -- COMMAND ...                    will it work in my agent?
  mcpcall --url URL                                any of these, over HTTP
  mcpcall --server NAME                            or from a client's config
  mcpcall --session NAME                           or held by: session start

Other commands: info, resources, prompts, raw, run, session, servers, lock,
check, upgrade, diff, audit, tap, stats, login, logout, completion.

For example:
  mcpcall -- npx -y @modelcontextprotocol/server-memory

It ends as soon as the answer is there, and waits 60 s at most (--wait, or
MCP_ESPERA in seconds). --trace shows every message; --help shows the rest.
`

const (
	targetHelp = "TARGET is -- COMMAND [ARG...], --url URL, --server NAME [--config FILE], or --session NAME."
	launchHelp = "TARGET is -- COMMAND [ARG...], --url URL, or --server NAME [--config FILE]."
)

// targetKey is the annotation of a command that takes fewer targets than targetHelp names.
const targetKey = "target"

// printHelp opens with examples, which are what most people came for.
func printHelp(out *render.Streams, command *cobra.Command) {
	heading := func(text string) { out.Println("\n", out.Style.Bold(text+":")) }
	out.Println(out.Style.Bold("Examples:"))
	for line := range strings.SplitSeq(cmp.Or(command.Example, command.CommandPath()), "\n") {
		out.Println("  ", line)
	}
	out.Println("\n", cmp.Or(command.Long, command.Short))
	heading("Usage")
	command.DisableFlagsInUseLine = true
	out.Println("  ", command.UseLine())
	if strings.Contains(command.Use, "TARGET") {
		out.Println("  ", cmp.Or(command.Annotations[targetKey], targetHelp))
	}
	if command.HasAvailableSubCommands() {
		heading("Commands")
		for _, sub := range command.Commands() {
			if sub.IsAvailableCommand() {
				out.Println("  ", render.Pad(sub.Name(), 12), sub.Short)
			}
		}
	}
	var headings []string
	sections := map[string]*pflag.FlagSet{}
	command.Flags().AddFlagSet(command.InheritedFlags())
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden { // or a heading might stand over nothing
			return
		}
		name := headingOf(flag)
		if sections[name] == nil {
			headings = append(headings, name)
			sections[name] = &pflag.FlagSet{}
		}
		sections[name].AddFlag(flag)
	})
	for _, name := range headings {
		heading(name)
		out.Print(sections[name].FlagUsagesWrapped(out.Columns))
	}
}
