package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// openBrowser shows a page, and does not wait: a browser stays open. The address
// is one argument, which no shell sees.
func (a *app) openBrowser(address string) {
	for _, words := range browserCommands(os.Getenv("BROWSER"), address) {
		browser := exec.Command(words[0], words[1:]...)
		if browser.Env = ownEnv(); browser.Start() != nil {
			continue
		}
		a.mu.Lock()
		a.browserOpen = true
		a.mu.Unlock()
		go func() {
			if err := browser.Wait(); err != nil {
				a.Warn("the browser failed (" + err.Error() + "); open the page yourself")
			}
		}()
		return
	}
	a.Warn("no browser could be started; open the page yourself, or set BROWSER")
}

// browserCommands returns what to try in turn. By custom $BROWSER is a list like
// PATH, of commands in which %s stands for the address.
func browserCommands(setting, address string) [][]string {
	if strings.TrimSpace(setting) == "" {
		switch runtime.GOOS {
		case "darwin":
			return [][]string{{"open", address}}
		case "windows":
			return [][]string{{"rundll32", "url.dll,FileProtocolHandler", address}}
		}
		return [][]string{{"xdg-open", address}, {"wslview", address}}
	}
	var commands [][]string
	for _, command := range filepath.SplitList(setting) {
		words := strings.Fields(command)
		if _, err := exec.LookPath(command); err == nil {
			words = []string{command} // a path with spaces
		}
		if len(words) == 0 {
			continue
		}
		if place := slices.IndexFunc(words[1:], func(word string) bool { return strings.Contains(word, "%s") }); place >= 0 {
			words[place+1] = strings.NewReplacer(`"%s"`, address, "'%s'", address, "%s", address).Replace(words[place+1])
		} else {
			words = append(words, address)
		}
		commands = append(commands, words)
	}
	return commands
}
