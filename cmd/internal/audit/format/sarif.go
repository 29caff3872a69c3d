package format

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
)

// These types hold the parts of SARIF 2.1.0 that an audit uses.
type (
	sarifLog struct {
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool        sarifTool         `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifTool struct {
		Driver sarifDriver `json:"driver"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID                   string             `json:"id"`
		ShortDescription     sarifMessage       `json:"shortDescription"`
		Help                 sarifMessage       `json:"help"`
		DefaultConfiguration sarifConfiguration `json:"defaultConfiguration"`
	}
	sarifConfiguration struct {
		Level audit.Severity `json:"level"`
	}
	sarifInvocation struct {
		ExecutionSuccessful bool                `json:"executionSuccessful"`
		Notifications       []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level          audit.Severity     `json:"level"`
		Message        sarifMessage       `json:"message"`
		AssociatedRule sarifRuleReference `json:"associatedRule,omitzero"`
		Locations      []sarifLocation    `json:"locations"`
	}
	sarifRuleReference struct {
		ID string `json:"id"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     audit.Severity  `json:"level"`
		Message   sarifMessage    `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical sarifPhysicalLocation  `json:"physicalLocation,omitzero"`
		Logical  []sarifLogicalLocation `json:"logicalLocations,omitempty"`
	}
	sarifPhysicalLocation struct {
		Artifact sarifArtifactLocation `json:"artifactLocation"`
		Region   sarifRegion           `json:"region"`
	}
	sarifArtifactLocation struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine int `json:"startLine"`
	}
	sarifLogicalLocation struct {
		Name string `json:"name"`
	}
)

// SARIF returns the result as a SARIF 2.1.0 log. What was not checked is no
// result there, but a notification of the run.
func SARIF(r audit.Result, version string) string {
	rules := audit.Rules()
	driver := sarifDriver{Name: "mcpcall", Version: version, Rules: convertAll(rules, toSARIFRule)}
	invocation := sarifInvocation{
		ExecutionSuccessful: len(r.Unread) == 0,
		Notifications:       append(convertAll(r.Unread, unreadNotification), convertAll(r.Gaps, gapNotification)...),
	}
	run := sarifRun{
		Tool:        sarifTool{Driver: driver},
		Invocations: []sarifInvocation{invocation},
		Results: convertAll(r.Findings, func(f audit.Finding) sarifResult {
			return toSARIFResult(f, rules)
		}),
	}
	log := sarifLog{Version: "2.1.0", Runs: []sarifRun{run}}
	return render.SafeJSON(jsontext.Marshal(log)) + "\n"
}

func toSARIFRule(rule audit.Rule) sarifRule {
	return sarifRule{
		ID:                   rule.ID,
		ShortDescription:     sarifMessage{Text: rule.Why},
		Help:                 sarifMessage{Text: rule.Why},
		DefaultConfiguration: sarifConfiguration{Level: rule.Severity},
	}
}

func toSARIFResult(f audit.Finding, rules []audit.Rule) sarifResult {
	return sarifResult{
		RuleID:    f.Rule,
		RuleIndex: slices.IndexFunc(rules, func(rule audit.Rule) bool { return rule.ID == f.Rule }),
		Level:     f.Severity,
		Message:   message(withServer(f, f.Message) + ". " + f.Why + " Fix: " + f.Fix),
		Locations: locations(f.File, f.Line, f.Server),
	}
}

func unreadNotification(fileErr *textfile.Error) sarifNotification {
	return sarifNotification{
		Level:     audit.Error,
		Message:   message("not checked: " + fileErr.Error()),
		Locations: locations(fileErr.File, fileErr.Line, ""),
	}
}

func gapNotification(gap audit.Gap) sarifNotification {
	return sarifNotification{
		Level:          audit.Note,
		Message:        message(gap.Server + ": not checked: " + gap.Reason),
		AssociatedRule: sarifRuleReference{ID: gap.Rule},
		Locations:      locations(gap.File, gap.Line, gap.Server),
	}
}

// message keeps text from becoming a link, which SARIF writes as [words](target).
func message(text string) sarifMessage {
	text = render.Line(text)
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifMessage{Text: text}
}

func locations(file string, line int, server string) []sarifLocation {
	var location sarifLocation
	if file != "" {
		location.Physical.Artifact.URI = fileURI(file)
		location.Physical.Region.StartLine = max(line, 1)
	}
	if server != "" {
		location.Logical = []sarifLogicalLocation{{Name: server}}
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
