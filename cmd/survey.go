package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
	"mcpcall/session"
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

// visit is what a survey learns of one server.
type visit struct {
	report.Server
	live     contract.Contract
	portable redactor
	tools    session.Listing
	failure  *failure // the first reason why it failed

	mu     sync.Mutex // guards Warnings and faults while the connection is open
	faults int
}

// inspection is what a command does with each server, once its tools are listed.
type inspection func(ctx context.Context, server *peer, v *visit) error

// visitAll inspects the servers side by side, and hands over each visit in the
// entries' order, as soon as it and those before it are done.
func (s *survey) visitAll(ctx context.Context, inspect inspection, done func(*visit)) error {
	results := make([]chan *visit, len(s.entries))
	queue := make(chan int, len(s.entries))
	for i := range s.entries {
		results[i] = make(chan *visit, 1)
		queue <- i
	}
	close(queue)
	for range min(s.options.jobs, len(s.entries)) {
		go func() {
			for i := range queue {
				results[i] <- s.visit(ctx, s.entries[i], inspect)
			}
		}()
	}
	defer s.EndStatus()
	for i, result := range results {
		s.BeginStatus(fmt.Sprintf("waiting for %s (%d of %d)", s.entries[i].Name, i+1, len(results)))
		if v := <-result; ctx.Err() == nil {
			done(v)
		}
	}
	return context.Cause(ctx)
}

func (s *survey) visit(ctx context.Context, entry config.Entry, inspect inspection) *visit {
	v := &visit{Server: report.Server{Name: entry.Name, Status: report.OK, File: entry.File, Line: entry.Line}}
	if entry.Disabled || ctx.Err() != nil {
		v.Status = report.Skipped
		return v
	}
	t, err := s.targetOf(entry)
	if err == nil {
		v.portable = newRedactor(entry, t)
		v.live.Launch = launchOf(entry, v.portable)
		err = s.attempt(ctx, t, v, inspect)
	}
	if err != nil {
		s.fail(v, err)
	}
	return v
}

func (s *survey) targetOf(entry config.Entry) (target, error) {
	if s.given != nil {
		// Nothing is expanded for it, but a bridge may expand a ${TOKEN} in its arguments.
		t := *s.given
		launch, _ := entry.Launch(nil)
		t.secrets = launch.Secrets
		return t, nil
	}
	return s.entryTarget(entry, &s.options.connect)
}

// attempt connects, again if need be, and inspects the server once at most.
func (s *survey) attempt(ctx context.Context, t target, v *visit, inspect inspection) error {
	const firstPause, longestPause = 250 * time.Millisecond, 4 * time.Second
	for retry, pause := 0, firstPause; ; retry, pause = retry+1, min(2*pause, longestPause) {
		watch := s.newObserver(&s.options.connect)
		watch.name = v.Name
		watch.collect = func(warning transport.Warning) {
			if warning.Topic != "schema" && warning.Topic != "twice tools" { // addFaults says more of these
				s.addWarning(v, warning)
			}
		}
		opened := false
		err := s.connect(ctx, t, &s.options.connect, watch, func(ctx context.Context, server *peer) (err error) {
			opened = true
			defer func() { v.Took = time.Since(watch.started) }()
			if v.tools, err = server.List(ctx, session.Tools); err != nil {
				return err
			}
			v.Revision, v.Tools = server.Server().Revision, len(v.tools.Items)
			return inspect(ctx, server, v)
		})
		if opened {
			return err
		}
		v.Took = time.Since(watch.started)
		if retry == s.options.retries || !isUnreached(err) {
			return err
		}
		v.mu.Lock()
		v.Warnings, v.faults = v.Warnings[:retry], 0 // an attempt that is made again leaves one line
		v.mu.Unlock()
		s.addWarning(v, transport.Warning{Message: fmt.Sprintf("attempt %d failed: %s", retry+1, explain(err).message)})
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// isUnreached tells a server that could not be started or reached from one that said no.
func isUnreached(err error) bool {
	_, refused := errors.AsType[*session.HandshakeError](err)
	_, mismatched := errors.AsType[*session.RevisionError](err)
	exit := explain(err).exit
	return !refused && !mismatched && (exit == exitBroken || exit == exitTimeout)
}

func (a *app) addWarning(v *visit, warning transport.Warning) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.Warnings = append(v.Warnings, a.mask(warning.Message)); warning.Fault {
		v.faults++
	}
}

// readContract completes v.live. Half a listing is an error, since it would
// read as tools removed.
func (a *app) readContract(ctx context.Context, server *peer, v *visit) error {
	facts, portable := server.Server(), v.portable.withTokens(server)
	v.live.Name, v.live.Version, v.live.Revision = portable.text(facts.Name), portable.text(facts.Version), facts.Revision
	v.live.Instructions = portable.text(facts.Instructions)
	for _, part := range []struct {
		catalog     session.Catalog
		definitions *[]string
	}{{session.Tools, &v.live.Tools}, {session.Prompts, &v.live.Prompts}, {session.ResourceTemplates, &v.live.ResourceTemplates}} {
		listing := v.tools
		if part.catalog != session.Tools {
			if !server.Offers(part.catalog) {
				continue
			}
			var err error
			listing, err = server.List(ctx, part.catalog)
			if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
				a.addWarning(v, transport.Warning{Message: fmt.Sprintf("the server declares %s, but has no method to list them", part.catalog), Fault: true})
			} else if err != nil {
				return err
			}
		}
		if listing.Incomplete {
			return fmt.Errorf("the server's pages of %s go in a circle, so the list may be incomplete", part.catalog)
		}
		portable = v.portable.withTokens(server) // listing may have renewed the token
		for _, item := range listing.Items {
			*part.definitions = append(*part.definitions, portable.json(item.Definition.Raw))
		}
	}
	return nil
}
