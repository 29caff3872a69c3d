package audit

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
)

func checkSyntax(_ *Facts, s *Server) verdict {
	var v verdict
	if fileErr, ok := errors.AsType[*textfile.Error](s.Err); ok {
		finding := fileErrorFinding(fileErr)
		finding.Message = strings.TrimPrefix(fileErr.Cause, "server "+s.Name+": ")
		if s.Unsupported {
			v.skip(finding.Message)
		} else {
			v.find(finding)
		}
	}
	for _, note := range s.Notes {
		v.find(noteFinding(note))
	}
	return v
}

func noteFinding(note config.Note) Finding {
	return Finding{Severity: Warning, Line: note.Line, Message: note.Message, Fix: note.Fix}
}

func fileErrorFinding(fileErr *textfile.Error) Finding {
	return Finding{
		File:    fileErr.File,
		Line:    fileErr.Line,
		Message: fileErr.Cause,
		Fix:     cmp.Or(fileErr.Fix, "check the file's path and permissions"),
	}
}

func checkRival(_ *Facts, s *Server) verdict {
	var v verdict
	if s.Rival != nil {
		v.find(Finding{
			Line:    s.Line,
			Message: "it differs from its definition in " + s.Rival.Place() + ", in " + config.Difference(*s.Rival, s.Entry),
			Fix:     "make the two the same, or rename one",
		})
	}
	return v
}

const memoryFileVariable = "MEMORY_FILE_PATH"

// JudgesSetting reports whether any rule looks at a run's variable of that name.
func JudgesSetting(name string) bool { return name == memoryFileVariable || isListenName(name) }

// checkState finds a memory server that keeps its graph in a package cache.
func checkState(_ *Facts, s *Server) verdict {
	const memory = "@modelcontextprotocol/server-memory"
	const variable = memoryFileVariable
	var v verdict
	for _, run := range s.Runs {
		isMemory := func(p launcher.Package) bool { return p.Name == memory }
		if !slices.ContainsFunc(slices.Concat(run.Packages, run.Candidates), isMemory) {
			continue
		}
		file := config.Setting{Line: s.LineOf(run.Index)}
		for _, setting := range run.Settings {
			if setting.Name == variable {
				file = setting
				file.Value, _ = run.valueOf(setting.Value)
			}
		}
		finding := Finding{
			Line: file.Line,
			Fix:  "set " + variable + " to an absolute path in the entry's env, and move any memory.jsonl there",
		}
		consequence := "the graph is kept inside the package that " + run.Launcher + " fetched"
		switch {
		case launcher.IsAbsolute(file.Value):
		case launcher.IsHidden(file.Value):
			v.skip(variable + " holds a variable that mcpcall cannot fill in")
		case file.Value != "":
			finding.Message = variable + " is no absolute path, so " + consequence
			v.find(finding)
		case run.SettingsUnknown != "":
			v.skip(run.SettingsUnknown)
		default:
			finding.Message = "without " + variable + ", " + consequence
			v.find(finding)
		}
	}
	return v
}

// checkRoots finds a filesystem server that is given too much.
func checkRoots(facts *Facts, s *Server) verdict {
	var v verdict
	for _, run := range s.Runs {
		for _, root := range filesystemRoots(run) {
			written := secret.Shown.MaskText(root.Text) // a variable's value is never quoted
			root.Text, _ = run.valueOf(root.Text)
			breadth := breadthOf(root.Text, run.Folder, facts.Home)
			isRelative := !launcher.IsAbsolute(root.Text) && !strings.HasPrefix(root.Text, "~")
			switch {
			case breadth != "":
				v.find(Finding{
					Line:    s.LineOf(root.Index),
					Message: "the filesystem server is given " + breadth + ": " + written,
					Fix:     "name only the folders that the agent works in",
				})
			case launcher.IsHidden(root.Text):
				v.skip("a folder that it is given holds a variable that mcpcall cannot fill in")
			case isRelative && run.Folder == "":
				v.skip("a folder that it is given is relative, and where it starts is not known")
			}
		}
	}
	return v
}

// filesystemRoots returns the folders that run is given, if it is the filesystem server.
func filesystemRoots(run Run) []launcher.Word {
	switch {
	case run.Container != nil && run.Is("mcp/filesystem", ""):
		return run.Container.Mounts
	case run.Container == nil && run.Is("@modelcontextprotocol/server-filesystem", "mcp-server-filesystem"):
		return run.Args
	}
	return nil
}

// What a root that is too broad is called.
const (
	wholeDisk = "the whole disk"
	allHomes  = "a folder that holds home folders"
	wholeHome = "a whole home folder"
)

// breadthOf says what root is, if it is the whole disk or a home folder. The
// config may be another system's, so every system's spelling counts.
func breadthOf(root, folder, home string) string {
	root = absoluteRoot(root, folder)
	if !launcher.IsAbsolute(root) {
		return ""
	}
	root = forwardSlashes(root)
	drive := root[:strings.IndexByte(root+"/", '/')] // which .. does not leave
	root = drive + path.Clean("/"+root[len(drive):])
	if home != "" && root != "/" {
		home = path.Clean(forwardSlashes(home))
		if root == home {
			return wholeHome
		}
		if strings.HasPrefix(home, root+"/") {
			return allHomes
		}
	}
	parts := foldersOnDrive(root)
	isInHomes := len(parts) > 0 && (parts[0] == "home" || parts[0] == "users")
	switch {
	case len(parts) == 0:
		return wholeDisk
	case isInHomes && len(parts) == 1:
		return allHomes
	case isInHomes && len(parts) == 2, root == "/root":
		return wholeHome
	}
	return ""
}

// homeSpellings are the ways in which a path may start with the home folder.
var homeSpellings = []string{
	"~", "$HOME", "${HOME}", "${env:HOME}", "${userHome}",
	"%USERPROFILE%", "${USERPROFILE}", "${env:USERPROFILE}",
}

// absoluteRoot makes root absolute where it can. It returns "" for a word that is no path.
func absoluteRoot(root, folder string) string {
	top, rest, _ := strings.Cut(forwardSlashes(root), "/")
	switch {
	case slices.Contains(homeSpellings, top):
		return "/home/user/" + rest // whose home it is does not matter
	case len(root) == len("C:") && root[1] == ':':
		return root + "/"
	case root == "" || strings.HasPrefix(root, "-"):
		return ""
	case !launcher.IsAbsolute(root) && folder != "":
		return folder + "/" + root
	}
	return root
}

// foldersOnDrive returns the lower-case names in an absolute path, after any drive.
func foldersOnDrive(root string) []string {
	parts := strings.FieldsFunc(strings.ToLower(root), func(r rune) bool { return r == '/' })
	switch {
	case len(parts) > 0 && strings.HasSuffix(parts[0], ":"):
		return parts[1:]
	case len(parts) > 1 && parts[0] == "mnt" && len(parts[1]) == 1: // a drive, from WSL
		return parts[2:]
	}
	return parts
}

func forwardSlashes(text string) string { return strings.ReplaceAll(text, `\`, "/") }
