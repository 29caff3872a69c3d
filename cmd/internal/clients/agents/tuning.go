package agents

import (
	"cmp"
	"os"
	"strconv"
	"time"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/jsontext"
)

// Tuned returns the agent as it treats a server whose entry, in its own config, has that tuning.
func (a *Agent) Tuned(tuning clients.Tuning) *Agent {
	tuned := *a
	tuned.tuning = tuning
	tuned.StartWait = cmp.Or(tuning.StartWait, a.StartWait)
	return &tuned
}

// Enabled returns results of tools/list without the tools that the agent's tuning switches off.
func (a *Agent) Enabled(pages []string) []string {
	if !a.tuning.Filters() {
		return pages
	}
	kept, _ := a.partEnabled(parsePages(pages))
	enabled := make([]string, len(kept))
	for i, page := range kept {
		enabled[i] = page.Text()
	}
	return enabled
}

// partEnabled returns the pages with the tools that are on, and the tools that are off.
func (a *Agent) partEnabled(pages []*jsontext.Node) (enabled []*jsontext.Node, off []Drop) {
	if !a.tuning.Filters() {
		return pages, nil
	}
	for _, page := range pages {
		enabled = append(enabled, keepTools(page, func(name string) bool {
			isOn := a.tuning.Enables(name)
			if !isOn {
				off = append(off, Drop{Source: name, Change: switchedOff()})
			}
			return isOn
		}))
	}
	return enabled, off
}

// switchedOff is no loss, since the user asks for it.
func switchedOff() Change {
	return Change{
		Rule:    "switched-off",
		Message: "the server's entry in the config leaves the tool out",
		Fix:     "To have it, change the entry's list of tools.",
	}
}

// startWaitOf returns how long a client waits that has our environment.
func startWaitOf(client *clients.Client, usual time.Duration) time.Duration {
	milliseconds, err := strconv.ParseInt(os.Getenv(client.StartWaitVariable), 10, 32)
	if err != nil || milliseconds <= 0 {
		return usual
	}
	return time.Duration(milliseconds) * time.Millisecond
}
