// Package sarif writes findings as a SARIF 2.1.0 log, which code hosts show beside
// the lines of a config file.
package sarif

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
)

// Log is one run. Nothing in it is escaped.
type Log struct {
	Version       string // mcpcall's
	Rules         []Rule
	Results       []Entry
	Notifications []Entry // what was not checked
	IsWhole       bool
}

// Rule is one kind of result. A level is error, warning or note.
type Rule struct{ ID, Level, Text string }

// Entry is a result, or a notification. Only that may lack a rule.
type Entry struct {
	Rule, Level, Text string
	Place             Place
}

// Place is what an entry is about. Any part may be missing.
type Place struct {
	File   string
	Line   int
	Server string
}

// String returns the log as a line of JSON.
func (l Log) String() string {
	driver := sarifDriver{Name: "mcpcall", Version: l.Version, Rules: []sarifRule{}}
	for _, rule := range l.Rules {
		driver.Rules = append(driver.Rules, sarifRule{
			ID:                   rule.ID,
			ShortDescription:     sarifMessage{Text: rule.Text},
			Help:                 sarifMessage{Text: rule.Text},
			DefaultConfiguration: sarifConfiguration{Level: rule.Level},
		})
	}
	invocation := sarifInvocation{ExecutionSuccessful: l.IsWhole, Notifications: []sarifNotification{}}
	for _, entry := range l.Notifications {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{
			Level:          entry.Level,
			Message:        message(entry.Text),
			AssociatedRule: sarifRuleReference{ID: entry.Rule},
			Locations:      entry.Place.locations(),
		})
	}
	run := sarifRun{Tool: sarifTool{Driver: driver}, Invocations: []sarifInvocation{invocation}, Results: []sarifResult{}}
	for _, entry := range l.Results {
		run.Results = append(run.Results, sarifResult{
			RuleID:    entry.Rule,
			RuleIndex: slices.IndexFunc(l.Rules, func(rule Rule) bool { return rule.ID == entry.Rule }),
			Level:     entry.Level,
			Message:   message(entry.Text),
			Locations: entry.Place.locations(),
		})
	}
	return render.SafeJSON(jsontext.Marshal(sarifLog{Version: "2.1.0", Runs: []sarifRun{run}})) + "\n"
}

// message keeps text from becoming a link, which SARIF writes as [words](target).
func message(text string) sarifMessage {
	text = render.Line(text)
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifMessage{Text: text}
}

func (p Place) locations() []sarifLocation {
	var location sarifLocation
	if p.File != "" {
		location.Physical.Artifact.URI = fileURI(p.File)
		location.Physical.Region.StartLine = max(p.Line, 1)
	}
	if p.Server != "" {
		location.Logical = []sarifLogicalLocation{{Name: p.Server}}
	}
	return []sarifLocation{location}
}

// fileURI keeps a relative path relative, so that a code host finds it in the repository.
func fileURI(file string) string {
	address := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		address.Scheme = "file"
		address.Path = "/" + strings.TrimPrefix(address.Path, "/")
	}
	return address.String()
}
