package diagnosis

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/cmd/internal/clients/consumers"
)

func TestRulesCoverWhatAgentsDoToTheRecordedLists(t *testing.T) {
	count := 0
	for _, agent := range agents.All() {
		c := consumers.Find(agent.ID)
		for _, path := range agenttest.RecordedLists(t, "../../../testdata/agents", agent.ID) {
			list := agenttest.ReadList(t, path)
			findings := ForConsumer(c, Offer{Server: list.Server, Pages: list.Pages})
			if result := gjson.Get(list.JSON, "result"); result.Exists() {
				tool := gjson.Get(list.JSON, "pages.0.tools.0").Raw
				findings = slices.Concat(findings, ForResult(c, list.Server, tool, result.Raw))
			}
			count += len(findings)
			for _, f := range findings {
				checkAgainstRule(t, f)
			}
		}
	}
	if count == 0 {
		t.Error("no recorded list has a finding")
	}
}
