//go:build interop && linux

package interop

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/cmd/internal/jsontext"
)

var (
	record    = flag.Bool("agents.record", false, "write the agents' recordings again, and show what has moved")
	moreLists = flag.String("agents.lists", "", "observe the lists that match this `pattern`, in place of the recorded")
	seeds     = flag.String("agents.seeds", "", "observe the lists generated from the seeds `FROM-TO`, and record none")
)

const (
	observerPackage = "mcpcall/cmd/internal/interop/observer"
	recordings      = "../../../testdata/agents"
)

func eachAgent(t *testing.T, test func(t *testing.T, a realAgent, bin string)) {
	bin := build(t, observerPackage)
	for _, a := range []realAgent{realClaudeCode(), realCodex(), realGeminiCLI(), realOpenCode()} {
		t.Run(a.id, func(t *testing.T) { test(t, a, bin) })
	}
}

// observeTools returns what the agent gives its model of a list.
func (a realAgent) observeTools(t *testing.T, bin string, list agenttest.List) []agenttest.Tool {
	o := a.observe(t, bin, list, modelPlan{Until: a.offersTools})
	if !o.first("tools/list").Exists() {
		t.Fatalf("the agent did not ask for tools\n%.4000s", o.output)
	}
	return a.offered(t, o)
}

// offered returns the server's tools in the request that has the agent's.
func (a realAgent) offered(t *testing.T, o observation) []agenttest.Tool {
	at := slices.IndexFunc(o.requests, func(request gjson.Result) bool {
		return regexp.MustCompile(a.offersTools).MatchString(request.Raw)
	})
	if at < 0 {
		t.Fatalf("the agent offered no tools\n%.4000s", o.output)
	}
	return a.tools(o.stage, o.requests[at])
}

// TestAgents holds each real agent to its recordings, and to the rules of --as.
func TestAgents(t *testing.T) {
	eachAgent(t, func(t *testing.T, a realAgent, bin string) {
		lists := listsFor(t, a.id)
		if len(lists) == 0 {
			t.Fatal("there is no list")
		}
		var tools, differing atomic.Int64
		t.Cleanup(func() {
			t.Logf("%d lists with %d tools; %d lists failed", len(lists), tools.Load(), differing.Load())
		})
		for _, list := range lists {
			t.Run(list.Name, func(t *testing.T) {
				t.Parallel()
				tools.Add(int64(list.Count()))
				t.Cleanup(func() {
					if t.Failed() {
						differing.Add(1)
					}
				})
				observed := a.observeTools(t, bin, list)
				if *seeds == "" {
					checkRecording(t, filepath.Join(recordings, a.id, list.Name+".jsonl"), observed)
				}
				agenttest.CheckView(t, agents.Find(a.id), list, observed)
			})
		}
	})
}

// listsFor returns the lists that the flags ask for, or else those that the agent has recordings of.
func listsFor(t *testing.T, agent string) []agenttest.List {
	var lists []agenttest.List
	if *seeds != "" {
		var from, to int
		if _, err := fmt.Sscanf(*seeds, "%d-%d", &from, &to); err != nil {
			t.Fatalf("-agents.seeds %s is not FROM-TO: %v", *seeds, err)
		}
		for seed := from; seed <= to; seed++ {
			lists = append(lists, agenttest.Generate(seed))
		}
		return lists
	}
	paths := agenttest.RecordedLists(t, recordings, agent)
	if *moreLists != "" {
		paths, _ = filepath.Glob(*moreLists) // a bad pattern matches no list
	}
	for _, path := range paths {
		lists = append(lists, agenttest.ReadList(t, path))
	}
	return lists
}

func checkRecording(t *testing.T, path string, observed []agenttest.Tool) {
	report := t.Errorf
	if *record {
		report = t.Logf
		defer writeFile(t, path, agenttest.Recording(observed))
	}
	if _, err := os.Stat(path); err != nil || *moreLists != "" && !*record {
		return
	}
	for _, difference := range agenttest.Differences(agenttest.ReadRecording(t, path), observed) {
		report("the agent has moved from its recording: %s", difference)
	}
}

// TestAgentsStartServers holds how each agent opens, and which variables it passes on.
func TestAgentsStartServers(t *testing.T) {
	variables := strings.Fields(`MY_PLAIN=1 MY_API_KEY=1 MY_TOKEN=1 MY_PASSWORD=1 AUTHOR=1 MY_CERT=1 DATABASE_URL=1
		OTEL_SERVICE_NAME=1 LANG=C LC_ALL=C TZ=UTC USER=u LOGNAME=u SHELL=/bin/sh TERM=dumb TMPDIR=/tmp NODE_ENV=test
		VIRTUAL_ENV=/none AWS_PROFILE=p XDG_SESSION_TYPE=tty MY_DSN=postgres://u:p@localhost:1/d
		MY_SITE=https://u:p@a.test/ GEMINI_CLI_MY_KEY=1 GIT_CONFIG_MY_KEY=1 PIP_CERT=/none`)
	eachAgent(t, func(t *testing.T, a realAgent, bin string) {
		t.Parallel()
		list := agenttest.ParseList("modern", `{"server":"zoo","modern":true,"pages":[{"tools":[]}]}`)
		want := agents.Find(a.id)
		o := a.observe(t, bin, list, modelPlan{Until: a.offersTools})
		spokeModern := !o.first("initialize").Exists()
		if len(o.received) == 0 || spokeModern != want.Discovers {
			t.Errorf("a modern server received %v", o.received)
		}

		list = agenttest.ParseList("legacy", `{"server":"zoo","pages":[{"tools":[]}]}`)
		o = a.observe(t, bin, list, modelPlan{Until: a.offersTools}, variables...)
		params := o.first("initialize").Get("params")
		if !params.Exists() {
			t.Fatalf("no initialize in %v", o.received)
		}
		isAsKnown := params.Get("protocolVersion").Str == want.Revision &&
			jsontext.Equal(params.Get("capabilities").Raw, want.Capabilities) &&
			params.Get("clientInfo.name").Str == gjson.Get(want.ClientInfo, "name").Str &&
			params.Get("clientInfo.version").Str == want.Version
		if !isAsKnown {
			t.Errorf("it opens with %s", params.Raw)
		}
		for _, variable := range variables {
			name, value, _ := strings.Cut(variable, "=")
			if isPassed := slices.Contains(o.env, variable); isPassed != want.Inherits(name, value) {
				t.Errorf("%s reaches the server: %v", name, isPassed)
			}
		}
	})
}
