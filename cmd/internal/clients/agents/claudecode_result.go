package agents

func claudeResult(tool, result string) []Change { return nil }
