package connect

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// Target is a server that is ready to be reached.
type Target struct {
	Entry config.Entry // as it was written
	// Launch is the entry with its variables expanded and the overrides applied.
	config.Launch
	Header    http.Header    // all that is sent: Launch.Headers, MCPCALL_TOKEN and -H
	Transport transport.Kind // HTTP or SSE; "" detects
	// FlagSettings are what --env or -H has set.
	FlagSettings []config.Setting
	// Declares names client capabilities to declare even without their flags.
	Declares []string
	// ListsWithoutTasks is as in session.Options.
	ListsWithoutTasks bool
	// AddsTasks lets calls be tasks even with As.
	AddsTasks bool
	// IsAnonymous sends no OAuth token, and obtains none.
	IsAnonymous bool
	// As is the agent to start and open the server as, or nil for mcpcall itself.
	As *agents.Agent `json:"-"`
	// Session names the session that holds the server. Nothing else is then known of it.
	Session string
	link    io.ReadWriteCloser
}

// IsRemote reports whether the server is at a URL.
func (t Target) IsRemote() bool { return t.Entry.Transport != config.Stdio }

// isNamed reports whether the server has a name worth showing.
func (t Target) isNamed() bool { return t.Entry.Name != "" && t.Entry.Name != config.DefaultName }

// Label names the server for a person who waits for it.
func (t Target) Label() string {
	switch {
	case t.isNamed(), t.Session != "":
		return t.Entry.Name
	case t.IsRemote():
		return cmp.Or(t.Socket(), t.Address().Host)
	}
	return secret.Shown.MaskText(t.Command[0])
}

// Address returns the http or https URL of a remote server.
func (t Target) Address() *url.URL {
	if socket, address := parseSocketURL(t.URL); socket != "" {
		return address
	}
	address, _ := url.Parse(t.URL) // Resolve has checked it
	return address
}

// Settings returns the variables or the headers that the server is given.
func (t Target) Settings() []config.Setting {
	return append(config.Assignments(t.Env), headerSettings(t.Header)...)
}

func headerSettings(header http.Header) []config.Setting {
	var settings []config.Setting
	for name, values := range header {
		for _, value := range values {
			settings = append(settings, config.Setting{Name: name, Value: value})
		}
	}
	return settings
}

// Overrides are what the command line lays over a server's own settings.
type Overrides struct {
	Env       []string // NAME=VALUE
	EnvFiles  []string
	Dir       string
	Headers   []string // NAME: VALUE
	Transport transport.Kind
	Inputs    map[string]string // for a config's ${input:ID}
}

// Resolver makes targets of entries. Several goroutines may use it at once.
type Resolver struct {
	overrides Overrides
	secrets   *secret.Masker
	warn      func(string)
	// env reads --env-file once, since it may be a pipe.
	env func() ([]string, error)
}

// NewResolver returns a Resolver that tells secrets of each target's credentials.
func NewResolver(overrides Overrides, secrets *secret.Masker, warn func(string)) *Resolver {
	return &Resolver{overrides: overrides, secrets: secrets, warn: warn, env: sync.OnceValues(overrides.readEnv)}
}

// Overrides returns what the resolver lays over each entry.
func (r *Resolver) Overrides() Overrides { return r.overrides }

// Resolve returns how to reach a server now. It starts and contacts nothing.
func (r *Resolver) Resolve(entry config.Entry) (Target, error) {
	launch, err := entry.Launch(r.overrides.Inputs)
	if err != nil {
		r.secrets.Add(launch.Secrets...)
		return Target{}, err
	}
	target := Target{Entry: entry, Launch: launch}
	if target.IsRemote() {
		target, err = r.resolveRemote(target)
	} else {
		target, err = r.resolveProcess(target)
	}
	target.Secrets = launch.Secrets // also where it has failed
	target.Register(r.secrets)
	return target, err
}

// Register tells secrets of the target's credentials.
func (t Target) Register(secrets *secret.Masker) {
	secrets.Add(t.Secrets...)
	for _, setting := range t.Settings() {
		secrets.AddSetting(setting.Name, setting.Value)
	}
	secrets.AddWords(t.Command)
	secrets.AddWords([]string{t.URL})
}

func (o Overrides) readEnv() ([]string, error) {
	var env []string
	for _, path := range o.EnvFiles {
		assignments, err := textfile.ReadEnv(path)
		if err != nil {
			return nil, err
		}
		env = append(env, assignments...)
	}
	for _, assignment := range o.Env {
		if name, _, assigns := strings.Cut(assignment, "="); !assigns || name == "" {
			return nil, failure.Usagef("--env takes NAME=VALUE").
				WithHint(`to pass on a variable of yours, write --env NAME="$NAME"`)
		}
	}
	return append(env, o.Env...), nil
}

func (r *Resolver) resolveProcess(target Target) (Target, error) {
	env, err := r.env()
	if err != nil {
		return Target{}, err
	}
	target.Env = slices.Concat(target.Env, env)
	target.FlagSettings = config.Assignments(r.overrides.Env)
	if dir := r.overrides.Dir; dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return Target{}, failure.Usagef("--cwd %s: no such folder", dir)
		}
		target.Dir = dir
	}
	return target, nil
}

func (r *Resolver) resolveRemote(target Target) (Target, error) {
	entry := target.Entry
	header, err := ownHeader(target)
	if err != nil {
		return Target{}, err
	}
	if entry.HeadersHelper && len(r.overrides.Headers) == 0 {
		r.warn(fmt.Sprintf("%s: server %s: mcpcall does not run headersHelper; give its headers with -H",
			entry.Place(), entry.Name))
	}
	given, err := ParseHeaders(r.overrides.Headers)
	if err != nil {
		return Target{}, err
	}
	maps.Copy(header, given)
	target.FlagSettings = headerSettings(given)
	target.Header = header
	target.Transport = r.overrides.Transport
	if !entry.Detect {
		target.Transport = cmp.Or(target.Transport, transport.Kind(entry.Transport))
	}
	return target, nil
}

// ownHeader checks a target's URL, and returns the headers that it has before -H.
// MCPCALL_TOKEN goes only to --url, since a config may name any number of hosts.
func ownHeader(target Target) (http.Header, error) {
	entry := target.Entry
	if entry.OnCommandLine() {
		header, err := environmentToken()
		return header, cmp.Or(err, checkURL(target.URL))
	}
	if err := checkURL(target.URL); err != nil {
		return nil, errorInEntry(entry, entry.URLLine, err)
	}
	header := http.Header{}
	for _, setting := range target.Headers {
		if err := addHeader(header, setting.Name, setting.Value); err != nil {
			return nil, errorInEntry(entry, setting.Line, err)
		}
	}
	return header, nil
}

// errorInEntry gives a place in a config file to an error about a value.
func errorInEntry(entry config.Entry, line int, err error) error {
	explained := failure.Explain(err)
	return &textfile.Error{
		File:  entry.File,
		Line:  line,
		Cause: "server " + entry.Name + ": " + explained.Message,
		Fix:   strings.Join(explained.Hints, "; "),
	}
}
