package config

import (
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
)

const pluginManifest = "plugin.json"

// asPlugin returns a file's origin if it belongs to a plugin of Claude Code, and else found.
func asPlugin(whole string, found origin) origin {
	folder := filepath.Dir(whole)
	if found.format.IsManifest || folder == found.root && isPresent(filepath.Join(folder, clients.PluginFolder)) {
		found.format = found.format.AsPlugin()
		// A marketplace has that folder too, and its .mcp.json may be only the project's.
		found.format.TakesBareServers = isPresent(filepath.Join(found.root, clients.PluginFolder, pluginManifest))
	}
	if found.format.HasClient() {
		return found
	}
	for _, root := range foldersUpFrom(folder) {
		if slices.Contains(pluginFiles(root), whole) {
			format := identifyClient(filepath.Join(root, ".mcp.json")).format.AsPlugin()
			format.TakesBareServers = true
			return origin{format: format, root: root}
		}
	}
	return found
}

// pluginFiles returns the files of servers that the plugin in a folder names.
func pluginFiles(root string) []string {
	manifest, _ := readSideFile(root, clients.PluginFolder, pluginManifest) // its own reader reports an error
	servers := manifest.get("mcpServers")
	var paths []string
	for _, name := range append(servers.texts(), servers.text) {
		if isPluginFile(name) {
			paths = append(paths, filepath.Join(root, filepath.FromSlash(name)))
		}
	}
	return paths
}

// isPluginFile is false of a bundle, a URL, and a path that leaves the plugin.
func isPluginFile(name string) bool {
	return filepath.Ext(name) == ".json" && filepath.IsLocal(filepath.FromSlash(name)) && !strings.Contains(name, ":")
}
