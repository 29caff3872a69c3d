package report

import (
	"fmt"
	"html"
	"strings"

	"mcpcall/cmd/internal/render"
)

// JUnit returns a test suite with one case for each server.
func JUnit(servers []Server) string {
	var cases strings.Builder
	var failures, skipped int
	var seconds float64
	for _, server := range servers {
		lines := server.findings()
		var notes []string
		seconds += server.Took.Seconds()
		fmt.Fprintf(&cases, "    <testcase classname=\"mcpcall\" name=\"%s\" time=\"%.3f\">\n",
			xmlText(server.Name), server.Took.Seconds())
		switch {
		case server.Status == Skipped:
			skipped++
			cases.WriteString("      <skipped message=\"switched off, or left out by --skip\"/>\n")
		case server.Exit != 0:
			failures++
			fmt.Fprintf(&cases, "      <failure type=\"%s\" message=\"%s\">%s</failure>\n",
				server.Status, xmlText(lines[0]), xmlText(lines...))
		default:
			notes = lines
		}
		for _, warning := range server.Warnings {
			notes = append(notes, "warning: "+warning)
		}
		if len(notes) > 0 {
			fmt.Fprintf(&cases, "      <system-out>%s</system-out>\n", xmlText(notes...))
		}
		cases.WriteString("    </testcase>\n")
	}
	totals := fmt.Sprintf(`name="mcpcall check" tests="%d" failures="%d" errors="0" skipped="%d" time="%.3f"`,
		len(servers), failures, skipped, seconds)
	return `<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuites " + totals + ">\n  <testsuite " + totals + ">\n" +
		cases.String() + "  </testsuite>\n</testsuites>\n"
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
