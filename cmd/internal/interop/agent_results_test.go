//go:build interop && linux

package interop

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/jsonrpc"
)

// onePixel is a PNG, which an agent passes on as it is.
const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="

// resultCase is a result of the tool get, and what becomes of it. The lists are of words.
type resultCase struct {
	outputSchema, result string
	isModern             bool   // the server speaks 2026-07-28
	changes              string // each a rule and its path
	seen, lost           string // by the model
}

func textResult(text string) string {
	return `{"content":[{"type":"text","text":` + jsonrpc.Quote(text) + `}]}`
}

// checkResults holds both the agent and its rules to each case. The plan has the model call get.
func checkResults(t *testing.T, a realAgent, plan modelPlan, cases map[string]resultCase) {
	bin := build(t, observerPackage)
	plan.ReplyTo = a.offersTools
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Codex asks its user before it calls a tool that may write.
			tool := jsonrpc.ParseObject(`{"name":"get","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`)
			if c.outputSchema != "" {
				tool.Set("outputSchema", c.outputSchema)
			}
			result := jsonrpc.ParseObject(c.result)
			if c.isModern {
				result.Set("resultType", `"complete"`)
			}
			var changes []string
			for _, change := range agents.Find(a.id).Result(tool.String(), result.String()) {
				changes = append(changes, change.Rule+change.Path)
			}
			if got := strings.Join(changes, " "); got != c.changes {
				t.Errorf("the rules give %q, want %q", got, c.changes)
			}
			list := fmt.Sprintf(`{"server":"zoo","modern":%t,"pages":[{"tools":[%s]}],"result":%s}`, c.isModern, tool, result)
			o := a.observe(t, bin, agenttest.ParseList(name, list), plan)
			if !o.first("tools/call").Exists() || !strings.Contains(o.requests[len(o.requests)-1].Raw, plan.Until) {
				t.Fatalf("no result reached the model\n%.4000s", o.output)
			}
			for _, word := range strings.Fields(c.seen + " " + c.lost) {
				isSeen := strings.Contains(o.requests[len(o.requests)-1].Raw, word)
				if isSeen != slices.Contains(strings.Fields(c.seen), word) {
					t.Errorf("the model gets %s: %v", word, isSeen)
				}
			}
		})
	}
}
