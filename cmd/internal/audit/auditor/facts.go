package auditor

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/audit/gather"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/survey"
	"mcpcall/cmd/internal/textfile"
)

// group is the definitions that have one name and are alike. They are one server
// to the lock.
type group struct {
	first   config.Entry
	locked  []config.Entry // first, and the others that lock would read beside it
	servers []*audit.Server
}

func (g *group) add(entry config.Entry, server *audit.Server) {
	g.servers = append(g.servers, server)
	if entry.User == g.first.User {
		g.locked = append(g.locked, entry)
	}
}

// collectFacts also returns the exit code of the servers that failed under --live.
func collectFacts(ctx context.Context, s *survey.Survey, options Options) (*audit.Facts, int, error) {
	facts := &audit.Facts{
		Files:       options.Configs.Files,
		Now:         time.Now(),
		MaxAge:      options.MaxAge,
		LockPath:    options.LockPath,
		DefaultLock: lock.DefaultPath,
		NamedFiles:  options.NamedFiles,
	}
	for _, err := range options.Configs.Errs {
		fileErr, ok := errors.AsType[*textfile.Error](err)
		if !ok {
			return nil, 0, err
		}
		facts.Unread = append(facts.Unread, fileErr)
	}
	entries, header, err := withFlags(s.Resolver, options)
	if err != nil {
		return nil, 0, err
	}
	tlsConfig, err := s.Connector.Options.TLS.Config()
	if err != nil {
		return nil, 0, err
	}
	gatherer := gather.New(s.Resolver.Overrides().Inputs, header)
	gatherer.SendsVariables = options.Live
	facts.Home = gatherer.Home()
	for _, entry := range entries {
		if options.Filter.Skips(entry.Name) {
			facts.Servers = append(facts.Servers, &audit.Server{Entry: entry, Skipped: true, Off: true})
		} else {
			facts.Servers = append(facts.Servers, gatherer.Server(entry))
		}
	}
	if len(s.Resolver.Overrides().Headers) > 0 && countAddresses(facts.Servers) > 1 {
		return nil, 0, failure.Usagef("-H belongs to one server, and there are several at URLs or behind mcp-remote").
			WithHint("choose one with --server NAME, and its file with --config FILE")
	}
	for _, file := range facts.Files {
		if fileErr := file.ExpansionError(); fileErr != nil { // so that padding hides no finding
			facts.Unread = append(facts.Unread, fileErr)
		}
	}
	addRivals(options.Entries, facts.Servers)
	groups := groupAlike(options.Entries, facts.Servers)
	if err := addApprovals(facts, groups, s, options.NamedLock); err != nil {
		return nil, 0, err
	}
	gatherer.Probe(ctx, gather.Probing{
		Offline: options.Offline,
		Wait:    options.ProbeWait,
		Jobs:    s.Options.Jobs,
		TLS:     tlsConfig,
		Version: s.Connector.Options.ClientVersion,
	})
	liveExit := failure.ExitOK
	if options.Live {
		liveExit, err = visitLive(ctx, s, groups)
	}
	return facts, liveExit, cmp.Or(context.Cause(ctx), err)
}

// countAddresses counts the servers that the origin probe might send -H to.
func countAddresses(servers []*audit.Server) int {
	count := 0
	for _, server := range servers {
		if server.Address != nil && !server.Off {
			count++
		}
	}
	return count
}

// withFlags returns the entries as the rules see them, and the headers that the
// origin probe adds to theirs. For a server on the command line, --env is a part
// of its definition, and MCPCALL_TOKEN a header.
func withFlags(resolver *connect.Resolver, options Options) ([]config.Entry, http.Header, error) {
	if len(options.Entries) != 1 || !options.Entries[0].OnCommandLine() {
		header, err := connect.ParseHeaders(resolver.Overrides().Headers)
		return options.Entries, header, err
	}
	entry := options.Entries[0]
	target, err := resolver.Resolve(entry)
	for _, assignment := range target.Env {
		name, value, _ := strings.Cut(assignment, "=")
		entry.Env = append(entry.Env, config.Setting{Name: name, Value: value})
	}
	return []config.Entry{entry}, target.Header, err
}

