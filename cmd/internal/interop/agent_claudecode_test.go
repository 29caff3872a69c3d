//go:build interop && linux

package interop

func realClaudeCode() realAgent {
	return realAgent{
		id:      "claude-code",
		program: npmFile("@anthropic-ai/claude-code-linux-x64/claude", "@anthropic-ai/claude-code@2.1.358"),
	}
}
