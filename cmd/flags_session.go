package cmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
)

// addSession defines --session. Every command that takes a server has it, if only to
// say why it cannot use one.
func (f *connectFlags) addSession(command *cobra.Command) {
	f.sessionGroup = addFlags(command, "Server in a session", func(set *pflag.FlagSet) {
		set.StringVar(&f.session, "session", "", "the server that mcpcall session start holds under `NAME`")
	})
	track(command.Flags(), "session")
	_ = command.RegisterFlagCompletionFunc("session", completeSession) // it fails only for an unknown flag
}

// withoutSession is for a command that is about how a server is started or reached.
func (f *connectFlags) withoutSession(command *cobra.Command) {
	command.Flag("session").Hidden = true
	if command.Annotations == nil {
		command.Annotations = map[string]string{targetKey: launchHelp}
	}
	f.targetHelp = command.Annotations[targetKey]
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if !f.set.Changed("session") {
			return nil
		}
		return failure.Usagef("%s takes no --session, since it opens each server itself", command.Name()).
			WithHint(f.targetHelp)
	}
}

// anyTarget is target for a command that can also use a session.
func (f *connectFlags) anyTarget(a *app, serverCommand []string) (connect.Target, error) {
	if !f.set.Changed("session") {
		target, _, err := f.target(a, serverCommand)
		return target, err
	}
	switch {
	case f.session == "":
		return connect.Target{}, emptyNameError("session")
	case len(serverCommand) > 0 || f.set.Changed("url") || f.set.Changed("server"):
		return connect.Target{}, failure.Usagef("give only one of --session, --server, --url and a command after --")
	case f.set.Changed("as"):
		return connect.Target{}, failure.Usagef("--as starts the server as that client does, so it takes no --session")
	}
	ofStart := slices.Concat(f.process.group, f.http.group, f.config.group, f.oauth.group,
		flagGroup{f.set.Lookup("protocol"), f.set.Lookup("max-message")})
	return connect.InSession(f.session, nil), cmp.Or(
		refuseRepeated(f.set, "session", "run mcpcall once for each"),
		f.refuse(ofStart, "mcpcall session start, since the session's server is running already"),
	)
}
