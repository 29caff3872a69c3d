package cmd

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/audit/gather"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// probeWait is how long a local server gets for one answer, unless --wait says.
const probeWait = 5 * time.Second

// auditor collects an audit's facts.
type auditor struct {
	*survey
	facts   audit.Facts
	headers http.Header // for the origin probe, beside an entry's own
	// twins gives, for each server, the first one that has its name and is
	// defined alike. That is the one that a lock records.
	twins []*audit.Server
}

// gatherFacts also returns the exit code of the servers that failed under --live.
func (a *app) gatherFacts(ctx context.Context, options *auditOptions) (facts *audit.Facts, liveExit int, err error) {
	connect := &options.connect
	u := auditor{facts: audit.Facts{Now: time.Now(), MaxAge: options.maxAge.Duration, LockPath: options.lockPath, DefaultLock: defaultLock, NamedFiles: len(connect.config.files) > 0}}
	inputs, err := connect.config.inputs()
	if err != nil {
		return nil, 0, err
	}
	entries, err := u.findEntries(a, &options.surveyOptions)
	if err != nil {
		return nil, 0, err
	}
	base, err := connect.http.roundTripper()
	if err != nil {
		return nil, 0, err
	}
	gatherer := gather.New(inputs, u.headers)
	for _, entry := range entries {
		u.facts.Servers = append(u.facts.Servers, gatherer.Server(entry))
	}
	u.facts.Home = gatherer.Home()
	if err := u.addApprovals(connect.flags.Changed("lock")); err != nil {
		return nil, 0, err
	}
	how := gather.Probing{Offline: options.offline, Wait: min(probeWait, connect.wait.Duration), Jobs: options.jobs, TLS: base.TLSClientConfig, Version: version}
	if connect.flags.Changed("wait") {
		how.Wait = connect.wait.Duration
	}
	if gatherer.Probe(ctx, how); options.live {
		liveExit, err = u.visitLive(ctx)
	}
	return &u.facts, liveExit, cmp.Or(context.Cause(ctx), err)
}

// findEntries returns every definition that is to be audited, file by file.
func (u *auditor) findEntries(a *app, options *surveyOptions) (entries []config.Entry, err error) {
	connect := &options.connect
	if options.givesServer() {
		if u.survey, err = a.newSurvey(options); err != nil {
			return nil, err
		}
		u.headers = u.given.header
		return []config.Entry{givenEntry(u.entries[0], *u.given)}, nil
	}
	u.survey, connect.input.neverAsk = &survey{app: a, options: options}, true
	u.headers, err = parseHeaders(connect.http.headers)
	if err = cmp.Or(err, a.settle(connect)); err != nil {
		return nil, err
	}
	set := readConfigs(connect.config.allPaths())
	for _, fault := range set.faults {
		unread, isFiles := errors.AsType[*textfile.Error](fault)
		if !isFiles {
			return nil, fault
		}
		u.facts.Unread = append(u.facts.Unread, unread)
	}
	u.facts.Files, entries = set.files, definitions(set.entries())
	name := connect.config.server
	if connect.flags.Changed("server") {
		entries = slices.DeleteFunc(entries, func(entry config.Entry) bool { return entry.Name != name })
		for i := range entries {
			entries[i].Disabled = false // it was asked for by name
		}
	}
	if len(entries)+len(set.faults) == 0 {
		return nil, noSuchServer(name, set)
	}
	// The flags would hand one server's credential to all the others.
	if countRemote(entries) > 1 && (connect.auth.clientID != "" || len(u.headers) > 0) {
		return nil, withHint(usagef("-H and --client-id belong to one server, and there are several at URLs"), "choose one with --server NAME, and its file with --config FILE")
	}
	return entries, nil
}

// givenEntry completes the entry of a server that the command line gives.
func givenEntry(entry config.Entry, t target) config.Entry {
	entry.Root, _ = filepath.Abs(".") // without it, relative paths are not checked
	entry.Detect = t.url != "" && t.kind == ""
	for _, assignment := range t.env {
		name, value, _ := strings.Cut(assignment, "=")
		entry.Env = append(entry.Env, config.Setting{Name: name, Value: value})
	}
	return entry
}

