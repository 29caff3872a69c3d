package audit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/manifest"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/versions"
)

func runsNothing() verdict {
	return notApplicable("-", "its entry starts nothing, so its version is for whoever runs it to choose")
}

// maskPackage hides any credential in a package's text. It does not use the masks for
// arguments, which would take the tag in vault-secret:stable for a credential.
func maskPackage(spec string) string {
	switch {
	case strings.Contains(spec, "://"):
		return secret.Shown.MaskText(spec)
	case secret.IsToken(spec):
		return secret.Mask
	}
	return spec
}

func checkPackages(facts *Facts, s *Server) verdict {
	if len(s.Runs) == 0 {
		return runsNothing()
	}
	var v verdict
	for _, run := range s.Runs {
		if run.Unknown != "" {
			v.skip(run.Unknown)
		}
		for _, p := range run.Packages {
			versionFile := run.VersionFiles[p.Text]
			switch {
			case p.Pin == launcher.Pinned:
				v.remark(maskPackage(p.Text) + " is pinned")
			case versionFile != "":
				v.remark(maskPackage(p.Text) + " takes its version from " + versionFile)
			case p.Pin == launcher.Hidden:
				v.skip("a variable or a substitution hides which version " + run.Launcher + " fetches")
			default:
				v.find(unpinnedPackage(facts, s, run, p))
			}
		}
		if run.Launcher == "uv run" && run.Project != nil {
			v.checkUVLock(s.LineOf(run.Index), run)
		}
	}
	v.checkCandidates(s)
	if len(v.gaps) == 0 && len(v.remarks) > 0 {
		v.label = "pinned"
	}
	return v
}

// checkCandidates finds a command that is unpinned however its unknown switches are read.
func (v *verdict) checkCandidates(s *Server) {
	var floating []string
	var last Run
	for _, run := range s.Runs {
		at := slices.IndexFunc(run.Candidates, launcher.Package.Floats)
		if !run.AlwaysFloats || at < 0 {
			continue
		}
		shown := maskPackage(run.Candidates[at].Text)
		if secret.MayBeValue(s.Command, run.Candidates[at]) {
			shown = secret.Mask
		}
		floating = append(floating, shown)
		last = run
	}
	if len(floating) > 0 {
		v.find(Finding{
			Line:    s.LineOf(last.Index),
			Message: last.Launcher + " fetches " + strings.Join(distinct(floating), " or ") + ", with no fixed version",
			Fix:     "write the version, and join any switch to its value, as --SWITCH=VALUE",
		})
	}
}

func unpinnedPackage(facts *Facts, s *Server, run Run, p launcher.Package) Finding {
	finding := Finding{
		Line:    s.LineOf(p.Index),
		Message: run.Launcher + " fetches " + maskPackage(p.Text) + ", which is no fixed version",
		Fix:     "write " + maskPackage(p.Form),
	}
	// upgrade edits only a version that a file itself spells out.
	isThis := func(written launcher.Package) bool { return written.Word == p.Word && written.Pin == p.Pin }
	isInFile := s.File != "" && slices.ContainsFunc(launcher.Packages(s.Command), isThis)
	switch {
	case !isSafeToPaste(p.Name):
	case isInFile && p.Registry != "" && !p.IsConstraint:
		finding.Fix = "pin it: " + upgradeCommand(facts, s, p)
	case p.Lookup != "":
		finding.Fix += " (see " + p.Lookup + ")"
	}
	return finding
}

// upgradeCommand returns the command that pins p, and moves no other package.
func upgradeCommand(facts *Facts, s *Server, p launcher.Package) string {
	words := []string{"mcpcall", "upgrade", "--write"}
	if s.User || facts.NamedFiles {
		words = append(words, "--config", s.File)
	}
	words = append(words, "--server", s.Name)
	if len(s.Runs) > 1 || len(s.Runs[0].Packages) > 1 {
		words = append(words, "--package", p.Name)
	}
	return render.ShellLine(words)
}

// isSafeToPaste reports whether a package's name may stand in a command that someone may run.
func isSafeToPaste(name string) bool {
	needsQuotes := render.ShellWords([]string{name}) != name
	return !needsQuotes && maskPackage(name) == name && !strings.HasPrefix(name, "-")
}

// checkUVLock looks at what uv run installs beside the packages of its flags.
func (v *verdict) checkUVLock(line int, run Run) {
	project := run.Project
	switch {
	case project.Lock != "":
		v.remark("uv run obeys " + project.Lock)
	case project.Unknown != "":
		v.skip(project.Unknown)
	case project.HasUnpinned:
		last := project.Files[len(project.Files)-1]
		finding := Finding{Line: line, Message: "uv run installs what " + last + " allows, with no lock"}
		switch {
		case run.Source.Upgrades:
			finding.Fix = "drop the flag that upgrades, so that uv obeys a lock"
		case project.Script != "":
			command := render.ShellLine([]string{"uv", "lock", "--script", project.Script})
			finding.Fix = "run " + command + ", and keep the lock beside the script"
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
		project := run.Project
		switch {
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
	requirement := d.Text
	if strings.HasPrefix(requirement, `"`) {
		requirement = d.Name + " " + requirement
	}
	finding := Finding{
		File:        d.File,
		Line:        d.Line,
		Message:     requirement + " has no upper bound",
		Fix:         "write " + d.Range.Capped + " in place of " + d.Text,
		Replacement: d.Range.Capped,
	}
	if lock := run.Project.UnusedLock; lock != "" {
		finding.Message += ", and " + cmp.Or(run.Launcher, "its launcher") + " does not obey " + lock + " here"
	}
	if d.Range.Capped == "" {
		finding.Fix = "bound " + d.Name + " below the major version after the one that the server works with"
		finding.effort = needsLookup
	}
	return finding
}
