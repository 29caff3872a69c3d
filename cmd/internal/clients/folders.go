package clients

import (
	"cmp"
	"path/filepath"
)

// System is what the places of a user's files depend on.
type System struct {
	Home      string // "" if it is not known
	AppData   string // as os.UserConfigDir gives it
	IsWindows bool
	Getenv    func(name string) string
}

// UserPath is where a client keeps one of the user's own config files.
type UserPath struct {
	// Base returns where Path starts, or "" if the system has no such place.
	Base func(System) string
	// Path may have a * at the end of one folder's name. It is "" if Base is the file.
	Path string
}

func home(s System) string { return s.Home }

func appData(s System) string { return s.AppData }

func localAppData(s System) string { return s.Getenv("LOCALAPPDATA") }

func xdgConfig(s System) string { return s.variableOrInHome("XDG_CONFIG_HOME", ".config") }

// xdgConfigOrAppData follows XDG everywhere but on Windows, so on macOS too.
func xdgConfigOrAppData(s System) string {
	if s.IsWindows {
		return s.AppData
	}
	return xdgConfig(s)
}

// variableOrInHome returns a variable's value, or else a folder in the home folder.
func (s System) variableOrInHome(variable, folder string) string {
	if s.Home == "" {
		return s.Getenv(variable)
	}
	return cmp.Or(s.Getenv(variable), filepath.Join(s.Home, folder))
}

// ClaudeFolder returns where Claude Code keeps the user's settings.
func ClaudeFolder(s System) string { return s.variableOrInHome("CLAUDE_CONFIG_DIR", ".claude") }

// ClaudeStateFolder returns where it keeps .claude.json.
func ClaudeStateFolder(s System) string { return s.variableOrInHome("CLAUDE_CONFIG_DIR", "") }

// GeminiHome returns what Gemini CLI takes for the home folder.
func GeminiHome(s System) string { return s.variableOrInHome("GEMINI_CLI_HOME", "") }

// ContinueFolder returns where Continue keeps the user's files.
func ContinueFolder(s System) string { return s.variableOrInHome("CONTINUE_GLOBAL_DIR", ".continue") }

func gooseFolder(s System) string {
	root := s.Getenv("GOOSE_PATH_ROOT")
	base := xdgConfigOrAppData(s)
	switch {
	case filepath.IsAbs(root):
		return filepath.Join(root, "config")
	case base == "":
		return ""
	case s.IsWindows:
		return filepath.Join(base, "Block", "goose", "config")
	}
	return filepath.Join(base, "goose")
}
