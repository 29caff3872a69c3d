package cmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/survey"
	"mcpcall/cmd/internal/textfile"
)

// surveyFlags are the flags of the commands that visit many servers.
type surveyFlags struct {
	connect  *connectFlags
	skipped  []string
	lockPath string
	jobs     int
	retries  int
}

func (f *surveyFlags) define(set *pflag.FlagSet) {
	set.StringVar(&f.lockPath, "lock", lock.DefaultPath, "the lock `FILE`")
	f.defineSelection(set)
	set.IntVar(&f.retries, "retries", 0, "try to connect up to `N` more times; no request is repeated")
}

// defineSelection is for a command that has no use for a lock.
func (f *surveyFlags) defineSelection(set *pflag.FlagSet) {
	set.StringArrayVar(&f.skipped, "skip", nil, "leave out the server called `NAME`, and say so (repeatable)")
	set.IntVar(&f.jobs, "jobs", 8, "talk to `N` servers at once")
}

// addConnection adds the flags that say how to reach the servers. --linger is
// among them only so that validate can say where it belongs.
func (f *surveyFlags) addConnection(command *cobra.Command) {
	f.connect = addConnectFlags(command)
	f.connect.withoutSession(command)
	command.Flag("linger").Hidden = true
	command.Flag("server").Usage += " (repeatable)"
	track(command.Flags(), "lock", "steps")
	_ = command.RegisterFlagCompletionFunc("skip", f.connect.config.completeServer) // it fails only for an unknown flag
}

// filter returns what --server and --skip say.
func (f *surveyFlags) filter() lookup.Filter {
	return lookup.Filter{Named: givenValues(f.connect.set, "server"), Skipped: f.skipped}
}

// validate refuses what would be ignored. An empty value is mostly an unset
// variable in a script, and must not widen a lock or thin out a check.
func (f *surveyFlags) validate(command *cobra.Command) error {
	set := command.Flags()
	for _, name := range []string{"server", "lock", "steps"} {
		if slices.Contains(givenValues(set, name), "") {
			return emptyNameError(name)
		}
	}
	switch {
	case slices.Contains(f.skipped, ""):
		return emptyNameError("skip")
	case f.lockPath == "-":
		return dashError("lock")
	case f.jobs < 1 || f.retries < 0:
		return failure.Usagef("--jobs must be 1 or more, and --retries 0 or more")
	case set.Changed("linger"):
		return failure.Usagef("--linger does not go with %s", command.Name()).
			WithHint("to watch one server: mcpcall --linger TIME TARGET")
	case len(f.skipped) > 0 && f.givesServer():
		return failure.Usagef("--skip is for the servers of a config file").
			WithHint("a server that is given by -- or --url is the only one")
	}
	return cmp.Or(
		refuseRepeated(set, "lock", "run "+command.Name()+" once for each lock"),
		refuseRepeated(set, "steps", "put the steps in one file, or run "+command.Name()+" once for each"),
	)
}

func emptyNameError(flag string) error {
	return failure.Usagef("--%s needs a name", flag).WithHint("if that came from a variable, it is not set")
}

// reportFile is a file that a flag asks for. Its path is "" if none was.
type reportFile struct{ flag, path string }

// reserveStdout keeps stdout for the report whose path is -, if there is one.
func reserveStdout(a *app, reports ...reportFile) error {
	var takers []string
	if a.json {
		takers = append(takers, "--json")
	}
	for _, file := range reports {
		if file.path == report.Stdout {
			takers = append(takers, file.flag+" -")
		}
	}
	switch {
	case len(takers) > 1:
		return failure.Usagef("stdout cannot take both %s and %s", takers[0], takers[1]).
			WithHint("give a report a file name in place of -")
	case len(takers) == 1 && !a.json:
		a.streams.ReserveStdout()
	}
	return nil
}

// dashError is for a file that is kept, and so cannot be a stream.
func dashError(flag string) error {
	return failure.Usagef("--%s needs a file, and - stands for stdin or stdout", flag).
		WithHint("for a file of that name, write ./-")
}

// refuseOverwriting keeps a report from taking the place of another, of one of
// inputs, or of a file that the shared flags name.
func (f *surveyFlags) refuseOverwriting(inputs []string, reports ...reportFile) error {
	return refuseOverwriting(slices.Concat(inputs, f.connect.ownFiles(f.lockPath)), reports...)
}

// ownFiles returns the files that the flags name, and those that mcpcall keeps.
func (f *connectFlags) ownFiles(lockPath string) []string {
	return append(inputFiles(f.set), lockPath, f.log.path, string(connect.TokenStore()))
}

// refuseOverwriting keeps a report from taking the place of another, or of one of inputs.
func refuseOverwriting(inputs []string, reports ...reportFile) error {
	taken := slices.Clone(inputs)
	for _, file := range reports {
		if file.path == "" || file.path == report.Stdout {
			continue
		}
		for _, other := range taken {
			if other != "" && textfile.IsSame(file.path, other) {
				return failure.Usagef("%s would overwrite %s", file.flag, other).
					WithHint("give the report a file of its own")
			}
		}
		taken = append(taken, file.path)
	}
	return nil
}

// givesServer reports whether the server is on the command line, not in a config.
func (f *surveyFlags) givesServer() bool {
	return f.connect.set.ArgsLenAtDash() >= 0 || f.connect.set.Changed("url")
}

// newSurvey also returns the server on the command line, if there is one. A
// mistake in that is an error now, and not one server's failure later.
func (f *surveyFlags) newSurvey(a *app, serverCommand []string) (*survey.Survey, []config.Entry, error) {
	options, err := f.connect.options(a)
	if err != nil {
		return nil, nil, err
	}
	s := &survey.Survey{
		Options:   survey.Options{Jobs: f.jobs, Retries: f.retries, Timeout: f.connect.timeoutOrDefault(options.Wait)},
		Connector: newConnector(a, options),
	}
	if f.connect.set.Changed("settle") {
		s.Options.Settle = &f.connect.settle.Duration
	}
	if !f.givesServer() {
		s.Resolver, err = f.connect.resolver(a)
		return s, nil, err
	}
	var target connect.Target
	target, s.Resolver, err = f.connect.target(a, serverCommand)
	return s, []config.Entry{target.Entry}, err
}

// newProjectSurvey is for lock, check and doctor, which take the server on the command
// line or else the project's.
func (f *surveyFlags) newProjectSurvey(
	a *app, serverCommand []string, find func(lookup.Paths, lookup.Filter, func(string)) (lookup.Selection, error),
) (*survey.Survey, lookup.Selection, error) {
	s, given, err := f.newSurvey(a, serverCommand)
	if err != nil || given != nil {
		return s, lookup.Selection{Entries: given}, err
	}
	selection, err := find(f.connect.config.files, f.filter(), a.streams.Warn)
	remote := lookup.CountRemote(selection.Entries)
	forOne := f.connect.oauth.forOneServer(f.connect.namedServers())
	switch {
	case remote > 1 && forOne != "":
		// Each server names its own authorization server, which would get the secret.
		err = failure.Usagef("%s belongs to one server, and the config has several at URLs", forOne).
			WithHint("choose one with --server NAME")
	case remote > 1 && len(f.connect.http.headers) > 0:
		err = failure.Usagef("-H would go to %d servers, and may hold the credential of one", remote).
			WithHint(`name that one with --server, or put the header in its entry as "Bearer ${TOKEN}"`)
	}
	return s, selection, err
}
