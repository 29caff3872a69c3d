package report

import (
	"strings"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
)

const (
	indent          = "    "
	statusColumns   = 10
	maxNameColumns  = 38 // what a line of 80 columns leaves
	severityColumns = 12
)

// Table prints a row for each server as it is added, or with --json all of them at the end.
type Table struct {
	Servers []Server

	out         *render.Streams
	asJSON      bool
	nameColumns int
}

// NewTable returns a table that is wide enough for names.
func NewTable(out *render.Streams, names []string, asJSON bool) *Table {
	columns := 0
	for _, name := range names {
		columns = max(columns, render.Width(render.Line(name)))
	}
	return &Table{out: out, asJSON: asJSON, nameColumns: min(columns, maxNameColumns)}
}

// Add keeps a server's outcome, and prints its warnings to stderr.
func (t *Table) Add(server Server) {
	t.Servers = append(t.Servers, server)
	if !t.asJSON {
		t.printRow(server)
		_ = t.out.Flush() // so that the row comes before its warnings
	}
	for _, warning := range server.Warnings {
		t.out.Warn(server.Name + ": " + warning)
	}
}

// Exit returns the exit code for all servers so far.
func (t *Table) Exit() int {
	exit := failure.ExitOK
	for _, server := range t.Servers {
		exit = failure.CombineExits(exit, server.Exit)
	}
	return exit
}

// Finish prints the summary, or with --json the whole report.
func (t *Table) Finish(files []string, lockPath string, secrets *secret.Masker) {
	if t.asJSON {
		t.out.PrintJSON(toJSON(t.Servers, files, lockPath, secrets))
	} else {
		t.out.Println("\n", Summary(t.Servers))
	}
}

func (t *Table) printRow(server Server) {
	style := t.out.Style
	paint := style.Yellow
	switch {
	case server.Exit != failure.ExitOK:
		paint = style.Red
	case server.Status == OK || server.Status == Unchanged:
		paint = style.Green
	case server.Status == Skipped:
		paint = style.Dim
	}
	revision, tools, took := server.cells()
	t.out.Println(
		paint(render.Pad(string(server.Status), statusColumns)),
		style.Bold(render.Pad(render.Line(server.Name), t.nameColumns)), "  ",
		render.Pad(revision, 12),
		render.Pad(tools, 9), " ",
		style.Dim(took),
	)
	for _, line := range server.Problems {
		t.out.Println(indent, line)
	}
	for _, change := range server.shownChanges() {
		t.printChange(change)
	}
}

func (t *Table) printChange(change contract.Change) {
	paint := t.out.Style.Green
	switch change.Severity {
	case contract.Breaking:
		paint = t.out.Style.Red
	case contract.Review:
		paint = t.out.Style.Yellow
	}
	severity := paint(render.Pad(string(change.Severity), severityColumns))
	path := render.Line(change.Path)
	message := render.Line(change.Message)
	margin := indent + strings.Repeat(" ", severityColumns)
	if t.out.Terminal && render.Width(margin+path+": "+message) > t.out.Columns {
		t.out.Println(indent, severity, path)
		t.out.Paragraph(margin+"  ", message, 0)
	} else {
		t.out.Println(indent, severity, path, ": ", message)
	}
	for _, line := range change.TextLines() {
		lines := []string{line}
		if t.out.Terminal {
			lines = render.Wrap(line, t.out.Columns-len(margin+"+ "), 0)
		}
		t.out.Println(margin, t.out.Style.Green("+ "), strings.Join(lines, "\n"+margin+"  "))
	}
}
