package report

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/sorting"
)

// maxMarkdown keeps a page within the 65,536 characters of a pull request's comment.
const maxMarkdown = 60_000

// Markdown returns a table of the servers, and a section for each that has more to say.
func Markdown(servers []Server) string {
	var table strings.Builder
	var sections []string
	lastColumn := "Time"
	if isOfDiff(servers) {
		lastColumn = "Estimate"
	}
	fmt.Fprintf(&table, "## %s\n\n%s\n\n", title(servers...), Summary(servers))
	fmt.Fprintf(&table, "| Server | Status | Revision | Tools | %s |\n|---|---|---|---|---|\n", lastColumn)
	for _, server := range servers {
		status := string(server.Status)
		if server.Exit != 0 {
			status = "**" + status + "**"
		}
		revision, tools, took := server.cells()
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", render.Markdown(server.Name), status, revision, tools, took)
		if len(server.Problems)+len(server.Warnings)+len(server.Changes)+len(server.Covered) > 0 {
			sections = append(sections, section(server))
		}
	}
	return Page(table.String(), sections)
}

// Page joins Markdown into what fits a comment. There is a section for each server,
// and each gets its share, so that one server's flood hides no other.
func Page(head string, sections []string) string {
	const minShare = 1000
	page := shorten(head, maxMarkdown/2)
	share := max(fairShare(sections, maxMarkdown-len(page)), minShare)
	for i, text := range sections {
		if len(page) > maxMarkdown {
			return page + "\n" + cutNote(len(sections)-i, "server") + "\n"
		}
		page += shorten(text, share)
	}
	return page
}

// fairShare returns the most that a section may take, when the small ones leave their rest to the others.
func fairShare(sections []string, room int) int {
	bySize := sorting.Copy(sections, func(a, b string) int { return len(a) - len(b) })
	for i, text := range bySize {
		if share := room / (len(bySize) - i); len(text) > share {
			return share - len(cutNote(len(text), "line")) - len("\n\n")
		}
		room -= len(text)
	}
	return maxMarkdown
}

// shorten keeps the lines of text that fit in room, and says what is left. It clips a
// long line, which would otherwise take all those after it along.
func shorten(text string, room int) string {
	if len(text) <= room {
		return text
	}
	var kept strings.Builder
	lines := strings.Count(text, "\n")
	for line := range strings.Lines(text) {
		isClipped := len(line) > room/4
		if isClipped {
			line = strings.ToValidUTF8(line[:room/4], "") + " …\n"
		}
		if kept.Len()+len(line) > room {
			break
		}
		kept.WriteString(line)
		if !isClipped {
			lines--
		}
	}
	return kept.String() + "\n" + cutNote(lines, "line") + "\n"
}

// cutNote says where to find what a report had no room for.
func cutNote(count int, noun string) string {
	return "Cut to fit: the command's own output, in the job's log, has " + render.Count(count, "more "+noun) + "."
}

// ProblemsInMarkdown returns why the server failed, as a list.
func (s Server) ProblemsInMarkdown() string {
	var text strings.Builder
	bullet := "\n- "
	for _, line := range s.Problems {
		// A bare "-" would make a heading of the line above it.
		if escaped := render.Markdown(strings.TrimLeft(line, " |")); escaped != "" {
			text.WriteString(bullet + escaped + "\n")
			bullet = "  - "
		}
	}
	return text.String()
}

func section(server Server) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n### %s\n", render.Markdown(server.Name))
	text.WriteString(server.ProblemsInMarkdown())
	if changes := server.shownChanges(); len(changes) > 0 {
		text.WriteString("\n| Severity | Where | Change |\n|---|---|---|\n")
		for _, change := range changes {
			fmt.Fprintf(&text, "| %s | %s | %s |\n",
				change.Severity, render.Markdown(change.Path), render.Markdown(change.Message))
			for _, line := range change.TextLines() {
				fmt.Fprintf(&text, "| | new text | %s |\n", render.Markdown(line))
			}
		}
	}
	if len(server.Warnings) > 0 {
		text.WriteString("\n")
		for _, warning := range server.Warnings {
			fmt.Fprintf(&text, "- Warning: %s\n", render.Markdown(warning))
		}
	}
	return text.String()
}
