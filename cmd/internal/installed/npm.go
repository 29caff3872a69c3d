package installed

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

const modules = "/node_modules/"

// npmOf returns the package in node_modules that holds a file, or that the file is a shim for.
func npmOf(file string) Package {
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil || file == "" {
		return Package{}
	}
	if filepath.Base(filepath.Dir(resolved)) == ".bin" || strings.EqualFold(filepath.Ext(resolved), ".cmd") {
		resolved = shimTarget(resolved)
	}
	resolved = filepath.ToSlash(resolved)
	at := strings.LastIndex(resolved, modules)
	if at < 0 {
		return Package{}
	}
	at += len(modules)
	name, rest, _ := strings.Cut(resolved[at:], "/")
	if strings.HasPrefix(name, "@") {
		inScope, _, _ := strings.Cut(rest, "/")
		name += "/" + inScope
	}
	return readNPM(resolved[:at] + name)
}

// shimTarget reads the script that pnpm, and npm on Windows, write in place of a link.
// Its last path that starts from its own folder is what it runs.
func shimTarget(shim string) string {
	text := strings.NewReplacer(`%dp0%\`, "$basedir/", `%~dp0\`, "$basedir/", `\`, "/").Replace(read(shim))
	const start = `"$basedir/`
	at := strings.LastIndex(text, start)
	if at < 0 {
		return ""
	}
	target, _, _ := strings.Cut(text[at+len(start):], `"`)
	return filepath.Join(filepath.Dir(shim), target)
}

// nearestNPM returns what npx prefers to a download: a package or a program of that
// name in the node_modules of dir, or of a folder above it.
func nearestNPM(dir, name string) Package {
	if !filepath.IsLocal(name) {
		return Package{}
	}
	for folder := filepath.Clean(dir); ; folder = filepath.Dir(folder) {
		found := npmOf(filepath.Join(folder, "node_modules", ".bin", name))
		if found.Name == "" {
			found = readNPM(filepath.Join(folder, "node_modules", name))
		}
		if found.Name != "" || folder == filepath.Dir(folder) {
			return found
		}
	}
}

func readNPM(folder string) Package {
	text := strings.TrimSpace(read(filepath.Join(folder, "package.json")))
	if jsonrpc.Validate(text) != nil {
		return Package{}
	}
	manifest := jsonrpc.ParseObject(text)
	return Package{
		Name:    gjson.Parse(manifest.Get("name")).Str,
		Version: gjson.Parse(manifest.Get("version")).Str,
		Folder:  folder,
	}
}
