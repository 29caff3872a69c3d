package agents_test

import (
	"path/filepath"
	"testing"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/agents/agenttest"
)

func TestRulesGiveWhatWasRecorded(t *testing.T) {
	const dir = "../../../../testdata/agents"
	for _, agent := range agents.All() {
		paths := agenttest.RecordedLists(t, dir, agent.ID)
		if len(paths) == 0 {
			t.Errorf("%s has no recording", agent.ID)
		}
		for _, path := range paths {
			list := agenttest.ReadList(t, path)
			t.Run(agent.ID+"/"+list.Name, func(t *testing.T) {
				recorded := agenttest.ReadRecording(t, filepath.Join(dir, agent.ID, list.Name+".jsonl"))
				agenttest.CheckView(t, agent, list, recorded)
			})
		}
	}
}
