// Package agenttest reads the tool lists and the recordings in testdata/agents, for the
// tests that hold package agents to real agents.
package agenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/jsontext"
)

// List is a server to observe an agent with. Its JSON has "server", the name in the
// agent's config, and "pages", the results of tools/list, whose nextCursor is the next
// one's index. "result" answers every call, "modern" makes it speak 2026-07-28, and
// "startSeconds" delays its first answer.
type List struct {
	Name, JSON string
	Server     string
	Pages      []string
}

// ParseList reads a list's JSON.
func ParseList(name, text string) List {
	list := List{Name: name, JSON: text, Server: gjson.Get(text, "server").Str}
	for _, page := range gjson.Get(text, "pages").Array() {
		list.Pages = append(list.Pages, jsontext.Compact(page.Raw))
	}
	return list
}

// Count returns the number of tools on all pages, less those that the list calls "repeats".
func (l List) Count() int {
	count := 0
	for _, page := range l.Pages {
		count += len(gjson.Get(page, "tools").Array())
	}
	return count - int(gjson.Get(l.JSON, "repeats").Int())
}

// ReadList reads a list's file.
func ReadList(t *testing.T, path string) List {
	return ParseList(strings.TrimSuffix(filepath.Base(path), ".json"), read(t, path))
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// RecordedLists returns the paths of the lists that an agent has a recording of.
func RecordedLists(t *testing.T, dir, agent string) []string {
	recordings, err := filepath.Glob(filepath.Join(dir, agent, "*.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for i, recording := range recordings {
		recordings[i] = filepath.Join(dir, "lists", strings.TrimSuffix(filepath.Base(recording), "l"))
	}
	return recordings
}

// Tool is one tool as a model got it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// Recording returns tools as a file has them: a line each, by name.
func Recording(tools []Tool) string {
	var lines []string
	for _, tool := range tools {
		lines = append(lines, jsontext.Marshal(tool)+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// ReadRecording reads such a file.
func ReadRecording(t *testing.T, path string) []Tool {
	var tools []Tool
	for line := range strings.Lines(read(t, path)) {
		var tool Tool
		if err := json.Unmarshal([]byte(line), &tool); err != nil {
			t.Fatal(path, err)
		}
		tools = append(tools, tool)
	}
	return tools
}

// Differences returns a line for each name under which two sets of tools differ.
func Differences(want, got []Tool) []string {
	sides := map[string]*[2][]string{}
	for side, tools := range [][]Tool{want, got} {
		for _, tool := range tools {
			sides[tool.Name] = cmp.Or(sides[tool.Name], new([2][]string))
			text := fmt.Sprintf("%q %s", tool.Description, jsontext.Key(cmp.Or(string(tool.InputSchema), "null")))
			sides[tool.Name][side] = append(sides[tool.Name][side], text)
		}
	}
	var differences []string
	for name, both := range sides {
		slices.Sort(both[0])
		slices.Sort(both[1])
		if !slices.Equal(both[0], both[1]) {
			differences = append(differences, fmt.Sprintf("%s\n\twant %.1500s\n\t got %.1500s", name, both[0], both[1]))
		}
	}
	slices.Sort(differences)
	return differences
}

// CheckView fails unless the agent's rules give the observed tools, and account for every other.
func CheckView(t *testing.T, agent *agents.Agent, list List, observed []Tool) {
	view := agent.View(list.Server, list.Pages)
	var predicted []Tool
	for _, tool := range view.Tools {
		predicted = append(predicted, Tool{tool.Name, tool.Description, json.RawMessage(tool.InputSchema)})
	}
	for _, difference := range Differences(observed, predicted) {
		t.Errorf("the rules differ from the agent: %s", difference)
	}
	listed := list.Count()
	if len(view.Tools)+len(view.Dropped) != listed {
		t.Errorf("of %d tools, %d are kept and %d dropped", listed, len(view.Tools), len(view.Dropped))
	}
	t.Logf("%d tools listed, and %d observed", listed, len(observed))
}
