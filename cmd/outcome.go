package cmd

import (
	"cmp"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/jsonrpc"
)

// fail marks a visit as failed, for one more reason.
func (a *app) fail(v *visit, err error) {
	f := explain(err)
	v.Status, v.Exit, v.failure = report.Failed, leastExit(v.Exit, f.exit), cmp.Or(v.failure, &f)
	v.Problems = append(v.Problems, a.failureLines(f, render.Palette{})...)
}

// outcomes prints and keeps the visits of lock and check.
type outcomes struct {
	*app
	nameColumns int
	visits      []*visit
}

func (s *survey) newOutcomes(lock contract.Lock) *outcomes {
	const widest = 38 // what a line of 80 columns leaves
	o := &outcomes{app: s.app}
	names := s.unconfigured(lock)
	for _, entry := range s.entries {
		names = append(names, entry.Name)
	}
	for _, name := range names {
		o.nameColumns = min(max(o.nameColumns, render.Width(render.Line(name))), widest)
	}
	return o
}

// add prints a server's line and what goes under it, unless --json is to come.
func (o *outcomes) add(v *visit) {
	o.visits = append(o.visits, v)
	if !o.json {
		o.print(v.Server)
		_ = o.flush() // Main reports a failure
	}
	for _, warning := range v.Warnings {
		o.Warn(v.Name + ": " + warning)
	}
}

func (o *outcomes) print(server report.Server) {
	paint := o.Style.Yellow
	switch {
	case server.Exit != exitOK:
		paint = o.Style.Red
	case server.Status == report.OK || server.Status == report.Unchanged:
		paint = o.Style.Green
	case server.Status == report.Skipped:
		paint = o.Style.Dim
	}
	revision, tools, took := server.Cells()
	o.Println(paint(render.Pad(string(server.Status), 10)), o.Style.Bold(render.Pad(render.Line(server.Name), o.nameColumns)),
		"  ", render.Pad(revision, 12), render.Pad(tools, 9), " ", o.Style.Dim(took))
	for _, line := range server.Problems {
		o.Println(indent, line)
	}
	for _, change := range contract.Fold(server.Changes) {
		paint := map[contract.Severity]func(string) string{contract.Breaking: o.Style.Red, contract.Review: o.Style.Yellow, contract.Compatible: o.Style.Green}[change.Severity]
		label, path, message := paint(render.Pad(string(change.Severity), 12)), render.Line(change.Path), render.Line(change.Message)
		if margin := indent + strings.Repeat(" ", 12); o.Terminal && render.Width(margin+path+": "+message) > o.Columns {
			o.Println(indent, label, path)
			o.Paragraph(margin+"  ", message, 0)
		} else {
			o.Println(indent, label, path, ": ", message)
		}
	}
}

func (o *outcomes) servers() []report.Server {
	servers := make([]report.Server, len(o.visits))
	for i, v := range o.visits {
		servers[i] = v.Server
	}
	return servers
}

func (o *outcomes) exit() int {
	exit := exitOK
	for _, v := range o.visits {
		exit = leastExit(exit, v.Exit)
	}
	return exit
}

// finish prints the summary, or with --json the whole report.
func (o *outcomes) finish(files []string, lockPath string) {
	if !o.json {
		o.Println("\n", report.Summary(o.servers()))
		return
	}
	servers := make([]string, len(o.visits))
	for i, v := range o.visits {
		servers[i] = o.visitJSON(v)
	}
	object := jsonrpc.Object{{Name: "servers", Value: jsontext.Array(servers)}, {Name: "files", Value: jsontext.Strings(files)}}
	if lockPath != "" {
		object.Set("lock", jsonrpc.Quote(lockPath))
	}
	o.PrintJSON(render.SafeJSON(object.String()))
}

func (o *outcomes) visitJSON(v *visit) string {
	object := jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(v.Name)}, {Name: "status", Value: jsonrpc.Quote(string(v.Status))}}
	if v.Revision != "" {
		object.Set("revision", jsonrpc.Quote(v.Revision))
		object.Set("toolCount", strconv.Itoa(v.Tools))
	}
	if v.Took > 0 {
		object.Set("ms", milliseconds(v.Took))
	}
	changes := make([]string, len(v.Changes))
	for i, change := range v.Changes {
		fields := jsonrpc.Object{
			{Name: "severity", Value: jsonrpc.Quote(string(change.Severity))},
			{Name: "path", Value: jsonrpc.Quote(change.Path)},
			{Name: "message", Value: jsonrpc.Quote(change.Message)},
		}
		for _, side := range [][2]string{{"old", change.Old}, {"new", change.New}} {
			if side[1] != "" {
				fields.Set(side[0], jsontext.Compact(side[1]))
			}
		}
		changes[i] = fields.String()
	}
	object.Set("changes", jsontext.Array(changes))
	object.Set("warnings", jsontext.Strings(v.Warnings))
	if v.failure != nil {
		object.Set("error", o.failureJSON(*v.failure))
	}
	return object.String()
}
