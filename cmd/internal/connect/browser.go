package connect

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// openBrowser shows a page, and does not wait: a browser stays open. The address
// is one argument, which no shell sees.
func (c *Connector) openBrowser(address string) {
	for _, words := range browserCommands(os.Getenv("BROWSER"), address) {
		browser := exec.Command(words[0], words[1:]...)
		browser.Env = ownEnv()
		if err := browser.Start(); err != nil {
			continue
		}
		c.Cleanup.keepOrphans()
		go func() {
			if err := browser.Wait(); err != nil {
				c.Streams.Warn("the browser failed (" + err.Error() + "); open the page yourself")
			}
		}()
		return
	}
	c.Streams.Warn("no browser could be started; open the page yourself, or set BROWSER")
}

// browserCommands returns what to try in turn. By convention $BROWSER is a list like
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
		commands = append(commands, withAddress(words, address))
	}
	return commands
}

// withAddress puts the address in place of the first argument's %s, or at the end.
func withAddress(words []string, address string) []string {
	for i := 1; i < len(words); i++ {
		if strings.Contains(words[i], "%s") {
			words[i] = strings.NewReplacer(`"%s"`, address, "'%s'", address, "%s", address).Replace(words[i])
			return words
		}
	}
	return append(words, address)
}
