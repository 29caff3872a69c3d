package audit

import (
	"cmp"
	"path/filepath"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/manifest"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/versions"
)

func runsNothing() verdict {
	return verdict{moot: true, label: "-", remarks: []string{"its entry starts nothing, so its version is for whoever runs it to choose"}}
}

// shown returns a package's text less any credential in its URL. The masks for
// arguments would take the tag of an image such as vault-secret:stable for one.
func shown(spec string) string {
	if at := strings.Index(spec, "://"); at >= 0 && !strings.HasPrefix(spec[at:], "://git@") {
		return spec[:at] + secret.MaskURL(spec[at:])
	} else if secret.IsToken(spec) {
		return secret.Mask
	}
	return spec
}

func checkPackages(_ *Facts, s *Server) verdict {
	if len(s.Runs) == 0 {
		return runsNothing()
	}
	var v verdict
	for _, run := range s.Runs {
		if run.Unknown != "" {
			v.skip(run.Unknown)
		}
		for _, p := range run.Packages {
			switch holder := run.Held[p.Text]; {
			case p.Pin == launcher.Pinned:
				v.remark(shown(p.Text) + " is pinned")
			case holder != "":
				v.remark(shown(p.Text) + " takes its version from " + holder)
			case p.Pin == launcher.Hidden:
				v.skip("a variable or a substitution hides which version " + run.Launcher + " fetches")
			default:
				v.find(floatingPackage(s, run, p))
			}
		}
		if run.Launcher == "uv run" && run.Project != nil {
			v.checkUVLock(s.LineOf(run.Index), run)
		}
	}
	if len(v.gaps) == 0 && len(v.remarks) > 0 {
		v.label = "pinned"
	}
	return v
}

func floatingPackage(s *Server, run Run, p launcher.Package) Finding {
	finding := Finding{Line: s.LineOf(p.Index), Message: run.Launcher + " fetches " + shown(p.Text) + ", which is no fixed version", Fix: "write " + shown(p.Form)}
	// A name that is not plain stays out of a command that someone may paste.
	if p.Lookup != "" && render.ShellWords([]string{p.Name}) == p.Name && shown(p.Name) == p.Name && !strings.HasPrefix(p.Name, "-") {
		finding.Fix += " (see " + p.Lookup + ")"
	}
	return finding
}

// checkUVLock looks at what uv run installs beside the packages of its flags.
func (v *verdict) checkUVLock(line int, run Run) {
	switch project := run.Project; {
	case project.Lock != "":
		v.remark("uv run obeys " + project.Lock)
	case project.Unknown != "":
		v.skip(project.Unknown)
	case project.HasUnpinned:
		finding := Finding{Line: line, Message: "uv run installs what " + project.Files[len(project.Files)-1] + " allows, with no lock"}
		switch last := project.Files[len(project.Files)-1]; {
		case run.Source.Upgrades:
			finding.Fix = "drop the flag that upgrades, so that uv obeys a lock"
		case project.Script != "":
			finding.Fix = "run " + render.ShellWords([]string{"uv", "lock", "--script", project.Script}) + ", and keep the lock beside the script"
		case filepath.Base(last) == "pyproject.toml":
			finding.Fix = "run uv lock in " + folderName(last) + ", and keep uv.lock"
		default:
			finding.Fix = "give each line of " + last + " an exact version, with =="
		}
		v.find(finding)
	}
}

func folderName(file string) string {
	if folder := filepath.Dir(file); folder != "." {
		return folder
	}
	return "this folder"
}

func checkSDKBounds(_ *Facts, s *Server) verdict {
	if len(s.Runs) == 0 {
		return runsNothing()
	}
	var v verdict
	label := "local"
	for _, run := range s.Runs {
		switch project := run.Project; {
		case project == nil:
		case project.Lock != "":
			label = "locked"
			v.remark(run.Launcher + " obeys " + project.Lock)
		case project.Unknown != "":
			v.skip(project.Unknown)
			v.checkSDKs(run)
		case run.Source.Language == launcher.Go:
			label = "locked"
			v.remark(project.Files[0] + " fixes the version of every module")
		case len(project.SDKs) > 0:
			label = "bounded"
			v.checkSDKs(run)
		case len(project.Files) > 0:
			v.remark("no MCP SDK is named in " + strings.Join(project.Files, " or "))
		case len(run.Packages) == 0:
			v.skip("uv run finds no project, so it takes whatever is installed")
		}
	}
	if len(v.gaps) == 0 {
		v.label = label
	}
	return v
}

func (v *verdict) checkSDKs(run Run) {
	for _, d := range run.Project.SDKs {
		switch d.Range.Reach {
		case versions.Unreadable:
			v.skip("mcpcall cannot read which versions of " + d.Name + " " + d.File + " allows")
		case versions.Open:
			v.find(unboundedSDK(run, d))
		default:
			v.remark(d.File + " bounds " + d.Name)
		}
	}
}

func unboundedSDK(run Run, d manifest.Dependency) Finding {
	demand := d.Text
	if strings.HasPrefix(demand, `"`) {
		demand = d.Name + " " + demand
	}
	finding := Finding{File: d.File, Line: d.Line, Message: demand + " has no upper bound", Replacement: d.Range.Capped}
	if lock := run.Project.UnusedLock; lock != "" {
		finding.Message += ", and " + cmp.Or(run.Launcher, "its launcher") + " does not obey " + lock + " here"
	}
	if finding.Fix = "write " + d.Range.Capped + " in place of " + d.Text; d.Range.Capped == "" {
		finding.Fix, finding.effort = "bound "+d.Name+" below the major version after the one that the server works with", aLookUp
	}
	return finding
}
