package format

import (
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
)

// SARIF returns the result as a SARIF 2.1.0 log. What was not checked is no
// result there, but a notification of the run.
func SARIF(r audit.Result, version string) string {
	rules := audit.Rules()
	descriptors := list(rules, func(rule audit.Rule) string {
		return object("id", quote(rule.ID), "shortDescription", object("text", quote(rule.Why)), "help", object("text", quote(rule.Why)),
			"defaultConfiguration", object("level", quote(string(rule.Severity))))
	})
	results := list(r.Findings, func(f audit.Finding) string {
		index := slices.IndexFunc(rules, func(rule audit.Rule) bool { return rule.ID == f.Rule })
		return object("ruleId", quote(f.Rule), "ruleIndex", strconv.Itoa(index), "level", quote(string(f.Severity)),
			"message", message(about(f, f.Message)+". "+f.Why+" Fix: "+f.Fix), "locations", locations(f.File, f.Line, f.Server))
	})
	var notifications []string
	for _, fault := range r.Unread {
		notifications = append(notifications, object("level", `"error"`, "message", message("not checked: "+fault.Error()), "locations", locations(fault.File, fault.Line, "")))
	}
	for _, gap := range r.Gaps {
		notifications = append(notifications, object("level", `"note"`, "message", message(gap.Server+": not checked: "+gap.Reason),
			"associatedRule", object("id", quote(gap.Rule)), "locations", locations(gap.File, gap.Line, gap.Server)))
	}
	run := object(
		"tool", object("driver", object("name", `"mcpcall"`, "version", quote(version), "rules", descriptors)),
		"invocations", "["+object("executionSuccessful", strconv.FormatBool(len(r.Unread) == 0), "toolExecutionNotifications", jsontext.Array(notifications))+"]",
		"results", results,
	)
	return render.SafeJSON(object("version", `"2.1.0"`, "runs", "["+run+"]")) + "\n"
}

// message keeps text from becoming a link, which SARIF writes as [words](target).
func message(text string) string {
	if text = render.Line(text); strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return object("text", quote(text))
}

func locations(file string, line int, server string) string {
	physical, logical := "", ""
	if file != "" {
		physical = object("artifactLocation", object("uri", quote(fileURI(file))), "region", object("startLine", strconv.Itoa(max(line, 1))))
	}
	if server != "" {
		logical = "[" + object("name", quote(server)) + "]"
	}
	return "[" + object("physicalLocation", physical, "logicalLocations", logical) + "]"
}

// fileURI keeps a relative path relative, so that a code host finds it in the repository.
func fileURI(file string) string {
	address := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	return address.String()
}
