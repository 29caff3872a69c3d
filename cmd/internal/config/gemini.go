package config

import (
	"os"
	"path/filepath"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/secret"
)

const (
	geminiFolder     = ".gemini"
	geminiSwitchFile = "mcp-server-enablement.json"
)

// applyGeminiSwitches heeds the lists of excluded servers, which add up, and the user's switch file.
// It leaves mcp.allowed aside: two such lists with no name in common allow everything.
func (r *fileReader) applyGeminiSwitches(top node) {
	home := clients.GeminiHome(thisSystem())
	side := func(folder, name string) node {
		found, err := readSideFile(folder, geminiFolder, name)
		if err != nil {
			r.note(1, "its off switches cannot be read: "+err.Error(), "mend that file, or delete it")
		}
		return found
	}
	other := home
	if r.user && isTrustedByGemini(r.root, home) {
		other = r.root
	}
	excludedIn := func(settings node) []string { return settings.get("mcp").get("excluded").texts() }
	isExcluded := setOf(excludedIn(top))
	isExcludedElsewhere := setOf(excludedIn(side(other, "settings.json")))
	offIn := func(switches node) map[string]bool {
		isOff := map[string]bool{}
		for _, member := range switches.members() {
			isOff[member.name] = member.get("enabled").text == "false"
		}
		return isOff
	}
	isOff := offIn(side(home, geminiSwitchFile))
	var isOffInVain map[string]bool
	if !r.user {
		isOffInVain = offIn(side(r.root, geminiSwitchFile))
	}
	for i := range r.Entries {
		entry := &r.Entries[i]
		key := strings.ToLower(strings.TrimSpace(entry.Name))
		switch {
		case isExcluded[entry.Name]:
			entry.switchOff()
		case isExcludedElsewhere[entry.Name] || isOff[key]:
			entry.switchOff()
			entry.OffForUser = !r.user
		case isOffInVain[entry.Name] || isOffInVain[key]:
			entry.Disabled = true
			entry.SwitchIgnored = true
			message := r.format.ClientName + " ignores a project's " + geminiSwitchFile
			entry.note(entry.Line, message, "switch the server off in the client, or remove its entry")
		}
	}
}

// readGeminiVariables reads the first .env file that Gemini CLI finds. The environment wins over it.
func (o origin) readGeminiVariables() outerVariables {
	home := clients.GeminiHome(thisSystem())
	var folders []string
	if !o.servesAnyFolder() || isTrustedByGemini(o.root, home) {
		folders = foldersUpFrom(o.root)
	}
	if home != "" {
		folders = append(folders, home)
	}
	var outer outerVariables
	for _, folder := range folders {
		for _, path := range []string{filepath.Join(folder, geminiFolder, ".env"), filepath.Join(folder, ".env")} {
			settings, isFound := outer.readEnvFile(path)
			if !isFound {
				continue
			}
			isPlain := filepath.Base(filepath.Dir(path)) != geminiFolder
			if folder == home {
				path = ""
			}
			for _, s := range settings {
				_, isSet := os.LookupEnv(s.Name)
				isSkipped := isPlain && (s.Name == "DEBUG" || s.Name == "DEBUG_MODE")
				if !isSet && !isSkipped {
					outer.set(s.Name, s.Value, path, !secret.IsName(s.Name) && !secret.IsToken(s.Value))
				}
			}
			return outer
		}
	}
	return outer
}

// isTrustedByGemini goes by the rule for the nearest folder.
func isTrustedByGemini(folder, home string) bool {
	rules, _ := readSideFile(home, geminiFolder, "trustedFolders.json") // unread, it trusts none
	paths := withResolved(folder)
	for _, each := range foldersUpFrom(paths[len(paths)-1]) {
		isTrusted := false
		for _, rule := range rules.members() {
			named := rule.name
			if rule.text == "TRUST_PARENT" {
				named = filepath.Dir(named)
			}
			if isSameFolder(named, each) && rule.text == "DO_NOT_TRUST" {
				return false
			}
			isTrusted = isTrusted || isSameFolder(named, each)
		}
		if isTrusted {
			return true
		}
	}
	return false
}
