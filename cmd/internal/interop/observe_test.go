//go:build interop && linux

package interop

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents/agenttest"
)

var keepObservations = flag.String("agents.keep", "", "leave all that each agent sent in this `folder`")

// The model's address is free, since each run has a network of its own.
const (
	modelAddress = "127.0.0.1:18080"
	modelURL     = "http://" + modelAddress
	dummyKey     = "dummy-key-for-a-model-on-loopback"
)

// realAgent says how to run one agent, and how to read what it sends to its model.
type realAgent struct {
	id      string
	program program
	// setUp writes the agent's settings, and returns its arguments and its whole environment
	// but for HOME and PATH.
	setUp func(t *testing.T, s stage) (args, env []string)
	// setUpLogin writes over those settings with a server at loginURL, and returns the arguments that log in to it.
	setUpLogin func(t *testing.T, s stage) []string
	// beforeLogin has the arguments that make it connect, if its login goes by what an earlier run has seen.
	beforeLogin []string
	// configFile is where setUp writes the server's entry, if that can tune the agent.
	configFile func(s stage) string
	// entryFields is put into that entry. In JSON it ends with a comma.
	entryFields string
	// offersTools matches the request that has the server's tools, or would have.
	offersTools string
	// tools returns those of the server in such a request, with none of the agent's wording.
	tools func(s stage, request gjson.Result) []agenttest.Tool
}

// stage is the place of one run.
type stage struct {
	dir, home, project string
	bin                string // comes first on the agent's PATH
	list               agenttest.List
	server             []string // the command that serves list
	entryFields        string
}

// modelPlan is what the observer's model does; see its type plan.
type modelPlan struct {
	Address, Until, ReplyTo, Reply string
	Seconds                        int
	Login                          *loginPlan
}

// observation is all that one run has left.
type observation struct {
	stage
	requests []gjson.Result // to the model
	received []gjson.Result // by the server
	env      []string       // of the server
	output   string         // of the agent
}

// observe runs an agent with only loopback, a scratch home and no variable of ours.
// bin holds the observer, and env is added to the agent's environment.
func (a realAgent) observe(t *testing.T, bin string, list agenttest.List, plan modelPlan, env ...string) observation {
	agent, err := a.program.install()
	if err != nil {
		t.Fatal(err)
	}
	node, err := nodeDir()
	if err != nil {
		t.Fatal(err)
	}
	observer := filepath.Join(bin, "observer")
	s := newStage(t, observer, list)
	s.entryFields = a.entryFields
	plan.Address = modelAddress
	plan.Seconds = 180
	planText, _ := json.Marshal(plan)
	writeFile(t, filepath.Join(s.dir, "plan.json"), string(planText))
	args, ownEnv := a.setUp(t, s)

	command := exec.Command("unshare", append([]string{"-rn", observer, "model", s.dir, agent}, args...)...)
	command.Dir = s.project
	command.Env = append(append(ownEnv, env...), "HOME="+s.home, "PATH="+s.bin+":"+node+":/usr/bin:/bin")
	// A pipe would stay open for as long as any child of the agent lives.
	outputPath := filepath.Join(s.dir, "output")
	output, err := os.Create(outputPath)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close() //nolint:errcheck // only the children write to it
	command.Stdout = output
	command.Stderr = output
	err = command.Run()
	o := s.read()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s", a.id, err, o.output)
	}
	return o
}

func newStage(t *testing.T, observer string, list agenttest.List) stage {
	dir := filepath.Join(*keepObservations, strings.ReplaceAll(t.Name(), "/", "-"))
	if *keepObservations == "" {
		var err error
		dir, err = os.MkdirTemp("", "agent")
		if err != nil {
			t.Fatal(err)
		}
		// Not t.TempDir, which fails the test if a dying child writes one more file.
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
	}
	_ = os.RemoveAll(dir) // writing fails if it matters
	s := stage{dir: dir, home: filepath.Join(dir, "home"), project: filepath.Join(dir, "project"), list: list}
	s.bin = filepath.Join(dir, "bin")
	s.server = []string{observer, "server", dir}
	writeFile(t, filepath.Join(dir, "list.json"), list.JSON)
	writeFile(t, filepath.Join(s.home, ".keep"), "")
	writeFile(t, filepath.Join(s.project, ".keep"), "")
	return s
}

func (s stage) read() observation {
	text := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(s.dir, name)) // what is missing was not sent
		return string(data)
	}
	o := observation{stage: s, output: text("output"), env: strings.Split(text("environment"), "\x00")}
	for n := 1; ; n++ {
		name := fmt.Sprintf("request-%03d.json", n)
		if _, err := os.Stat(filepath.Join(s.dir, name)); err != nil {
			break
		}
		o.requests = append(o.requests, gjson.Parse(text(name)))
	}
	for line := range strings.Lines(text("received.jsonl")) {
		o.received = append(o.received, gjson.Parse(line))
	}
	return o
}

// first returns the first message with a method that the server received, if there is one.
func (o observation) first(method string) gjson.Result {
	for _, message := range o.received {
		if message.Get("method").Str == method {
			return message
		}
	}
	return gjson.Result{}
}
