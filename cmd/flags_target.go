package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/transport"
)

// processFlags are for a server that is a command.
type processFlags struct {
	group    flagGroup
	env      []string
	envFiles []string
	cleanEnv bool
	dir      string
}

func (f *processFlags) add(command *cobra.Command) {
	f.group = addFlags(command, "Server process", func(set *pflag.FlagSet) {
		set.StringArrayVar(&f.env, "env", nil, "set `NAME=VALUE` for the server (repeatable)")
		set.StringArrayVar(&f.envFiles, "env-file", nil, "set the variables of a .env `FILE` (repeatable)")
		set.BoolVar(&f.cleanEnv, "clean-env", false, "inherit only HOME, PATH and a few more, as strict clients do")
		set.StringVar(&f.dir, "cwd", "", "start the server in `DIR`")
	})
}

// httpFlags are for a server at a URL.
type httpFlags struct {
	group     flagGroup
	url       string
	headers   []string
	transport choice
	caFile    string
	insecure  bool
	certFile  string
	keyFile   string
}

func (f *httpFlags) add(command *cobra.Command) {
	f.transport.allowed = []string{string(transport.HTTP), string(transport.SSE)}
	f.group = addFlags(command, "Server at a URL", func(set *pflag.FlagSet) {
		set.StringVar(&f.url, "url", "", "the server's `URL`; $MCPCALL_TOKEN is sent to it as a bearer token")
		set.StringArrayVarP(&f.headers, "header", "H", nil, "send the header `'NAME: VALUE'` (repeatable)")
		set.Var(&f.transport, "transport", "use `KIND`, http or the deprecated sse, instead of detecting it")
		set.StringVar(&f.caFile, "ca-file", "", "also trust the certificates in a PEM `FILE`")
		set.BoolVar(&f.insecure, "insecure", false, "do not verify the server's certificate")
		set.StringVar(&f.certFile, "cert", "", "show the client certificate in a PEM `FILE`")
		set.StringVar(&f.keyFile, "key", "", "the PEM `FILE` with that certificate's key, unless --cert has it")
	})
	track(command.Flags(), "url")
}

func (f *httpFlags) tlsOptions(set *pflag.FlagSet) (connect.TLSOptions, error) {
	options := connect.TLSOptions{CAFile: f.caFile, Insecure: f.insecure, CertFile: f.certFile, KeyFile: f.keyFile}
	switch {
	case set.Changed("cert") && f.certFile == "":
		return options, emptyValueError("cert")
	case set.Changed("key") && f.certFile == "":
		return options, failure.Usagef("--key needs --cert").
			WithHint("an API key goes in a header, with -H; the key of an OAuth client is --client-key")
	}
	return options, nil
}

// configFlags are for a server that a client's config file defines.
type configFlags struct {
	group  flagGroup
	server string
	files  []string
	vars   []string
}

func (f *configFlags) add(command *cobra.Command) {
	f.group = addFlags(command, "Server in a config file", func(set *pflag.FlagSet) {
		set.StringVar(&f.server, "server", "", "the server called `NAME` in a client's config file")
		f.defineFiles(set)
		set.StringArrayVar(&f.vars, "var", nil, "give `ID=VALUE` for a config's ${input:ID} (repeatable)")
	})
	track(command.Flags(), "server")
	_ = command.RegisterFlagCompletionFunc("server", f.completeServer) // it fails only for an unknown flag
}

func (f *configFlags) defineFiles(set *pflag.FlagSet) {
	set.StringArrayVar(&f.files, "config", nil, "read this config `FILE`, instead of looking for them (repeatable)")
}

// readAll reads the files of --config, or else the project's and the user's.
func (f *configFlags) readAll() lookup.Configs { return lookup.Paths(f.files).Read() }

// inputs reads --var. Its error quotes nothing, as the values may be secrets.
func (f *configFlags) inputs() (map[string]string, error) {
	inputs := map[string]string{}
	for _, assignment := range f.vars {
		id, value, assigns := strings.Cut(assignment, "=")
		if !assigns || id == "" {
			return nil, failure.Usagef("--var takes ID=VALUE").
				WithHint("for ${input:api-key}, write --var api-key=VALUE")
		}
		inputs[id] = value
	}
	return inputs, nil
}

// target returns the one server that the command line names, and the resolver
// that made it.
func (f *connectFlags) target(a *app, serverCommand []string) (connect.Target, *connect.Resolver, error) {
	entry, err := f.entry(a, serverCommand)
	if err != nil {
		return connect.Target{}, nil, err
	}
	resolver, err := f.resolver(a)
	if err != nil {
		return connect.Target{}, nil, err
	}
	if f.log.path != "" {
		if err := f.log.refuseInputs(namedFiles(resolver, entry)); err != nil {
			return connect.Target{}, nil, err
		}
	}
	target, err := resolver.Resolve(entry)
	return target, resolver, err
}

