// Package sarif writes findings as a SARIF 2.1.0 log, which code hosts show beside
// the lines of a config file.
package sarif

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
)

const schemaURI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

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
		sentence := strings.TrimSuffix(rule.Text, ".") + "."
		driver.Rules = append(driver.Rules, sarifRule{
			ID:                   rule.ID,
			ShortDescription:     sarifMessage{Text: rule.Text},
			FullDescription:      sarifMessage{Text: sentence},
			Help:                 sarifMessage{Text: sentence + " To accept it, add --ignore " + rule.ID + ":SERVER."},
			DefaultConfiguration: sarifConfiguration{Level: rule.Level},
		})
	}
	uris := fileURIs{"": commandLineURI()}
	invocation := sarifInvocation{ExecutionSuccessful: l.IsWhole, Notifications: []sarifNotification{}}
	for _, entry := range l.Notifications {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{
			Level:          entry.Level,
			Message:        message(entry.Text),
			AssociatedRule: sarifRuleReference{ID: entry.Rule},
			Locations:      entry.Place.locations(uris),
		})
	}
	run := sarifRun{Tool: sarifTool{Driver: driver}, Invocations: []sarifInvocation{invocation}, Results: []sarifResult{}}
	for _, entry := range l.Results {
		run.Results = append(run.Results, sarifResult{
			RuleID:    entry.Rule,
			RuleIndex: slices.IndexFunc(l.Rules, func(rule Rule) bool { return rule.ID == entry.Rule }),
			Level:     entry.Level,
			Message:   message(entry.Text),
			Locations: entry.Place.locations(uris),
		})
	}
	log := sarifLog{Schema: schemaURI, Version: "2.1.0", Runs: []sarifRun{run}}
	return render.SafeJSON(jsontext.Marshal(log)) + "\n"
}

// message keeps text from becoming a link, which SARIF writes as [words](target).
func message(text string) sarifMessage {
	text = render.Line(text)
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifMessage{Text: text}
}

func (p Place) locations(uris fileURIs) []sarifLocation {
	var location sarifLocation
	location.Physical.Artifact.URI = uris.of(p.File)
	location.Physical.Region.StartLine = max(p.Line, 1)
	if p.Server != "" {
		location.Logical = []sarifLogicalLocation{{Name: p.Server}}
	}
	return []sarifLocation{location}
}

// fileURIs spares asking the file system again for each result.
type fileURIs map[string]string

func (known fileURIs) of(file string) string {
	if known[file] == "" {
		path, isInside := report.InRepository(file)
		address := url.URL{Path: path}
		if !isInside {
			address.Scheme = "file"
			address.Path = "/" + strings.TrimPrefix(path, "/")
		}
		known[file] = address.String()
	}
	return known[file]
}

// commandLineURI is for a server that no file defines, since GitHub wants a file for every
// result. Under GitHub Actions that is the workflow, which holds the command.
func commandLineURI() string {
	const folder = ".github/workflows/"
	// The variable reads OWNER/REPOSITORY/.github/workflows/NAME@REF.
	workflow, isOwn := strings.CutPrefix(os.Getenv("GITHUB_WORKFLOW_REF"), os.Getenv("GITHUB_REPOSITORY")+"/"+folder)
	name, _, _ := strings.Cut(workflow, "@")
	if !isOwn || name == "" {
		return "command-line"
	}
	return folder + url.PathEscape(name)
}
