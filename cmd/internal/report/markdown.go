package report

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/render"
)

// mostListed keeps a server's section within what a pull request's comment takes.
const mostListed = 100

// Markdown returns a table of the servers, and a section for each that has more to say.
func Markdown(servers []Server) string {
	var page strings.Builder
	fmt.Fprintf(&page, "## mcpcall check\n\n%s\n\n| Server | Status | Revision | Tools | Time |\n|---|---|---|---|---|\n", Summary(servers))
	for _, server := range servers {
		status := string(server.Status)
		if server.Exit != 0 {
			status = "**" + status + "**"
		}
		revision, tools, took := server.Cells()
		fmt.Fprintf(&page, "| %s | %s | %s | %s | %s |\n", render.Markdown(server.Name), status, revision, tools, took)
	}
	for _, server := range servers {
		if len(server.Problems)+len(server.Warnings)+len(server.Changes) > 0 {
			fmt.Fprintf(&page, "\n### %s\n", render.Markdown(server.Name))
			writeDetails(&page, server)
		}
	}
	return page.String()
}

func writeDetails(page *strings.Builder, server Server) {
	if len(server.Problems) > 0 {
		page.WriteString("\n")
		for i, line := range server.Problems {
			if i > 0 {
				page.WriteString("  ")
			}
			fmt.Fprintf(page, "- %s\n", render.Markdown(strings.TrimLeft(line, " |")))
		}
	}
	if changes := server.Digest(); len(changes) > 0 {
		page.WriteString("\n| Severity | Where | Change |\n|---|---|---|\n")
		for _, change := range changes[:min(len(changes), mostListed)] {
			fmt.Fprintf(page, "| %s | %s | %s |\n", change.Severity, render.Markdown(change.Path), render.Markdown(change.Message))
		}
		if left := len(changes) - mostListed; left > 0 {
			fmt.Fprintf(page, "\nThe job's log has %s more.\n", render.Count(left, "change"))
		}
	}
	if len(server.Warnings) > 0 {
		page.WriteString("\n")
		for _, warning := range server.Warnings[:min(len(server.Warnings), mostListed)] {
			fmt.Fprintf(page, "- Warning: %s\n", render.Markdown(warning))
		}
	}
}