// definitions applies the entries that only switch another, and drops them.
func definitions(entries []config.Entry) []config.Entry {
	for _, each := range slices.Backward(entries) { // a project's files come first, and have the last word
		for i := 0; !each.IsDefinition() && i < len(entries); i++ {
			if other := &entries[i]; other.IsDefinition() && other.Name == each.Name && other.Client == each.Client {
				other.Disabled = each.Disabled
			}
		}
	}
	return slices.DeleteFunc(entries, func(entry config.Entry) bool { return !entry.IsDefinition() })
}

// addApprovals gives each server its launch, and its approval if it has one.
func (u *auditor) addApprovals(isNamed bool) error {
	lock, found, err := readLock(u.facts.LockPath)
	switch fault, isFault := errors.AsType[*textfile.Error](err); {
	case isFault:
		u.facts.LockState, u.facts.Unread = audit.LockUnreadable, append(u.facts.Unread, fault)
	case found:
		u.facts.LockState = audit.LockRead
	case isNamed:
		return noSuchLock(u.facts.LockPath)
	}
	namesakes := map[string][]*audit.Server{}
	for _, s := range u.facts.Servers {
		twin := s
		if at := slices.IndexFunc(namesakes[s.Name], func(other *audit.Server) bool { return config.Same(other.Entry, s.Entry) }); at >= 0 && s.Err == nil {
			twin = namesakes[s.Name][at]
		} else if s.Err == nil {
			namesakes[s.Name] = append(namesakes[s.Name], s)
		}
		u.twins = append(u.twins, twin)
		approval, isLocked := lock.Servers[s.Name]
		if !isLocked {
			continue
		}
		if u.given == nil {
			s.Launch = launchOf(twin.Entry, redactor{}) // a file's entry is recorded as it is written
		} else {
			s.Launch = launchOf(u.entries[0], newRedactor(u.entries[0], *u.given))
		}
		// A project's lock may hold another server of the same name as one of the user's.
		if !twin.User || isNamed || u.facts.NamedFiles || len(audit.LaunchChanges(approval.Launch, s.Launch)) == 0 {
			s.Approval = &approval
		}
	}
	return nil
}

// visitLive connects to each server once, however many files define it.
func (u *auditor) visitLive(ctx context.Context) (exit int, err error) {
	var visited [][]*audit.Server
	positions := map[*audit.Server]int{}
	for i, s := range u.facts.Servers {
		if s.Disabled || s.Err != nil {
			s.NotLive = "its file calls it switched off, so it is not started"
			continue
		}
		at, known := positions[u.twins[i]]
		if !known {
			at, positions[u.twins[i]], visited = len(visited), len(visited), append(visited, nil)
			if u.given == nil {
				u.entries = append(u.entries, s.Entry)
			}
		}
		visited[at] = append(visited[at], s)
	}
	var mu sync.Mutex // guards transports
	transports := map[*visit]transport.Kind{}
	err = u.visitAll(ctx, func(ctx context.Context, server *peer, v *visit) error {
		mu.Lock()
		transports[v] = server.Server().Transport
		mu.Unlock()
		return u.readContract(ctx, server, v)
	}, func(v *visit) {
		mu.Lock()
		defer mu.Unlock()
		for _, s := range visited[0] {
			if v.failure == nil {
				s.Live = &audit.Live{Contract: v.live, Transport: string(transports[v]), Pinned: u.options.connect.protocol.value != session.Auto}
			} else {
				cause, _, _ := strings.Cut(u.mask(v.failure.message), "\n")
				s.NotLive = "it failed under --live: " + render.Truncate(cause, shownColumns)
			}
		}
		visited, exit = visited[1:], leastExit(exit, v.Exit)
	})
	return exit, err
}
