package cmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

const defaultLock = "mcp.lock.json"

// surveyOptions are the flags of the commands that visit many servers.
type surveyOptions struct {
	commandName string
	connect     connectOptions
	lockPath    string
	jobs        int
	retries     int
}

func (o *surveyOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.lockPath, "lock", defaultLock, "the lock `FILE`")
	flags.IntVar(&o.jobs, "jobs", 8, "talk to `N` servers at once")
	flags.IntVar(&o.retries, "retries", 0, "try to connect up to `N` more times; no request is repeated")
}

// registerConnection adds the flags that say how to reach the servers. --linger
// is among them only so that validate can say where it belongs.
func (o *surveyOptions) registerConnection(command *cobra.Command) {
	o.commandName = command.Name()
	o.connect.register(command)
	hideFlags(command, func(flag *pflag.Flag) bool { return flag.Name == "linger" })
}

// survey is the servers that such a command is to visit.
type survey struct {
	*app
	options *surveyOptions
	entries []config.Entry // by name
	files   []string       // that the entries are from
	given   *target        // the one after -- or --url, which has no file
}

// validate refuses what would be ignored. An empty value is mostly an unset
// variable in a script, and must not widen a lock or thin out a check.
func (o *surveyOptions) validate() error {
	flags := o.connect.flags
	for _, name := range []string{"server", "lock", "steps"} {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "" {
			return withHint(usagef("--%s needs a name", name), "if that came from a variable, it is not set")
		}
	}
	switch {
	case o.jobs < 1 || o.retries < 0:
		return usagef("--jobs must be 1 or more, and --retries 0 or more")
	case flags.Changed("linger"):
		return withHint(usagef("--linger does not go with %s", o.commandName), "to watch one server: mcpcall --linger TIME TARGET")
	}
	return nil
}

// reportFile is a file that a flag asks for. Its path is "" if none was.
type reportFile struct{ flag, path string }

// refuseOverwriting keeps a report from taking the place of another, of one of
// inputs, or of a file that the shared flags name.
func (o *surveyOptions) refuseOverwriting(inputs []string, reports ...reportFile) error {
	taken := slices.Concat(inputs, o.connect.envFiles, []string{o.lockPath, o.connect.log.path, o.connect.http.caFile, o.connect.auth.keyFile})
	for _, file := range reports {
		for _, other := range taken {
			if file.path != "" && other != "" && textfile.IsSame(file.path, other) {
				return withHint(usagef("%s would overwrite %s", file.flag, other), "give the report a file of its own")
			}
		}
		taken = append(taken, file.path)
	}
	return nil
}

// givesServer reports whether the server is on the command line, not in a config.
func (o *surveyOptions) givesServer() bool {
	return o.connect.flags.ArgsLenAtDash() >= 0 || o.connect.flags.Changed("url")
}

// countRemote counts the servers that a credential on the command line would go to.
func countRemote(entries []config.Entry) (count int) {
	for _, entry := range entries {
		if entry.URL != "" && !entry.Disabled {
			count++
		}
	}
	return count
}

func (a *app) newSurvey(options *surveyOptions) (*survey, error) {
	connect := &options.connect
	connect.input.neverAsk = true
	if err := a.settle(connect); err != nil {
		return nil, err
	}
	s := &survey{app: a, options: options}
	if options.givesServer() {
		t, err := a.resolveTarget(connect)
		s.given, s.entries = &t, []config.Entry{{Name: t.name, Command: t.command, URL: t.url, Dir: t.dir, Transport: string(transport.Stdio)}}
		if t.url != "" {
			s.entries[0].Transport = string(cmp.Or(t.kind, transport.HTTP))
		}
		return s, err
	}
	var err error
	if s.entries, s.files, err = a.projectEntries(connect.config); err != nil {
		return nil, err
	}
	remote := countRemote(s.entries)
	if connect.auth.clientID != "" && remote > 1 {
		// Each server names its own authorization server, which would get the secret.
		return nil, withHint(usagef("--client-id belongs to one server, and the config has several at URLs"), "choose one with --server NAME")
	}
	if remote > 1 && len(connect.http.headers) > 0 {
		return nil, withHint(usagef("-H would go to %d servers, and may hold the credential of one", remote),
			`name that one with --server, or put the header in its entry as "Bearer ${TOKEN}"`)
	}
	if connect.config.server != "" {
		s.entries[0].Disabled = false // it was asked for by name
	}
	if !slices.ContainsFunc(s.entries, func(entry config.Entry) bool { return !entry.Disabled }) {
		return nil, withHint(usagef("every configured server is switched off"), "switch one on, or name it with --server")
	}
	return s, nil
}

// isWhole reports whether the survey has every server that the lock should.
func (s *survey) isWhole() bool { return s.given == nil && s.options.connect.config.server == "" }

// unconfigured returns the names that the lock has and the config lacks.
func (s *survey) unconfigured(lock contract.Lock) []string {
	if !s.isWhole() {
		return nil
	}
	configured := map[string]bool{}
	for _, entry := range s.entries {
		configured[entry.Name] = true
	}
	var names []string
	for name := range lock.Servers {
		if !configured[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
