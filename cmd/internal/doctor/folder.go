package doctor

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/launcher"
)

// homeless returns the ids of the server's clients that start it in any folder.
func (e *examination) homeless() []string {
	var ids []string
	startsAnywhere := func(format clients.Format) bool { return format.StartsInAnyFolder }
	for _, c := range e.consumers {
		if c.Client != nil && slices.ContainsFunc(c.Client.Formats, startsAnywhere) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// mayRunElsewhere reports whether a client might start the server in another folder.
// A project's own file is read only where the project is.
func (e *examination) mayRunElsewhere() bool {
	entry := e.target.Entry
	if e.target.IsRemote() || entry.Dir != "" || e.survey.Resolver.Overrides().Dir != "" {
		return false
	}
	return entry.OnCommandLine() || entry.Client == "" || entry.User || len(e.homeless()) > 0
}

// triesAnotherFolder reports whether only a start elsewhere can tell if the folder matters.
func (e *examination) triesAnotherFolder() bool {
	return e.mayRunElsewhere() && !e.readsProject() && len(e.relativePaths()) == 0
}

// readsProject reports whether the command is a launcher that looks at its folder to
// decide what to run. Elsewhere it might fetch a stranger's package of the same name.
func (e *examination) readsProject() bool {
	return slices.ContainsFunc(launcher.Parse(e.target.Command), func(run launcher.Run) bool {
		source := run.Source
		builds := source != nil && (source.Installs || source.Script == "" && source.Module == "")
		return builds || len(run.Packages) > 0 || run.Tool != ""
	})
}

// relativePaths returns the words of the command that name a file in the working directory.
func (e *examination) relativePaths() []string {
	var paths []string
	for i, word := range e.target.Command {
		if flag, value, _ := strings.Cut(word, "="); strings.HasPrefix(flag, "-") {
			word = value
		}
		// A bare word is a subcommand sooner than a folder, and a bare program comes from PATH.
		isPath := strings.ContainsAny(word, `/\`) || i > 0 && strings.Contains(word, ".")
		if _, err := os.Stat(filepath.Join(e.target.Dir, word)); isPath && !filepath.IsAbs(word) && err == nil {
			paths = append(paths, word)
		}
	}
	return paths
}

const anyFolderEvidence = "documented: the MCP guide to debugging, Working directory"

func (e *examination) judgeRelativePaths(ctx context.Context, wide setting) {
	homeless := e.homeless()
	if !e.mayRunElsewhere() || e.readsProject() && len(homeless) == 0 {
		return
	}
	for _, path := range e.relativePaths() {
		absolute, _ := filepath.Abs(filepath.Join(e.target.Dir, path)) // Stat has found it
		f := finding{
			Rule: ruleFolder, Severity: diagnosis.Note, Clients: homeless, Evidence: "observed",
			Message: "the path " + path + " is relative, and means something else in another folder",
			Fix:     "in a config that is not this project's, write " + absolute,
		}
		if len(homeless) > 0 {
			f.Severity = diagnosis.Warning
			f.Evidence = anyFolderEvidence
			f.Fix = "write " + absolute
			f.Effect = diagnosis.Changes
			if e.failsElsewhere(ctx, wide) {
				f.Severity = diagnosis.Error
				f.Effect = diagnosis.Fails
			}
		}
		e.add(f)
	}
}

// failsElsewhere tries a command with relative paths in another folder. A launcher is
// not tried, and fails if what it runs is in this one.
func (e *examination) failsElsewhere(ctx context.Context, wide setting) bool {
	if e.readsProject() {
		return slices.ContainsFunc(launcher.Parse(e.target.Command), func(run launcher.Run) bool {
			source := run.Source
			return source != nil && !slices.ContainsFunc([]string{run.Dir, source.Folder, source.Script}, filepath.IsAbs)
		})
	}
	wide.elsewhere = true
	return e.visitAlone(ctx, wide).err != nil
}

// tryAnotherFolder changes nothing of the wide setting but its folder.
func (e *examination) tryAnotherFolder(ctx context.Context, wide setting) {
	wide.elsewhere = true
	moved := e.visitAlone(ctx, wide)
	if !e.isWorse(moved, e.wide) {
		return
	}
	wide.elsewhere = false
	if e.visit(ctx, wide).fallsShortOf(e.wide) { // it is the second start that fails, wherever it is
		return
	}
	f := finding{
		Rule: ruleFolder, Severity: diagnosis.Warning, Clients: e.homeless(), Evidence: "observed",
		Fix: "find its files from the program's own place, or take their absolute paths as arguments",
	}
	if len(f.Clients) > 0 {
		f.Severity = diagnosis.Error
		f.Evidence = anyFolderEvidence
	}
	e.addLoss(f, "when started in another folder", moved, e.wide)
}