func (f *connectFlags) resolver(a *app) (*connect.Resolver, error) {
	inputs, err := f.config.inputs()
	if err != nil {
		return nil, err
	}
	overrides := connect.Overrides{
		Env:       f.process.env,
		EnvFiles:  f.process.envFiles,
		Dir:       f.process.dir,
		Headers:   f.http.headers,
		Transport: transport.Kind(f.http.transport.value),
		Inputs:    inputs,
	}
	return connect.NewResolver(overrides, &a.secrets, a.streams.Warn), nil
}

// entry returns the server after --, --url or --server. It refuses the flags that
// mean nothing for that kind of server.
func (f *connectFlags) entry(a *app, serverCommand []string) (config.Entry, error) {
	hasURL := f.set.Changed("url")
	hasCommand := len(serverCommand) > 0
	if f.set.Changed("server") {
		if hasURL || hasCommand {
			return config.Entry{}, failure.Usagef("give only one of --server, --url and a command after --")
		}
		return f.configuredEntry(a)
	}
	if err := refuseRepeated(f.set, "url", "run mcpcall once for each, or list them in a config file"); err != nil {
		return config.Entry{}, err
	}
	if err := f.refuse(f.config.group, "--server NAME"); err != nil {
		hint := "mcpcall servers lists the names, and takes --config too"
		if hasURL || hasCommand {
			hint = "a server that is given by -- or --url takes nothing from a config file"
		}
		return config.Entry{}, failure.Explain(err).WithHint(hint)
	}
	switch {
	case hasURL && hasCommand:
		return config.Entry{}, failure.Usagef("give either --url or a command after --, not both")
	case hasURL:
		entry := config.FromURL(strings.TrimSpace(f.http.url), f.http.transport.value)
		return entry, f.refuse(f.process.group, "a command after --")
	case !hasCommand || serverCommand[0] == "":
		return config.Entry{}, failure.Usagef("no server given").
			WithHint(cmp.Or(f.targetHelp, targetHelp), "for example: mcpcall -- npx -y @modelcontextprotocol/server-memory")
	}
	return config.FromCommand(serverCommand, f.process.dir), f.refuseRemoteFlags("--url")
}

// refuseSeveralServers is for the commands that talk to one.
func (f *connectFlags) refuseSeveralServers() error {
	return refuseRepeated(f.set, "server",
		"only lock, check, doctor, audit and upgrade take several; run this once for each")
}

func (f *connectFlags) configuredEntry(a *app) (config.Entry, error) {
	if err := f.refuseSeveralServers(); err != nil {
		return config.Entry{}, err
	}
	if f.config.server == "" {
		return config.Entry{}, failure.Usagef("--server needs a name").WithHint("mcpcall servers lists them")
	}
	entry, err := lookup.Server(f.config.files, f.config.server, a.streams.Warn)
	if err != nil {
		return config.Entry{}, err
	}
	if entry.Transport == config.Stdio {
		err = f.refuseRemoteFlags("a server at a URL, and " + entry.Name + " is a command")
	} else {
		err = f.refuse(f.process.group, "a server that is a command, and "+entry.Name+" is at a URL")
	}
	if err == nil && entry.Disabled {
		a.streams.Warn(entry.Place() + ": server " + entry.Name + " is switched off; using it, since you named it")
	}
	return entry, err
}

func (f *connectFlags) refuseRemoteFlags(needs string) error {
	return cmp.Or(f.refuse(f.http.group, needs), f.refuse(f.oauth.group, needs))
}

// refuse fails if a flag of group was given.
func (f *connectFlags) refuse(group flagGroup, needs string) error {
	var err error
	f.set.Visit(func(flag *pflag.Flag) {
		if slices.Contains(group, flag) {
			err = failure.Usagef("--%s needs %s", flag.Name, needs)
		}
	})
	return err
}

// targetWords returns the words of this command line that reach the server again,
// without their secrets.
func (f *connectFlags) targetWords(serverCommand []string) []string {
	protocol := flagGroup{f.set.Lookup("protocol")}
	// The OAuth flags hold no secret, though --client-key looks as if it did, as does --key.
	plain := append(flagGroup{f.set.Lookup("key")}, f.oauth.group...)
	others := slices.Concat(f.process.group, f.http.group, f.config.group, f.sessionGroup, protocol)
	words := slices.DeleteFunc(others, func(flag *pflag.Flag) bool { return slices.Contains(plain, flag) }).words()
	if len(serverCommand) > 0 {
		words = slices.Concat(words, []string{"--"}, serverCommand)
	}
	return append(plain.words(), secret.Shown.MaskWords(words)...)
}
