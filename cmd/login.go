package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/probe"
)

const remoteTargetHelp = "TARGET is --url URL, or --server NAME [--config FILE]."

func newLoginCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "login [flags] TARGET",
		Short: "Log in to a server through the browser, and store the tokens.",
		Example: `mcpcall login --url https://example.com/mcp
mcpcall login --server tracker --client-id my-app --callback-port 8765`,
		Annotations: map[string]string{targetKey: remoteTargetHelp},
		Args:        operandCount(a, 0, 0),
	}
	flags := addConnectFlags(command)
	flags.withoutSession(command)
	unused := flagGroup{command.Flag("login"), command.Flag("linger")}
	for _, flag := range slices.Concat(unused, flags.process.group, flags.input.group) {
		flag.Hidden = true
	}
	command.RunE = func(command *cobra.Command, serverCommand []string) error {
		options, err := loginOptions(a, *flags)
		if err != nil {
			return err
		}
		target, err := remoteTarget(a, flags, serverCommand)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(command.Context(), flags.timeoutOrDefault(options.Wait))
		defer cancel()
		return probe.Login(ctx, newConnector(a, options), target)
	}
	return command
}

// loginOptions implies --login, and lets --wait also bound the time in the browser.
func loginOptions(a *app, flags connectFlags) (connect.Options, error) {
	flags.oauth.login = len(flags.oauth.unattended()) == 0
	options, err := flags.options(a)
	options.OAuth.Fresh = true
	options.OAuth.LoginWait = flags.wait.Duration
	options.Input.ReadLine = terminalPrompt(a)
	return options, err
}

// remoteTarget returns the server that the command line names, which must be at a URL.
func remoteTarget(a *app, flags *connectFlags, serverCommand []string) (connect.Target, error) {
	target, _, err := flags.target(a, serverCommand)
	if err == nil && !target.IsRemote() {
		err = failure.Usagef("logins are for servers at a URL").
			WithHint("a server that is a command takes its credentials from --env")
	}
	return target, err
}

func newLogoutCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "logout [flags] TARGET",
		Short: "Forget the stored tokens for a server.",
		Example: `mcpcall logout --url https://example.com/mcp
mcpcall logout --server tracker`,
		Annotations: map[string]string{targetKey: remoteTargetHelp},
		Args:        operandCount(a, 0, 0),
	}
	flags := addConnectFlags(command)
	flags.withoutSession(command)
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = flag.Name != "url" && !slices.Contains(flags.config.group, flag)
	})
	command.RunE = func(command *cobra.Command, serverCommand []string) error {
		target, err := remoteTarget(a, flags, serverCommand)
		if err != nil {
			return err
		}
		return probe.Logout(command.Context(), a.streams, target)
	}
	return command
}
