package cmd

import (
	"context"
	"errors"
	"net/url"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/render"
	"mcpcall/session"
	"mcpcall/session/oauth"
)

const remoteTargetHelp = "TARGET is --url URL, or --server NAME [--config FILE]."

func (a *app) newLogin() *cobra.Command {
	var connect connectOptions
	command := &cobra.Command{
		Use:   "login [flags] TARGET",
		Short: "Log in to a server through the browser, and store the tokens.",
		Example: `mcpcall login --url https://example.com/mcp
mcpcall login --server tracker --client-id my-app --callback-port 8765`,
		Annotations: map[string]string{targetKey: remoteTargetHelp},
		Args:        a.positionals(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			connect.take(command, args)
			return a.runLogin(command.Context(), &connect)
		},
	}
	connect.register(command)
	hideFlags(command, func(flag *pflag.Flag) bool {
		return groupOf(flag) == groupProcess || groupOf(flag) == groupInput || flag.Name == "login" || flag.Name == "linger"
	})
	return command
}

// remoteTarget returns the server that the command line names, which must be at a URL.
func (a *app) remoteTarget(options *connectOptions) (target, error) {
	t, err := a.resolveTarget(options)
	if err == nil && t.url == "" {
		err = withHint(usagef("logins are for servers at a URL"), "a server that is a command takes its credentials from --env")
	}
	return t, err
}

func (a *app) runLogin(ctx context.Context, options *connectOptions) error {
	options.auth.login, options.auth.fresh = !options.auth.clientCredentials, true
	if err := a.settle(options); err != nil {
		return err
	}
	t, err := a.remoteTarget(options)
	if err != nil {
		return err
	}
	switch address, _ := url.Parse(t.url); { // checkURL has seen it
	case t.header.Get("Authorization") != "" || address.User != nil:
		return withHint(usagef("this server is sent an Authorization header, which wins over a login"),
			"remove it from -H, the URL or the config, or unset MCPCALL_TOKEN")
	case tokenStore() == "" && options.auth.login:
		return withHint(usagef("there is no config folder to keep the tokens in"), "set HOME or XDG_CONFIG_HOME")
	}
	return a.connect(ctx, t, options, a.newObserver(options), func(ctx context.Context, server *peer) error {
		// Listing lets the server say which scopes it wants, and tries the token.
		if _, err := server.List(ctx, session.Tools); err != nil {
			return err
		}
		name := serverName(server.Server())
		switch err := server.auth.Login(ctx); {
		case errors.Is(err, oauth.ErrNoMetadata):
			a.Println(name, " answers without a login, and offers none")
		case err != nil:
			return err
		case options.auth.clientCredentials:
			a.Println("Got a token for ", name, "; it is not stored, so give --client-credentials to each command")
		default:
			a.Println("Logged in to ", name, "; the tokens are in ", render.Line(string(tokenStore())))
		}
		return nil
	})
}

func (a *app) newLogout() *cobra.Command {
	var connect connectOptions
	command := &cobra.Command{
		Use:   "logout [flags] TARGET",
		Short: "Forget the stored tokens for a server.",
		Example: `mcpcall logout --url https://example.com/mcp
mcpcall logout --server tracker`,
		Annotations: map[string]string{targetKey: remoteTargetHelp},
		Args:        a.positionals(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			connect.take(command, args)
			t, err := a.remoteTarget(&connect)
			if err != nil {
				return err
			}
			address, _ := url.Parse(t.url) // checkURL has seen it
			found, err := tokenStore().Forget(command.Context(), address)
			if found && err == nil {
				a.Println("Logged out of ", render.Line(t.label()))
			} else if err == nil {
				a.Println("No login was stored for ", render.Line(t.label()))
			}
			return err
		},
	}
	connect.register(command)
	hideFlags(command, func(flag *pflag.Flag) bool { return groupOf(flag) != groupConfig && flag.Name != "url" })
	return command
}
