package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/spec"
	"mcpcall/session"
)

// setting is one way to start and open a server.
type setting struct {
	agent     *agents.Agent // whose opening it sends; nil for mcpcall's own
	withheld  []string      // the variables that it does not pass on
	elsewhere bool          // in an empty folder
	isTrial   bool          // it only looks for the cause of a failure, so it may give up early
}

// key is the same for settings that a server cannot tell apart.
func (s setting) key() string {
	opening := ""
	if a := s.agent; a != nil {
		opening = fmt.Sprint(a.ID, a.Discovers, a.Revision, jsontext.Compact(a.Capabilities))
	}
	return fmt.Sprint(opening, s.withheld, s.elsewhere, s.isTrial)
}

// start is one run of a server, or one session with a remote one.
type start struct {
	client *connect.Client // nil once it is closed
	folder string          // made for it, if it runs elsewhere

	err   error // why it listed no tools
	info  session.Server
	tools session.Listing
	took  time.Duration // until they were listed
	// listTook is the part of that after the opening.
	listTook time.Duration
	// lingered is set if it had to be ended, after it had answered everything.
	lingered    bool
	usedToken   bool // of OAuth
	usedCookies bool

	checker     spec.Checker
	listChanges atomic.Int64 // how often it has said that its tools changed
	mu          sync.Mutex   // guards warnings while the connection is open
	warnings    []connect.Warning
}

// open starts the server and lists its tools. If that fails, it is closed again.
func (e *examination) open(ctx context.Context, how setting) *start {
	s := &start{checker: spec.Checker{Stdio: !e.target.IsRemote()}}
	if ctx.Err() != nil { // after Ctrl-C, nothing more is started
		s.err = context.Cause(ctx)
		return s
	}
	target := e.target
	target.Unset = slices.Concat(target.Unset, how.withheld)
	if how.agent != nil {
		agent := *how.agent
		agent.Inherits = func(string, string) bool { return true } // withheld decides
		target.As = &agent
		target.AddsTasks = true // a legacy task tool says so, and has a rule of its own
	}
	if how.elsewhere {
		// Without a folder it runs where it is, which finds nothing and so nothing false.
		if folder, err := os.MkdirTemp("", "mcpcall-doctor-"); err == nil {
			s.folder = folder
			target.Dir = folder
			target.Env = append(slices.Clone(target.Env), "PWD="+folder)
		}
	}
	began := time.Now()
	watch := connect.Watch{Tag: e.target.Entry.Name, OnWarning: s.onWarning, OnMessage: s.onMessage}
	s.client, s.err = e.survey.Connector.Open(ctx, target, watch)
	if s.err == nil {
		s.info = s.client.Server()
		s.tools, s.err = s.client.List(ctx, session.Tools)
		s.listTook = time.Since(began) - s.client.Startup
	}
	s.took = time.Since(began)
	if wait := e.survey.Options.Settle; wait != nil && s.client != nil {
		s.err = s.client.Settle(ctx, *wait)
		if s.err == nil {
			s.tools, s.err = s.client.List(ctx, session.Tools)
		}
	}
	if s.err != nil {
		s.abandon()
	}
	return s
}

// minPatience is the least time that a server gets to start, once it has been seen to.
const minPatience = 10 * time.Second

// patience is how long another start may take, now that s has worked.
func (e *examination) patience(s *start) time.Duration {
	wait := max(minPatience, 3*s.took)
	if settle := e.survey.Options.Settle; settle != nil {
		wait += connect.SettleFactor * *settle
	}
	return wait
}

// visit starts the server again, only to list its tools. It waits as long as the agent would,
// since a start that lacks a cache may be slow and still work.
func (e *examination) visit(ctx context.Context, how setting) *start {
	wait := e.patience(e.wide)
	if how.agent != nil && !how.isTrial {
		wait = max(wait, how.agent.StartWait)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	s := e.open(ctx, how)
	s.close()
	return s
}

func (s *start) onWarning(warning connect.Warning) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings = append(s.warnings, warning)
}

func (s *start) hasWarning(topic connect.Topic) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.warnings, func(w connect.Warning) bool { return w.Topic == topic })
}

func (s *start) onMessage(outgoing bool, text string) {
	s.checker.Trace(outgoing, text)
	if !outgoing && gjson.Get(text, "method").Str == "notifications/tools/list_changed" {
		s.listChanges.Add(1)
	}
}

// eofGrace is how long the transport waits, after closing stdin, before it sends a signal.
const eofGrace = time.Second

// close ends a server that owes no answer.
func (s *start) close() {
	if s.client == nil {
		return
	}
	began := time.Now()
	s.client.Close()
	s.lingered = time.Since(began) >= eofGrace
	s.abandon()
}

// abandon ends a server that may be stuck, so that its ending says nothing.
func (s *start) abandon() {
	if s.client != nil {
		s.usedToken = len(s.client.SentTokens()) > 0
		_, s.usedCookies = s.client.Cookies()
		s.client.Close()
		s.client = nil
	}
	if s.folder != "" {
		_ = os.RemoveAll(s.folder) // what the server made there may not be ours to remove
	}
}

// names returns the tools' names, sorted.
func names(tools session.Listing) []string {
	var all []string
	for _, item := range tools.Items {
		all = append(all, item.Name)
	}
	slices.Sort(all)
	return all
}

// definitions returns the tools in one spelling, sorted.
func definitions(tools session.Listing) []string {
	var all []string
	for _, item := range tools.Items {
		all = append(all, definition(item.Definition))
	}
	slices.Sort(all)
	return all
}

func definition(tool gjson.Result) string {
	return strings.TrimSpace(tool.Get(`@pretty:{"sortKeys":true,"indent":""}`).Raw)
}

// lacks returns the tools of other that s did not list.
func (s *start) lacks(other *start) []string { return without(names(other.tools), names(s.tools)) }

// fallsShortOf reports whether s fails or has fewer tools, where other works.
func (s *start) fallsShortOf(other *start) bool {
	return other.err == nil && (s.err != nil || len(s.lacks(other)) > 0)
}

func without(all, unwanted []string) []string {
	isUnwanted := map[string]bool{}
	for _, name := range unwanted {
		isUnwanted[name] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return isUnwanted[name] })
}
