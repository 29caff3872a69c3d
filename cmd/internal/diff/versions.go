package diff

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/survey"
	"mcpcall/cmd/internal/wordlist"
)

// changes compares what both approvals recorded. covered is what only the newer one could.
func changes(name string, before, after contract.Approval) (changed, covered []contract.Change) {
	was, is := before.Contract, after.Contract
	switch {
	case before.IsVersion1 && !after.IsVersion1:
		is = asVersion1(name, is, was)
	case after.IsVersion1 && !before.IsVersion1:
		was = asVersion1(name, was, is)
	case survey.PredatesSkills(&before):
		is.Skills = nil
	}
	covered = contract.Diff(is, after.Contract)
	for _, change := range contract.Diff(was, is) {
		oldText, newText := jsontext.Parse(change.Old).Str(), jsontext.Parse(change.New).Str()
		hiddenNow, hiddenBefore := behindMasks(newText, oldText), behindMasks(oldText, newText)
		switch {
		case before.IsVersion1 == after.IsVersion1:
			changed = append(changed, change)
		case areCredentials(hiddenNow): // nothing is new
		case hiddenNow != nil: // the *** may be mere text, and the old text may still be a secret
			message := "changed to " + render.Line(change.New)
			changed = append(changed, contract.Change{Severity: change.Severity, Path: change.Path, Message: message})
		case areCredentials(hiddenBefore):
			covered = append(covered, change)
		default:
			changed = append(changed, change)
		}
	}
	return changed, covered
}

// asVersion1 leaves of c what version 1 recorded. It takes the command and URL
// of other, which is of that version, if only their masks differ.
func asVersion1(name string, c, other contract.Contract) contract.Contract {
	c.Packages = nil
	c.Capabilities = ""
	c.Skills = nil
	c.Launch.Digests = nil
	if name == config.DefaultName && len(other.Launch.Env)+len(other.Launch.Headers) == 0 {
		// That is a server on the command line, whose --env and -H were not recorded.
		c.Launch.Env = nil
		c.Launch.Headers = nil
	}
	masked := remaskedLaunch(survey.AsVersion1(c.Launch))
	isAlike := func(a, b string) bool { return withoutDigests(a) == withoutDigests(b) }
	tapped := launcher.Tapped(other.Launch.Command) // version 1 recorded the tap too
	isUntapped := tapped != nil && slices.EqualFunc(masked.Command, tapped, isAlike)
	isSame := isUntapped || slices.EqualFunc(masked.Command, other.Launch.Command, isAlike)
	if isSame && !hidesScript(masked.Command, c.Launch.Command) {
		c.Launch.Command = other.Launch.Command
	}
	if isAlike(masked.URL, other.Launch.URL) {
		c.Launch.URL = other.Launch.URL
	}
	return c
}

// hidesScript reports whether a mask of version 1 ran on over more of a shell's script than
// a secret. Nothing shows that the rest is what was approved.
func hidesScript(masked, command []string) bool {
	isScript := func(part string) bool { return strings.ContainsAny(part, " \t\r\n;&|`") }
	for i, word := range masked[:min(len(masked), len(command))] {
		if i > 0 && slices.ContainsFunc(behindMasks(word, command[i]), isScript) && takesScript(command[:i]) {
			return true
		}
	}
	return false
}

// takesScript reports whether the word after these may be a script. After a shell, any may.
func takesScript(before []string) bool {
	isShell := func(word string) bool {
		program := shellwords.ProgramName(word)
		return shellwords.IsShell(program) || wordlist.Has("ssh wsl cmd powershell pwsh su", program)
	}
	flag := before[len(before)-1]
	isCluster := strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.HasSuffix(flag, "c") // -c, -lc
	return isCluster || wordlist.Has("--call -S --split-string", flag) || slices.ContainsFunc(before, isShell)
}

// remasked hides the secrets that version 1 missed in a launch, so that no report quotes them.
func remasked(approval contract.Approval) contract.Approval {
	if approval.IsVersion1 {
		approval.Launch = remaskedLaunch(approval.Launch)
	}
	return approval
}

func remaskedLaunch(launch contract.Launch) contract.Launch {
	masked := config.Entry{Command: launch.Command, URL: launch.URL}.Masked(secret.Locked)
	launch.Command = masked.Command
	launch.URL = masked.URL
	return launch
}

// withoutDigests drops the digest that follows the mask of what is only guessed to be a secret.
func withoutDigests(text string) string {
	const digestLength = 32
	parts := strings.Split(text, secret.Mask+"#")
	for i := 1; i < len(parts); i++ {
		if len(parts[i]) >= digestLength && strings.Trim(parts[i][:digestLength], "0123456789abcdef") == "" {
			parts[i] = parts[i][digestLength:]
		}
	}
	return strings.Join(parts, secret.Mask)
}

// behindMasks returns the parts of text that masked has *** for, or nil if it differs in more.
func behindMasks(masked, text string) []string {
	parts := strings.Split(withoutDigests(masked), secret.Mask)
	rest, matches := strings.CutPrefix(text, parts[0])
	var hidden []string
	for i := 1; matches && i < len(parts)-1; i++ {
		var part string
		part, rest, matches = strings.Cut(rest, parts[i])
		hidden = append(hidden, part)
	}
	last, endsAlike := strings.CutSuffix(rest, parts[len(parts)-1])
	if !matches || !endsAlike || len(parts) == 1 {
		return nil
	}
	return append(hidden, last)
}

// areCredentials reports whether each part is one long word. A sentence, a pattern or a host
// is not what a mask stands for, and Markdown has *** of its own.
func areCredentials(parts []string) bool {
	const minLength = 8
	isOther := func(part string) bool {
		return part != secret.Mask && (len(part) < minLength || strings.ContainsAny(part, " \t\r\n/@*"))
	}
	return parts != nil && !slices.ContainsFunc(parts, isOther)
}
