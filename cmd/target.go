package cmd

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// defaultName is the name of a server that is given by -- or --url.
const defaultName = "default"

// target is one server, and how to reach it.
type target struct {
	name    string   // in its config file, or else defaultName
	secrets []string // what the secret variables of its entry stood for

	command    []string
	env        []string // NAME=VALUE, on top of what is inherited
	dir        string
	handedDown []string // NAME=VALUE that counts as inherited, even with --clean-env
	unset      []string // the names that are not inherited

	url    string // set in place of command
	header http.Header
	kind   transport.Kind // HTTP or SSE; "" detects
}

// label names the target for a person who waits for it.
func (t target) label() string {
	if t.name != "" && t.name != defaultName {
		return t.name
	}
	if address, err := url.Parse(t.url); t.url != "" && err == nil {
		return address.Host
	}
	return secret.MaskURL(t.command[0])
}

// resolveTarget returns the server that the command line names.
func (a *app) resolveTarget(options *connectOptions) (target, error) {
	isDirect := options.flags.Changed("url") || len(options.command) > 0
	switch named := options.flags.Changed("server"); {
	case named && isDirect:
		return target{}, usagef("give only one of --server, --url and a command after --")
	case named && options.config.server == "":
		return target{}, withHint(usagef("--server needs a name"), "mcpcall servers lists them")
	case named:
		return a.namedTarget(options)
	}
	if err := refuseGroup(options.flags, groupConfig, "--server NAME"); err != nil && isDirect {
		return target{}, withHint(err, "a server that is given by -- or --url takes nothing from a config file")
	} else if err != nil {
		return target{}, withHint(err, "mcpcall servers lists the names, and takes --config too")
	}
	switch remote := options.http; {
	case options.flags.Changed("url") && len(options.command) > 0:
		return target{}, usagef("give either --url or a command after --, not both")
	case options.flags.Changed("url"):
		if err := refuseGroup(options.flags, groupProcess, "a command after --"); err != nil {
			return target{}, err
		}
		header, err := environmentToken()
		if err != nil {
			return target{}, err
		}
		return a.applyFlags(target{name: defaultName, url: strings.TrimSpace(remote.url), header: header}, options)
	case len(options.command) == 0 || options.command[0] == "":
		return target{}, withHint(usagef("no server given"), targetHelp, "for example: mcpcall -- npx -y @modelcontextprotocol/server-memory")
	}
	if err := cmp.Or(refuseGroup(options.flags, groupHTTP, "--url"), refuseGroup(options.flags, groupAuth, "--url")); err != nil {
		return target{}, err
	}
	return a.applyFlags(target{name: defaultName, command: options.command}, options)
}

// refuseGroup fails if a flag was given that the target would ignore.
func refuseGroup(flags *pflag.FlagSet, group, needs string) error {
	var err error
	flags.Visit(func(flag *pflag.Flag) {
		if groupOf(flag) == group {
			err = usagef("--%s needs %s", flag.Name, needs)
		}
	})
	return err
}

// applyFlags lays the command line's settings over a target's own, and tells
// the masker of its secrets.
func (a *app) applyFlags(t target, options *connectOptions) (target, error) {
	if len(t.command) == 0 {
		return a.applyHTTPFlags(t, options.http)
	}
	t.env = slices.Clone(t.env)
	for _, path := range options.envFiles {
		entries, err := textfile.ReadEnv(path)
		if err != nil {
			return target{}, err
		}
		t.env = append(t.env, entries...)
	}
	for _, entry := range options.env {
		if name, _, assigns := strings.Cut(entry, "="); !assigns || name == "" {
			return target{}, withHint(usagef("--env takes NAME=VALUE"), `to pass on a variable of yours, write --env NAME="$NAME"`)
		}
		t.env = append(t.env, entry)
	}
	if options.dir != "" {
		if info, err := os.Stat(options.dir); err != nil || !info.IsDir() {
			return target{}, usagef("--cwd %s: no such folder", options.dir)
		}
		t.dir = options.dir
	}
	for _, entry := range t.env {
		name, value, _ := strings.Cut(entry, "=")
		a.secrets.AddSetting(name, value)
	}
	a.secrets.AddWords(t.command)
	return t, nil
}

func (a *app) applyHTTPFlags(t target, options httpOptions) (target, error) {
	given, err := parseHeaders(options.headers)
	if err = cmp.Or(checkURL(t.url), err); err != nil {
		return target{}, err
	}
	header := http.Header{}
	maps.Copy(header, t.header)
	maps.Copy(header, given)
	t.header, t.kind = header, cmp.Or(transport.Kind(options.transport.value), t.kind)
	for name, values := range header {
		for _, value := range values {
			a.secrets.AddSetting(name, value)
		}
	}
	a.secrets.Add(secret.InURL(t.url)...)
	return t, nil
}
