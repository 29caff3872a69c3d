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
