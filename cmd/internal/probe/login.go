package probe

import (
	"context"
	"errors"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/session"
	"mcpcall/session/oauth"
)

// Login gets a token for a server at a URL, and says where it is kept.
func Login(ctx context.Context, connector *connect.Connector, target connect.Target) error {
	store := connect.TokenStore()
	switch {
	case target.HasAuthorization():
		return failure.Usagef("this server is sent an Authorization header, which wins over a login").
			WithHint("remove it from -H, the URL or the config, or unset MCPCALL_TOKEN")
	case store == "" && connector.Options.OAuth.Browser:
		return failure.Usagef("there is no config folder to keep the tokens in").WithHint("set HOME or XDG_CONFIG_HOME")
	}
	client, err := connector.Open(ctx, target, connect.Watch{})
	if err != nil {
		return err
	}
	defer client.Close()
	// Listing lets the server say which scopes it wants, and tries the token.
	if _, err := client.List(ctx, session.Tools); err != nil {
		return err
	}
	out := connector.Streams
	name := present.ServerName(client.Server())
	isUntried := len(client.SentTokens()) == 0
	err = client.Login(ctx)
	if err == nil && isUntried {
		_, err = client.List(ctx, session.Tools)
	}
	switch {
	case errors.Is(err, oauth.ErrNoMetadata):
		out.Println(name, " answers without a login, and offers none")
	case err != nil:
		return err
	case connector.Options.OAuth.IsUnattended():
		out.Println("Got a token for ", name, "; it is not stored, so give the same flags to each command")
	default:
		out.Println("Logged in to ", name, "; the tokens are in ", render.Line(string(store)))
	}
	return nil
}

// Logout forgets the stored tokens for a server at a URL.
func Logout(ctx context.Context, out *render.Streams, target connect.Target) error {
	if target.Socket() != "" {
		return connect.NoLoginOnSocket()
	}
	found, err := connect.TokenStore().Forget(ctx, target.Address())
	switch {
	case err != nil:
		return err
	case found:
		out.Println("Logged out of ", render.Line(target.Label()))
	default:
		out.Println("No login was stored for ", render.Line(target.Label()))
	}
	return nil
}