// groupAlike takes entries, and the server that was made of each.
func groupAlike(entries []config.Entry, servers []*audit.Server) []*group {
	var groups []*group
	counts := map[string]int{}
	for _, entry := range entries {
		counts[entry.Name]++
	}
	type likeness struct{ name, fingerprint string }
	candidates := map[likeness][]*group{}
	for i, entry := range entries {
		key := likeness{name: entry.Name}
		if counts[entry.Name] > 1 {
			key.fingerprint = entry.Fingerprint()
		}
		namesakes := candidates[key]
		at := slices.IndexFunc(namesakes, func(other *group) bool { return config.Same(other.first, entry) })
		if at >= 0 && entry.Err == nil {
			namesakes[at].add(entry, servers[i])
			continue
		}
		alone := &group{first: entry}
		alone.add(entry, servers[i])
		groups = append(groups, alone)
		if entry.Err == nil {
			candidates[key] = append(namesakes, alone)
		}
	}
	return groups
}

// addRivals marks what lock and check would refuse. A user's file, or another project's,
// may well define a name in its own way.
func addRivals(entries []config.Entry, servers []*audit.Server) {
	type scope struct{ name, root string }
	first := map[scope]*config.Entry{}
	for i, entry := range entries {
		if entry.User || entry.Err != nil || !entry.IsDefinition() {
			continue
		}
		key := scope{entry.Name, entry.Root}
		earlier := first[key]
		switch {
		case earlier == nil:
			first[key] = &entries[i]
		case earlier.File != entry.File && !config.Same(*earlier, entry):
			servers[i].Rival = earlier
		}
	}
}

// addApprovals gives each server that the lock has its launch and its approval.
func addApprovals(facts *audit.Facts, groups []*group, s *survey.Survey, namedLock bool) error {
	locked, found, err := lock.Read(facts.LockPath)
	fileErr, isUnreadable := errors.AsType[*textfile.Error](err)
	switch {
	case isUnreadable:
		facts.LockState = audit.LockUnreadable
		facts.Unread = append(facts.Unread, fileErr)
	case found:
		facts.LockState = audit.LockRead
	case namedLock:
		return lock.MissingError(facts.LockPath)
	}
	s.Lock = locked
	for _, alike := range groups {
		approval, isLocked := locked.Servers[alike.first.Name]
		if !isLocked {
			continue
		}
		approval, launch, err := survey.CompareLaunch(s.Resolver, config.Merge(alike.locked)[0], approval)
		if err != nil {
			return err
		}
		// A project's lock may hold another server of the same name as one of the user's.
		mayBeAnother := alike.first.User && !namedLock && !facts.NamedFiles
		isApproved := !mayBeAnother || len(audit.LaunchChanges(approval.Launch, launch)) == 0
		for _, server := range alike.servers {
			server.Launch = launch
			if isApproved {
				server.Approval = &approval
			}
		}
	}
	return nil
}

// visitLive connects to each server once, however many files define it.
func visitLive(ctx context.Context, s *survey.Survey, groups []*group) (exit int, err error) {
	var entries []config.Entry
	var served [][]*audit.Server // by each of entries
	for _, alike := range groups {
		var enabled []*audit.Server
		for _, server := range alike.servers {
			if server.Off || server.Err != nil {
				server.NotLive = "its file calls it switched off, so it is not started"
			} else {
				enabled = append(enabled, server)
			}
		}
		if len(enabled) > 0 {
			entries = append(entries, entryToVisit(alike, enabled[0]))
			served = append(served, enabled)
		}
	}
	err = s.VisitAll(ctx, entries, survey.ReadContract, func(visit *survey.Visit) {
		for _, server := range served[0] {
			addVisit(server, visit, s.Connector)
		}
		served = served[1:]
		exit = failure.CombineExits(exit, visit.Exit)
	})
	return exit, err
}

func entryToVisit(alike *group, firstEnabled *audit.Server) config.Entry {
	if alike.first.OnCommandLine() {
		return alike.first // without the variables that withFlags added, which no lock records
	}
	entry := firstEnabled.Entry
	entry.Disabled = false // its client ignores the switch, if it has one
	return entry
}

func addVisit(server *audit.Server, visit *survey.Visit, connector *connect.Connector) {
	if visit.Failure != nil {
		cause, _, _ := strings.Cut(connector.Secrets.Redact(visit.Failure.Message), "\n")
		server.NotLive = "it failed under --live: " + render.Truncate(cause, failure.MaxColumns)
		return
	}
	if server.Approval != nil {
		server.Approval = visit.Approval // less any secret that only the running server shows to be one
	}
	server.Live = &audit.Live{
		Contract:  visit.Comparable,
		Transport: string(visit.Transport),
		Pinned:    connector.Options.IsProtocolForced(),
	}
}
