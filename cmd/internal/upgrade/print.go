package upgrade

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/secret"
)

const (
	indent         = "    "
	maxCellColumns = 72 // a longer cell pushes on only its own row
	maxNoteColumns = 400
)

// result is what has been found and done so far.
type result struct {
	out     *render.Streams
	secrets *secret.Masker
	options Options

	rows   []*row
	trials []trial
	edits  []edit
}

// mask hides the credentials in text that a config or a registry wrote.
func (r *result) mask(text string) string {
	if strings.Contains(text, "://") {
		text = secret.Shown.MaskText(text)
	}
	return r.secrets.Text(text)
}

func (r *result) line(text string) string { return render.Line(r.mask(text)) }

func (r *result) println(parts ...string) {
	if !r.options.JSON {
		r.out.Println(parts...)
		_ = r.out.Flush() // since a wait may follow
	}
}

func (r *result) printNote(text string) {
	if !r.options.JSON {
		r.out.Paragraph(indent, render.Truncate(r.line(text), maxNoteColumns), 0)
	}
}

func (r *result) printRows() {
	table := [][]string{{"server", "package", "pinned", "newest"}}
	for _, row := range r.rows {
		pinned := cmp.Or(row.Version, "yes")
		switch {
		case row.Package == "":
			pinned = "-"
		case launcher.IsHidden(row.Version):
		case !row.IsPinned:
			pinned = strings.TrimSuffix("no: "+row.Version, ": ")
		}
		table = append(table, []string{row.Server, cmp.Or(row.Package, "-"), pinned, cmp.Or(row.Newest, "-")})
	}
	widths := make([]int, len(table[0]))
	for _, cells := range table {
		for i := range cells {
			cells[i] = r.line(cells[i])
			widths[i] = min(max(widths[i], render.Width(cells[i])), maxCellColumns)
		}
	}
	join := func(cells []string) (text string) {
		for i, cell := range cells {
			text += render.Pad(cell, widths[i]) + "  "
		}
		return text
	}
	r.println(r.out.Style.Dim(strings.TrimSpace(join(table[0]))))
	for i, row := range r.rows {
		r.println(join(table[i+1]), row.verdict(r.out.Style))
		if r.differsByFile(row) {
			r.printNote("in " + render.List(row.Files))
		}
		for _, note := range row.Notes {
			r.printNote(note)
		}
	}
}

func (r *result) differsByFile(one *row) bool {
	return slices.ContainsFunc(r.rows, func(other *row) bool {
		return other.Server == one.Server && !slices.Equal(other.Files, one.Files)
	})
}

func (r *row) verdict(style render.Palette) string {
	switch {
	case r.Candidate != "" && r.Candidate == r.Newest:
		return style.Yellow(string(r.Status))
	case r.Candidate != "":
		return style.Yellow(string(r.Status) + " to " + r.Candidate)
	case r.Status == current:
		return style.Green(string(current))
	case r.Status == failed:
		return style.Red(string(failed))
	}
	return style.Dim(strings.ReplaceAll(string(r.Status), "-", " "))
}

func (r *result) printNewErrors(t *trial) {
	const maxErrors = 20
	if len(t.newErrors) == 0 && t.Status != report.Failed {
		r.println(indent, r.out.Style.Dim("doctor finds no new error"))
	}
	for _, f := range t.newErrors[:min(len(t.newErrors), maxErrors)] {
		place := strings.Join(strings.Fields(f.Rule+" "+f.Tool+" "+f.Path), " ")
		if len(f.Clients) > 0 {
			place += " (" + strings.Join(f.Clients, ", ") + ")"
		}
		r.println(indent, r.out.Style.Red("new error   "), r.line(place+": "+f.Message))
	}
	if rest := len(t.newErrors) - maxErrors; rest > 0 {
		r.printNote(fmt.Sprintf("and %d more, which --json has", rest))
	}
}

// finish prints what was written and what to do next, or with --json the whole report.
func (r *result) finish(err error) {
	if r.options.JSON {
		r.out.PrintJSON(r.json(err))
		return
	}
	if len(r.edits) > 0 {
		r.println()
	}
	for _, e := range r.edits {
		r.println(r.line(fmt.Sprintf("Wrote %s, line %d: %s (was %s)", e.File, e.Line, e.New, e.Old)))
	}
	switch {
	case err != nil:
	case len(r.edits) > 0:
		r.println("\nNothing is approved yet. To review and approve: ", r.line(r.options.LockCommand))
	case !slices.ContainsFunc(r.rows, func(row *row) bool { return row.Candidate != "" }):
		r.println("\nNothing to change.")
	case r.options.Try:
		r.println("\nNo file was changed. Add --write to set the versions.")
	default:
		r.println("\nNo file was changed. Add --try to see what would differ, or --write to set the versions.")
	}
}

type reportJSON struct {
	Packages  []*row            `json:"packages"`
	Tried     []json.RawMessage `json:"tried"`
	NewErrors []findingJSON     `json:"newErrors"`
	Written   []edit            `json:"written"`
	Files     []string          `json:"files"`
	Error     json.RawMessage   `json:"error,omitempty"`
}

type findingJSON struct {
	Server  string   `json:"server"`
	Rule    string   `json:"rule"`
	Tool    string   `json:"tool,omitempty"`
	Path    string   `json:"path,omitempty"`
	Clients []string `json:"clients,omitempty"`
	Message string   `json:"message"`
	Fix     string   `json:"fix,omitempty"`
}

func (r *result) json(err error) string {
	whole := reportJSON{
		Packages:  append([]*row{}, r.rows...),
		Tried:     []json.RawMessage{},
		NewErrors: []findingJSON{},
		Written:   append([]edit{}, r.edits...),
		Files:     r.options.Servers.Files,
	}
	for _, t := range r.trials {
		whole.Tried = append(whole.Tried, t.JSON(r.secrets))
		for _, f := range t.newErrors {
			found := findingJSON{t.Name, f.Rule, f.Tool, f.Path, f.Clients, f.Message, f.Fix}
			whole.NewErrors = append(whole.NewErrors, found)
		}
	}
	if err != nil && failure.Explain(err).Kind != "" { // any other only sums up the rows
		whole.Error = json.RawMessage(failure.Explain(err).JSON(r.secrets))
	}
	return render.SafeJSON(secret.ReplaceStrings(jsontext.Marshal(whole), r.mask))
}
