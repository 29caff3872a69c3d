package present

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/sorting"
)

// alikeChanges is one change, and the paths or the tools that it is made to.
type alikeChanges struct {
	agents.Change
	places []string
}

// changeTally makes alike changes stand once, in the order of their first.
type changeTally struct {
	groups []alikeChanges
	index  map[[3]string]int
}

func (t *changeTally) add(change agents.Change, place string) {
	key := [3]string{change.Rule, change.Message, change.Fix}
	at, isKnown := t.index[key]
	if !isKnown {
		if t.index == nil {
			t.index = map[[3]string]int{}
		}
		at = len(t.groups)
		t.index[key] = at
		t.groups = append(t.groups, alikeChanges{Change: change})
	}
	group := &t.groups[at]
	if place != "" && (len(group.places) == 0 || group.places[len(group.places)-1] != place) {
		group.places = append(group.places, place)
	}
}

func byPath(changes []agents.Change) []alikeChanges {
	var tally changeTally
	for _, change := range changes {
		tally.add(change, change.Path)
	}
	return tally.groups
}

// FirstFew names the first of many things, and counts the rest.
func FirstFew(names []string) string {
	const shown = 3
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:shown], ", ") + " and " + strconv.Itoa(len(names)-shown) + " more"
}

// ChangeLines returns a line for each sort of change, with where it is made. They are not escaped.
func ChangeLines(changes []agents.Change) []string {
	var lines []string
	for _, group := range byPath(changes) {
		if len(group.places) > 0 {
			group.Message += " (at " + FirstFew(group.places) + ")"
		}
		lines = append(lines, group.Message)
	}
	return lines
}

// changeMark gives a changed tool one line, with rules that changeLegend explains.
func (p *Printer) changeMark(tool agents.Tool) {
	if len(tool.Changes) == 0 {
		return
	}
	var rules []string
	paint := p.out.Style.Dim
	for _, change := range tool.Changes {
		if !slices.Contains(rules, change.Rule) {
			rules = append(rules, change.Rule)
		}
		if change.IsLoss {
			paint = p.out.Style.Yellow
		}
	}
	mark := "[changed: " + strings.Join(rules, ", ") + "]"
	if !strings.HasSuffix(tool.Name, tool.Source) {
		mark += " was " + render.Line(tool.Source)
	}
	p.out.Println(indent, paint(mark))
}

// changeLegend says what each rule has done to the tools, commonest first.
func (p *Printer) changeLegend(tools []agents.Tool) {
	const maxLines = 12
	var tally changeTally
	for _, tool := range tools {
		for _, change := range tool.Changes {
			change.Fix = "" // it is not shown, so it must not split a group
			tally.add(change, tool.Source)
		}
	}
	if len(tally.groups) == 0 {
		return
	}
	p.out.Println("\n", p.out.Style.Bold("Changed"), p.out.Style.Dim(" (describe NAME shows where, and the fix)"))
	sorting.By(tally.groups, func(a, b alikeChanges) int { return len(b.places) - len(a.places) })
	for _, group := range tally.groups[:min(len(tally.groups), maxLines)] {
		p.hanging("  ", group.Rule+", "+render.Count(len(group.places), "tool")+": "+group.Message)
	}
	if rest := len(tally.groups) - maxLines; rest > 0 {
		p.out.Println("  … and ", strconv.Itoa(rest), " more")
	}
}

// changes prints every change to one tool.
func (p *Printer) changes(tool agents.Tool) {
	if len(tool.Changes) == 0 {
		p.out.Println("  nothing but what it changes of every tool, such as the start of its name")
	}
	for _, group := range byPath(tool.Changes) {
		p.hanging("  ", group.Rule+": "+group.Message)
		for _, path := range group.places {
			p.out.Println("  ", indent, p.out.Style.Cyan(render.Line(path)))
		}
		p.fix("  "+indent, group.Fix)
	}
}

// drops prints the tools that a model never gets, under their causes.
func (p *Printer) drops(view View) {
	if refusal := view.Refusal; refusal != nil {
		p.out.Println("\n", p.out.Style.Red("Dropped: the whole list"))
		p.drop(refusal.Change, cmp.Or(refusal.Source, "the list"), refusal.Path)
		return
	}
	if len(view.Dropped) == 0 {
		return
	}
	p.out.Println("\n", p.out.Style.Red("Dropped"))
	var tally changeTally
	for _, drop := range view.Dropped {
		tally.add(drop.Change, cmp.Or(drop.Source, "a tool without a name"))
	}
	for _, group := range tally.groups {
		if len(group.places) > 1 {
			group.Path = "" // it is the first tool's
		}
		p.drop(group.Change, strings.Join(group.places, ", "), group.Path)
	}
}

func (p *Printer) drop(cause agents.Change, tools, path string) {
	if path != "" {
		tools += ", at " + path
	}
	p.hanging("  ", tools)
	p.out.Paragraph("  "+indent, render.Line(cause.Rule+": "+cause.Message), 0)
	p.fix("  "+indent, cause.Fix)
}

func (p *Printer) fix(margin, fix string) {
	if fix != "" {
		p.out.Paragraph(margin, render.Line("fix: "+fix), 0)
	}
}

// hanging prints a paragraph whose later lines, on a terminal, are indented further.
func (p *Printer) hanging(margin, text string) {
	lines := []string{render.Line(text)}
	if p.out.Terminal {
		lines = render.Wrap(lines[0], p.out.Columns-len(margin+indent), 0)
	}
	p.out.Println(margin, strings.Join(lines, "\n"+margin+indent))
}
