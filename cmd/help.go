package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/wordlist"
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

// jobs groups the commands, the most used first.
var jobs = []struct{ heading, commands string }{
	{"Look at a server", "describe doctor info resources prompts raw run"},
	{"Reach it", "servers session login logout"},
	{"Notice when it changes, as in CI", "lock check diff upgrade audit"},
	{"See how an agent uses it", "tap stats"},
	{"Set up", "completion"},
}

const helpAll = "help-all"

// rareFlags are only named in the help, unless it is asked for in full.
const rareFlags = "detach save env-file clean-env transport ca-file insecure cert key var " +
	"client-id client-metadata-url client-key scope callback-port callback-host resource issuer assume-pkce dpop " +
	"client-credentials jwt-bearer id-token idp idp-client-id answer root sample-reply " +
	"protocol linger max-message settle name log log-args log-errors color"

// isRare is false of a flag that is the command's own business, or that its examples use.
func isRare(flag *pflag.Flag, command *cobra.Command) bool {
	ownHeadings := map[string]string{"login": "OAuth", "tap": "Call log"}
	isInExample := slices.Contains(strings.Fields(command.Example), "--"+flag.Name)
	return wordlist.Has(rareFlags, flag.Name) && !isInExample && headingOf(flag) != ownHeadings[command.Name()]
}

func printHeading(out *render.Streams, text string) { out.Println("\n", out.Style.Bold(text+":")) }

// printHelp opens with examples, which are what most people came for.
func printHelp(out *render.Streams, command *cobra.Command) {
	out.Println(out.Style.Bold("Examples:"))
	for line := range strings.SplitSeq(cmp.Or(command.Example, command.CommandPath()), "\n") {
		out.Println("  ", line)
	}
	out.Println("\n", cmp.Or(command.Long, command.Short))
	printHeading(out, "Usage")
	command.DisableFlagsInUseLine = true
	out.Println("  ", command.UseLine())
	if strings.Contains(command.Use, "TARGET") {
		out.Println("  ", cmp.Or(command.Annotations[targetKey], targetHelp))
	}
	printCommands(out, command)
	printFlags(out, command)
}

func printCommands(out *render.Streams, command *cobra.Command) {
	printCommand := func(sub *cobra.Command) { out.Println("  ", render.Pad(sub.Name(), 12), sub.Short) }
	subs := slices.DeleteFunc(slices.Clone(command.Commands()), func(sub *cobra.Command) bool { return sub.Hidden })
	if command.HasParent() {
		if len(subs) > 0 {
			printHeading(out, "Commands")
		}
		for _, sub := range subs {
			printCommand(sub)
		}
		return
	}
	for _, job := range jobs {
		printHeading(out, job.heading)
		for name := range strings.FieldsSeq(job.commands) {
			if at := slices.IndexFunc(subs, func(sub *cobra.Command) bool { return sub.Name() == name }); at >= 0 {
				printCommand(subs[at])
			}
		}
	}
}

func printFlags(out *render.Streams, command *cobra.Command) {
	const minRare = 5 // fewer bury nothing
	command.Flags().AddFlagSet(command.InheritedFlags())
	var flags, rare []*pflag.Flag
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden { // or a heading might stand over nothing
			return
		}
		flags = append(flags, flag)
		if isRare(flag, command) {
			rare = append(rare, flag)
		}
	})
	if len(rare) < minRare || command.Flags().Changed(helpAll) {
		rare = nil
	}
	var headings []string
	sections := map[string]*pflag.FlagSet{}
	for _, flag := range flags {
		name := headingOf(flag)
		if slices.Contains(rare, flag) || flag.Name == helpAll && !flag.Changed {
			continue
		}
		if sections[name] == nil {
			headings = append(headings, name)
			sections[name] = &pflag.FlagSet{}
		}
		sections[name].AddFlag(flag)
	}
	for _, name := range headings {
		printHeading(out, name)
		out.Print(sections[name].FlagUsagesWrapped(out.Columns))
	}
	printRareFlags(out, rare)
}

func printRareFlags(out *render.Streams, flags []*pflag.Flag) {
	const usualColumns = 80
	if len(flags) == 0 {
		return
	}
	printHeading(out, "More flags, which --"+helpAll+" describes")
	line := " "
	for _, flag := range flags {
		word := " --" + flag.Name
		if len(line)+len(word) >= min(cmp.Or(out.Columns, usualColumns), usualColumns) {
			out.Println(line)
			line = " "
		}
		line += word
	}
	out.Println(line)
}
