package report

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"time"

	"mcpcall/cmd/internal/render"
)

// Case is one server or step in a JUnit report. Nothing in it is escaped.
type Case struct {
	Name      string
	Class     string // what groups it with others; "" is mcpcall
	Took      time.Duration
	IsSkipped bool
	Reason    string   // why it is skipped; "" is for a server that is left out
	Failures  []string // with none, it has passed
	Kind      Status   // of the failure
	Notes     []string
}

// JUnit returns the test suite of check or diff.
func JUnit(servers []Server) string {
	cases := make([]Case, len(servers))
	for i, server := range servers {
		c := Case{Name: server.Name, Took: server.Took, IsSkipped: server.Status == Skipped, Kind: server.Status}
		switch {
		case c.IsSkipped:
		case server.Exit != 0:
			c.Failures = server.findings()
		default:
			c.Notes = server.findings()
		}
		for _, warning := range server.Warnings {
			c.Notes = append(c.Notes, "warning: "+warning)
		}
		cases[i] = c
	}
	return Suite(title(servers...), cases)
}

// Suite returns a JUnit report.
func Suite(name string, cases []Case) string {
	var body strings.Builder
	var failures, skipped int
	var seconds float64
	for _, c := range cases {
		seconds += c.Took.Seconds()
		fmt.Fprintf(&body, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">\n",
			xmlText(cmp.Or(c.Class, "mcpcall")), xmlText(c.Name), c.Took.Seconds())
		switch {
		case c.IsSkipped:
			skipped++
			reason := cmp.Or(c.Reason, "switched off, or left out by --skip")
			fmt.Fprintf(&body, "      <skipped message=\"%s\"/>\n", xmlText(reason))
		case len(c.Failures) > 0:
			failures++
			fmt.Fprintf(&body, "      <failure type=\"%s\" message=\"%s\">%s</failure>\n",
				c.Kind, xmlText(c.Failures[0]), xmlText(c.Failures...))
		}
		if len(c.Notes) > 0 {
			fmt.Fprintf(&body, "      <system-out>%s</system-out>\n", xmlText(c.Notes...))
		}
		body.WriteString("    </testcase>\n")
	}
	totals := fmt.Sprintf(`name="%s" tests="%d" failures="%d" errors="0" skipped="%d" time="%.3f"`,
		name, len(cases), failures, skipped, seconds)
	return `<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuites " + totals + ">\n  <testsuite " + totals + ">\n" +
		body.String() + "  </testsuite>\n</testsuites>\n"
}

func xmlText(lines ...string) string {
	// XML forbids these two as well as the control codes, and CI servers take
	// [[ATTACHMENT|path]] for an order to publish that file.
	escaper := strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`, "[[ATTACHMENT", `[\x5bATTACHMENT`)
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = html.EscapeString(escaper.Replace(render.Line(line)))
	}
	return strings.Join(escaped, "\n")
}
