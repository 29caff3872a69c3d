package cmd

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"

	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

// route is the way to a target.
type route struct {
	dial    transport.Dialer
	release func()           // to be called when it is no longer needed
	auth    *oauth.Transport // nil for a process
}

func (a *app) httpRoute(t target, options *connectOptions, watch *observer) (route, error) {
	base, err := options.http.roundTripper()
	if err != nil {
		return route{}, err
	}
	var wire http.RoundTripper = base
	if options.trace {
		wire = tracingTransport{base, watch}
	}
	var hold func() func() // known once the session dials, before any request
	auth := a.authorizer(t, wire, options.auth, func() func() { return hold() })
	endpoint := transport.Endpoint{
		URL: t.url, Header: t.header, Kind: t.kind, RoundTripper: auth,
		RetryWithin: options.wait.Duration, MaxMessage: int(options.maxMessage),
	}
	return route{
		dial: func(ctx context.Context, events transport.Events) (transport.Conn, error) {
			hold = events.Hold
			return endpoint.Dial(ctx, events)
		},
		release: func() {
			auth.Wait()
			base.CloseIdleConnections()
		},
		auth: auth,
	}, nil
}

func (a *app) routeTo(t target, options *connectOptions, watch *observer) (route, error) {
	if t.url != "" {
		return a.httpRoute(t, options, watch)
	}
	a.adoptOrphans()
	inherited := slices.DeleteFunc(append(inheritedEnv(options.cleanEnv), t.handedDown...), func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return slices.Contains(t.unset, name)
	})
	return route{release: func() {}, dial: transport.Command{
		Name:       t.command[0],
		Args:       t.command[1:],
		Env:        append(inherited, t.env...),
		Dir:        t.dir,
		MaxMessage: int(options.maxMessage),
	}.Dial}, nil
}

// inheritedEnv returns our environment, or if clean the few variables that the
// strictest clients pass on.
func inheritedEnv(clean bool) []string {
	if !clean {
		return ownEnv()
	}
	names := []string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"}
	if onWindows {
		names = []string{
			"APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PROCESSOR_ARCHITECTURE",
			"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
		}
	}
	env := []string{} // not nil, which would inherit everything
	for _, name := range names {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// ownEnv returns our environment, less the credentials that are meant for a URL.
func ownEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(assignment string) bool {
		return strings.HasPrefix(assignment, "MCPCALL_CLIENT_SECRET=") || strings.HasPrefix(assignment, "MCPCALL_TOKEN=")
	})
}
