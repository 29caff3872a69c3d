package clients

import (
	"path/filepath"
	"testing"
)

func TestEveryFormatCanBeFoundAndRead(t *testing.T) {
	for _, format := range Formats() {
		if format.ServersKey == "" || len(format.ProjectPaths)+len(format.UserPaths) == 0 {
			t.Errorf("a format of %q has no key or no path", format.ClientName)
		}
		for _, field := range format.VariableFields {
			if !format.ReadsField(field) {
				t.Errorf("%s is advised to use %s, which it does not read", format.ClientName, field)
			}
		}
	}
}

func TestBaseFolders(t *testing.T) {
	unset := func(string) string { return "" }
	set := func(name string) string { return "$" + name }
	for _, test := range []struct{ got, want string }{
		{codexHome(System{Home: "home", Getenv: unset}), filepath.Join("home", ".codex")},
		{codexHome(System{Home: "home", Getenv: set}), "$CODEX_HOME"},
		{codexHome(System{Getenv: unset}), ""},
		{xdgConfigOrAppData(System{AppData: "app", Getenv: set}), "$XDG_CONFIG_HOME"},
		{xdgConfigOrAppData(System{AppData: "app", IsWindows: true, Getenv: set}), "app"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
