package cmd

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/suggest"
	"mcpcall/session"
)

// asFlags make mcpcall behave as a real agent.
type asFlags struct {
	group  flagGroup
	client string
	name   nameInAgent
}

func (f *asFlags) add(command *cobra.Command) {
	f.group = addFlags(command, "As an agent", func(set *pflag.FlagSet) {
		set.StringVar(&f.client, "as", "",
			"behave as `CLIENT`, and show what its model gets: claude-code, codex, gemini-cli or opencode")
		set.Var(&f.name, "name", "the server's `NAME` in that client, where no config gives one")
	})
	track(command.Flags(), "as")
	complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return agentIDs(), cobra.ShellCompDirectiveNoFileComp
	}
	_ = command.RegisterFlagCompletionFunc("as", complete) // it fails only for an unknown flag
}

// agent returns nil without --as. set has all of the command's flags.
func (f *asFlags) agent(set *pflag.FlagSet) (*agents.Agent, error) {
	if !set.Changed("as") {
		if set.Changed("name") {
			return nil, failure.Usagef("--name needs --as").WithHint("to call a tool, write --tool NAME")
		}
		return nil, nil
	}
	if err := refuseRepeated(set, "as", "run mcpcall once for each, or compare them with mcpcall doctor"); err != nil {
		return nil, err
	}
	found := agents.Find(f.client)
	if found == nil {
		return nil, unknownAgent(f.client)
	}
	agent := *found
	// Below here, --protocol auto cannot be told from no flag.
	if protocol := set.Lookup("protocol"); protocol.Changed && protocol.Value.String() == session.Auto {
		agent.Discovers = true
	}
	return &agent, nil
}

func unknownAgent(id string) error {
	ids := agentIDs()
	choices := "--as takes " + strings.Join(ids, ", ")
	if known := consumers.Find(id); known != nil {
		return failure.Usagef("mcpcall cannot behave as %s, which it has not observed", known.Name).
			WithHint("mcpcall doctor --as "+id+" applies what is known of it", "here "+choices)
	}
	return failure.Usagef("unknown client %q", id).WithHint(suggest.DidYouMean(id, ids), choices)
}

func agentIDs() []string {
	var ids []string
	for _, agent := range agents.All() {
		ids = append(ids, agent.ID)
	}
	return ids
}

// nameInAgent is the value of --name, which must not swallow the word after a mistyped --names.
type nameInAgent string

func (n *nameInAgent) String() string { return string(*n) }
func (n *nameInAgent) Type() string   { return "string" }

func (n *nameInAgent) Set(text string) error {
	if text == "" || text[0] == '-' {
		return errors.New("give the server's name; to list names only, write --names")
	}
	*n = nameInAgent(text)
	return nil
}
