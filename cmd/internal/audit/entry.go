package audit

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
)

func checkSyntax(_ *Facts, s *Server) verdict {
	var v verdict
	if fault, ok := errors.AsType[*textfile.Error](s.Err); ok {
		finding := faultFinding(fault)
		if finding.Message = strings.TrimPrefix(fault.Cause, "server "+s.Name+": "); s.Unsupported {
			v.skip(finding.Message)
		} else {
			v.find(finding)
		}
	}
	for _, note := range s.Notes {
		v.find(Finding{Severity: Warning, Line: note.Line, Message: note.Message, Fix: note.Fix})
	}
	return v
}

func faultFinding(fault *textfile.Error) Finding {
	return Finding{File: fault.File, Line: fault.Line, Message: fault.Cause, Fix: cmp.Or(fault.Fix, "check the file's path and permissions")}
}

func checkState(_ *Facts, s *Server) verdict {
	const memory, variable = "@modelcontextprotocol/server-memory", "MEMORY_FILE_PATH"
	var v verdict
	for _, run := range s.Runs {
		if !slices.ContainsFunc(run.Packages, func(p launcher.Package) bool { return p.Name == memory }) {
			continue
		}
		file := config.Setting{Line: s.LineOf(run.Index)}
		for _, setting := range run.Settings {
			if setting.Name == variable {
				file = setting
			}
		}
		finding := Finding{Line: file.Line, Fix: "set " + variable + " to an absolute path in the entry's env, and move any memory.jsonl there"}
		switch {
		case launcher.IsAbsolute(file.Value):
		case launcher.IsHidden(file.Value):
			v.skip(variable + " holds a variable that mcpcall cannot fill in")
		case file.Value != "":
			finding.Message = variable + " is no absolute path, so the graph is kept inside the package that " + run.Launcher + " fetched"
			v.find(finding)
		case run.SettingsUnknown != "":
			v.skip(run.SettingsUnknown)
		default:
			finding.Message = "without " + variable + ", the graph is kept inside the package that " + run.Launcher + " fetched"
			v.find(finding)
		}
	}
	return v
}

func checkRoots(facts *Facts, s *Server) verdict {
	var v verdict
	for _, run := range s.Runs {
		roots := run.Args
		if run.Container != nil && run.Is("mcp/filesystem", "") {
			roots = run.Container.Mounts
		} else if run.Container != nil || !run.Is("@modelcontextprotocol/server-filesystem", "mcp-server-filesystem") {
			continue
		}
		for _, root := range roots {
			switch what := breadthOf(root.Text, run.Folder, facts.Home); {
			case what != "":
				v.find(Finding{Line: s.LineOf(root.Index), Message: "the filesystem server is given " + what, Fix: "name only the folders that the agent works in"})
			case launcher.IsHidden(root.Text):
				v.skip("a folder that it is given holds a variable that mcpcall cannot fill in")
			case run.Folder == "" && !launcher.IsAbsolute(root.Text) && !strings.HasPrefix(root.Text, "~"):
				v.skip("a folder that it is given is relative, and where it starts is not known")
			}
		}
	}
	return v
}

// breadthOf says what root is, if it is the whole disk or a home folder. The
// config may be another system's, so every system's spelling counts.
func breadthOf(root, folder, home string) string {
	clean := func(text string) string { return path.Clean(strings.ReplaceAll(text, `\`, "/")) }
	top, rest, _ := strings.Cut(strings.ReplaceAll(root, `\`, "/"), "/")
	switch {
	case slices.Contains([]string{"~", "$HOME", "${HOME}", "${env:HOME}", "${userHome}", "%USERPROFILE%", "${env:USERPROFILE}", "${USERPROFILE}"}, top):
		root = "/home/user/" + rest
	case len(root) == len("C:") && root[1] == ':':
		root += "/"
	case root == "" || strings.HasPrefix(root, "-"):
		return ""
	case !launcher.IsAbsolute(root) && folder != "":
		root = folder + "/" + root
	}
	if !launcher.IsAbsolute(root) {
		return ""
	}
	whole := clean(root)
	if home != "" && whole != "/" && strings.HasPrefix(clean(home)+"/", whole+"/") {
		if whole == clean(home) {
			return "a whole home folder"
		}
		return "a folder that holds home folders"
	}
	parts := strings.FieldsFunc(strings.ToLower(whole), func(r rune) bool { return r == '/' })
	if len(parts) > 0 && strings.HasSuffix(parts[0], ":") {
		parts = parts[1:]
	} else if len(parts) > 1 && parts[0] == "mnt" && len(parts[1]) == 1 { // a drive, from WSL
		parts = parts[2:]
	}
	switch holdsHomes := len(parts) > 0 && (parts[0] == "home" || parts[0] == "users"); {
	case len(parts) == 0:
		return "the whole disk"
	case holdsHomes && len(parts) == 1:
		return "a folder that holds home folders"
	case holdsHomes && len(parts) == 2, whole == "/root":
		return "a whole home folder"
	}
	return ""
}
